"""Where a formula's gradient vanishes. Points are complex numbers here: x + iy."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...core.arguments import Array, finite_array
from .formula import Expression

Points = np.ndarray

SEEDS = 21
"""Along each side of a view."""
NEWTON_STEPS, POLISHING_STEPS = 50, 10
PRECISION = 1e-6
"""A root is known to this share of its distance from 0, taken as at least 1. Most are known to rounding."""
RING = np.array([1, 1 + 1j, 1j, -1 + 1j, -1, -1 - 1j, -1j, 1 - 1j])
MOST_BOXES = 128


@dataclass(frozen=True)
class View:
    low: complex
    high: complex

    @classmethod
    def of(cls, within: ArrayLike) -> "View":
        """From r, for the square |x|, |y| ≤ r, or from ((left, right), (bottom, top))."""
        sides = finite_array("within", within)
        sides = sides * [[-1, 1], [-1, 1]] if sides.ndim == 0 else sides
        if sides.shape != (2, 2) or not (sides[:, 0] < sides[:, 1]).all():
            raise ValueError("within must be a positive number, or ((left, right), (bottom, top))")
        return cls(complex(*sides[:, 0]), complex(*sides[:, 1]))

    @property
    def centre(self) -> complex:
        return (self.low + self.high) / 2

    @property
    def size(self) -> complex:
        return self.high - self.low

    @property
    def cell(self) -> float:
        return max(self.size.real, self.size.imag) / (SEEDS - 1)

    def grid(self, count: int) -> Points:
        """A row for each y, edges included."""
        shares = np.linspace(0, 1, count)
        return self.low + shares * self.size.real + 1j * shares[:, None] * self.size.imag

    def holds(self, points: Points, margin: float = 1e-9) -> Any:
        offset, reach = points - self.centre, self.size * (0.5 + margin)
        return (abs(offset.real) <= reach.real) & (abs(offset.imag) <= reach.imag)


def scale(points: Any) -> Any:
    return np.maximum(abs(points), 1)


def gradient(expression: Expression, points: Any) -> Any:
    in_x, in_y = expression.gradient(points.real, points.imag)
    return in_x + 1j * in_y


def newton_step(expression: Expression, points: Points) -> tuple[Points, Array]:
    """The step, the shortest one on a line of roots, and an estimate of the distance to a root.

    The estimate tells a root from a plateau, where the gradient is tiny too.
    """
    x, y = points.real, points.imag
    (p, q), (a, b, c) = expression.gradient(x, y), expression.curvatures(x, y)
    size = abs(a) + abs(b) + abs(c)
    p, q, a, b, c = p / size, q / size, a / size, b / size, c / size
    determinant = a * c - b * b
    regular = abs(determinant) > 1e-12 * (abs(a * c) + b * b)
    step = np.where(
        regular,
        ((b * q - c * p) + 1j * (b * p - a * q)) / determinant,
        -((a * p + b * q) + 1j * (b * p + c * q)) / (a * a + 2 * b * b + c * c),
    )
    if not size.all():
        resting = (size == 0) & (gradient(expression, points) == 0)
        step[resting] = p[resting] = q[resting] = 0
    return step, np.maximum(abs(step), np.hypot(p, q))


def smooth_roots(expression: Expression, view: View, seeds: Points) -> Points:
    """By Newton's method from every seed at once. A step out of the domain is halved until it is back."""
    points = seeds[np.isfinite(expression.value(seeds.real, seeds.imag))]
    before, found, longest = points, [], 4 * view.cell
    for count in range(NEWTON_STEPS + POLISHING_STEPS):
        step, distance = newton_step(expression, points)
        lost, length = ~np.isfinite(step), abs(step)
        arrived = length <= 1e-13 * scale(points)
        found.append((points + step)[arrived & (distance <= PRECISION * scale(points))])
        going = ~arrived & view.holds(points, margin=0.5) & ~(lost & (points == before))
        if count >= NEWTON_STEPS:  # those that are about to arrive may finish, and no others
            going &= distance <= 100 * PRECISION * scale(points)
        moved = np.where(lost, (points + before) / 2, points + step * np.minimum(1, longest / length))
        points, before = moved[going], np.where(lost, before, points)[going]
        if not len(points):
            break
    slow = points[newton_step(expression, points)[1] <= 10 * PRECISION * scale(points)]
    return np.concatenate([*found, slow])


def kink_roots(expression: Expression, view: View) -> Points:
    """Where gradients from all sides balance. Boxes are halved for as long as their rims' gradients do."""
    half = view.size / (SEEDS - 1)
    # Lattice points, off centre so that no rim lies along a kink on an axis.
    boxes, corner = View(0j, (SEEDS - 1) * (1 + 1j)).grid(SEEDS).round().ravel(), view.low + half / np.pi

    def placed(lattice: Points) -> Points:
        return corner + lattice.real * half.real + 1j * lattice.imag * half.imag

    while True:
        rims = gradient(expression, placed(boxes[:, None] + RING))
        angles = np.sort(np.angle(rims))
        widest = np.maximum(np.diff(angles).max(axis=1), 2 * np.pi + angles[:, 0] - angles[:, -1])
        balanced = widest <= np.pi + 1e-12
        boxes, rims = boxes[balanced], rims[balanced]
        if not len(boxes) or abs(half) < PRECISION / 100 or abs(boxes).max() > 1e14:
            return placed(boxes)[abs(rims).max(axis=1) < 1 / PRECISION]  # gradients flip at a pole too
        boxes = boxes[:: 1 + len(boxes) // MOST_BOXES]
        boxes, half = np.unique(2 * boxes[:, None] + np.append(RING, 0)), half / 2


def tidied(expression: Expression, points: Points) -> Points:
    """Rounded where that makes them no worse, so that a root at 0 or at 0.5 is exactly there."""
    best = abs(gradient(expression, points))
    for decimals in (12, 6, 3):
        rounded = points.round(decimals) + 0j
        left = abs(gradient(expression, rounded))
        better = (left <= best) | (abs(rounded - points) < 1e-15)
        points, best = np.where(better, rounded, points), np.where(better, left, best)
    return points
