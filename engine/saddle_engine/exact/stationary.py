"""Spectral radius and stationary covariance of stacks of linear systems."""

import math

import numpy as np

from ..core.arguments import Array
from ..core.status import MARGIN
from .polynomials import LARGEST_ORDER, by_polynomial
from .probing import LinearStep

SMALLEST_POLYNOMIAL_BATCH = 24


def radius_and_variance(step: LinearStep, *, with_variance: bool = True) -> tuple[Array, Array]:
    """ρ and J² of each system. J² is infinite unless it converges and is asked for."""
    batch = step.A.shape[:2]
    if step.A.shape[-1] == 1:  # a direction that nothing is coupled to, and no memory
        radius = np.nan_to_num(abs(step.A[..., 0, 0]), nan=np.inf, posinf=np.inf)
        with np.errstate(all="ignore"):
            variance = np.square(step.B[..., 0, :]).sum(axis=-1) / ((1 - radius) * (1 + radius))
        return radius, np.where((radius < 1 - MARGIN) & with_variance, variance, np.inf)
    if step.A.shape[-1] <= LARGEST_ORDER and batch[0] * batch[1] >= SMALLEST_POLYNOMIAL_BATCH:
        radius, variance, trusted = by_polynomial(step, with_variance)
    else:
        radius, variance, trusted = np.empty(batch), np.full(batch, np.inf), np.zeros(batch, bool)
    if not trusted.all():
        radius[~trusted] = np.abs(eigenvalues(step.A[~trusted])).max(axis=-1)
    stable = radius < 1 - MARGIN
    if with_variance and (rest := stable & ~trusted).any():
        covariance = lyapunov(step.A[rest], step.B[rest], radius[rest].max())
        variance[rest] = np.einsum("kii->k", covariance[:, : step.size, : step.size])
    variance[~(stable & (variance >= 0))] = np.inf
    return radius, variance


def eigenvalues(A: Array) -> np.ndarray:
    """Infinite for a matrix that has itself overflowed."""
    finite = np.isfinite(A).all(axis=(-2, -1))
    values = np.full(A.shape[:-1], np.inf, complex)
    values[finite] = np.linalg.eigvals(A[finite])
    return values


def lyapunov(A: Array, B: Array, radius: float) -> Array:
    """X = AXAᵀ + BBᵀ, for a stack of A whose spectral radii are at most `radius`, which is below 1.

    X is the sum of AᵏBBᵀAᵏᵀ, and each round doubles its terms. Only products of matrices are taken, so the
    units of the state's entries change nothing.
    """
    identity = np.eye(A.shape[-1])
    # Until ρ²ᵏ is e⁻⁵⁰, which leaves room for the slower decay at a repeated eigenvalue.
    terms = 2 * len(identity) + 25 / -math.log(max(radius, 0.1))
    # Powers are kept as Aᵏ − I, so that a slow method's small terms are not rounded away.
    with np.errstate(all="ignore"):
        X, power, change = B @ B.mT, A, A - identity
        for _ in range(math.ceil(math.log2(terms))):
            X += power @ X @ power.mT
            change += power @ change
            power = change + identity
    return X
