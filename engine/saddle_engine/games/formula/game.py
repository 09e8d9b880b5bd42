"""Any game of two numbers."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...core.arguments import Array, finite_array
from ...core.oracle import Problem
from ...core.status import ran_away
from .equilibria import Equilibrium, find_equilibria
from .formula import Expression, Formula
from .roots import View

USUAL_VIEW = 3.0


class FormulaGame(Problem):
    """min over x, max over y of a typed L(x, y). All of it is Φ, so a prox does nothing.

    The keywords are the values of the formula's other letters, each 1 by default.
    """

    sizes = (1, 1)
    curvature = (0.0, 0.0)
    number = np.float64  # Python's own floats raise where a formula is undefined

    def __init__(self, formula: str | Formula, /, **parameters: float) -> None:
        self.expression = Expression(formula, parameters)
        self.formula, self.parameters = self.expression.formula, self.expression.parameters

    def __repr__(self) -> str:
        values = "".join(f", {name}={value!r}" for name, value in self.parameters.items())
        return f"FormulaGame({self.formula.text!r}{values})"

    def parameter_columns(self) -> dict[str, float]:
        return dict(self.parameters)

    def value(self, x: ArrayLike, y: ArrayLike) -> Any:
        """L, for numbers or for arrays that broadcast. It is not finite where it is undefined."""
        return self.expression.value(x, y)

    def field(self, x: ArrayLike, y: ArrayLike) -> Array:
        """F = (∇ₓL, −∇ᵧL) along a first axis, NaN where L is undefined. The players move along −F."""
        in_x, in_y = self.expression.gradient(x, y)
        return np.where(np.isfinite(self.value(x, y)), [in_x, -in_y], np.nan)

    def equilibria(self, within: ArrayLike = USUAL_VIEW) -> list[Equilibrium]:
        """Those found in the square |x|, |y| ≤ `within`, or in ((left, right), (bottom, top)).

        The one nearest to the centre is first.
        """
        view = View.of(within)
        return find_equilibria(self.expression, view, view.centre)

    def nearest_equilibrium(self, point: ArrayLike) -> Equilibrium | None:
        """Searched for in a square round the point that reaches well past 0."""
        z = finite_array("point", point)
        if z.shape != (2,):
            raise ValueError(f"point must be 2 numbers, not of shape {z.shape}")
        reach = (USUAL_VIEW + 1.25 * abs(z).max()) * (1 + 1j)
        centre = complex(*z)
        return next(
            iter(find_equilibria(self.expression, View(centre - reach, centre + reach), centre)), None
        )

    def distance(self, path: Array) -> Array:
        """To the equilibrium nearest to each run's end, or its start if it is lost. NaN if none."""
        found = np.full(path.shape[:-1], np.nan)
        for run, distance in zip(path, found, strict=True):
            lost = ran_away(abs(run[-1]).max(), abs(run[0]).max())
            if rest := self.nearest_equilibrium(run[0 if lost else -1]):
                distance[:] = np.hypot(*(run - rest.point).T)
        return found

    def phi_grad_x(self, x: Array, y: Array) -> Array:
        return self.expression.slope_x(x, y)

    def phi_grad_y(self, x: Array, y: Array) -> Array:
        return self.expression.slope_y(x, y)

    # Quicker than multiplying by a curvature of 0, or dividing by 1.

    def f_grad(self, x: Array) -> Any:
        return 0.0

    def g_grad(self, y: Array) -> Any:
        return 0.0

    def prox_f(self, x: Array, stepsize: Any) -> Array:
        return x

    def prox_g(self, y: Array, stepsize: Any) -> Array:
        return y
