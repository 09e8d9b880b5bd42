"""The logistic loss, its regularisers, and the ordinary fit that the robust ones are compared with."""

import numpy as np

from ..core.arguments import Array, finite_number, require_instance
from ..core.numerics import doubt, loss
from ..core.work import finish
from ..descent.searching import lowest_point
from .data import Dataset

RIDGE = 0.01
BUMP_HEIGHT, BUMP_SHARPNESS = 1e-3, 10
BUMP_CURVATURE = 2 * BUMP_HEIGHT * BUMP_SHARPNESS
"""The non-convex regulariser's greatest second derivative. Its least is −¼ of this."""
MOST_MULTIPLIED_OUT = 300
"""A larger Gram matrix costs more than Lanczos's iteration does."""


def bumps(x: Array) -> float:
    """The non-convex regulariser, 10⁻³·Σ 10xⱼ²/(1 + 10xⱼ²)."""
    squares = BUMP_SHARPNESS * x * x
    return float(BUMP_HEIGHT * np.sum(squares / (1 + squares)))


def bumps_grad(x: Array) -> Array:
    return BUMP_CURVATURE * x / (1 + BUMP_SHARPNESS * x * x) ** 2


def top_variance(rows: Array, weights: Array | None = None) -> float:
    """The largest eigenvalue of the weighted mean of aᵢaᵢᵀ."""
    scaled = rows if weights is None else rows * np.sqrt(weights)[:, None]
    tall = scaled if len(rows) >= rows.shape[1] else scaled.T  # the smaller product has the same eigenvalue
    small = tall.T @ tall if tall.shape[1] <= MOST_MULTIPLIED_OUT else _in_krylov_basis(tall)
    return float(np.linalg.eigvalsh(small)[-1]) / len(rows)


def _in_krylov_basis(tall: Array) -> Array:
    """Lanczos's small stand-in for tallᵀ·tall. It grows until its largest eigenvalue stops rising."""
    basis = images = np.empty((0, tall.shape[1]))
    vector, top = np.random.default_rng(0).standard_normal((tall.shape[1],)), -1.0
    while True:
        for _ in range(2):  # once leaves rounding behind
            vector = vector - basis @ vector @ basis
        basis = np.vstack([basis, vector / (np.linalg.norm(vector) or 1)])
        images = np.vstack([images, vector := tall @ basis[-1] @ tall])
        small = basis @ images.T
        last, top = top, float(np.linalg.eigvalsh(small)[-1])
        left = np.linalg.norm(vector - small[-1] @ basis)
        if not (top - last > 1e-8 * top and left > 1e-8 * top):
            return small


def require_data(data: Dataset) -> None:
    require_instance("data", data, Dataset, "Dataset.standardised(features, labels)")


def ordinary_fit(data: Dataset, *, ridge: float = RIDGE, nonconvex: bool = False) -> Array:
    """The model with the least mean loss and regulariser. With no adversary, L-BFGS finds it."""
    require_data(data)
    objective = _OrdinaryLoss(data, finite_number("ridge", ridge, positive=True), nonconvex)
    return finish(lowest_point(objective, np.zeros(data.rows.shape[1]), tolerance=1e-7, steps=500))


class _OrdinaryLoss:
    def __init__(self, data: Dataset, ridge: float, nonconvex: bool) -> None:
        self.data, self.ridge, self.nonconvex = data, ridge, nonconvex

    def value(self, x: Array) -> float:
        return loss(self.data.margins(x)).mean() + (bumps(x) if self.nonconvex else self.ridge / 2 * x @ x)

    def gradient(self, x: Array) -> Array:
        pulls = self.data.labels * doubt(self.data.margins(x)) / len(self.data.labels)
        return (bumps_grad(x) if self.nonconvex else self.ridge * x) - pulls @ self.data.rows
