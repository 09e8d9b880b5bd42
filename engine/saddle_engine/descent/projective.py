"""Projective response surface acceleration (Senov, 2017). The choice of P and the safeguard are ours."""

from dataclasses import KW_ONLY, dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from ..core.arguments import Array, whole_number
from ..core.method import Method
from .minimiser import Meter, Minimiser, Point, as_minimiser

RESOLUTION = 1e-12
"""A spread or a curvature that is relatively smaller than this is rounding."""


def least_window(rank: int) -> int:
    """The number of coefficients of a quadratic in `rank` variables."""
    return (rank + 1) * (rank + 2) // 2


@dataclass(frozen=True, eq=False)
class Surface:
    """The quadratic level + slopeᵀz + ½zᵀ·curvature·z, where z = P(x − centre)."""

    centre: Array
    P: Array
    level: float
    slope: Array
    curvature: Array
    lowest: Array | None
    """The z of its minimum. None unless it is convex."""

    def __call__(self, z: Array) -> Array:
        """At each row of z."""
        return self.level + ((self.slope + z @ self.curvature / 2) * z).sum(axis=-1)

    def project(self, x: Array) -> Array:
        return (x - self.centre) @ self.P.T

    def lift(self, z: Array) -> Array:
        return self.centre + z @ self.P


def fit_surface(iterates: Array, values: Array, *, rank: int = 1) -> Surface | None:
    """The least-squares quadratic over the `rank` directions in which the iterates (rows) spread most.

    None if they do not determine one.
    """
    with np.errstate(all="ignore"):
        centre, base = iterates.mean(axis=0), values.min()
        offsets, rises = iterates - centre, values - base
        if rank > min(offsets.shape) or not np.isfinite(np.square(offsets).sum() + rises.sum()):
            return None
        left, spreads, right = np.linalg.svd(offsets, full_matrices=False)
        if spreads[rank - 1] <= RESOLUTION * np.abs(iterates).max():
            return None

        # In units of each direction's spread, or the thin ones would drown in rounding.
        u, spreads, (i, j) = left[:, :rank], spreads[:rank], _pairs(rank)
        terms = np.column_stack([np.ones(len(u)), u, u[:, i] * u[:, j]])
        coefficients, _, independent, _ = np.linalg.lstsq(terms, rises, rcond=1e-10)
        if independent < least_window(rank):
            return None
        slope, curvature = coefficients[1 : rank + 1], np.zeros((rank, rank))
        curvature[i, j] = coefficients[rank + 1 :]
        curvature = curvature + curvature.T
        convex = np.linalg.eigvalsh(curvature)[0] > RESOLUTION * np.abs(coefficients).max()
        lowest = -np.linalg.solve(curvature, slope) * spreads if convex else None
        slope, curvature = slope / spreads, curvature / spreads / spreads[:, None]
    if not np.isfinite(curvature).all():
        return None
    return Surface(centre, right[:rank], base + coefficients[0], slope, curvature, lowest)


_pairs = cache(np.triu_indices)


@dataclass(frozen=True, eq=False)
class Jump:
    """One attempt, after `step` steps of the method."""

    step: int
    iterates: Array
    values: Array
    surface: Surface | None
    target: Array | None = None
    """None if the fit was degenerate or not convex. Then no value is spent on it."""
    value: float = np.nan

    @property
    def kept(self) -> bool:
        return bool(-np.inf < self.value < self.values[-1])

    @property
    def outcome(self) -> str:
        if self.target is None:
            return "skipped (degenerate fit)" if self.surface is None else "refused (not convex)"
        return "kept" if self.kept else "refused (no lower)"


@dataclass(frozen=True)
class Projective(Minimiser):
    """Any method, with a jump after every `window` (K) iterates to the minimum of `fit_surface`.

    The jump is kept only if f falls. The method then steps on from the landing.
    """

    name = "With jumps"

    method: Method | Minimiser
    _: KW_ONLY
    window: int = 5
    rank: int = 1

    def __post_init__(self) -> None:
        as_minimiser(self.method)
        needed = least_window(whole_number("rank", self.rank, minimum=1))
        if whole_number("window", self.window) < needed:
            raise ValueError(f"window must be at least {needed} for rank {self.rank}, not {self.window}")

    @cached_property
    def _inner(self) -> Minimiser:
        return as_minimiser(self.method)

    def step(self, meter: Meter, point: Point, memory: Any) -> tuple[Point, Any]:
        inner_memory, recent, steps = memory or (None, (), 0)
        point, inner_memory = self._inner.step(meter, point, inner_memory)
        recent, steps = (*recent, point), steps + 1
        if len(recent) == self.window:
            point, recent = self._jump(meter, recent, steps), ()
        return point, (inner_memory, recent, steps)

    def _jump(self, meter: Meter, recent: tuple[Point, ...], step: int) -> Point:
        iterates, values = np.array([each.x for each in recent]), np.array([each.value for each in recent])
        surface = fit_surface(iterates, values, rank=self.rank)
        if surface is None or surface.lowest is None:
            meter.jumps.append(Jump(step, iterates, values, surface))
            return recent[-1]
        landing = Point(meter, surface.lift(surface.lowest))
        with np.errstate(all="ignore"):  # a wild target may overflow f, and is then refused
            meter.jumps.append(jump := Jump(step, iterates, values, surface, landing.x, landing.value))
        return landing if jump.kept else recent[-1]
