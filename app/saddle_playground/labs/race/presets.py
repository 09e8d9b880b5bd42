"""The race's presets. Each caption shows only while its `holds` finds it true of the numbers."""

import numpy as np

from saddle_engine import Status
from saddle_playground.framework.lab import Preset

from .floor_presets import FLOOR_PRESETS
from .results import Racer, Results
from .state import RaceState


def _verdicts_are(results: Results, **verdicts: Status) -> bool:
    return all(key in results and results[key].analysis.verdict is word for key, word in verdicts.items())


def _rotates(entry: Racer) -> bool:
    return bool(np.abs(entry.analysis.eigenvalues.imag).max() > 1e-9)


def _gda_alone_spirals_out(state: RaceState, results: Results) -> bool:
    return (
        abs(state.coupling) > state.curvature
        and _verdicts_are(results, gda=Status.DIVERGES, extragradient=Status.CONVERGES, sapd=Status.CONVERGES)
        and _rotates(results["gda"])
    )


def _trades_off_then_hooks_back(entry: Racer) -> bool:
    if entry.sweep is None or entry.sweep.fastest is None:
        return False
    stable = np.isfinite(entry.sweep.J)
    rho, J = entry.sweep.rho[stable], entry.sweep.J[stable]
    turn, slack = int(rho.argmin()), 1e-9
    return bool(
        (np.diff(rho[: turn + 1]) < slack).all()
        and (np.diff(rho[turn:]) > -slack).all()
        and (np.diff(J) > -slack).all()
    )


def _sapd_wins_per_gradient(state: RaceState, results: Results) -> bool:
    main = dict.fromkeys(("gda", "extragradient", "sapd"), Status.CONVERGES)
    if (state.tuning, state.timescale, state.dual_stepsize) != ("fastest", 1, None) or not _verdicts_are(
        results, **main
    ):
        return False
    gda, extragradient, sapd = (results[key].analysis.rho_per_gradient for key in main)
    return sapd < extragradient < gda  # GDA converges, so there is the curvature that ρ = 0 needs


PRESETS: tuple[Preset[RaceState, Results], ...] = (
    Preset(
        label="Coupling dominates",
        main=True,
        values={
            "coupling": 2.0,
            "curvature": 0.1,
            "stepsize": 0.1,
            "momentum": 0.7,
            "noise": 0.05,
            "x0": 1.0,
            "y0": 1.0,
        },
        caption="Coupling turns each step round the saddle, and at this stepsize GDA overshoots the "
        "bend: it spirals out. Extragradient and SAPD damp the rotation and converge.",
        holds=_gda_alone_spirals_out,
    ),
    Preset(
        label="Frontier drag",
        main=True,
        values={"coupling": 1.0, "curvature": 0.5, "stepsize": 0.03, "momentum": 0.8, "noise": 0.2},
        sweep=("stepsize", 0.03, 0.7),
        plot="frontier",
        caption="Up to a method's fastest stepsize, a larger step lowers ρ but raises J: speed costs quiet. "
        "Past it the curve hooks back and both get worse.",
        holds=lambda state, results: all(map(_trades_off_then_hooks_back, results.values())),
    ),
    Preset(
        label="Pure rotation",
        values={
            "coupling": 1.0,
            "curvature": 0.0,
            "stepsize": 0.2,
            "momentum": 0.5,
            "noise": 0.0,
            "x0": 1.0,
            "y0": 0.0,
        },
        caption="With no curvature the field only turns. Each GDA step leaves the circle along a tangent, "
        "so GDA diverges at every stepsize, while the other two spiral in.",
        holds=lambda state, results: state.curvature == 0 and _gda_alone_spirals_out(state, results),
    ),
    Preset(
        label="No momentum",
        values={
            "coupling": 1.0,
            "curvature": 0.0,
            "stepsize": 0.3,
            "momentum": 0.0,
            "noise": 0.0,
            "x0": 1.5,
            "y0": 0.0,
        },
        caption="With no momentum and no curvature, SAPD orbits for ever: alternating the two steps stops "
        "GDA's outward spiral, and it takes momentum to damp the orbit that is left.",
        holds=lambda state, results: (
            state.curvature == state.momentum == 0
            and _verdicts_are(results, gda=Status.DIVERGES, sapd=Status.MARGINAL)
            and _rotates(results["sapd"])
        ),
    ),
    Preset(
        label="Noise floor",
        values={"coupling": 1.0, "curvature": 0.4, "stepsize": 0.4, "noise": 0.6, "steps": 400},
        caption="Every method has forgotten its start, yet none reaches the saddle. "
        "Each hovers at its own floor σJ, mostly inside its ellipse.",
        holds=lambda state, results: state.noise > 0 and all(each.forgot_start for each in results.values()),
    ),
    Preset(
        label="Each at its best",
        plot="distance",
        values={
            "coupling": 1.0,
            "curvature": 0.1,
            "noise": 0.02,
            "steps": 100,
            "x0": 1.0,
            "y0": 1.0,
            "tuning": "fastest",
        },
        caption="On its fastest stepsize, one for both players, SAPD beats extragradient per gradient, and "
        "both beat GDA. But with two stepsizes all three can reach ρ = 0: a spread of couplings is fairer.",
        holds=_sapd_wins_per_gradient,
    ),
    *FLOOR_PRESETS,
)
