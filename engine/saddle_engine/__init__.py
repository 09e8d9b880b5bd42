"""The mathematics of Saddle Playground. Importing it loads NumPy alone."""

import importlib
from typing import TYPE_CHECKING, Any

from .core.arguments import Array
from .core.method import STEPSIZE, Method, Parameter, parameter
from .core.oracle import Oracle, Problem
from .core.status import Status
from .core.work import Job, Progress, Work, finish, last_of, titled
from .exact.analysis import Analysis, analyze
from .exact.linearity import NotExact
from .games.linear import LinearProblem
from .games.quadratic import QuadraticGame
from .methods.steps import GDA, METHODS, SAPD, AlternatingGDA, Extragradient, OptimisticGDA
from .simulation import Run, iterate, simulate
from .tuning.sweeps import Sweep, fastest, sweep

if TYPE_CHECKING:
    from . import descent, learning
    from .descent import projective_descent
    from .games.formula.equilibria import Equilibrium, Kind
    from .games.formula.formula import Formula
    from .games.formula.game import FormulaGame
    from .games.formula.tokens import FormulaError
    from .games.matrix import MatrixGame
    from .outcomes.basins import Basins, BasinsProgress, basins
    from .outcomes.verdicts import verdict
    from .dissection import Anatomy, dissect, flow
    from .risk.design import (
        Candidate,
        Tradeoff,
        least_risk,
        planned_risk_frontier,
        risk_frontier,
        weigh_tradeoff,
    )
    from .risk.ensembles import Ensemble, affordable_runs, risk_over_time, simulate_ensemble
    from .risk.measures import MeasuredRisk, Question, TailRisk, measured_risk, tail_risk
    from .tuning.certificate import Certificate, best_certified_rate, certified_sapd, certify
    from .tuning.design import NEVER_CONVERGES, Frontier, OutOfReach, design, frontier, rounded_up
    from .tuning.landscape import Landscape
    from .tuning.planning import ParameterMap, Plan, Setting, Window, plan_for

__all__ = [
    "GDA",
    "METHODS",
    "NEVER_CONVERGES",
    "SAPD",
    "STEPSIZE",
    "AlternatingGDA",
    "Analysis",
    "Anatomy",
    "Array",
    "Basins",
    "BasinsProgress",
    "Candidate",
    "Certificate",
    "Ensemble",
    "Equilibrium",
    "Extragradient",
    "Formula",
    "FormulaError",
    "FormulaGame",
    "Frontier",
    "Job",
    "Kind",
    "Landscape",
    "LinearProblem",
    "MatrixGame",
    "MeasuredRisk",
    "Method",
    "NotExact",
    "OptimisticGDA",
    "Oracle",
    "OutOfReach",
    "Parameter",
    "ParameterMap",
    "Plan",
    "Problem",
    "Progress",
    "QuadraticGame",
    "Question",
    "Run",
    "Setting",
    "Status",
    "Sweep",
    "TailRisk",
    "Tradeoff",
    "Window",
    "Work",
    "affordable_runs",
    "analyze",
    "basins",
    "best_certified_rate",
    "certified_sapd",
    "certify",
    "descent",
    "design",
    "dissect",
    "fastest",
    "finish",
    "flow",
    "frontier",
    "iterate",
    "last_of",
    "learning",
    "least_risk",
    "measured_risk",
    "parameter",
    "plan_for",
    "planned_risk_frontier",
    "projective_descent",
    "risk_frontier",
    "risk_over_time",
    "rounded_up",
    "simulate",
    "simulate_ensemble",
    "sweep",
    "tail_risk",
    "titled",
    "verdict",
    "weigh_tradeoff",
]

# What the race does not need loads on first use: the command line and the static site wait for every module.
_LATER = (
    "dissection",
    "tuning.landscape",
    "tuning.design",
    "tuning.certificate",
    "tuning.planning",
    "risk.measures",
    "risk.design",
    "risk.ensembles",
    "games.matrix",
    "games.formula.tokens",
    "games.formula.equilibria",
    "games.formula.game",
    "outcomes.verdicts",
    "outcomes.basins",
    "descent",
    "learning",
)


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
