"""ρ and J² of many tiny systems at once, from their characteristic polynomials.

LAPACK spends microseconds on each matrix; these formulas spend a few array operations on all.
They work in M = A − I, which keeps the digits that tell a slow method from a marginal one, and they
say where rounding makes them unreliable.
"""

from functools import cache
from itertools import combinations

import numpy as np

from ..core.arguments import Array
from .probing import LinearStep

LARGEST_ORDER = 4


def by_polynomial(step: LinearStep, with_variance: bool) -> tuple[Array, Array, np.ndarray]:
    """ρ, J² (meaningless where unstable) and whether the two can be trusted."""
    order, batch = step.A.shape[-1], step.A.shape[:2]
    M = step.A.transpose(2, 3, 0, 1).reshape(order, order, -1) - np.eye(order)[..., None]
    with np.errstate(all="ignore"):
        coefficients = _characteristic(M)
        radius, separation = _radius(coefficients)
        # Untrusted: roots that nearly coincide, a root near 1, or a verdict that hangs on rounding.
        size = np.sqrt(np.einsum("ijk,jik->k", magnitudes := abs(M), magnitudes))
        cubed = size * size * size
        trusted = np.isfinite(radius) & (abs(radius - 1) > 1e-7)
        trusted &= abs(coefficients[-1]) > 1e-9 * (size * size, cubed, cubed * size)[order - 2]
        trusted &= abs(separation) > 1e-11 * (size * size if order == 2 else cubed * cubed)
        variance = np.full_like(radius, np.inf)
        if with_variance:
            B = step.B.transpose(2, 3, 0, 1).reshape(order, step.B.shape[-1], len(radius))
            variance = _variance(M, B, coefficients, step.size)
    return radius.reshape(batch), variance.reshape(batch), trusted.reshape(batch)


def _characteristic(M: Array) -> Array:
    """The coefficients of det(δI − M), highest power first: signed sums of principal minors."""
    known: dict[tuple, Array] = {}
    coefficients = np.zeros((len(M) + 1, M.shape[-1]))
    coefficients[0] = 1
    for order in range(1, len(M) + 1):
        for chosen in combinations(range(len(M)), order):
            coefficients[order] += _minor(M, chosen, chosen, known)
    coefficients[1::2] *= -1
    return coefficients


def _minor(M: Array, rows: tuple[int, ...], columns: tuple[int, ...], known: dict[tuple, Array]) -> Array:
    if len(rows) == 1:
        return M[rows[0], columns[0]]
    if (rows, columns) not in known:
        for i, column in enumerate(columns):
            term = M[rows[0], column] * _minor(M, rows[1:], columns[:i] + columns[i + 1 :], known)
            total = known.setdefault((rows, columns), term)
            if i:
                (np.subtract if i % 2 else np.add)(total, term, out=total)
    return known[rows, columns]


def _radius(coefficients: Array) -> tuple[Array, Array]:
    """The largest |1 + δ| over the roots δ, and a product of squared gaps between roots."""
    if len(coefficients) == 3:
        return _quadratic_radius(coefficients[1], coefficients[2])
    if len(coefficients) == 5:
        return _quartic_radius(*coefficients[1:])
    root, linear, constant = _factor_cubic(*coefficients[1:])
    radius, discriminant = _quadratic_radius(linear, constant)
    slope = (root + linear) * root + constant
    return np.maximum(radius, abs(1 + root)), discriminant * slope * slope


def _quartic_radius(a: Array, b: Array, c: Array, d: Array) -> tuple[Array, Array]:
    """Ferrari's two quadratic factors give the dominant root, and a Newton step checks and polishes it."""
    shift = a / 4
    square = shift * shift
    p, q = b - 6 * square, c + shift * (8 * square - 2 * b)
    r = d - shift * c + square * (b - 3 * square)
    isolated, linear, constant = _factor_cubic(2 * p, p * p - 4 * r, -q * q)
    largest = np.fmax(isolated, (np.sqrt(linear * linear - 4 * constant) - linear) / 2)
    alpha = np.sqrt(largest)
    sides = np.array([[1.0], [-1.0]])
    # Each factor's outer root, as an eigenvalue of A.
    centre = 1 - shift - sides * alpha / 2
    gap = (2 * sides * q / alpha - largest - 2 * p) / 4
    real = centre + np.copysign(np.sqrt(np.maximum(gap, 0)), centre)
    imaginary = np.sqrt(np.maximum(-gap, 0))
    squares = real * real + imaginary * imaginary
    first = squares[0] >= squares[1]
    root = np.where(first, real[0], real[1]) - 1 + 1j * np.where(first, imaginary[0], imaginary[1])
    slope = ((4 * root + 3 * a) * root + 2 * b) * root + c
    correction = ((((root + a) * root + b) * root + c) * root + d) / slope
    confirmed = np.isfinite(squares.sum(axis=0)) & (correction.real**2 + correction.imag**2 < 1e-20)
    return abs(1 + root - correction), confirmed * (slope.real**2 + slope.imag**2)


def _quadratic_radius(b: Array, c: Array) -> tuple[Array, Array]:
    discriminant = b * b - 4 * c
    centre = abs(1 - b / 2)
    real_part = centre + np.sqrt(np.maximum(discriminant, 0)) / 2
    return np.sqrt(real_part * real_part - np.minimum(discriminant, 0) / 4), discriminant


def _factor_cubic(a: Array, b: Array, c: Array) -> tuple[Array, Array, Array]:
    """The most isolated real root of δ³ + aδ² + bδ + c (Cardano, or Viète), and the quadratic factor."""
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
    root -= (((root + a) * root + b) * root + c) / ((3 * root + 2 * a) * root + b)
    return root, a + root, b + (a + root) * root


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
