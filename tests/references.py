"""Values and matrices worked out independently of the engine."""

import json
from pathlib import Path

import numpy as np
from scipy.linalg import solve_discrete_lyapunov

import saddle_engine as se

REFERENCE = json.loads(Path(__file__).with_name("reference_values.json").read_text(encoding="utf-8"))
METHOD_BY_KEY = {method.key: method for method in se.METHODS}


def game_of(row):
    return se.QuadraticGame(coupling=row["coupling"], curvature=row["curvature"])


def method_of(row):
    return METHOD_BY_KEY[row["method"]](
        **{name: row[name] for name in ("stepsize", "momentum") if name in row}
    )


def sapd_matrices(K, mu_x, mu_y, eta, theta):
    """A and B of SAPD on the state (x, y, stored gradient), written out from the update rule."""
    m, n = K.shape
    x, y, stored, noise_y, noise_x = np.split(np.eye(2 * n + 3 * m), np.cumsum([n, m, m, m]))
    gradient = K @ x + noise_y
    y_next = (y + eta * ((1 + theta) * gradient - theta * stored)) / (1 + eta * mu_y)
    x_next = (x - eta * (K.T @ y_next + noise_x)) / (1 + eta * mu_x)
    return np.hsplit(np.vstack([x_next, y_next, gradient]), [n + 2 * m])


def scipy_analysis(A, B, size):
    """ρ and the stationary covariance of z, which is None unless ρ < 1."""
    rho = np.abs(np.linalg.eigvals(A)).max()
    return rho, solve_discrete_lyapunov(A, B @ B.T)[:size, :size] if rho < 1 else None
