"""Quantiles of D = |z| for Gaussian z, by inverting the Laplace transform of D².

D² = Σ(mᵢ + √λᵢ·ξᵢ)² has the cumulant function K(s) = Σ s·mᵢ²/(1 − 2sλᵢ) − ½log(1 − 2sλᵢ), and
P(D² > x) = (1/2πi)∫exp(K(s) − sx)/s ds. The path is a hyperbola through the integrand's saddle point,
so nothing cancels and a tail keeps its relative accuracy however small it is.
"""

import math
from typing import NamedTuple

import numpy as np

from ..core.arguments import Array
from ..core.numerics import erfcx, log_normal_tail

SPACING = 0.11
LEAN = math.tan(math.pi / 8)
"""The integrand decays between 45° and 90°. The trapezoid rule converges fastest midway."""
_U = SPACING * (np.arange(68) + 0.5)
PATH = LEAN * (np.cosh(_U) - 1) + 1j * np.sinh(_U)
WEIGHTS = SPACING / math.pi * (LEAN * np.sinh(_U) + 1j * np.cosh(_U))
BISECTIONS = 16
NEWTON_STEPS = 4
MEAN_LESS_MEDIAN = 0.55
"""Of a chi-square with one degree of freedom, whose saddle point would start Newton's method below 0."""


class Quantiles(NamedTuple):
    quantile: Array
    density: Array
    """Of D, at the quantile."""
    mean_above: Array
    """Of D, beyond the quantile. For scores of 0 and more; NaN otherwise."""


def invert(variances: Array, squared_means: Array, scores: Array) -> Quantiles:
    """One law in each row, scaled to a largest variance of 1, at the level Φ(score)."""
    side, target = np.where(scores < 0, -1.0, 1.0), log_normal_tail(scores)
    saddle = _saddle(variances, squared_means, side, target)
    tilted = _Tilted(variances, squared_means, saddle)
    width = 1 / np.sqrt(tilted.variance + saddle**-2)
    offsets = width[:, None] * PATH
    s, phase = saddle[:, None] + offsets, tilted.phase(offsets)

    # x is measured from the tilted mean, so that a tiny spread round a large mean keeps its digits.
    near_median = (variances + squared_means).sum(axis=1) - MEAN_LESS_MEDIAN - tilted.mean
    shift = np.where(side > 0, np.maximum(-1 / saddle, near_median), -1 / saddle)
    for _ in range(NEWTON_STEPS):
        terms = width[:, None] * WEIGHTS * np.exp(phase - offsets * shift[:, None])
        tail, density = side * (terms / s).imag.sum(axis=1), terms.imag.sum(axis=1)
        quantile = np.sqrt(tilted.mean + shift)
        shift = shift + side * (np.log(tail) + tilted.log_height - saddle * shift - target) * tail / density

    # ∫(√x − q)·exp(−sx) dx over x > q² is √π·erfcx(q√s)·exp(−sq²)/(2s√s).
    upper, root = side > 0, np.sqrt(s[side > 0])
    excess = np.full(len(scores), np.nan)
    excess[upper] = (terms[upper] * erfcx(quantile[upper, None] * root) / root**3).imag.sum(axis=1)
    quantile = np.sqrt(tilted.mean + shift)
    return Quantiles(
        quantile,
        2 * quantile * np.exp(target) * density / tail,
        quantile + math.sqrt(math.pi) / 2 * excess / tail,
    )


class _Tilted:
    """The law of D², reweighted by exp(s·D²)."""

    def __init__(self, variances: Array, squared_means: Array, s: Array) -> None:
        gain = 1 / (1 - 2 * s[:, None] * variances)
        self.variances, self.squared_means = variances * gain, squared_means * gain**2
        total, cross = self.variances.sum(axis=1), np.vecdot(self.variances, self.squared_means)
        self.mean = total + self.squared_means.sum(axis=1)
        self.variance = 2 * np.vecdot(self.variances, self.variances) + 4 * cross
        from_means = 2 * s**2 * np.vecdot(variances, self.squared_means)
        self.log_height = np.log(gain).sum(axis=1) / 2 - s * total - from_means
        """K(s) − s·K′(s)."""

    def phase(self, offsets: np.ndarray) -> np.ndarray:
        """Its own cumulant function, less the linear term. In real arithmetic, which is thrice as fast."""
        twice = 2 * self.variances[:, None, :]
        real, imaginary = 1 - offsets.real[..., None] * twice, offsets.imag[..., None] * twice
        modulus = real**2 + imaginary**2
        logs = np.log(modulus).sum(axis=2) / 2 - 1j * np.arctan2(imaginary, real).sum(axis=2)
        pulls = twice * self.squared_means[:, None, :] / modulus
        from_means = offsets**2 * (np.vecdot(pulls, real) + 1j * np.vecdot(pulls, imaginary))
        return from_means - logs / 2 - offsets * self.variances.sum(axis=1)[:, None]


def _saddle(variances: Array, squared_means: Array, side: Array, target: Array) -> Array:
    """Where the saddle-point estimate of the tail is exp(target): above 0 for an upper tail, else below."""

    def point(position: Array) -> Array:
        return -np.expm1(-side * np.exp(position)) / 2

    low, high = np.full(len(side), -50.0), np.where(side > 0, 2.7, 4.6)
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        tilted = _Tilted(variances, squared_means, s := point(middle))
        too_near = tilted.log_height + 1 - np.log(2 * math.pi * (1 + s**2 * tilted.variance)) / 2 > target
        low, high = np.where(too_near, middle, low), np.where(too_near, high, middle)
    return point((low + high) / 2)
