"""The Frontier lab's presets. Each caption shows only while its `holds` finds it true of the numbers."""

from saddle_playground.framework.lab import Preset

from .results import Results
from .searches import Point
from .state import FrontierState
from .table import excess


def _reached(found: Results, key: str) -> Point | None:
    """The method's design, if it meets the target."""
    point = found.rows[key].point if key in found.rows and found.state.designs else None
    return point if point and not point.out_of_reach else None


def _gda_alone_falls_short(state: FrontierState, found: Results) -> bool:
    gda = found.rows["gda"].point if "gda" in found.rows else None
    return bool(gda and gda.out_of_reach and _reached(found, "extragradient") and _reached(found, "sapd"))


def _sapd_is_quieter_per_gradient(state: FrontierState, found: Results) -> bool:
    sapd, extragradient = _reached(found, "sapd"), _reached(found, "extragradient")
    return bool(
        state.per_gradient and state.game == "spread" and sapd and extragradient and sapd.J < extragradient.J
    )


def _guarantee_has_a_price(state: FrontierState, found: Results) -> bool:
    quietest, certified = _reached(found, "sapd"), found.certified and found.certified.point
    if not (quietest and certified) or certified.out_of_reach:
        return False
    return certified.rho < state.rate and certified.J > 1.05 * quietest.J


def _sapd_is_off_its_frontier(state: FrontierState, found: Results) -> bool:
    return not state.designs and state.method == "sapd" and (excess(found, found.chosen) or 0) > 1.2


PRESETS = (
    Preset(
        label="Name your rate",
        main=True,
        values={"coupling": 1.0, "curvature": 0.5, "rate": 0.8},
        caption="Each curve is the least J that a method can have at each rate: speed costs quiet. "
        "GDA cannot reach this target at all. Drag the dotted line.",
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
        values={"coupling": 1.0, "curvature": 0.25, "tuning": "shared", "stepsize": 1.2, "momentum": 0.1},
        caption="These parameters are wasteful: SAPD's dot is above its curve, so the same rate can be had "
        "with less noise. On a map, drag the marker on to the frontier's path.",
        holds=_sapd_is_off_its_frontier,
    ),
)
