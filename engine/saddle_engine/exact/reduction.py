"""Silence the modes of a linear system that nothing excites, or that the distance never sees."""

import numpy as np

from ..core.arguments import Array
from .probing import LinearStep

NEGLIGIBLE = 1e-13
"""A direction this weak, beside the strongest, is rounding."""


def without_hidden_modes(first: LinearStep, later: LinearStep) -> Array:
    """An A that gives every run the same distances, with the eigenvalue 0 in place of each hidden mode.

    Memory is weighed by its effect on z when asking what is excited, and by how large it gets when asking
    what is seen. So its units do not matter, and an entry that holds only rounding stays negligible.
    """
    size, identity = first.A.shape[-1], np.eye(later.A.shape[-1])
    found = later.A.copy()
    finite = np.isfinite(np.concatenate([later.A, later.B, first.A, first.B], axis=-1)).all(axis=(-2, -1))
    A, noise = later.A[finite], np.concatenate([first.B, later.B], axis=-1)[finite]
    seen = np.broadcast_to(identity[:, : later.size], (*A.shape[:-1], later.size))
    with np.errstate(all="ignore"):
        effect = _gains(A.mT, seen, size)
        noise = noise * _inverse(_largest(effect * noise))
        sources = np.concatenate([first.A[finite], noise], axis=-1)
        extent = _gains(A, sources, size)
        A = _on_reachable(A, sources, effect)
        found[finite] = _on_reachable(A.mT, seen, extent).mT
    return found


def _gains(A: Array, sources: Array, size: int) -> Array:
    """A column with the gain of the strongest path into each entry of the state. z's own count as 1."""
    gains = abs(sources).max(axis=-1, keepdims=True)
    gains[:, :size] = 1
    reached = -1
    while reached < (reached := int(np.count_nonzero(gains))):
        gains[:, size:] = np.maximum(gains, (abs(A) * gains.mT).max(axis=-1, keepdims=True))[:, size:]
    return gains


def _on_reachable(A: Array, sources: Array, weights: Array) -> Array:
    """A, after a projection on the span of the sources and of all their images under A."""
    weighed, span, ranks = weights * A * _inverse(weights).mT, weights * sources, None
    weighed /= np.maximum(_largest(weighed), 1)
    while True:
        span = np.nan_to_num(np.concatenate([span, weighed @ span], axis=-1), posinf=0, neginf=0)
        axes, strengths, _ = np.linalg.svd(span, full_matrices=False)
        kept = strengths > NEGLIGIBLE * strengths[:, :1]
        before, ranks = ranks, kept.sum(axis=-1)
        partial = ranks < A.shape[-1]
        if not partial.any() or (before is not None and (ranks <= before).all()):
            break
        span = axes * strengths[:, None]
    axes = axes * kept[:, None]
    return np.where(partial[:, None, None], A @ (_inverse(weights) * (axes @ axes.mT) * weights.mT), A)


def _largest(matrices: Array) -> Array:
    return abs(matrices).max(axis=(-2, -1), keepdims=True, initial=0)


def _inverse(values: Array) -> Array:
    return np.where(values > 0, 1 / values, 0)
