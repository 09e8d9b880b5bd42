"""The equilibria of a typed game: their kinds, and the linear game that holds near each."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from ...core.arguments import Array
from ..linear import LinearProblem, Piece
from .formula import Expression
from .roots import PRECISION, RING, SEEDS, Points, View, gradient, kink_roots, scale, smooth_roots, tidied

MOST_EQUILIBRIA = 200
NEARBY = 10 * PRECISION


class Kind(StrEnum):
    """Each member equals its words."""

    SADDLE = "local saddle"
    MINIMAX = "local minimax"
    NEITHER = "neither"
    UNDECIDED = "undecided"

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True, eq=False)
class Equilibrium(LinearProblem):
    """A point where F = 0. As a problem it is F = Mz, so `analyze` gives the local ρ and J."""

    point: Array
    kind: Kind
    jacobian: Array
    """M, the Jacobian of F = (∇ₓL, −∇ᵧL). It is NaN at a kink."""
    isolated: bool = True
    """False for each of the points that stand for a curve of equilibria."""

    sizes = (1, 1)
    curvature = (0.0, 0.0)

    @property
    def smooth(self) -> bool:
        """False at a kink, which has no local rate."""
        return bool(np.isfinite(self.jacobian).all())

    @cached_property
    def eigenvalues(self) -> np.ndarray:
        """Of M. The flow ż = −F is drawn in if both have a positive real part."""
        return np.linalg.eigvals(self.jacobian).astype(complex) if self.smooth else np.full(2, np.nan + 0j)

    @property
    def smoothness(self) -> float:
        return float(np.linalg.norm(self.jacobian, 2))

    def phi_grad_x(self, x: Array, y: Array) -> Array:
        return self.jacobian[0, 0] * x + self.jacobian[0, 1] * y

    def phi_grad_y(self, x: Array, y: Array) -> Array:
        return -self.jacobian[1, 0] * x - self.jacobian[1, 1] * y

    def whole(self) -> list[Piece]:
        if not self.smooth:
            raise ValueError("the game has a kink at this equilibrium, so there is no local ρ or J")
        return super().whole()


def find_equilibria(expression: Expression, view: View, first: complex) -> list[Equilibrium]:
    """Those nearest to `first` come first. The search also starts from there."""
    grid = view.grid(SEEDS)
    # Typed games have their features near 0 and on the axes, however wide the view.
    usual = np.concatenate([View.of(2.8).grid(9).ravel(), grid[0].real, 1j * grid[:, 0].imag])
    seeds = np.concatenate([[first], grid.ravel(), usual[view.holds(usual)]])
    with np.errstate(all="ignore"):
        points = smooth_roots(expression, view, seeds)
        if expression.has_kinks:
            points = np.append(points, kink_roots(expression, view))
        points = tidied(expression, points[np.unique(points.round(8), return_index=True)[1]])
        points = points[view.holds(points) & np.isfinite(expression.value(points.real, points.imag))]
        around = points[:, None] + NEARBY * scale(points)[:, None] * RING
        points = points[gradient(expression, around).any(axis=1)]  # flat ground is not listed
        points = points[np.lexsort((points.imag, points.real, abs(points - first).round(9)))]
        return _described(expression, points, view.cell)


def _described(expression: Expression, points: Points, cell: float) -> list[Equilibrium]:
    xx, xy, yy, determinant = _second_derivatives(expression, points)
    singular = ~(abs(determinant) > 0)
    # A curve keeps a point in each cell. Newton's method also leaves a cloud round a flat root.
    reach = np.where(singular, cell / 2, NEARBY * scale(points))
    kept: list[int] = []
    free = np.ones(len(points), bool)
    while free.any() and len(kept) < MOST_EQUILIBRIA:
        kept.append(index := int(free.argmax()))
        free &= abs(points - points[index]) > np.minimum(reach, reach[index])
    flat = points[kept][singular[kept]]
    return [
        Equilibrium(
            np.array([points[i].real, points[i].imag]),
            _kind(xx[i], yy[i], determinant[i]),
            np.array([[xx[i], xy[i]], [-xy[i], -yy[i]]]) + 0.0,
            isolated=not (singular[i] and np.count_nonzero(abs(flat - points[i]) < 2 * cell) > 1),
        )
        for i in kept
    ]


def _second_derivatives(expression: Expression, points: Points) -> Array:
    """Lxx, Lxy, Lyy and their determinant. One that is 0 to within the point's precision is given as 0."""
    moves = NEARBY * scale(points) * np.append(0, RING)[:, None]
    around = points + moves
    xx, xy, yy = expression.curvatures(around.real, around.imag)
    values = np.array([xx, xy, yy, xx * yy - xy * xy])
    doubt = abs(values - values[:, :1]).max(axis=1)
    doubt[3] += 1e-14 * np.square(xy[0])
    found = np.where(abs(values[:, 0]) <= doubt, 0, values[:, 0])
    smooth = np.isfinite(values[:, 0]).all(axis=0)
    if expression.has_kinks:
        foreseen = xx[0] * moves.real + xy[0] * moves.imag + 1j * (xy[0] * moves.real + yy[0] * moves.imag)
        allowed = 1e-2 * abs(moves[1]) * np.maximum(abs(values[:3, 0]).max(axis=0), 1)
        smooth &= abs(gradient(expression, around) - foreseen).max(axis=0) <= allowed
    return np.where(smooth, found, np.nan)


def _kind(xx: float, yy: float, determinant: float) -> Kind:
    """Where Lyy < 0, the sign of Lxx − Lxy²/Lyy is opposite to the determinant's."""
    if yy < 0 < xx:
        return Kind.SADDLE
    if yy < 0 and determinant < 0:
        return Kind.MINIMAX
    return Kind.NEITHER if yy > 0 or yy < 0 < determinant else Kind.UNDECIDED
