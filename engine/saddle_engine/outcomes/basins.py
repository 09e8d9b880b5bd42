"""Where a method ends from every start of a grid."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ..core.arguments import Array, require_instance, whole_number
from ..core.method import Method
from ..core.noise import sampler
from ..core.status import Status
from ..core.work import Progress, Work
from ..games.formula.equilibria import Equilibrium
from ..games.formula.game import USUAL_VIEW, FormulaGame
from ..games.formula.roots import View, scale
from ..simulation.simulate import require_one_method
from ..simulation.stepping import grown, keeps_runs_apart, paths_from
from .verdicts import ARRIVED, verdicts

MOST_SIZE, MOST_STEPS = 1024, 100_000
STEPS_TOGETHER = 1_300_000
"""Starts × steps between two reports, for a method that takes many runs at once."""
STEPS_SINGLY = 2_000


@dataclass(frozen=True, eq=False)
class Basins:
    """The arrays have a row for each y and a column for each x. Those are the centres of the view's cells."""

    x: Array = field(repr=False)
    y: Array = field(repr=False)
    equilibria: list[Equilibrium]
    verdict: np.ndarray = field(repr=False)
    """The words of a `Status`, which are "running" for a start that is still to come."""
    end: Array = field(repr=False)
    """The last x and y, along a last axis."""
    reached: np.ndarray = field(repr=False)
    """The index in `equilibria` of the one that a start has converged to, or else −1."""


@dataclass(frozen=True, kw_only=True)
class BasinsProgress(Progress):
    basins: Basins
    """The result, which is being filled in."""


def basins(
    game: FormulaGame, method: Method, *, within: ArrayLike = USUAL_VIEW, size: int = 128, steps: int = 300
) -> Work[Basins]:
    """Run the method without noise from size × size starts. `within` is as for `game.equilibria`."""
    require_instance("game", game, FormulaGame, 'FormulaGame("xy")')
    require_one_method(method)
    size, steps = whole_number("size", size, minimum=1), whole_number("steps", steps, minimum=1)
    if size > MOST_SIZE or steps > MOST_STEPS:
        raise ValueError(f"size must be at most {MOST_SIZE:,}, and steps at most {MOST_STEPS:,}")
    centres = View.of(within).grid(2 * size + 1)[1::2, 1::2]
    empty = Basins(
        centres[0].real,
        centres[:, 0].imag,
        game.equilibria(within),
        np.full(centres.shape, Status.RUNNING, f"U{max(map(len, Status))}"),
        np.full((*centres.shape, 2), np.nan),
        np.full(centres.shape, -1),
    )
    return _filling(empty, game, method, np.array([centres.real.ravel(), centres.imag.ravel()]), steps)


def _filling(found: Basins, game: FormulaGame, method: Method, starts: Array, steps: int) -> Work[Basins]:
    count = starts.shape[1]
    with np.errstate(all="ignore"):
        batch = max(1, (STEPS_TOGETHER if keeps_runs_apart(game, method) else STEPS_SINGLY) // steps)
    for first in range(0, count, batch):
        yield BasinsProgress(f"Following {count:,} starts", first / count, basins=found)
        cells = slice(first, first + batch)
        paths, _ = grown(paths_from(game, method, starts[:, cells], steps, 0.0, sampler(0, method)))
        found.verdict.reshape(-1)[cells] = words = verdicts(game, paths)
        found.end.reshape(-1, 2)[cells] = paths[-1].T
        (arrived,) = np.nonzero(words == Status.CONVERGED)
        found.reached.reshape(-1)[first + arrived] = _reached(found.equilibria, paths[-1][:, arrived])
    return found


def _reached(equilibria: list[Equilibrium], ends: Array) -> np.ndarray:
    """On a curve of equilibria, it is the nearest of the points that stand for the curve."""
    if not equilibria:
        return np.full(ends.shape[1], -1)
    points = np.array([complex(*each.point) for each in equilibria])
    distances = abs((ends[0] + 1j * ends[1])[:, None] - points)
    nearest = distances.argmin(axis=1)
    reach = np.where([each.isolated for each in equilibria], 10 * ARRIVED * scale(points), np.inf)
    return np.where(distances.min(axis=1) <= reach[nearest], nearest, -1)
