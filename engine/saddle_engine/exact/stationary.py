"""Spectral radius and stationary covariance of stacks of linear systems."""

import numpy as np

from ..core.arguments import Array
from ..core.status import MARGIN
from .polynomials import LARGEST_ORDER, by_polynomial
from .probing import LinearStep

SMALLEST_POLYNOMIAL_BATCH = 24
LARGEST_KRONECKER_ORDER = 10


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
        variance[rest] = np.einsum(
            "kii->k", lyapunov(step.A[rest], step.B[rest])[:, : step.size, : step.size]
        )
    variance[~(stable & (variance >= 0))] = np.inf
    return radius, variance


def eigenvalues(A: Array) -> np.ndarray:
    """Infinite for a matrix that has itself overflowed."""
    finite = np.isfinite(A).all(axis=(-2, -1))
    values = np.full(A.shape[:-1], np.inf, complex)
    values[finite] = np.linalg.eigvals(A[finite])
    return values


def lyapunov(A: Array, B: Array) -> Array:
    """X = AXAᵀ + BBᵀ, for a flat stack of stable A. An unstable one would give finite nonsense."""
    count, order, _ = A.shape
    forcing: Array = B @ B.mT
    if order > LARGEST_KRONECKER_ORDER:
        from scipy.linalg import solve_discrete_lyapunov

        for index in range(count):
            forcing[index] = solve_discrete_lyapunov(A[index], forcing[index])
        return forcing
    # I − A⊗A, written in M = A − I so that a slow method's small terms do not cancel.
    identity = np.eye(order)
    M = A - identity
    operator = M[:, :, None, :, None] * A[:, None, :, None, :]
    operator += identity[:, None, :, None] * M[:, None, :, None, :]
    operator, known = operator.reshape(count, order**2, order**2), -forcing.reshape(count, order**2, 1)
    try:
        flat = np.linalg.solve(operator, known)
    except np.linalg.LinAlgError:
        # A repeated eigenvalue within rounding of the unit circle: X is too large to compute.
        solvable, flat = np.linalg.slogdet(operator).sign != 0, np.full_like(known, np.inf)
        flat[solvable] = np.linalg.solve(operator[solvable], known[solvable])
    return np.asarray(flat, float).reshape(count, order, order)
