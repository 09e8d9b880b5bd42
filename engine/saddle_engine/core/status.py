"""What becomes of a method, or of one run of it."""

from enum import StrEnum
from typing import Any

import numpy as np

MARGIN = 1e-12
"""A ρ this close to 1 is marginal."""
OVERFLOW = 1e150
"""A distance past this counts as infinite, because its square is about to be."""
RUNAWAY = 1e12
"""Where no exact rate decides, a run has diverged once it is this many times as far out as its start."""


class Status(StrEnum):
    """Each member equals its words, and prints as them."""

    # From the exact rate.
    CONVERGES = "converges"
    MARGINAL = "marginal"
    DIVERGES = "diverges"
    NOT_EXACT = "not exact"

    # From watching a run, which may also diverge.
    RUNNING = "running"
    CONVERGED = "converged"
    OUT_OF_STEPS = "out of steps"
    TOO_COSTLY = "too costly"
    IMPROVING = "still improving"
    HOVERS = "hovers in the noise"
    CIRCLES = "circles"
    NOT_SETTLED = "not settled"
    CYCLES = "cycles"
    STILL_MOVING = "still moving"
    LEFT_DOMAIN = "left the domain"
    LOCAL_MINIMUM = "local minimum"
    NOT_A_MINIMUM = "not a minimum"

    # From a step that cannot go on.
    SEARCH_FAILED = "line search failed"
    NOT_POSITIVE_DEFINITE = "Hessian not positive definite"
    NO_LOWER_POINT = "no lower point nearby"

    def __repr__(self) -> str:
        return repr(self.value)


def status_of_rate(rho: Any) -> Any:
    """A `Status` or, for an array of rates, an array of their words."""
    words = np.array([Status.MARGINAL, Status.CONVERGES, Status.DIVERGES, Status.NOT_EXACT])
    found = words[(rho < 1 - MARGIN) + 2 * (rho > 1 + MARGIN) + 3 * np.isnan(rho)]
    return found if np.ndim(rho) else Status(found)


def overflowed(size: Any) -> Any:
    """NaN has, too."""
    return ~np.less_equal(size, OVERFLOW)


def ran_away(size: Any, first_size: float) -> Any:
    """Given the largest coordinate now and at the start. A start within 1 counts as at 1."""
    return overflowed(size) | (size > RUNAWAY * max(first_size, 1))
