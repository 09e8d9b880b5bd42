"""The presets on getting below the noise floor. They read exact curves, so no caption depends on the seed."""

import math

from saddle_engine import Status
from saddle_playground.framework.lab import Preset
from saddle_playground.labs.shared.results import SETTLED
from saddle_playground.labs.shared.table import LEVEL_SLOPE

from .results import Racer, Results
from .state import RaceState

NOISY = {"coupling": 1.0, "curvature": 0.5, "stepsize": 0.3, "noise": 0.5, "steps": 1000, "log_axis": True}


def _falls_like(entry: Racer, slope: float) -> bool:
    return abs(entry.slope - slope) < 0.1


def _far_below_its_floor(entry: Racer) -> bool:
    return 3 * entry.at_end < entry.steady_floor < math.inf


def _decays_like_one_over_k(state: RaceState) -> bool:
    return (state.schedule, state.power, state.average) == ("decay", 1, "none")


def _decay_breaks_the_floor(state: RaceState, results: Results) -> bool:
    return _decays_like_one_over_k(state) and all(
        _far_below_its_floor(each) and _falls_like(each, -0.5) for each in results.values()
    )


def _decay_stalls(state: RaceState, results: Results) -> bool:
    return _decays_like_one_over_k(state) and all(
        abs(each.slope) < LEVEL_SLOPE and each.at_end > 3 * each.steady_floor > 0 for each in results.values()
    )


def _descends_a_staircase(entry: Racer) -> bool:
    finished, curve = entry.stages[:-1], entry.run.expected_distance
    floors = [stage.floor for stage in entry.stages]
    return (
        len(finished) >= 3
        and floors == sorted(floors, reverse=True)
        and all(abs(curve[stage.last] / stage.floor - 1) < SETTLED for stage in finished)
    )


def _average_meets_the_limit(state: RaceState, results: Results) -> bool:
    return state.schedule == "constant" and all(
        _far_below_its_floor(each)
        and _falls_like(each, -0.5)
        and abs(each.at_end - each.limit) < 0.05 * each.limit
        for each in results.values()
    )


def _average_of_an_orbit_converges(state: RaceState, results: Results) -> bool:
    if (state.curvature, state.noise, state.schedule) != (0, 0, "constant") or "alternating" not in results:
        return False
    entry = results["alternating"]
    return entry.steady.verdict is Status.MARGINAL and bool(entry.iterate) and _falls_like(entry, -1)


def _proximal_alone_converges(state: RaceState, results: Results) -> bool:
    verdicts = {key: entry.analysis.verdict for key, entry in results.items()}
    wanted = {"gda": Status.DIVERGES, "extragradient": Status.DIVERGES, "proximal": Status.CONVERGES}
    return wanted.items() <= verdicts.items()


FLOOR_PRESETS: tuple[Preset[RaceState, Results], ...] = (
    Preset(
        label="Decay breaks the floor",
        plot="distance",
        values=NOISY | {"schedule": "decay", "delay": 10.0},
        caption="A stepsize that decays like 1/k lets ever less noise in. Each method passes through the "
        "floor of its constant stepsize, and goes on falling like 1/√k.",
        holds=_decay_breaks_the_floor,
    ),
    Preset(
        label="Decay too fast",
        plot="distance",
        values=NOISY | {"schedule": "decay", "delay": 1.0, "stepsize": 0.1},
        caption="This stepsize decays too soon, so the steps add up too slowly: every method stalls far "
        "above the floor of a constant stepsize. A longer Decay delay, under More, cures it.",
        holds=_decay_stalls,
    ),
    Preset(
        label="Staircase of floors",
        plot="distance",
        values=NOISY | {"schedule": "stages", "stage_length": 30, "methods": ("sapd",)},
        caption="Each stage halves the stepsize and lasts twice as long. The expected distance settles on "
        "that stage's floor, and then drops to the next: a staircase.",
        holds=lambda state, results: all(map(_descends_a_staircase, results.values())),
    ),
    Preset(
        label="Average at the limit",
        plot="distance",
        values=NOISY | {"average": "uniform", "methods": ("gda", "sapd"), "stepsize": 0.4, "steps": 2000},
        caption="The iterates (faint) stay on their floors, but their average falls like 1/√k. Its expected "
        "distance (thick) meets the limit, which no method beats in the long run.",
        holds=_average_meets_the_limit,
    ),
    Preset(
        label="Average of an orbit",
        values={
            "coupling": 1.0,
            "curvature": 0.0,
            "stepsize": 0.3,
            "noise": 0.0,
            "x0": 2.0,
            "y0": 0.0,
            "steps": 1000,
            "average": "uniform",
            "methods": ("alternating",),
            "log_axis": True,
        },
        caption="With no curvature, alternating GDA's iterate orbits for ever. The two sides of the "
        "orbit cancel, so its average converges, like 1/k.",
        holds=_average_of_an_orbit_converges,
    ),
    Preset(
        label="Proximal point",
        values={
            "coupling": 1.0,
            "curvature": 0.25,
            "stepsize": 1.5,
            "noise": 0.0,
            "steps": 20,
            "methods": ("gda", "extragradient", "proximal"),
        },
        caption="Proximal point uses the gradient where it lands, and converges at any stepsize, at the "
        "price of a solve. Extragradient only imitates it: like GDA, it needs a smaller step than this.",
        holds=_proximal_alone_converges,
    ),
)
