"""The mathematics of Saddle Playground. Importing it loads NumPy alone."""

from . import descent
from .analysis import Analysis, analyze
from .certificate import Certificate, best_certified_rate, certified_sapd, certify
from .descent import projective_descent
from .design import Frontier, NotExact, OutOfReach, design, frontier
from .games import QuadraticGame
from .method import Method, parameter
from .methods import GDA, METHODS, SAPD, AlternatingGDA, Extragradient, OptimisticGDA
from .oracle import Oracle, Problem
from .risk import TailRisk, measured_risk, tail_risk
from .risk_design import least_risk, risk_frontier
from .simulation import Run, iterate, simulate
from .sweeps import Sweep, fastest, sweep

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
    "least_risk",
    "measured_risk",
    "parameter",
    "projective_descent",
    "risk_frontier",
    "simulate",
    "sweep",
    "tail_risk",
]
