"""The variance of Σ|zₖ|² over a run's last iterations, for a steady linear system under Gaussian noise."""

from typing import NamedTuple

import numpy as np

from ..core.arguments import Array
from .powers import finite, orbit, squarings
from .probing import LinearStep

MOST_LISTED_ENTRIES = 2**16
"""Steps × entries of A. Listing every step takes fewer calls than merging spans, and far more arithmetic."""


def window_variance(
    first: LinearStep, later: LinearStep, start: Array, steps: int, noise: float, window: int
) -> float:
    """Over the last `window` iterations. `start` is (copies, size)."""
    A, B, early = later.A[:, 0], noise * later.B[:, 0], noise * first.B[:, 0]
    way = _step_by_step if steps * A.size <= MOST_LISTED_ENTRIES else _span_by_span
    return way(A, B, later.size, first.A[:, 0] @ start[..., None], early, steps, window)


def _step_by_step(A: Array, B: Array, size: int, mean: Array, early: Array, steps: int, window: int) -> float:
    """It is 2Σₖₗ|Cₖₗ|² + 4Σₖₗ mₖᵀCₖₗmₗ for means m and cross-covariances C.

    Since Cₖ₊ⱼ,ₖ comes from Aʲ and the covariance at k, the sums over j collapse into one running Gramian.
    """
    powers = orbit(A, np.eye(A.shape[-1])[None].repeat(len(A), 0), steps).transpose(2, 0, 1, 3).copy()
    recent = powers[-window:]
    mean, early, kicks = recent @ mean, recent @ early, powers[:-1] @ B
    # Each iteration's covariance of s with z.
    cross = early @ early[..., :size, :].mT
    accumulated = (kicks @ kicks[..., :size, :].mT).cumsum(axis=0)[-window:]
    cross[window - len(accumulated) :] += accumulated
    seen = powers[:window, :, :size]
    gramian = (seen.mT @ seen).cumsum(axis=0)[::-1]
    weight = 2 * gramian - seen[0].mT @ seen[0]  # both orders of k and l, the diagonal once
    weighted = weight @ cross
    return float(2 * np.vdot(cross, weighted) + 4 * np.vdot(mean, weighted @ mean[..., :size, :]))


class _Span(NamedTuple):
    """Steps in a row. They take s to Ps + u, and the |z|² before each add up to sᵀGs + 2sᵀv + q.

    u and v are linear in their noise, and q is quadratic in it.
    """

    P: Array
    G: Array
    uu: Array
    vu: Array
    vv: Array
    """These three are covariances."""
    quu: Array
    qq: float
    """Half the covariance of q with uuᵀ, and half its variance."""

    def then(self, later: "_Span") -> "_Span":
        P, G, uu, vu, vv, quu, qq = self
        pulled, weighted = later.G @ P, later.G @ uu
        mixed = vu + P.mT @ weighted
        carried = later.P @ uu
        turned, crossed = vu @ pulled, carried @ later.vu
        return _Span(
            finite(later.P @ P),
            G + P.mT @ pulled,
            carried @ later.P.mT + later.uu,
            mixed @ later.P.mT + P.mT @ later.vu,
            vv + mixed @ pulled + turned.mT + P.mT @ later.vv @ P,
            (later.P @ quu + carried @ weighted) @ later.P.mT + crossed + crossed.mT + later.quu,
            qq + later.qq + 2 * (_trace(later.G, quu) + _trace(later.vv, uu)) + _trace(weighted, weighted),
        )

    def repeated(self, count: int, after: "_Span") -> "_Span":
        """`after`, and then this one so many times, by doubling."""
        span = self
        while count:
            if count % 2:
                after = after.then(span)
            if count := count // 2:
                span = span.then(span)
        return after


def _span_by_span(A: Array, B: Array, size: int, mean: Array, early: Array, steps: int, window: int) -> float:
    zero, seen = np.zeros(A.shape), np.zeros(A.shape)
    seen[:, range(size), range(size)] = 1
    step = _Span(A, seen, added := B @ B.mT, zero, zero, zero, 0.0)
    covariance = early @ early.mT
    for reach, power in squarings(A, (before := steps - window) + 1):
        if before & reach:
            mean, covariance = power @ mean, power @ covariance @ power.mT + added
        added = added + power @ added @ power.mT
    opening = _Span(zero + np.eye(A.shape[-1]), zero, covariance, zero, zero, zero, 0.0)
    whole = step.repeated(window, after=opening)
    return float(2 * whole.qq + 4 * np.vdot(mean, whole.vv @ mean))


def _trace(X: Array, Y: Array) -> float:
    """Of XY, summed over the copies."""
    return float(np.einsum("cij,cji->", X, Y))
