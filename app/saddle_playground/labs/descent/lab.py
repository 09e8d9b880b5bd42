"""The Descent lab, put together."""

from collections.abc import Collection, Iterator
from functools import partial

import saddle_engine as se
from saddle_playground.framework.frame import Frame
from saddle_playground.framework.lab import Action, Lab, Outcome, Plot
from saddle_playground.framework.pacing import paced
from saddle_playground.framework.registry import Registry
from saddle_playground.labs.shared.actions import NEW_NOISE, copy_as_python
from saddle_playground.labs.shared.plane import FITS, pointed_at
from saddle_playground.labs.shared.plot_data import frontier
from saddle_playground.labs.shared.terrain import UNDEFINED

from . import jumps, plot_data
from .examples import EXAMPLES, function_of
from .exports import as_python
from .presets import PRESETS
from .results import Results, working
from .state import DescentState, accelerating, has_frontier, settle
from .table import table

LARGEST_QUICK_DIMENSION = 100
"""Past it, even setting a function up takes too long for a first frame."""

PLOTS: dict[str, Plot[DescentState]] = {
    "plane": Plot(
        title="Paths",
        hint="×: the minimum",
        description="Each method's path from the start, over the function's contours.",
        square=True,
        shown=lambda state: state.dimension == 2,
        fits=FITS,
        on_point=pointed_at,
    ),
    "error": Plot(title="Error", description="How far each method's f is above the minimum, on a log axis."),
    "frontier": Plot(
        title="Frontier",
        hint="faint: α too large",
        description="The rate and robustness of each method with a fixed stepsize, as that varies.",
        shown=lambda state: state.show_frontier and has_frontier(state),
    ),
    "fit": Plot(
        title="The fit",
        description="One jump's iterates along its subspace, the parabola fitted to them, and its target.",
        shown=accelerating,
    ),
}


def build(registry: Registry) -> Lab[DescentState, Results]:
    return Lab(
        state=DescentState,
        frames=_frames,
        settle=_settle,
        presets=PRESETS,
        opening=PRESETS[0],
        unstated={"show_frontier": "1", "function": ""},
        controls=[
            *("function", "formula", "letters", "condition", "ridge", "dimension"),
            *("stepsize", "momentum", "window", "rank"),
        ],
        more={
            "Methods": ["methods", "safeguard", "textbook"],
            "Projective acceleration": ["accelerate", "jump"],
            "Run": ["steps", "tolerance", "x0", "y0"],
            "Noise": ["noise", "seed", "new_noise"],
            "Show": ["against", "bounds", "show_frontier"],
            "Take away": ["python"],
        },
        plots=PLOTS,
        actions={
            "new_noise": NEW_NOISE,
            "python": copy_as_python(_python),
            "textbook": Action(
                label="Textbook parameters",
                help="Sets the stepsize and the momentum back to auto.",
                run=lambda _: Outcome(values={"stepsize": None, "momentum": None}),
                shown=lambda state: (state.stepsize, state.momentum) != (None, None),
            ),
        },
    )


def _settle(state: DescentState, edited: Collection[str]) -> DescentState:
    if not state.function:  # a link that names none means its formula, or else its preset's function
        values = next((each.values for each in PRESETS if each.key == state.preset), {})
        state = state.replace(function="formula" if state.formula else values.get("function", "quadratic"))
    return settle(state, edited)


def _frames(state: DescentState) -> Iterator[Frame[Results]]:
    """The runs so far, whenever a frame is due. Most states are done before the first."""
    if state.dimension > LARGEST_QUICK_DIMENSION:
        yield Frame(progress=se.Progress("Descending", 0), stale=(*PLOTS, "table", "caption"))
    results: Results = {}
    yield from paced(working(state, results), partial(_frame, state, results))
    yield _frame(state, results, None)


def _frame(state: DescentState, results: Results, progress: se.Progress | None) -> Frame[Results]:
    bounds = plot_data.bounds(state, results)
    plots = {"error": plot_data.error(state, results, bounds)}
    if PLOTS["plane"].shown(state):
        plots["plane"] = plot_data.plane(state, results)
    if PLOTS["frontier"].shown(state):
        plots["frontier"] = frontier({key: row.exact for key, row in results.items() if row.exact}, {})
    legend = [row.style for row in results.values()]
    legend += dict.fromkeys(plot_data.BOUND_STYLES[bound.kind] for _, bound in bounds)
    if "plane" in plots and plots["plane"]["undefined"]["data"]["xs"]:
        legend.append(UNDEFINED)
    if accelerating(state):
        plots["fit"] = jumps.fit(state, results)
        legend += [jumps.KEPT, jumps.REFUSED]
    return Frame(
        plots=plots,
        hints={
            "plane": PLOTS["plane"].hint * function_of(state).has_minimum,
            "error": plot_data.bounds_hint(state, bounds),
            "fit": "●: one jump's K iterates" if state.rank == 1 else "a section towards a jump's target",
        },
        legend=legend,
        tables=[table(state, results)],
        caption=None if progress else _introduction(state),
        results=results,
        steps=None if progress else max(row.run.steps for row in results.values()),
        progress=progress,
        stale=["caption"] * bool(progress),
    )


def _introduction(state: DescentState) -> str:
    version = f"the {state.dimension:,}-dimensional version of " if state.dimension > 2 else ""
    text = f"Each method goes down {version}{EXAMPLES[state.function].formula}."
    if not function_of(state).has_minimum:
        return f"{text} No minimum was found, so errors are measured from its lowest value in |x|, |y| ≤ 3."
    if accelerating(state):
        return f"{text} Jumps aim for the bottom of a parabola fitted to the last {state.window} iterates."
    return f"{text} The table counts what each one pays."


def _python(state: DescentState) -> se.Work[str]:
    results: Results = {}
    yield from working(state, results)
    return as_python(state, results)
