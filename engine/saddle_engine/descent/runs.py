"""Run any method on a function, and say in words how it ended."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.arguments import Array, finite_number, require_instance, whole_number
from ..core.columns import Columns, columns_of, coordinates
from ..core.method import Method
from ..core.numerics import cholesky, cholesky_solve
from ..core.status import OVERFLOW, RUNAWAY, Status, overflowed, ran_away
from ..core.work import Progress, finish, last_of
from .functions import Function
from .minimiser import Meter, Minimiser, Point, Stalled, Stepped, as_minimiser
from .projective import Jump

STEPS = 300
MOST_PATH_ENTRIES = 2_500_000
"""A larger run keeps its last point alone."""
BATCH = 50
"""A method with a fixed stepsize is cheaper than watching it, so it is watched this many steps at a time."""
WIDE, WIDE_BATCH = 1000, 5
"""Past this dimension, copying points together costs more than it saves, and few fit in a cache."""


@dataclass(frozen=True, eq=False)
class Descent:
    """A run. Its path, errors and counts have a row for the start and one for each step."""

    function: Function = field(repr=False)
    method: Method | Minimiser
    end: Array = field(repr=False)
    """The last point."""
    error: Array = field(repr=False)
    """f − min f."""
    counts: np.ndarray = field(repr=False)
    """The values, gradients and Hessians that the method has asked for. Watching it is free."""
    verdict: Status
    _path: Array | None = field(repr=False)
    _jumps: tuple[Jump, ...] | None = field(repr=False)
    _again: Callable[[], Iterator["Descent"]] = field(repr=False)

    @property
    def path(self) -> Array:
        """After a kept jump, a step's row is the landing. A run too large to keep it is run again."""
        return self._repeated.path if self._path is None else self._path

    @property
    def jumps(self) -> tuple[Jump, ...]:
        """They hold the iterates too, so the same goes for them."""
        return self._repeated.jumps if self._jumps is None else self._jumps

    def without_path(self) -> "Descent":
        """The same run, in less memory."""
        return replace(self, _path=None)

    @cached_property
    def _repeated(self) -> "Descent":
        run = _finished(self._again(), self.steps)
        if not np.allclose(run.end, self.end, equal_nan=True):
            raise ValueError("the run was too large to keep its path, and its method does not repeat itself")
        return run

    @property
    def steps(self) -> int:
        return len(self.error) - 1

    def cost(self, rows: slice | int = slice(None)) -> np.ndarray:
        """Values + gradients + n × Hessians, by each step."""
        return self.counts[rows] @ (1, 1, len(self.end))

    def columns(self) -> Columns:
        """A row for the start and one for each step."""
        counts = dict(zip(("values", "gradients", "hessians"), self.counts.T, strict=True))
        figures = counts | {"cost": self.cost(), "error": self.error} | coordinates("x", self.path)
        return columns_of(self.method, None, iteration=np.arange(self.steps + 1), **figures)

    @property
    def is_falling(self) -> bool:
        """Over the last half. Momentum makes a falling error ripple, and then its peaks must clearly fall."""
        quarter = max(1, len(self.error) // 4)
        error = self.error - min(self.error.min(), 0)  # a typed function may have no minimum to stay above
        earlier, later = error[-2 * quarter : -quarter], error[-quarter:]
        return bool(later.max() < max(earlier.min(), earlier.max() / 2))


def descend(function: Function, method: Method | Minimiser, **options: Any) -> Descent:
    """The finished run. The options are those of `descending`."""
    return _finished(descending(function, method, **options), options.get("steps", STEPS))


def _finished(runs: Iterator[Descent], steps: int) -> Descent:
    return finish(last_of(runs, lambda run: Progress("Descending", run.steps / max(steps, 1))))


def descending(
    function: Function,
    method: Method | Minimiser,
    *,
    start: ArrayLike,
    steps: int = STEPS,
    tolerance: float = 1e-6,
    noise: float = 0.0,
    seed: int = 0,
) -> Iterator[Descent]:
    """The run so far, every step or few, until |∇f| is within `tolerance` or it ends in another way.

    Noise of size σ = `noise` enters the gradients of a method with a fixed stepsize, and of no other.
    """
    require_instance("function", function, Function, "Rosenbrock()")
    minimiser, x = as_minimiser(method), function.checked_start(start)
    noise, seed = finite_number("noise", noise, minimum=0), whole_number("seed", seed)
    steps, tolerance = whole_number("steps", steps), finite_number("tolerance", tolerance, minimum=0)
    new_meter = partial(Meter, function, x.copy(), noise=noise, seed=seed)
    return _follow(function, minimiser, new_meter, steps, tolerance)


def _follow(
    function: Function,
    minimiser: Minimiser,
    new_meter: Callable[[], Meter],
    steps: int,
    tolerance: float,
    most_entries: float = MOST_PATH_ENTRIES,
) -> Iterator[Descent]:
    meter, memory, n = new_meter(), None, function.dimension
    points, made, verdict = [meter.latest], 0, Status.RUNNING
    error, counts = np.empty(steps + 1), np.zeros((steps + 1, 3), int)
    path: Array | None = np.empty((int(min(steps + 1, most_entries / n)), n))
    first_size = np.abs(meter.latest.x).max()
    batch = (WIDE_BATCH if n > WIDE else BATCH) if isinstance(minimiser, Stepped) else 1
    method = minimiser.method if isinstance(minimiser, Stepped) else minimiser

    def so_far() -> Descent:
        kept, jumps = (None, None) if path is None else (path[:made], tuple(meter.jumps))
        again = partial(_follow, function, minimiser, new_meter, made - 1, tolerance, np.inf)
        return Descent(function, method, point.x, error[:made], counts[:made], verdict, kept, jumps, again)

    while True:
        with np.errstate(all="ignore"):
            errors, verdict = _watch(function, points, first_size, tolerance)
        points, watched, made = points[: len(errors)], made, made + len(errors)
        point, error[watched:made] = points[-1], errors
        if path is not None and made <= len(path):
            path[watched:made] = [each.x for each in points]
        else:
            path, meter.jumps = None, []
        if verdict is Status.RUNNING and made > steps:
            verdict = Status.OUT_OF_STEPS
        yield so_far()
        if verdict is not Status.RUNNING:
            return
        try:
            with np.errstate(all="ignore"):
                points = []
                for row in range(made, min(made + batch, steps + 1)):
                    point, memory = minimiser.step(meter, point, memory)
                    counts[row] = meter.counts
                    points.append(point)
        except Stalled as stall:
            counts, verdict = counts.copy(), stall.args[0]
            counts[made - 1] = meter.counts  # the failed step was paid for too
            yield so_far()
            return


def _watch(
    function: Function, points: list[Point], first_size: float, tolerance: float
) -> tuple[Array, Status]:
    """The errors up to the first point that ends the run, if one does, and the verdict."""
    if function.dimension > WIDE and all(_plainly_under_way(point, tolerance) for point in points):
        return np.array([point.free_value for point in points]) - function.minimum, Status.RUNNING
    x = np.array([point.x for point in points]).T
    errors, sizes = function.value(x) - function.minimum, np.abs(x).max(axis=0)
    lost = overflowed(abs(errors)) | ran_away(sizes, first_size)
    ended = lost | (np.square(function.gradient(x)).sum(axis=0) <= tolerance**2)
    if not ended.any():
        return errors, Status.RUNNING
    last = int(ended.argmax())
    if not lost[last]:
        return errors[: last + 1], _kind_of_rest(function, points[last].x)
    # After a look outside the domain, the point itself is NaN. A pole is met where the run has not grown.
    outside = not sizes[last] > RUNAWAY * max(first_size, 1) and (
        np.isnan(errors[last]) or sizes[last] <= first_size
    )
    verdict = Status.LEFT_DOMAIN if function.has_gaps and outside else Status.DIVERGES
    return np.append(errors[:last], -np.inf if errors[last] < 0 else np.inf), verdict


def _plainly_under_way(point: Point, tolerance: float) -> bool:
    gradient, x = point.free_gradient, point.x
    return bool(
        abs(point.free_value) < OVERFLOW and gradient @ gradient > tolerance**2 and x @ x < RUNAWAY**2
    )


def _kind_of_rest(function: Function, x: Array) -> Status:
    """What a point with a small gradient is near."""
    if function.convexity is not None or abs(function.value(x) - function.minimum) <= 1e-9:
        return Status.CONVERGED
    gradient = function.gradient(x)
    try:
        fall_left = gradient @ cholesky_solve(cholesky(function.hessian(x)), gradient) / 2
    except np.linalg.LinAlgError:
        return Status.NOT_A_MINIMUM
    # Newton's model says how much further f falls in this basin. The margin allows for its error.
    return (
        Status.CONVERGED
        if function.value(x) - function.minimum <= 10 * fall_left + 1e-9
        else Status.LOCAL_MINIMUM
    )
