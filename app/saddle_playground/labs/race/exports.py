"""The race as data and as code, to take away."""

import math
from collections.abc import Callable
from typing import Any

from saddle_playground.framework.formatting import csv_text
from saddle_playground.labs.shared.code import Script, styles_of, within
from saddle_playground.labs.shared.schedules import SCHEDULE_CONTROLS
from saddle_playground.labs.shared.table import verdict

from .plot_data import plane
from .results import Racer, Results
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
    script = Script("race", styles_of(results.values()))
    script.add(
        f"game = {script.call('se.QuadraticGame', coupling=state.coupling, curvature=state.curvature)}"
    )
    script.listing("methods", (script.code(entry.method) for entry in results.values()))
    asked = script.call(
        "dict", start=[state.x0, state.y0], steps=state.steps, noise=state.noise, seed=state.seed
    )
    script.add(f"asked = {asked}", "runs = [se.simulate(game, method, **asked) for method in methods]", "")
    script.loop("run in runs", *_printing(state, results))

    distances = script.call(
        "plots.distances",
        "runs",
        against="gradients" if state.per_gradient else "iterations",
        expected=state.expected or any(entry.varies for entry in results.values()),
        log_steps=state.log_axis or None,
    )
    pictures = [script.call("plots.paths", "runs", within=within(plane(state, results, {}, None))), distances]
    if state.changes_with_time or not any(entry.has_rate for entry in results.values()):
        return script.saving(pictures)
    script.add(
        "",
        f"sweeps = [se.sweep(game, method) for method in {_those(results, lambda entry: entry.sweep)}]",
        f"analyses = [se.analyze(game, method) for method in {_those(results, lambda each: each.has_rate)}]",
    )
    pictures += ["plots.frontiers(sweeps + analyses)", *["plots.eigenvalues(analyses)"] * state.eigenvalues]
    return script.saving(pictures)


def _printing(state: RaceState, results: Results) -> list[str]:
    at_end, varies = "expected at end {run.expected_distance[-1]:#.3g}", [e.varies for e in results.values()]
    floor = ", floor {run.noise * exact.J:#.3g}" * bool(state.noise)
    lines = [f'print(f"{{run.method.name}}: {at_end}")']
    if not all(varies):
        lines = [
            "exact = se.analyze(game, run.method)",
            'print(f"{run.method.name}: rho {exact.rho:.4f}, J {exact.J:#.4g}, {exact.verdict}")',
            f'print(f"  per gradient {{exact.rho_per_gradient:.4f}}{floor}")',
            *[f'print(f"  {at_end}")'] * any(varies),
        ]
    lines += [
        'print(f"  measured {run.measured[0]:#.3g}, expected {run.expected_measured:#.3g}")',
        'print("  usual range {:#.3g} to {:#.3g}".format(*run.usual_range))',
    ]
    if state.average != "none":
        lines += [
            "iterate = se.simulate(game, se.without_average(run.method), **asked)",
            'print(f"  unaveraged {iterate.expected_distance[-1]:#.3g}")',
        ]
    if any(entry.varies and entry.limit for entry in results.values()):
        lines += [
            "limit = run.noise * game.noise_limit / run.gradients[-1] ** 0.5",
            'print(f"  times the limit {run.expected_distance[-1] / limit:#.3g}")',
        ]
    return lines


def _those(results: Results, wanted: Callable[[Racer], object]) -> str:
    """The script's methods, less those that a picture cannot show, as when a step is not linear."""
    kept = [f"methods[{index}]" for index, entry in enumerate(results.values()) if wanted(entry)]
    return "methods" if len(kept) == len(results) else f"[{', '.join(kept)}]"
