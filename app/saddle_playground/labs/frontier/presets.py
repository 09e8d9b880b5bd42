"""The Frontier lab's presets. Each caption shows only while its `holds` finds it true of the numbers."""

import saddle_engine as se
from saddle_playground.framework.lab import Preset

from .results import Results
from .state import FrontierState
from .table import excess


def _reached(results: Results, key: str) -> se.Setting | None:
    """The method's design, if it meets the target."""
    setting = results.rows[key].setting if key in results.rows and results.state.designs else None
    return setting if setting and not setting.out_of_reach else None


def _gda_alone_falls_short(state: FrontierState, results: Results) -> bool:
    gda = results.rows["gda"].setting if "gda" in results.rows else None
    return bool(gda and gda.out_of_reach and _reached(results, "extragradient") and _reached(results, "sapd"))


def _sapd_is_quieter_per_gradient(state: FrontierState, results: Results) -> bool:
    sapd, extragradient = _reached(results, "sapd"), _reached(results, "extragradient")
    return bool(
        state.per_gradient and state.game == "spread" and sapd and extragradient and sapd.J < extragradient.J
    )


def _guarantee_has_a_price(state: FrontierState, results: Results) -> bool:
    quietest, certified = _reached(results, "sapd"), results.certified and results.certified.setting
    if not (quietest and certified) or certified.out_of_reach:
        return False
    return certified.rho < state.rate and certified.J > 1.05 * quietest.J


def _sapd_is_off_its_frontier(state: FrontierState, results: Results) -> bool:
    return not state.designs and state.method == "sapd" and (excess(results, results.chosen) or 0) > 1.2


PRESETS: tuple[Preset[FrontierState, Results], ...] = (
    Preset(
        label="Name your rate",
        main=True,
        values={"coupling": 1.0, "curvature": 0.5, "rate": 0.8},
        caption="Each curve is the least J that a method can have at each rate: speed costs quiet. "
        "With one stepsize for both players, GDA cannot reach this target. Drag the dotted line.",
        holds=_gda_alone_falls_short,
    ),
    Preset(
        label="Pay per gradient",
        main=True,
        values={"game": "spread", "coupling": 1.0, "curvature": 0.25, "rate": 0.92, "per_gradient": True},
        caption="The fair test: a spread of couplings, with rates per gradient. Extragradient pays two for "
        "each step, so at the same speed SAPD is the quieter.",
        holds=_sapd_is_quieter_per_gradient,
    ),
    Preset(
        label="Price of a guarantee",
        main=True,
        values={"coupling": 1.0, "curvature": 0.5, "rate": 0.85, "certificate": True, "methods": ("sapd",)},
        caption="The certified parameters promise the target on every problem with these constants. On this "
        "one they run faster than promised (hollow mark), and pay for it in noise.",
        holds=_guarantee_has_a_price,
    ),
    Preset(
        label="Off the frontier",
        plot="robustness",
        values={"coupling": 1.0, "curvature": 0.25, "tuning": "shared", "stepsize": 1.2, "momentum": 0.1},
        caption="These parameters are wasteful: SAPD's dot is above its curve, so the same rate can be had "
        "with less noise. On a map, drag the marker on to the frontier's path.",
        holds=_sapd_is_off_its_frontier,
    ),
)
