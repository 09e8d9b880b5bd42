"""The mathematics of Saddle Playground. Importing it loads NumPy alone."""

import importlib
from typing import TYPE_CHECKING, Any

from .core.arguments import Array
from .core.method import STEPSIZE, Method, Parameter, parameter
from .core.oracle import Oracle, Problem, Unsuited
from .core.status import Status
from .core.work import Job, Progress, Work, finish, last_of, titled
from .exact.analysis import Analysis, analyze
from .exact.linearity import Behaviour, NotExact, behaviour
from .exact.proof import family_of
from .games.linear import LinearProblem
from .games.quadratic import QuadraticGame
from .methods.steps import GDA, METHODS, SAPD, AlternatingGDA, Extragradient, OptimisticGDA, ProximalPoint
from .methods.wrappers import Averaged, Decaying, Staged, TwoTimescales, Wrapper, without_average
from .simulation.run import Run
from .simulation.simulate import RunProgress, simulate, simulating, simulating_iterate
from .simulation.stepping import iterate, sits_out
from .tuning.sweeps import Sweep, fastest, sweep

if TYPE_CHECKING:
    from . import descent, learning
    from .descent import projective_descent
    from .dissection import Anatomy, dissect, dissecting, flow
    from .games.formula.equilibria import Equilibrium, Kind
    from .games.formula.formula import Formula
    from .games.formula.game import FormulaGame
    from .games.formula.tokens import FormulaError
    from .games.matrix import MatrixGame
    from .outcomes.basins import Basins, BasinsProgress, basins
    from .outcomes.verdicts import verdict
    from .risk.design import (
        Candidate,
        Tradeoff,
        least_risk,
        planned_risk_frontier,
        risk_frontier,
        weigh_tradeoff,
    )
    from .risk.ensembles import Ensemble, affordable_law, affordable_runs, risk_over_time, simulate_ensemble
    from .risk.measures import MeasuredRisk, Question, TailRisk, measured_risk, tail_risk
    from .tuning.certificate import Certificate, best_certified_rate, certified_sapd, certify
    from .tuning.design import (
        NEVER_CONVERGES,
        Frontier,
        OutOfReach,
        design,
        designing,
        fastest_design,
        frontier,
        rounded_up,
    )
    from .tuning.landscape import Landscape
    from .tuning.planning import ParameterMap, Plan, Setting, Window, plan_for

# What the race does not need loads on first use: the command line and the static site wait for every module.
_LATER = {
    "descent": "projective_descent",
    "games.formula.equilibria": "Equilibrium Kind",
    "games.formula.formula": "Formula",
    "games.formula.game": "FormulaGame",
    "games.formula.tokens": "FormulaError",
    "games.matrix": "MatrixGame",
    "outcomes.basins": "Basins BasinsProgress basins",
    "outcomes.verdicts": "verdict",
    "dissection": "Anatomy dissect dissecting flow",
    "risk.design": "Candidate Tradeoff least_risk planned_risk_frontier risk_frontier weigh_tradeoff",
    "risk.ensembles": "Ensemble affordable_law affordable_runs risk_over_time simulate_ensemble",
    "risk.measures": "MeasuredRisk Question TailRisk measured_risk tail_risk",
    "tuning.certificate": "Certificate best_certified_rate certified_sapd certify",
    "tuning.design": "NEVER_CONVERGES Frontier OutOfReach design designing fastest_design frontier "
    "rounded_up",
    "tuning.landscape": "Landscape",
    "tuning.planning": "ParameterMap Plan Setting Window plan_for",
}
_HOMES = {name: module for module, names in _LATER.items() for name in names.split()}
_PACKAGES = ("descent", "learning")
__all__ = [
    "GDA",
    "METHODS",
    "SAPD",
    "STEPSIZE",
    "AlternatingGDA",
    "Analysis",
    "Array",
    "Averaged",
    "Behaviour",
    "Decaying",
    "Extragradient",
    "Job",
    "LinearProblem",
    "Method",
    "NotExact",
    "OptimisticGDA",
    "Oracle",
    "Parameter",
    "Problem",
    "Progress",
    "ProximalPoint",
    "QuadraticGame",
    "Run",
    "RunProgress",
    "Staged",
    "Status",
    "Sweep",
    "TwoTimescales",
    "Unsuited",
    "Work",
    "Wrapper",
    "analyze",
    "behaviour",
    "family_of",
    "fastest",
    "finish",
    "iterate",
    "last_of",
    "parameter",
    "simulate",
    "simulating",
    "simulating_iterate",
    "sits_out",
    "sweep",
    "titled",
    "without_average",
]
__all__ += [*_HOMES, *_PACKAGES]


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return importlib.import_module(f".{name}", __name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
