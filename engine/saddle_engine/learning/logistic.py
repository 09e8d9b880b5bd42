"""The logistic loss, its regularisers, and the ordinary fit that the robust ones are compared with."""

import numpy as np

from ..core.arguments import Array, finite_number, require_instance
from .data import Dataset

RIDGE = 0.01
BUMP_HEIGHT, BUMP_SHARPNESS = 1e-3, 10
BUMP_CURVATURE = 2 * BUMP_HEIGHT * BUMP_SHARPNESS
"""The non-convex regulariser's greatest second derivative. Its least is −¼ of this."""


def loss(margins: Array) -> Array:
    from scipy.special import log_expit

    return -log_expit(margins)


def doubt(margins: Array) -> Array:
    """The probability that the model gives to the wrong label: minus the loss's slope."""
    from scipy.special import expit

    return expit(-margins)


def bumps(x: Array) -> float:
    """The non-convex regulariser, 10⁻³·Σ 10xⱼ²/(1 + 10xⱼ²)."""
    squares = BUMP_SHARPNESS * x * x
    return float(BUMP_HEIGHT * np.sum(squares / (1 + squares)))


def bumps_grad(x: Array) -> Array:
    return BUMP_CURVATURE * x / (1 + BUMP_SHARPNESS * x * x) ** 2


def top_variance(rows: Array, weights: Array | None = None) -> float:
    """The largest eigenvalue of the weighted mean of aᵢaᵢᵀ."""
    scaled = rows if weights is None else rows * np.sqrt(weights)[:, None]
    return float(np.linalg.eigvalsh(scaled.T @ scaled)[-1]) / len(rows)


def require_data(data: Dataset) -> None:
    require_instance("data", data, Dataset, "Dataset.standardised(features, labels)")


def ordinary_fit(data: Dataset, *, ridge: float = RIDGE, nonconvex: bool = False) -> Array:
    """The model with the least mean loss and regulariser. With no adversary, L-BFGS finds it."""
    from scipy.optimize import minimize

    require_data(data)
    ridge = finite_number("ridge", ridge, positive=True)

    def objective(x: Array) -> tuple[float, Array]:
        margins = data.margins(x)
        extra, slope = (bumps(x), bumps_grad(x)) if nonconvex else (ridge / 2 * x @ x, ridge * x)
        return loss(margins).mean() + extra, slope - (data.labels * doubt(margins)) @ data.rows / len(margins)

    options = {"ftol": 0, "gtol": 1e-7, "maxiter": 500}
    return minimize(objective, np.zeros(data.rows.shape[1]), jac=True, method="L-BFGS-B", options=options).x
