"""The lab's results as CSV files and as code."""

from saddle_engine import learning
from saddle_playground.framework.formatting import csv_text
from saddle_playground.labs.shared.code import Script, styles_of, within

from . import own_data, plot_data
from .racing import Results, Runs, course_of
from .results import NORMALS, OFFSETS, Fits, double_well, lagrangian
from .state import LearningState


def race_as_csv(runs: Runs) -> str:
    rows = (
        (entry.method.name, *reading)
        for entry in runs.values()
        for reading in zip(entry.trace.gradients.tolist(), entry.trace.residual.tolist(), strict=True)
    )
    return csv_text(["method", "gradients", "residual"], rows)


def models_as_csv(fits: Fits) -> str:
    """In the file's own units: a row is positive if the intercept plus each feature times its number is."""
    models = [fits.rows.fitted.in_original_units(x).tolist() for x in (fits.robust.x, fits.ordinary)]
    return csv_text(
        ["feature", "robust", "ordinary"], zip((*fits.rows.names, "(intercept)"), *models, strict=True)
    )


def as_python(state: LearningState, results: Results) -> str:
    """Empty if there is neither a fit nor a run."""
    script = Script("learning", styles_of(results.runs.values()))
    script.needs("from saddle_engine import learning")
    if results.fits:
        return _on_data(script, state, results, results.fits)
    if not results.runs:
        return ""
    return (_on_well if state.problem == "well" else _constrained)(script, state, results)


def _on_well(script: Script, state: LearningState, results: Results) -> str:
    well = {"coupling": state.coupling, "curvature": state.curvature, "start": [state.x0, state.y0]}
    script.add(f"problem = {script.call('learning.DoubleWell', **well)}")
    _race(script, state, results)
    script.loop(
        "trace in traces",
        "x = trace.x[:, 0]",
        'print(f"{trace.method.name}: x {x[-1]:#.3g}, largest {abs(x[3 * len(x) // 4 :]).max():#.3g}")',
        'print(f"  residual {trace.residual[-1]:#.3g}, {trace.verdict}")',
    )
    view = within(plot_data.on_well(state, double_well(state), results.runs)["paths"])
    curves = script.call("plots.learning_curves", "traces", window=plot_data.WINDOW)
    return script.saving([script.call("plots.paths", "traces", within=view), curves])


def _constrained(script: Script, state: LearningState, results: Results) -> str:
    script.matrix("A", NORMALS)
    script.add(
        f"b = {script.code(OFFSETS)}",
        f"problem = learning.Lagrangian({[state.target_x, state.target_y]}, A, b)",
    )
    _race(script, state, results)
    script.loop(
        "trace in traces",
        'print(f"{trace.method.name}: x {trace.x[-1].round(3)}, y {trace.y[-1].round(3)}")',
        'print(f"  residual {trace.residual[-1]:#.3g}, {trace.verdict}")',
    )
    script.add("x, y = problem.solution()", 'print(f"Exact: x {x.round(3)}, y {y.round(3)}")')
    view = within(plot_data.constrained(state, *lagrangian(state).solution(), results.runs)["region"])
    return script.saving([script.call("plots.paths", "traces", within=view), "plots.learning_curves(traces)"])


def _on_data(script: Script, state: LearningState, results: Results, fits: Fits) -> str:
    boundaries = "plots.boundaries(problem, solution)"
    if state.data == "file":
        _read_file(script, state)
        boundaries = "plots.boundaries(problem, solution, names=rows.names, classes=rows.classes)"
    else:
        script.add(f"fitted, held_out = learning.example({state.data!r})")
    robust = isinstance(fits.problem, learning.RobustLogistic)
    price = {"penalty": state.penalty} if robust else {"cost": state.cost}
    regulariser = {"ridge": state.ridge, "nonconvex": (robust and state.nonconvex) or None}
    script.add(
        f"problem = {script.call(script.code(type(fits.problem)), 'fitted', **price, **regulariser)}",
        "solution = learning.solve(problem)",
        f"ordinary = {script.call('learning.ordinary_fit', 'fitted', **regulariser)}",
    )
    _race(script, state, results)
    script.add(
        "models = {'Robust fit': solution.x, 'Ordinary fit': ordinary}",
        "models |= {trace.method.name: trace.x[-1] for trace in traces if not trace.diverged}",
    )
    optimality = 'print(f"  objective {problem.objective(x):#.6g}, residual {problem.residual(x):#.2g}")'
    if robust:
        lines = [
            "worst, average = min(learning.class_accuracies(held_out, x)), learning.accuracy(held_out, x)",
            'print(f"{name}: worst class {worst:.1%}, average {average:.1%}")',
            optimality,
        ]
    else:
        lines = [
            f"attacked, clean = learning.accuracy(held_out, x, attack=[{state.attack!r}, 0])",
            'print(f"{name}: under attack {attacked:.1%}, clean {clean:.1%}")',
            "if abs(problem.project_x(x) - x).max() < 1e-8:  # further out, the adversary has no best reply",
            f"    {optimality}",
        ]
    script.loop("name, x in models.items()", *lines)
    return script.saving([boundaries, *["plots.learning_curves(traces)"] * bool(results.runs)])


def _read_file(script: Script, state: LearningState) -> None:
    assert state.file
    found = own_data.reading(state)
    reading = script.call(
        "read_labelled",
        script.code(state.file.name),
        label=state.label,
        positive=state.positive,
        drop=[name for name in state.unticked if name in found.sheet.columns] or None,
        keep=[name for name in found.doubted if name not in state.unticked] or None,
        header=own_data.HEADERS[state.header],
        decimal=own_data.DECIMALS[state.decimal],
    )
    split = script.call("learning.Dataset.split", "rows.features", "rows.labels", holdout=state.holdout / 100)
    script.needs("from saddle_playground.parsing.files import read_labelled")
    script.add(
        "# Run it in the folder of your file.",
        f"rows = {reading}",
        f"fitted, held_out = {split}",
    )


def _race(script: Script, state: LearningState, results: Results) -> None:
    """Defines `traces`."""
    course = course_of(state, results.fits)
    script.listing("methods", (script.code(entry.method) for entry in results.runs.values()))
    if not results.fits:
        run = script.call(
            "learning.trace",
            "problem",
            "method",
            gradients=course.gradients,
            noise=course.noise,
            seed=state.seed,
        )
        script.add(f"traces = [{run} for method in methods]", "")
        return
    batches = {"batch": course.batch, "variance_reduction": course.variance_reduction, "seed": state.seed}
    run = script.call(
        "learning.follow", "problem", "method", gradients=course.gradients, **batches if course.batch else {}
    )
    script.add("traces = []")
    script.loop("method in methods", f"*_, trace = {run}", "traces.append(trace)")
    script.add("")
