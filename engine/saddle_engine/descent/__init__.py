"""Minimisation: from gradient descent to Newton, and projective acceleration. It loads NumPy alone."""

from .bounds import Bound, bounds
from .first_order import GradientDescent, HeavyBall, Nesterov, textbook
from .functions import Function, Logistic, Quadratic, Rosenbrock, StyblinskiTang
from .minimiser import Meter, Minimiser, Point, Stalled
from .projective import Jump, Projective, Surface, fit_surface, least_window
from .runs import Descent, descend, descending
from .scipy_method import projective_descent
from .searching import LBFGS, CompassSearch, ConjugateGradient, LineSearch, Newton
from .typed import FormulaFunction

__all__ = [
    "LBFGS",
    "Bound",
    "CompassSearch",
    "ConjugateGradient",
    "Descent",
    "FormulaFunction",
    "Function",
    "GradientDescent",
    "HeavyBall",
    "Jump",
    "LineSearch",
    "Logistic",
    "Meter",
    "Minimiser",
    "Nesterov",
    "Newton",
    "Point",
    "Projective",
    "Quadratic",
    "Rosenbrock",
    "Stalled",
    "StyblinskiTang",
    "Surface",
    "bounds",
    "descend",
    "descending",
    "fit_surface",
    "least_window",
    "projective_descent",
    "textbook",
]
