"""Mixed strategies: the nearest one to a point, and the best ones in a matrix game."""

from collections.abc import Iterator

import numpy as np

from ..core.arguments import Array

ROUNDING = 1e-11


def onto_simplex(point: Array, total: float = 1.0) -> Array:
    """The nearest point whose entries, along the first axis, are at least 0 and add up to `total`.

    The level to cut at rises until no more entries fall below it, which needs no sorting.
    """
    point = point - np.maximum.reduce(point)  # or huge entries would swallow the total
    kept, count = point > -total, None
    while count != (count := np.count_nonzero(kept)):
        level = (np.add.reduce(point * kept) - total) / np.add.reduce(kept, dtype=float)
        kept &= point > level
    return np.maximum(point - level, 0)


def best_strategies(payoffs: Array) -> tuple[Array, Array]:
    """An equilibrium x, y of yᵀKx, by the simplex method on: maximise Σu with Ku ≤ 1 and u ≥ 0.

    K is first moved into [1, 2]. Then x is u and y is the dual solution, each scaled to add up to 1.
    """
    K = 1 + (payoffs - payoffs.min()) / (np.ptp(payoffs) or 1)
    return min(_vertices(K), key=lambda pair: (K @ pair[0]).max() - (pair[1] @ K).min())


def _vertices(K: Array) -> Iterator[tuple[Array, Array]]:
    """The strategies after each pivot. Each basis is solved afresh, so rounding does not add up."""
    m, n = K.shape
    columns, gains = np.hstack([K, np.eye(m)]), np.arange(n + m) < n
    # Ties are broken as if the right side were nudged this way, so only rounding brings a basis back.
    nudge = 1 + np.sqrt(np.arange(2, m + 2) * np.pi) % 1
    basis, seen, prices = np.arange(n, n + m), set(), np.zeros(m)
    while frozenset(basis) not in seen:
        seen.add(frozenset(basis))
        profits = gains - prices @ columns
        profits[basis] = 0
        if profits[entering := profits.argmax()] <= ROUNDING / 100:
            return
        sides = np.column_stack([columns[:, entering], np.ones(m), nudge])
        entries, room, nudged = np.linalg.solve(columns[:, basis], sides).T
        (rows,) = np.nonzero(entries > ROUNDING * abs(entries).max())
        tied = rows[room[rows] / entries[rows] <= ((room[rows] + ROUNDING / 1000) / entries[rows]).min()]
        basis[tied[(nudged[tied] / entries[tied]).argmin()]] = entering
        prices, u = np.linalg.solve(columns[:, basis].T, gains[basis]), np.zeros(n + m)
        u[basis] = np.linalg.solve(columns[:, basis], np.ones(m))
        x, y = np.maximum(u[:n], 0), np.maximum(prices, 0)
        yield x / x.sum(), y / y.sum()
