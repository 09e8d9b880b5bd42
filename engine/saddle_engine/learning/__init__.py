"""Saddle problems from machine learning, SAPD+, and the oracles that draw minibatches."""

from .adversarial import AdversarialTraining
from .constrained import Lagrangian
from .data import Dataset, accuracy, class_accuracies
from .double_well import DoubleWell
from .examples import EXAMPLES, example
from .logistic import ordinary_fit
from .oracles import MinibatchOracle, VarianceReducedOracle
from .problem import Constants, LearningProblem, RowProblem
from .robust import RobustLogistic
from .running import Trace, follow, trace
from .sapd_plus import SAPDPlus
from .solving import Solution, solve, solving
from .stepsizes import tuned

__all__ = [
    "EXAMPLES",
    "AdversarialTraining",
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
    "class_accuracies",
    "example",
    "follow",
    "ordinary_fit",
    "solve",
    "solving",
    "trace",
    "tuned",
]
