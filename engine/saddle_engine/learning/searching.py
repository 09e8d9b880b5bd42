"""One search for every method's best settings on a learning problem, so that a race can be fair."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

from ..core.arguments import finite_number, require_instance
from ..core.method import STEPSIZE, Method, Parameter
from ..core.work import Progress, Work, last_of
from ..methods.steps import SAPD
from ..methods.wrappers import TwoTimescales
from .problem import LearningProblem, RowProblem
from .running import MOST_STEPS, Trace, follow, trace
from .sapd_plus import SAPDPlus

STRIDES = (2, 1, 0.5, 0.25, 0.125)
"""In doublings of a stepsize, or quarters of any other parameter's range."""
NOISY_STRIDES = STRIDES[:2]
"""Finer differences are lost in the noise."""
MOST_TRIALS = 120
TRIAL_READINGS = 20
TRIAL_STEPS = 1000
"""A trial takes no more steps than this, and fewer on a large table."""
STEP_CELLS = 20_000
"""Reading so many cells of the data costs as much as the rest of a step."""
SHORTEST_SHARE = 1 / 30
"""Of the run. Shorter trials would say too little about it."""
SEED = 2**32 - 1
"""Trials have a draw of their own, so the run that is shown was not picked for its luck."""
SPARE = 2
"""A trial goes on for this many times as long as the leader took to arrive, to see that it stays."""
STAGE_STEPS = Parameter(default=None, low=1, high=MOST_STEPS, log=True, whole=True)
ANY_STEPSIZE = replace(STEPSIZE, low=1e-9, high=1e6)
ALIKE = partial(math.isclose, rel_tol=0.02)

Run = Callable[[Method, float, float], Work[Trace]]
"""Given a method, its gradients, and the share of a search that is done."""


@dataclass(frozen=True)
class Best:
    method: Method
    horizon: float
    """The most gradients that a trial had. On a large table it is less than the budget."""


def at_its_best(
    problem: LearningProblem,
    method: Method,
    *,
    gradients: float = 600,
    noise: float = 0.0,
    batch: int | None = None,
    variance_reduction: bool = False,
) -> Work[Best]:
    """The settings that converge soonest or, failing that, end lowest, by a pattern search from these.

    It varies both stepsizes and every other parameter. Of SAPD+'s it varies N, and leaves γ and μ̂.
    `noise` is as in `trace`, and `batch` and `variance_reduction` are as in `follow`.
    """
    require_instance("problem", problem, LearningProblem, "DoubleWell()")
    require_instance("method", method, Method, "tuned(SAPD, problem)")
    budget = finite_number("gradients", gradients, minimum=1)
    on_data = isinstance(problem, RowProblem)
    if noise if on_data else batch or variance_reduction:
        raise ValueError("noise is for problems without data, and batches are for problems on data")

    def run(trial: Method, length: float, progress: Progress) -> Work[Trace]:
        yield progress
        if not isinstance(problem, RowProblem):
            return trace(problem, trial, gradients=length, noise=noise, seed=SEED)
        runs = follow(
            problem,
            trial,
            gradients=length,
            batch=batch,
            variance_reduction=variance_reduction,
            seed=SEED,
            readings=TRIAL_READINGS,
        )
        return (yield from last_of(runs, lambda _: progress))

    horizon, starts = _horizon(problem, budget, batch), _starts(method)
    found = []
    for done, start in enumerate(starts):

        def trial(each: Method, length: float, share: float, done: int = done) -> Work[Trace]:
            return run(each, length, Progress(f"Tuning {method.name}", (done + share) / len(starts)))

        found.append((yield from _lasting(trial, (yield from _leaders(trial, start, horizon)), budget)))
    return Best(min(found, key=_rank).method, horizon)


def _starts(method: Method) -> list[Method]:
    """Momentum and the like can hold a search in a dip, so it also starts with each at its least."""
    least = {name: axis.low for name, axis in _axes(method).items() if axis.whole or not axis.log}
    return [method, method.replace(**least)] if least else [method]


