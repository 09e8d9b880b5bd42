"""Saddle problems from machine learning, SAPD+, and the oracles that draw minibatches."""

from .adversarial import COST, AdversarialTraining
from .constrained import Lagrangian
from .data import Dataset, accuracy, class_accuracies
from .double_well import DoubleWell
from .examples import EXAMPLES, example
from .logistic import RIDGE, ordinary_fit
from .oracles import MinibatchOracle, VarianceReducedOracle
from .problem import Constants, LearningProblem, RowProblem
from .robust import PENALTY, RobustLogistic
from .running import MOST_STEPS, Trace, follow, trace
from .sapd_plus import SAPDPlus
from .searching import Best, at_its_best
from .solving import Solution, solve, solving
from .stepsizes import SMOOTHING, tuned

__all__ = [
    "COST",
    "EXAMPLES",
    "MOST_STEPS",
    "PENALTY",
    "RIDGE",
    "SMOOTHING",
    "AdversarialTraining",
    "Best",
    "Constants",
    "Dataset",
    "DoubleWell",
    "Lagrangian",
    "LearningProblem",
    "MinibatchOracle",
    "RobustLogistic",
    "RowProblem",
    "SAPDPlus",
    "Solution",
    "Trace",
    "VarianceReducedOracle",
    "accuracy",
    "at_its_best",
    "class_accuracies",
    "example",
    "follow",
    "ordinary_fit",
    "solve",
    "solving",
    "trace",
    "tuned",
]
