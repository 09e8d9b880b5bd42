"""The mathematics of Saddle Playground. Importing it loads NumPy alone."""

import importlib
from typing import TYPE_CHECKING, Any

from .core.method import Method, parameter
from .core.oracle import Oracle, Problem
from .exact.analysis import Analysis, analyze
from .games.quadratic import QuadraticGame
from .methods.steps import GDA, METHODS, SAPD, AlternatingGDA, Extragradient, OptimisticGDA
from .simulation import Run, iterate, simulate
from .tuning.sweeps import Sweep, fastest, sweep

if TYPE_CHECKING:
    from . import descent, learning
    from .descent import projective_descent
    from .risk.design import least_risk, risk_frontier
    from .risk.measures import TailRisk, measured_risk, tail_risk
    from .tuning.certificate import Certificate, best_certified_rate, certified_sapd, certify
    from .tuning.design import Frontier, NotExact, OutOfReach, design, frontier

__all__ = [
    "GDA",
    "METHODS",
    "SAPD",
    "AlternatingGDA",
    "Analysis",
    "Certificate",
    "Extragradient",
    "Frontier",
    "Method",
    "NotExact",
    "OptimisticGDA",
    "Oracle",
    "OutOfReach",
    "Problem",
    "QuadraticGame",
    "Run",
    "Sweep",
    "TailRisk",
    "analyze",
    "best_certified_rate",
    "certified_sapd",
    "certify",
    "descent",
    "design",
    "fastest",
    "frontier",
    "iterate",
    "learning",
    "least_risk",
    "measured_risk",
    "parameter",
    "projective_descent",
    "risk_frontier",
    "simulate",
    "sweep",
    "tail_risk",
]

# What the race does not need loads on first use: the command line and the static site wait for every module.
_LATER = ("tuning.design", "tuning.certificate", "risk.measures", "risk.design", "descent", "learning")


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name in _LATER:
        return importlib.import_module(f".{name}", __name__)
    modules = (importlib.import_module(f".{module}", __name__) for module in _LATER)
    globals()[name] = next(getattr(module, name) for module in modules if hasattr(module, name))
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
