"""The mathematics of Saddle Playground. Importing it loads NumPy alone."""

from .analysis import Analysis, analyze
from .games import QuadraticGame
from .method import Method, parameter
from .methods import GDA, METHODS, SAPD, AlternatingGDA, Extragradient, OptimisticGDA
from .oracle import Oracle, Problem
from .simulation import Run, iterate, simulate
from .sweeps import Sweep, fastest, sweep

__all__ = [
    "GDA",
    "METHODS",
    "SAPD",
    "AlternatingGDA",
    "Analysis",
    "Extragradient",
    "Method",
    "OptimisticGDA",
    "Oracle",
    "Problem",
    "QuadraticGame",
    "Run",
    "Sweep",
    "analyze",
    "fastest",
    "iterate",
    "parameter",
    "simulate",
    "sweep",
]
