"""One method's run on a learning problem, for a budget of gradients."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice
from typing import Any

import numpy as np

from ..core.arguments import Array, finite_number, require_instance, whole_number
from ..core.columns import Columns, columns_of, coordinates
from ..core.method import Method
from ..core.noise import sampler, stream
from ..core.oracle import Oracle
from ..core.status import Status, ran_away
from ..core.work import Progress, finish, in_slices
from ..methods.wrappers import without_average
from ..simulation.simulate import require_one_method
from ..simulation.stepping import iterate, single_run
from .oracles import MinibatchOracle, VarianceReducedOracle
from .problem import LearningProblem, RowProblem

MOST_STEPS = 20_000
"""A run ends here even if it has gradients left, as it may with a tiny minibatch."""
READINGS = 60
CONVERGED = 1e-3
"""A residual this small, in units of the first one (taken as 1 to 10), counts as converged."""
RETURN = 0.2
"""A run has come back to a point once it misses it by this share of how far it has been since."""


@dataclass(frozen=True, eq=False)
class Trace:
    """Readings along a run, one to a row. If it diverges, it ends there with an infinite residual."""

    problem: LearningProblem = field(repr=False)
    method: Method
    gradients: Array
    residual: Array
    x: Array
    y: Array
    """It has no columns for problems on data, where it is as large as the data."""
    budget: float
    noisy: bool
    """Whether the gradients have an error that does not fade."""
    without_noise: Callable[[], "Trace"] | None = field(default=None, repr=False)
    """Makes the same run with exact gradients, where that is cheap."""

    def columns(self) -> Columns:
        """A row for each reading."""
        point = coordinates("x", self.x) | coordinates("y", self.y)
        return columns_of(
            self.method, self.problem, gradients=self.gradients, residual=self.residual, **point
        )

    @property
    def diverged(self) -> bool:
        return math.isinf(self.residual[-1])

    @property
    def final_residual(self) -> float:
        """The largest of the last tenth, since a circling run crosses a solution twice a turn."""
        return float(self.residual[-1 - len(self.residual) // 10 :].max())

    @property
    def arrival(self) -> float:
        """The gradients used by the reading from which the run stays converged. Infinite if it does not."""
        low = CONVERGED * np.clip(self.residual[0], 1, 10)
        if not self.final_residual <= low:
            return math.inf
        return float(self.gradients[np.flatnonzero(self.residual > low).max(initial=-1) + 1])

    def level(self, start: float = 0.5, end: float = 1.0) -> float:
        """The root-mean-square residual between two shares of the run: by default, over its last half."""
        count = len(self.residual)
        part = self.residual[int(start * count) : math.ceil(end * count)]
        return float(np.hypot.reduce(part) / math.sqrt(len(part)))

    @cached_property
    def verdict(self) -> Status:
        """How a finished run ended, judging by its last two quarters."""
        *_, earlier, later = np.array_split(self.residual, min(4, len(self.residual)))
        if self.diverged:
            return Status.DIVERGES
        if math.isfinite(self.arrival):
            return Status.CONVERGED
        if self.gradients[-1] < self.budget - 1e-6:
            return Status.OUT_OF_STEPS
        if self.noisy and (np.diff(later) > 0).any() and later.max() > earlier.max() / 4:
            return self._in_noise()
        if later.max() < 0.98 * earlier.max():
            return Status.IMPROVING
        last_half = np.hstack([self.x, self.y])[len(self.x) // 2 :]
        return Status.CIRCLES if _comes_back(last_half) else Status.NOT_SETTLED

    def _in_noise(self) -> Status:
        """A cycle, or a long way still to go, is not the noise's doing if it is there without it."""
        if self.without_noise:
            quiet = self.without_noise()
            on_its_way = quiet.verdict in (Status.IMPROVING, Status.NOT_SETTLED)
            if quiet.verdict is Status.CIRCLES or (
                on_its_way and 2 * quiet.final_residual > self.final_residual
            ):
                return quiet.verdict
        # Under a schedule or an average the floor sinks, too slowly to tell from one quarter to the next.
        method = self.method
        sinks = without_average(method) != method or method.stepsizes_at(MOST_STEPS) != method.stepsizes_at(0)
        return Status.IMPROVING if sinks and self.level() < self.level(1 / 8, 1 / 4) else Status.HOVERS


