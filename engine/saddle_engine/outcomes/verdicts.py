"""How a run on a typed game ended, judging by its path. No exact rate can say, since it is not linear."""

import numpy as np

from ..core.arguments import Array, require_instance
from ..core.status import Status, overflowed, ran_away
from ..games.formula.game import FormulaGame
from ..games.formula.roots import newton_step, scale
from ..simulation.run import Run
from ..simulation.simulate import simulate

ARRIVED = 1e-3
"""A run this near to an equilibrium has converged."""
FAR = 100
"""A run this many times as far out as its start, and still gathering speed, diverges."""
BLOCKS = 16
LAP_BLOCKS = (2, 4, 6, 7)
"""The stretches of a run, in blocks, that are compared with the stretch before them."""
DRIFT = 0.04
"""A cycle's outline moves by less than this share of its size, over the length of the whole run."""


def verdict(run: Run, index: int = 0) -> Status:
    """Converged, cycles, still moving, diverges or left the domain. A noisy run may also hover.

    Noise hides a cycle, so a noisy run is judged by what the method does from its end without any.
    """
    require_instance("run", run, Run, "simulate(game, method)")
    game = run.game
    if not isinstance(game, FormulaGame) or run.path is None:
        raise TypeError("run must be on a FormulaGame")
    path = run.path[index]
    found = Status(verdicts(game, path[..., None])[0])
    if not run.noise or found not in (Status.CYCLES, Status.STILL_MOVING):
        return found
    quiet = simulate(game, run.method, start=path[-1], steps=run.steps)
    if (onward := verdict(quiet)) is Status.CYCLES:
        return onward
    if onward is not Status.CONVERGED or quiet.path is None:
        return Status.STILL_MOVING
    *_, earlier, later = np.array_split(np.hypot(*(path - quiet.path[0, -1]).T), 4)
    settled = len(later) > 1 and later.mean() > earlier.mean() / 2 and (np.diff(later) > 0).any()
    return Status.HOVERS if settled else Status.STILL_MOVING


def verdicts(game: FormulaGame, paths: Array) -> np.ndarray:
    """The words for each of many runs without noise. `paths` has the shape (steps + 1, 2, runs)."""
    with np.errstate(all="ignore"):
        first = np.maximum(abs(paths[0]).max(axis=0), 1)
        x, y = last = _last_finite(paths)
        lost, away = overflowed(abs(paths[-1])).any(axis=0), ran_away(abs(last).max(axis=0) / first, 1)
        value, steepness = game.value(x, y), abs(game.expression.gradient(x, y)).max(axis=0)
        # A step that is lost from a moderate slope has looked outside the domain, and not overflowed.
        outside = np.isnan(value) | (lost & ~ran_away(steepness, 1)) | ~np.isfinite(game.value(*paths[0]))

        blocks = np.array_split(paths, min(BLOCKS, len(paths)))
        low, high = (np.array([edge(block, axis=0) for block in blocks]) for edge in (np.min, np.max))
        moved = (high - low).max(axis=1)
        to_go = newton_step(game.expression, x + 1j * y)[1]
        allowed = ARRIVED * np.minimum(scale(x + 1j * y), 10)
        rests = (to_go <= allowed) & (steepness <= 10 * allowed) & (moved[-1] <= 4 * allowed)
        quarter = -max(1, len(blocks) // 4)
        faster = moved[quarter:].max(axis=0) > 1.1 * moved[:quarter].max(axis=0, initial=0)
        cases = {
            Status.LEFT_DOMAIN: outside & ~away & game.expression.has_gaps,
            Status.CONVERGED: rests & ~lost,
            Status.DIVERGES: lost | away | (faster & (np.maximum(-low, high)[-1].max(axis=0) > FAR * first)),
            Status.CYCLES: _retraces(low, high),
        }
    return np.select(list(cases.values()), list(cases), Status.STILL_MOVING)


def _last_finite(paths: Array) -> Array:
    last = paths[-1].copy()
    (lost,) = np.nonzero(overflowed(abs(last)).any(axis=0))
    steps = overflowed(abs(paths[:, :, lost])).any(axis=1).argmax(axis=0)
    last[:, lost] = paths[np.maximum(steps - 1, 0), :, lost].T
    return last


def _retraces(low: Array, high: Array) -> np.ndarray:
    """Whether a last stretch fills the same rectangle as the one before, given each block's rectangle."""
    found = np.zeros(low.shape[-1], bool)
    for count in LAP_BLOCKS if len(low) == BLOCKS else ():
        later, earlier = (
            np.array([low[blocks].min(axis=0), high[blocks].max(axis=0)])
            for blocks in (slice(-count, None), slice(-2 * count, -count))
        )
        size = (later[1] - later[0]).max(axis=0)
        found |= abs(later - earlier).max(axis=(0, 1)) < DRIFT * count / BLOCKS * size
    return found
