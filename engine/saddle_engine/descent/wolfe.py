"""The line search that every searching method shares."""

import math
from dataclasses import dataclass

from ..core.arguments import Array
from ..core.status import Status
from .minimiser import Meter, Point, Stalled

SUFFICIENT_FALL = 1e-4
"""c₁."""
MOST_TRIALS = 100


@dataclass
class _Trial:
    length: float
    value: float
    slope: float = math.nan
    """Paid for only where f has fallen enough."""


def wolfe_search(meter: Meter, start: Point, move: Array, *, slope_left: float) -> tuple[float, Point]:
    """A multiple t of `move` that meets the strong Wolfe conditions, and the point that it leads to.

    With φ(t) = f(x + t·move), f must fall enough, φ(t) ≤ φ(0) + c₁tφ′(0), and the slope must flatten,
    |φ′(t)| ≤ c₂|φ′(0)|, where c₂ is `slope_left`. It tries t = 1, doubles t until a minimum lies between
    the best trial and another, and then narrows that bracket by interpolation.
    """
    best = origin = _Trial(0.0, start.value, float(start.gradient @ move))
    other: _Trial | None = None
    length = 1.0
    for _ in range(MOST_TRIALS if origin.slope < 0 else 0):
        point = Point(meter, start.x + length * move)
        trial = _Trial(length, point.value)
        enough = origin.value + SUFFICIENT_FALL * length * origin.slope
        if not (trial.value <= enough and trial.value < best.value):  # too far, as is a value of NaN
            other, dropped = trial, other
        else:
            trial.slope = float(point.gradient @ move)
            if abs(trial.slope) <= slope_left * -origin.slope:
                return length, point
            if trial.slope * (length - best.length) > 0:  # past the minimum
                best, other, dropped = trial, best, other
            else:
                best, dropped = trial, best

        if other is None:
            length *= 2
        elif best.value + best.slope * (other.length - best.length) < best.value:
            length = _between(best, other, dropped, margin=min(0.1, slope_left))
        else:  # whatever is left to gain is lost in rounding
            break
        if length == best.length:
            break
    raise Stalled(Status.SEARCH_FAILED)


def _between(best: _Trial, other: _Trial, third: _Trial | None, *, margin: float) -> float:
    """The minimum of a cubic through three trials, or else of a parabola through two, or else the middle.

    Both curves have the best trial's slope. A minimum within `margin` of an end would gain too little.
    """
    width = other.length - best.length
    slope = best.slope * width

    def bend(trial: _Trial) -> tuple[float, float]:
        """Its place u, with the bracket as [0, 1], and the b for which slope·u + bu² meets it."""
        u = (trial.length - best.length) / width
        return u, ((trial.value - best.value) / u - slope) / u

    _, square = bend(other)
    curves = [(square, 0.0, margin)]
    if third and third.length not in (best.length, other.length):
        u, third_square = bend(third)
        cube = (third_square - square) / (u - 1) if u != 1 else 0.0
        curves.insert(0, (square - cube, cube, 2 * margin))
    for b, c, least in curves:
        # slope·u + bu² + cu³ is least at u = −slope/(b + √(b² − 3c·slope)).
        radicand = b * b - 3 * c * slope
        if radicand >= 0 and (below := b + math.sqrt(radicand)) > 0 and least <= -slope / below <= 1 - least:
            return best.length - slope / below * width
    return best.length + width / 2
