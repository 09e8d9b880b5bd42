"""ρ and J² of many tiny systems at once, from their characteristic polynomials.

LAPACK spends microseconds on each matrix; these formulas spend a few array operations on all.
They work in M = A − I, which keeps the digits that tell a slow method from a marginal one, and they
say where rounding makes them unreliable.
"""

from functools import cache

import numpy as np

from .arguments import Array
from .probing import LinearStep

LARGEST_ORDER = 3


def by_polynomial(step: LinearStep, with_variance: bool) -> tuple[Array, Array, np.ndarray]:
    """ρ, J² (meaningless where unstable) and whether the two can be trusted."""
    order, batch = step.A.shape[-1], step.A.shape[:2]
    M = step.A.transpose(2, 3, 0, 1).reshape(order, order, -1) - np.eye(order)[..., None]
    with np.errstate(all="ignore"):
        coefficients = _characteristic(M)
        radius, discriminant = _radius(coefficients)
        # Untrusted: roots that nearly coincide, a root near 1, or a verdict that hangs on rounding.
        scale = np.einsum("ijk,jik->k", abs(M), abs(M)) ** (order / 2)
        trusted = np.isfinite(radius) & (abs(radius - 1) > 1e-7) & (abs(coefficients[-1]) > 1e-9 * scale)
        trusted &= abs(discriminant) > 1e-11 * scale ** (order - 1)
        variance = np.full_like(radius, np.inf)
        if with_variance:
            B = step.B.transpose(2, 3, 0, 1).reshape(order, step.B.shape[-1], len(radius))
            variance = _variance(M, B, coefficients, step.size)
    return radius.reshape(batch), variance.reshape(batch), trusted.reshape(batch)


def _characteristic(M: Array) -> Array:
    """The coefficients of det(δI − M), highest power first."""

    def minor(rows: tuple[int, int], columns: tuple[int, int]) -> Array:
        (i, j), (k, m) = rows, columns
        return M[i, k] * M[j, m] - M[i, m] * M[j, k]

    coefficients = [np.ones(M.shape[-1]), -np.einsum("iik->k", M)]
    if len(M) == 2:
        coefficients.append(minor((0, 1), (0, 1)))
    if len(M) == 3:
        top = minor((0, 1), (0, 1))
        coefficients.append(top + minor((0, 2), (0, 2)) + minor((1, 2), (1, 2)))
        coefficients.append(M[2, 1] * minor((0, 1), (0, 2)) - M[2, 0] * minor((0, 1), (1, 2)) - M[2, 2] * top)
    return np.array(coefficients)


def _radius(coefficients: Array) -> tuple[Array, Array]:
    """The largest |1 + δ| over the roots δ, and the discriminant."""
    if len(coefficients) == 2:
        return abs(1 - coefficients[1]), coefficients[0]
    if len(coefficients) == 3:
        return _quadratic_radius(coefficients[1], coefficients[2])
    _, a, b, c = coefficients
    root = _isolated_root(a, b, c)
    linear = a + root
    constant = b + linear * root
    radius, discriminant = _quadratic_radius(linear, constant)
    slope = (root + linear) * root + constant
    return np.maximum(radius, abs(1 + root)), discriminant * slope * slope


def _quadratic_radius(b: Array, c: Array) -> tuple[Array, Array]:
    discriminant = b * b - 4 * c
    centre = abs(1 - b / 2)
    real_part = centre + np.sqrt(np.maximum(discriminant, 0)) / 2
    return np.sqrt(real_part * real_part - np.minimum(discriminant, 0) / 4), discriminant


def _isolated_root(a: Array, b: Array, c: Array) -> Array:
    """The real root of δ³ + aδ² + bδ + c that is furthest from the others (Cardano, or Viète)."""
    shift = a / 3
    p = shift * shift - b / 3
    q = shift * (shift * shift - b / 2) + c / 2
    excess = q * q - p * p * p
    cube = np.cbrt(abs(q) + np.sqrt(excess))
    size = cube + p / cube
    three = excess < 0
    spread = np.sqrt(p[three])
    size[three] = 2 * spread * np.cos(np.arccos(np.minimum(abs(q[three]) / (spread * p[three]), 1)) / 3)
    root = -np.copysign(size, q) - shift
    return root - (((root + a) * root + b) * root + c) / ((3 * root + 2 * a) * root + b)


def _variance(M: Array, B: Array, coefficients: Array, size: int) -> Array:
    """The squared H₂ norm of noise → z, by Routh's table after the map δ = 2s/(1 − s)."""
    order = len(M)
    terms = np.empty((order, *B.shape))
    terms[0] = B
    for power in range(1, order):  # adj(δI − M)·B, highest power first
        np.einsum("ijk,jwk->iwk", M, terms[power - 1], out=terms[power])
        terms[power] += coefficients[power] * B
    numerators = _to_half_plane(order - 1) @ terms[:, :size].reshape(order, -1)
    numerators = numerators.reshape(order, size * B.shape[1], B.shape[-1])
    denominator = _to_half_plane(order) @ coefficients

    variance = np.zeros(B.shape[-1])
    for row in range(order):
        lead, pivot = denominator[row], denominator[row + 1]
        variance += np.einsum("wk,wk->k", numerators[row], numerators[row]) / (lead * pivot)
        for later in range(row + 2, order, 2):
            ratio = denominator[later + 1] / pivot
            numerators[later] -= ratio * numerators[row]
            denominator[later] -= ratio * lead
    return variance


@cache
def _to_half_plane(degree: int) -> Array:
    """Takes the coefficients of p(δ) to those of (1 − s)^degree · p(2s/(1 − s))."""
    columns = [
        (-1) ** j * 2 ** (degree - j) * np.poly([1] * j + [0] * (degree - j)) for j in range(degree + 1)
    ]
    return np.column_stack(columns)
