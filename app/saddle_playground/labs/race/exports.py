"""The race as data and as code, to take away."""

import math
from typing import Any

from saddle_playground.framework.formatting import csv_text
from saddle_playground.labs.shared.code import program
from saddle_playground.labs.shared.schedules import SCHEDULE_CONTROLS
from saddle_playground.labs.shared.table import verdict

from .results import Results
from .state import RaceState

RUN_FIELDS = ("coupling", "curvature", "noise", "seed", "x0", "y0", "steps")


def as_csv(results: Results) -> str:
    rows = []
    runs = [(entry.method.name, entry.run) for entry in results.values()]
    runs += [(f"{each.method.name}, unaveraged", each.iterate) for each in results.values() if each.iterate]
    for name, run in runs:
        assert run.path is not None
        expected = run.expected_distance.tolist() if run.exact else [""] * (run.steps + 1)
        columns = run.gradients.tolist(), *run.path[0].T.tolist(), run.distance[0].tolist(), expected
        rows += [[name, k, *row] for k, row in enumerate(zip(*columns, strict=True))]
    return csv_text(["method", "iteration", "gradients", "x", "y", "distance", "expected_distance"], rows)


def as_json(state: RaceState, results: Results) -> dict[str, Any]:
    """Infinity, and values that are not exact, are null."""

    def finite(value: float) -> float | None:
        return float(value) if math.isfinite(value) else None

    return {
        **{name: getattr(state, name) for name in (*RUN_FIELDS, *SCHEDULE_CONTROLS)},
        "methods": [
            {
                "method": entry.method.name,
                **entry.method.settings,
                "rho": finite(entry.analysis.rho),
                "rho_per_gradient": finite(entry.analysis.rho_per_gradient),
                "J": finite(entry.analysis.J),
                "floor": finite(entry.floor),
                "measured": finite(entry.run.measured[0]),
                "expected": finite(entry.run.expected_measured),
                "expected_at_end": finite(entry.at_end),
                "usual_range": [finite(end) for end in entry.run.usual_range],
                "verdict": entry.analysis.verdict,
                "explanation": verdict(entry),
            }
            for entry in results.values()
        ],
    }


def as_python(state: RaceState, results: Results) -> str:
    exact = [
        "exact = se.analyze(game, method)",
        'print(f"{method.name}: rho {exact.rho:.4f}, J {exact.J:#.4g}, {exact.verdict}")',
    ]
    at_end = ['print(f"{method.name}: expected at end {run.expected_distance[-1]:#.3g}")']
    return program(
        f"se.QuadraticGame(coupling={state.coupling!r}, curvature={state.curvature!r})",
        [entry.method for entry in results.values()],
        f"run = se.simulate(game, method, start={[state.x0, state.y0]}, steps={state.steps}, "
        f"noise={state.noise!r}, seed={state.seed})",
        *(at_end if state.changes_with_time else exact),
        'print(f"  measured {run.measured[0]:#.3g}, expected {run.expected_measured:#.3g}")',
    )
