"""The lab as code, to take away."""

from typing import Any

import saddle_engine as se
from saddle_engine import descent
from saddle_playground.labs.shared.code import Script, within

from . import plot_data
from .examples import function_of, start_of, tolerance_of
from .results import MethodResult, Results, gets_noise
from .state import DescentState, has_frontier


def as_python(state: DescentState, results: Results) -> str:
    script, start = Script("descent"), start_of(state)[:2].tolist()
    script.needs("from saddle_engine import descent")
    script.add(f"function = {_function(script, state)}")
    if state.dimension > 2:
        script.needs("import numpy as np")
    script.add(
        f"start = {start if state.dimension == 2 else f'np.resize({start}, {state.dimension})'}",
        f"asked = dict(start=start, steps={state.steps}, tolerance={tolerance_of(state)!r})",
    )
    if state.noise:
        script.add(f"noisy = asked | dict(tolerance=0, noise={state.noise!r}, seed={state.seed})")
    script.listing("runs", (_run(script, state, row) for row in results.values()))
    script.add("")
    exact = [
        "if isinstance(run.method, se.Method):",
        "    exact = se.analyze(function, run.method)",
        '    print(f"  rho {exact.rho:.4f}, J {exact.J:#.4g}")',
    ]
    if state.noise:
        same = f"start=start, steps={state.steps}, noise={state.noise!r}, seed={state.seed}"
        exact += [
            f"    noisy_run = se.simulate(function, run.method, {same})",
            '    print(f"  floor {noisy_run.noise * exact.J:#.3g}, measured {noisy_run.measured[0]:#.3g}")',
        ]
    has_exact = any(row.exact for row in results.values())
    script.loop(
        "run in runs",
        'print(f"{run.method.name}: steps {run.steps}, error {run.error[-1]:#.3g}, {run.verdict}")',
        'print("  values {}, gradients {}, Hessians {}".format(*run.counts[-1]))',
        *exact * has_exact,
    )

    bounds = bool(plot_data.bounds(state, results)) or None
    pictures = [script.call("plots.errors", "runs", against=state.against, bounds=bounds)]
    if state.dimension == 2:
        pictures.insert(0, script.call("plots.paths", "runs", within=within(plot_data.plane(state, results))))
    if has_exact and state.show_frontier and has_frontier(state):
        script.add(
            "",
            "fixed = [run.method for run in runs if isinstance(run.method, se.Method)]",
            "sweeps = [se.sweep(function, method) for method in fixed]",
        )
        pictures.append("plots.frontiers(sweeps + [se.analyze(function, method) for method in fixed])")
    return script.saving(pictures)


def _function(script: Script, state: DescentState) -> str:
    function = function_of(state)
    if isinstance(function, descent.FormulaFunction):
        return script.formula("descent.FormulaFunction", state.formula, state.letters)
    if isinstance(function, descent.Quadratic):
        return script.call(
            "descent.Quadratic.conditioned", condition=state.condition, dimension=state.dimension
        )
    ridge: Any = getattr(function, "ridge", None)
    return script.call(script.code(type(function)), ridge=ridge, dimension=state.dimension)


def _run(script: Script, state: DescentState, row: MethodResult) -> str:
    options = "noisy" if gets_noise(state, row.method) else "asked"
    if row.run.verdict is se.Status.TOO_COSTLY:  # where the page stopped it
        options += f" | dict(steps={row.run.steps})"
    return f"descent.descend(function, {script.code(row.method)}, **{options})"
