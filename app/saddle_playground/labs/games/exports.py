"""The lab as data and as code, to take away."""

import math
from typing import Any

import numpy as np

import saddle_engine as se
from saddle_playground.framework.formatting import csv_text
from saddle_playground.labs.shared.code import program

from .results import MatrixRun, Results, TypedRun, formula_game, matrix_game, start_of
from .state import GamesState, typed


def as_csv(state: GamesState, results: Results) -> str:
    headings, tables = ["x", "y", "distance"], {}
    for entry in results.typed.values():
        tables[entry.style.label] = entry.run.gradients, entry.path, entry.distances
    if not typed(state):
        sizes = zip("xy", matrix_game(state).sizes, strict=True)
        headings = [*(f"{name}{i + 1}" for name, size in sizes for i in range(size)), "gap", "gap_of_average"]
    more = {e.style.label: (e.run.gradients, e.path, e.gaps, e.average_gaps) for e in results.matrix.values()}
    rows = (
        [label, k, *("" if math.isnan(cell) else cell for cell in row)]
        for label, parts in {**tables, **more}.items()
        for k, row in enumerate(np.column_stack(parts).tolist())
    )
    return csv_text(["method", "iteration", "gradients", *headings], rows)


def as_python(state: GamesState, results: Results) -> str:
    """The formula is a string literal there, as `repr` writes it."""
    options = f"start={start_of(state)}, steps={state.steps}, noise={state.noise!r}, seed={state.seed}"
    if typed(state):
        near = list(state.equilibrium) or "run.path[0, 0 if lost else -1]"
        return program(
            f"se.{formula_game(state)!r}",
            [entry.run.method for entry in results.typed.values()],
            f"run = se.simulate(game, method, {options})",
            'print(f"{method.name}: {se.verdict(run)}")',
            *['lost = se.verdict(run) in ("diverges", "left the domain")'] * (not state.equilibrium),
            f"rest = game.nearest_equilibrium({near})",
            "if rest and rest.smooth:",
            "    local = se.analyze(rest, method)",
            '    print(f"  at {rest.point}, {rest.kind}: local rho {local.rho:.4f}, J {local.J:#.4g}")',
            '    print(f"  measured {run.relative_to(rest.point).measured[0]:#.3g}")',
        )
    weights = "linear" if state.average == "linear" else "uniform"
    return program(
        f"se.MatrixGame({matrix_game(state).payoffs.tolist()}, geometry={state.geometry!r})",
        [entry.run.method for entry in results.matrix.values()],
        f"options = dict({options})",
        "last = se.simulate(game, method, **options).distance[0, -1]",
        f"mean = se.simulate(game, se.Averaged(method, weights={weights!r}), **options).distance[0, -1]",
        'print(f"{game.name_of(method)}: gap {last:#.3g}, of the average {mean:#.3g}")',
    )


def as_json(state: GamesState, results: Results) -> dict[str, Any]:
    """Infinity, and values that do not exist, are null."""
    run = {name: getattr(state, name) for name in ("noise", "seed", "steps")} | {"start": start_of(state)}
    if typed(state):
        methods = list(map(_typed_json, results.typed.values()))
        return {"formula": state.formula, "letters": dict(state.letters), **run, "methods": methods}
    game = matrix_game(state)
    return {
        "payoffs": game.payoffs.tolist(),
        "geometry": game.geometry,
        "value": game.value,
        "equilibrium": [each.tolist() for each in game.equilibrium],
        **run,
        "methods": list(map(_matrix_json, results.matrix.values())),
    }


def _typed_json(entry: TypedRun) -> dict[str, Any]:
    return _named(entry.style.label, entry.run.method) | {
        "equilibrium": entry.rest and entry.rest.point.tolist(),
        "kind": entry.rest and entry.rest.kind,
        "local_rho": entry.local and _finite(entry.local.rho),
        "local_J": entry.local and _finite(entry.local.J),
        "measured": entry.measured and _finite(entry.measured.measured[0]),
        "verdict": entry.verdict,
    }


def _matrix_json(entry: MatrixRun) -> dict[str, Any]:
    gaps = {"gap": _finite(entry.gaps[-1]), "gap_of_average": _finite(entry.average_gaps[-1])}
    return _named(entry.style.label, entry.run.method) | gaps | {"verdict": entry.verdict}


def _named(name: str, method: se.Method) -> dict[str, Any]:
    return {"method": name, **method.settings}


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