def _lasting(run: Run, leaders: list[Trace], budget: float) -> Work[Trace]:
    """The last leader that keeps it up for a whole run. One on the edge of stability may fall apart."""
    for short in reversed(leaders[1:]):
        whole = yield from run(short.method, budget, 1.0)
        if math.isfinite(whole.arrival) or (math.isinf(short.arrival) and whole.level() < 2 * short.level()):
            return short
    return leaders[0]


def _horizon(problem: LearningProblem, budget: float, batch: int | None) -> float:
    share, cells = 1.0, 0
    if isinstance(problem, RowProblem):
        rows = min(batch or problem.row_count, problem.row_count)
        share, cells = rows / problem.row_count, rows * problem.sizes[0] + problem.sizes[1]
    affordable = share * TRIAL_STEPS / (1 + cells / STEP_CELLS)
    return min(budget, math.ceil(max(affordable, SHORTEST_SHARE * min(budget, share * MOST_STEPS))))


def _leaders(run: Run, start: Method, horizon: float) -> Work[list[Trace]]:
    """Each trial that led in its turn."""
    axes = _axes(start)
    moves = [{name: sign} for name in axes for sign in (1, -1)]
    if "stepsize" in axes:
        moves = [{"stepsize": x, "dual_stepsize": y} for x, y in product((1, -1), repeat=2)] + moves
    now = start.settings | {"dual_stepsize": start.stepsizes_at(0)[1]}
    values = {name: now[name] if name in now else getattr(start.unwrapped, name) for name in axes}
    tried = [values]

    def trial(method: Method) -> Work[Trace]:
        return run(method, horizon, len(tried) / MOST_TRIALS)

    best = yield from trial(start)
    leaders = [best]
    for stride in NOISY_STRIDES if best.noisy else STRIDES:
        waiting = list(moves)
        while waiting and len(tried) < MOST_TRIALS:
            move = waiting.pop(0)
            moved = values | {name: _moved(values[name], axes[name], n * stride) for name, n in move.items()}
            if any(all(map(ALIKE, moved.values(), old.values())) for old in tried):
                continue
            tried.append(moved)
            found = yield from trial(method := _with(start, moved))
            if _rank(found) < _rank(best):
                values, best, waiting = moved, found, [move, *moves]
                # Later trials need only be as long as this one took to arrive, which makes them cheap.
                if (enough := SPARE * best.arrival + 2) < 0.8 * horizon:
                    horizon = math.ceil(enough)
                    best = yield from trial(method)
                leaders.append(best)
    return leaders


def _rank(run: Trace) -> tuple[float, float, float]:
    """Of two runs that diverge, the one that lasts longer is nearer to settings that do not."""
    return run.arrival, run.level(), -run.gradients[-1]


def _axes(method: Method) -> dict[str, Parameter]:
    kind = method.unwrapped
    axes = kind.parameters()
    if isinstance(kind, SAPDPlus):
        axes = SAPD.parameters() | {"stage_steps": STAGE_STEPS}
    return axes | dict.fromkeys(("stepsize", "dual_stepsize"), ANY_STEPSIZE) if "stepsize" in axes else axes


def _moved(value: float, axis: Parameter, stride: float) -> float:
    """To three digits, so that a table can show the very settings that ran."""
    value = value * 2**stride if axis.log else value + stride * (axis.high - axis.low) / 4
    value = min(max(value, axis.low), axis.high)
    return round(value) if axis.whole else float(f"{value:.3g}")


def _with(method: Method, values: dict[str, float]) -> Method:
    if "dual_stepsize" not in values or "dual_stepsize" in method.unwrapped.declarations():
        return method.replace(**values)
    own = dict(values)
    ratio = own.pop("dual_stepsize") / own["stepsize"]
    return TwoTimescales(method.replace(**own), ratio=ratio)
