"""Run any method on a function, and say in words how it ended."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.arguments import Array, finite_number, require_instance, whole_number
from ..core.columns import Columns, columns_of, coordinates
from ..core.method import Method
from ..core.numerics import cholesky, cholesky_solve
from ..core.status import Status, overflowed, ran_away
from .functions import Function
from .minimiser import Meter, Minimiser, Stalled, Stepped, as_minimiser
from .projective import Jump

BATCH = 50
"""A method with a fixed stepsize is cheaper than watching it, so it is watched this many steps at a time."""


@dataclass(frozen=True, eq=False)
class Descent:
    """A run. Each array has a row for the start and one for each step."""

    function: Function = field(repr=False)
    method: Method | Minimiser
    path: Array = field(repr=False)
    """After a kept jump, a step's row is the landing."""
    error: Array = field(repr=False)
    """f − min f."""
    counts: np.ndarray = field(repr=False)
    """The values, gradients and Hessians that the method has asked for. Watching it is free."""
    jumps: tuple[Jump, ...] = field(repr=False)
    verdict: Status

    @property
    def steps(self) -> int:
        return len(self.error) - 1

    def cost(self, rows: slice | int = slice(None)) -> np.ndarray:
        """Values + gradients + n × Hessians, by each step."""
        return self.counts[rows] @ (1, 1, self.path.shape[1])

    def columns(self) -> Columns:
        """A row for the start and one for each step."""
        counts = dict(zip(("values", "gradients", "hessians"), self.counts.T, strict=True))
        figures = counts | {"cost": self.cost(), "error": self.error} | coordinates("x", self.path)
        return columns_of(self.method, None, iteration=np.arange(self.steps + 1), **figures)

    @property
    def is_falling(self) -> bool:
        """Over the last half. Momentum makes a falling error ripple, and then its peaks must clearly fall."""
        quarter = max(1, len(self.error) // 4)
        earlier, later = self.error[-2 * quarter : -quarter], self.error[-quarter:]
        return bool(later.max() < max(earlier.min(), earlier.max() / 2))


def descend(function: Function, method: Method | Minimiser, **options: Any) -> Descent:
    """The finished run. The options are those of `descending`."""
    return deque(descending(function, method, **options), maxlen=1).pop()


def descending(
    function: Function,
    method: Method | Minimiser,
    *,
    start: ArrayLike,
    steps: int = 300,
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
    return _follow(function, minimiser, Meter(function, x, noise=noise, seed=seed), steps, tolerance)


def _follow(
    function: Function, minimiser: Minimiser, meter: Meter, steps: int, tolerance: float
) -> Iterator[Descent]:
    point, memory = meter.latest, None
    path, error = np.empty((steps + 1, function.dimension)), np.empty(steps + 1)
    counts = np.zeros((steps + 1, 3), int)
    path[0], watched, made, verdict = point.x, 0, 1, Status.RUNNING
    batch = BATCH if isinstance(minimiser, Stepped) else 1
    made_by = function, minimiser.method if isinstance(minimiser, Stepped) else minimiser
    while True:
        with np.errstate(all="ignore"):
            new = path[watched:made].T
            error[watched:made] = values = function.value(new) - function.minimum
            lost = overflowed(values) | ran_away(np.abs(new).max(axis=0), np.abs(path[0]).max())
            ended = lost | (np.square(function.gradient(new)).sum(axis=0) <= tolerance**2)
        if ended.any():
            first = int(ended.argmax())
            made = watched + first + 1
            verdict = Status.DIVERGES if lost[first] else _kind_of_rest(function, path[made - 1])
            error[made - 1] = np.inf if lost[first] else values[first]
        elif made > steps:
            verdict = Status.OUT_OF_STEPS
        yield Descent(*made_by, path[:made], error[:made], counts[:made], tuple(meter.jumps), verdict)
        if verdict is not Status.RUNNING:
            return
        watched = made
        try:
            with np.errstate(all="ignore"):
                for made in range(watched + 1, min(watched + batch, steps + 1) + 1):
                    point, memory = minimiser.step(meter, point, memory)
                    path[made - 1], counts[made - 1] = point.x, meter.counts
        except Stalled as stall:
            spent = np.vstack([counts[: watched - 1], meter.counts])  # the failed step was paid for too
            yield Descent(*made_by, path[:watched], error[:watched], spent, tuple(meter.jumps), stall.args[0])
            return


def _kind_of_rest(function: Function, x: Array) -> Status:
    """What a point with a small gradient is near."""
    if function.convexity is not None:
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
