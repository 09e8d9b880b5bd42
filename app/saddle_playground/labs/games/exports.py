"""The lab as data and as code, to take away."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

import saddle_engine as se
from saddle_playground.framework.formatting import csv_text
from saddle_playground.labs.shared.code import Script, within

from .plot_data import view_of
from .results import LEAST_BASIN_STEPS, MatrixRun, Results, TypedRun, matrix_game, start_of
from .state import GamesState, typed
from .strategies import shape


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
    """Empty if every method sits out."""
    script = Script(
        "games", {type(e.run.method.unwrapped): e.style for e in (results.typed or results.matrix).values()}
    )
    if results.typed:
        return _typed_python(script, state, results)
    return _matrix_python(script, state, results) if results.matrix else ""


def _define_runs(script: Script, state: GamesState, entries: Iterable[TypedRun | MatrixRun]) -> None:
    script.listing("methods", (script.code(entry.run.method) for entry in entries))
    asked = script.call("dict", start=start_of(state), steps=state.steps, noise=state.noise, seed=state.seed)
    script.add(f"asked = {asked}", "runs = [se.simulate(game, method, **asked) for method in methods]")


def _typed_python(script: Script, state: GamesState, results: Results) -> str:
    script.add(f"game = {script.formula('se.FormulaGame', state.formula, state.letters)}")
    _define_runs(script, state, results.typed.values())
    rests = [entry.rest and tuple(entry.rest.point.tolist()) for entry in results.typed.values()]
    script.add(f"near = {rests}  # the equilibrium that each run is measured from", "", "measured = []")
    script.loop(
        "run, point in zip(runs, near)",
        'print(f"{run.method.name}: {se.verdict(run)}")',
        "if point and (rest := game.nearest_equilibrium(point)):",
        "    measured.append(run.relative_to(rest.point))",
        '    print(f"  at {rest.point}, {rest.kind}: measured {measured[-1].measured[0]:#.3g}")',
        "    if rest.smooth:",
        "        local = se.analyze(rest, run.method)",
        '        print(f"  local rho {local.rho:.4f}, J {local.J:#.4g}'
        + ", floor {run.noise * local.J:#.3g}" * bool(state.noise)
        + '")',
    )
    view = view_of(state, results)
    plane = script.call(
        "plots.paths", "runs", within=within(view.ranges()), ground=False if state.basins else None
    )
    if state.basins:
        index = list(results.typed).index(state.basins_of) if state.basins_of in results.typed else 0
        steps = max(state.steps, LEAST_BASIN_STEPS)
        work = script.call("se.basins", "game", f"methods[{index}]", within=view.ticks(2), steps=steps)
        script.add(f"basins = se.finish({work})")
        plane = f"plots.basins(basins) * {plane}"
    return script.saving([plane, *["plots.distances(measured)"] * any(rests)])


def _matrix_python(script: Script, state: GamesState, results: Results) -> str:
    game, weights = matrix_game(state), "linear" if state.average == "linear" else "uniform"
    script.matrix("payoffs", game.payoffs)
    script.add(f"game = se.MatrixGame(payoffs, geometry={state.geometry!r})")
    _define_runs(script, state, results.matrix.values())
    script.add(
        f"averaged = [se.Averaged(method, weights={weights!r}) for method in methods]",
        "means = [se.simulate(game, method, **asked) for method in averaged]",
        "",
        'print(f"The value is {game.value:z#.4g}")',
    )
    columns = game.sizes[0]
    script.loop(
        "run, mean in zip(runs, means)",
        "name, last = game.name_of(run.method), run.path[0, -1]",
        'print(f"{name}: gap {run.distance[0, -1]:#.3g}, of the average {mean.distance[0, -1]:#.3g}")',
        f'print(f"  payoff {{last[{columns}:] @ game.payoffs @ last[:{columns}]:#.4g}}")',
    )
    gaps = f"plots.gaps(runs, weights={weights!r})"
    if shape(state) == "bars":
        return script.saving([*(f"plots.strategies(runs, player={each!r})" for each in "xy"), gaps])
    return script.saving([f"plots.paths(runs{' + means' * (state.average != 'none')})", gaps])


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