def _comes_back(path: Array) -> bool:
    """Whether the path has been at its last point before, and went round most of its range in between."""
    back = path[::-1] - path[-1]
    distance = np.linalg.norm(back, axis=1)
    furthest = np.maximum.accumulate(distance)[:-1]
    # Measured to each step's whole segment, since long steps may jump over the point.
    starts, moves = back[:-1], np.diff(back, axis=0)
    along = -(starts * moves).sum(axis=1) / np.maximum((moves**2).sum(axis=1), np.finfo(float).tiny)
    miss = np.linalg.norm(starts + np.clip(along, 0, 1)[:, None] * moves, axis=1)
    return bool(np.any((miss < RETURN * furthest) & (furthest > distance.max() / 2)))


def trace(
    problem: LearningProblem, method: Method, *, gradients: float = 600, noise: float = 0.0, seed: int = 0
) -> Trace:
    """Every iterate on a `DoubleWell` or a `Lagrangian`, with Gaussian gradient noise of size `noise`."""
    require_instance("problem", problem, LearningProblem, "DoubleWell()")
    if isinstance(problem, RowProblem):
        raise TypeError("problem has rows of data, so run it with follow")
    noise = finite_number("noise", noise, minimum=0)
    require_one_method(method)
    start, draw = np.concatenate(problem.start()), sampler(whole_number("seed", seed), method)
    growing = single_run(problem, method, start, MOST_STEPS, noise, draw, _budget(gradients))
    visited = finish(in_slices(growing, lambda _: Progress(f"Running {method.name}")))()
    with np.errstate(all="ignore"):
        used, x, y = np.split(visited, [1, 1 + problem.sizes[0]], axis=1)
        sizes = np.abs(visited[:, 1:]).max(axis=1)
        lost = ran_away(sizes, sizes[0])
        residual = np.where(lost, np.inf, problem.residual(x.T, y.T))
    end = int(lost.argmax()) + 1 if lost.any() else len(lost)
    quiet = partial(trace, problem, method, gradients=gradients) if noise else None
    return Trace(
        problem, method, used[:end, 0], residual[:end], x[:end], y[:end], gradients, noise > 0, quiet
    )


def follow(
    problem: RowProblem,
    method: Method,
    *,
    gradients: float = 600,
    batch: int | None = None,
    variance_reduction: bool = False,
    seed: int = 0,
    readings: int = READINGS,
) -> Iterator[Trace]:
    """The trace so far after each step on data, in batches of `batch` rows. Its readings cost nothing."""
    whole_number("readings", readings, minimum=1)
    require_instance("problem", problem, RowProblem, "RobustLogistic(data)")
    kind = VarianceReducedOracle if variance_reduction else MinibatchOracle
    oracle = kind(problem, batch=problem.row_count if batch is None else batch, seed=_stream(method, seed))
    noisy = oracle.batch < problem.row_count and not variance_reduction
    taken: list[tuple[float, float, Array]] = []

    def read(x: Array, y: Array) -> Trace:
        lost = ran_away(np.abs(x).max() + np.abs(y).max(), 1)
        taken.append((oracle.gradients, math.inf if lost else problem.residual(x), x.copy()))
        used, residual, models = map(np.array, zip(*taken, strict=True))
        return Trace(problem, method, used, residual, models, models[:, :0], gradients, noisy)

    points = _spend(oracle, method, problem.start(), gradients)
    so_far = read(*next(points))
    for step in range(1, MOST_STEPS + 1):
        # Not held across a yield, after which another thread may carry on.
        with np.errstate(all="ignore"):
            point, used = next(points), oracle.gradients
            last = step == MOST_STEPS or used >= gradients - 1e-9
            if last or used >= len(taken) * gradients / readings:
                so_far = read(*point)
        yield so_far
        if last or so_far.diverged:
            return


def _stream(method: Method, seed: int) -> np.random.Generator:
    require_instance("method", method, Method, "tuned(SAPD, problem)")
    if method.grid_shape:
        raise ValueError("method must have one number per parameter")
    return stream(whole_number("seed", seed), method)


def _budget(gradients: float) -> float:
    return finite_number("gradients", gradients, minimum=1) - 1e-9


def _spend(oracle: Oracle, method: Method, start: Any, gradients: float) -> Iterator[tuple[Array, Array]]:
    budget = _budget(gradients)
    for point in islice(iterate(oracle, method, *start), MOST_STEPS + 1):
        yield point
        if oracle.gradients >= budget:
            return
