"""What every plane has: its view, paths with their names, and a field of arrows."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

import saddle_engine as se
from saddle_engine import Array
from saddle_playground.framework.fields import Zoom
from saddle_playground.framework.frame import Patch, Picture, columns, marks, span
from saddle_playground.framework.lab import Values
from saddle_playground.framework.styles import Style

ZOOM = Zoom(label="Zoom", help="The plane's view: paths, floor, or its centre and half its width.")
FITS = {"paths": "Fit the paths"}
HIGH, LOW = "#C9932B", "#5B6FD6"
"""The shades of L."""
CIRCLE = np.array([f(np.linspace(0, 2 * np.pi, 49)) for f in (np.cos, np.sin)])
OFF_SCREEN = 30
"""Lines stop this many views away. Further out they only cost time, and cross the view as clutter."""
NAMED_WITHIN = 60
"""A path is named on one of its first so many points."""
CLEAR = 0.15
"""A name this many reaches from all else is clear enough."""
ACROSS = np.linspace(-1, 1, 5)


class View(NamedTuple):
    x: float
    y: float
    reach: float
    """Half its width."""

    @classmethod
    def of(
        cls, zoom: str | tuple[float, ...], usual: float, paths: Iterable[Array], floor: float = 0
    ) -> "View":
        """`usual` is the reach round 0 without a zoom, and `floor` the reach of the noise floor."""
        if not isinstance(zoom, str):
            return cls(*zoom)
        if zoom == "floor" and floor:
            return cls(0, 0, _coarsely(1.2 * floor))
        return cls.round(np.vstack([np.zeros(2), *paths])) if zoom == "paths" else cls(0, 0, usual)

    @classmethod
    def round(cls, points: Array, room: float = 1.15) -> "View":
        """It moves in coarse steps, because a new range slows a drag."""
        points = points[np.abs(points).max(axis=1) < 1e15]
        low, high = points.min(axis=0), points.max(axis=0)
        reach = _coarsely(max(room * (high - low).max() / 2, 1e-4 * np.abs(points).max()) or 1)
        x, y = np.round((low + high) / 2 / reach * 8) * reach / 8
        return cls(float(x), float(y), reach)

    @property
    def centre(self) -> Array:
        return np.array([self.x, self.y])

    def ranges(self) -> Picture:
        x, y, reach = self
        return {"x_range": span(x - reach, x + reach), "y_range": span(y - reach, y + reach)}

    def ticks(self, count: int) -> Array:
        """A row of x and a row of y, from edge to edge."""
        return self.centre[:, None] + np.linspace(-self.reach, self.reach, count)

    def near(self, path: Array) -> Array:
        """A path, broken where it is far out of view. The first step out keeps its direction."""
        distance = np.hypot(*(offsets := path - self.centre).T)
        gone = ~(distance <= OFF_SCREEN * self.reach)
        if not gone.any():
            return path
        scale = np.minimum(1, OFF_SCREEN * self.reach / np.maximum(distance, self.reach))
        path = self.centre + np.where(np.isfinite(offsets), offsets, np.nan) * scale[:, None]
        path[1:][gone[1:] & gone[:-1]] = np.nan
        return path


def _coarsely(reach: float) -> float:
    return 2 ** (math.ceil(4 * math.log2(max(reach, 1e-12))) / 4)


def enclosing(size: float, least: float) -> float:
    """`least`, doubled until it is at least `size`. Ranges move in such steps."""
    return float(least * 2 ** np.ceil(np.log2(max(size / least, 1))))


def pointed_at(state: Any, x: float, y: float, names: tuple[str, str] = ("x0", "y0")) -> Values:
    """A point of the plane, with no more digits than a pointer can mean."""
    size = max(abs(x), abs(y), 1e-12 if state.zoom else 1)
    digits = (5 if state.zoom else 2) - math.floor(math.log10(size))
    return {name: round(value, digits) for name, value in zip(names, (x, y), strict=True)}


def field(problem: se.Problem, view: View, *, capped: bool = False) -> Patch:
    oracle = se.Oracle(problem)
    return arrows(lambda x, y: np.array([oracle.grad_x(x, y), -oracle.grad_y(x, y)]), view, capped=capped)


def arrows(F: Callable[[Array, Array], Array], view: View, *, capped: bool = False) -> Patch:
    """Along −F, as one broken line: a single stroke is the cheapest thing to draw.

    With `capped`, none is longer than the median one, for a field whose steep parts would dwarf the rest.
    """
    x, y = (axis.reshape(1, -1) for axis in np.meshgrid(*view.ticks(25)[:, 1::2]))
    flow = -(np.array([1, 1j]) @ np.where(np.isfinite(found := F(x, y)[:, 0]), found, np.nan))
    sizes = np.abs(flow[np.isfinite(flow)])
    longest = (np.median if capped else np.max)(sizes) if sizes.any() else 1
    strength = np.sqrt(np.minimum(np.abs(flow) / (longest or sizes.max()), 1))
    shape = np.array([-0.5, 0.5, 0.2 + 0.17j, 0.5, 0.2 - 0.17j, np.nan])
    shafts = 0.09 * view.reach * strength * np.exp(1j * np.angle(flow))
    outline = ((x + 1j * y).T + shafts[:, None] * shape).ravel()
    return columns(x=outline.real, y=outline.imag)


def names(paths: Sequence[tuple[Style, Array]], view: View) -> Patch:
    """Each path's name, on the side of it and at the step where it is clearest of all else."""
    scaled = [((path[: 2 * NAMED_WITHIN] - view.centre) / view.reach) @ [1, 1j] for _, path in paths]
    taken, placed, steps = [each[np.isfinite(each)] for each in scaled], [], []
    taken += [each[0] + 0.08j + 0.1 * ACROSS for each in scaled[:1]]  # the word over the start
    for index, ((style, _), path) in enumerate(zip(paths, scaled, strict=True)):
        width, path = 0.024 * len(style.label), path[:NAMED_WITHIN]
        along = path[1:] - path[:-1]
        normal = np.exp(1j * np.angle(along))[:, None] * [1j, -1j]
        places = path[1:, None] + (width + 0.03) * normal.real + 0.07j * normal.imag
        steps_at, _ = inside = np.nonzero(
            (abs(places.real) < 0.98 - width) & (abs(places.imag) < 0.8) & (along != 0)[:, None]
        )
        places = places[inside]
        squares = _squared_gaps(places, np.concatenate(taken), width)
        first = sum(map(len, taken[:index]))
        # A name may be near its own path, but must not be taken for another's.
        squares[first : first + len(taken[index])] *= 3**2
        clearance = squares.min(axis=0, initial=CLEAR**2)
        if clearance.any():
            step, place = steps_at[best := clearance.argmax()], places[best]
            taken.append(place + width * ACROSS)
            placed.append((style, view.x + view.reach * place.real, view.y + view.reach * place.imag))
            steps.append(step + 1)
    return marks(placed, text=[style.label for style, *_ in placed], at=np.array(steps))


def _squared_gaps(places: np.ndarray, points: np.ndarray, width: float) -> np.ndarray:
    """From each point to a name at each place. In float32 and in place, since every drag pays for it."""
    with np.errstate(over="ignore"):
        at, to = places.astype(np.complex64), points.astype(np.complex64)[:, None]
        across, up = abs(at.real.copy() - to.real), at.imag.copy() - to.imag
        across -= width
        across *= across.clip(0)
        across += np.square(up, out=up)
    return across
