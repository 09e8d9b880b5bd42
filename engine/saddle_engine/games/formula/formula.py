"""A formula as it was read, and the function of x and y that it is once its parameters have values."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...core.arguments import Array, finite_number, require_instance
from .graph import Graph, Node, parts, whole_power
from .operations import FUNCTIONS, OPERATIONS
from .parsing import MOST_CHARACTERS, MOST_DEPTH, Term, parse
from .tokens import GREEK
from .typesetting import Element, as_mathml, as_text, typeset


class Formula:
    """Raises `FormulaError` at a mistake. Every letter but x, y, e and π is a parameter."""

    MOST_CHARACTERS, MOST_DEPTH, FUNCTIONS = MOST_CHARACTERS, MOST_DEPTH, tuple(FUNCTIONS)
    DEFAULT = 1.0
    """Of a parameter that is given no value."""

    def __init__(self, text: str) -> None:
        require_instance("formula", text, str, '"x^2/2 + 2xy - y^2"')
        self.text, self.tree = text, parse(text)
        self.parameters = tuple(letter for letter in dict.fromkeys(_letters(self.tree)) if letter not in "xy")

    def __repr__(self) -> str:
        return f"Formula({self.text!r})"

    @property
    def reading(self) -> str:
        """As plain text that leaves no doubt."""
        return as_text(self.tree)

    @cached_property
    def typeset(self) -> Element:
        """`mathml` as nested tuples of a tag and its content."""
        return "math", typeset(self.tree)

    @property
    def mathml(self) -> str:
        return as_mathml(self.typeset)


def _letters(term: Term) -> Iterator[str]:
    if term.operation == "letter" and term.value is None:
        yield term.text
    for argument in term.arguments:
        yield from _letters(argument)


class Expression:
    """A formula's values and exact derivatives. They are NaN where it is undefined, with no warning."""

    def __init__(self, formula: str | Formula, given: Mapping[str, Any]) -> None:
        self.formula = formula if isinstance(formula, Formula) else Formula(formula)
        self.parameters = dict.fromkeys(self.formula.parameters, Formula.DEFAULT)
        for name, value in given.items():
            if (letter := GREEK.get(name, name)) not in self.parameters:
                known = ", ".join(self.parameters) or "none"
                raise ValueError(f"{name} is not a parameter of the formula, which has {known}")
            self.parameters[letter] = finite_number(name, value)
        self._graph = graph = Graph()
        with np.errstate(all="ignore"):
            self._root = self._node(self.formula.tree)
            self._slopes = [graph.derivative(self._root, variable) for variable in (graph.x, graph.y)]
        self.slope_x, self.slope_y = map(graph.evaluator, self._slopes)
        """For a method's inner loop: they check nothing, and leave warnings to the caller."""

    def _node(self, term: Term) -> Node:
        if term.value is not None:
            return self._graph.number(term.value)
        if term.text in self.parameters:
            return self._graph.number(self.parameters[term.text])
        if term.operation == "letter":
            return self._graph.x if term.text == "x" else self._graph.y
        return self._graph.apply(term.operation, *map(self._node, term.arguments))

    def value(self, x: ArrayLike, y: ArrayLike) -> Any:
        return _evaluated([self._value], x, y)[0]

    def gradient(self, x: ArrayLike, y: ArrayLike) -> Array:
        """Along a first axis. At a kink it is the mean of the two sides."""
        return _evaluated([self.slope_x, self.slope_y], x, y)

    def curvatures(self, x: ArrayLike, y: ArrayLike) -> Array:
        """The second derivatives in xx, xy and yy, along a first axis."""
        return _evaluated(self._curvatures, x, y)

    @cached_property
    def has_gaps(self) -> bool:
        """Whether it may be undefined somewhere."""
        return any(
            (whole_power(node) or -1) < 0 if node.operation == "^" else OPERATIONS[node.operation].partial
            for node in parts(self._root)
            if node.arguments
        ) or any(node.value is not None and not np.isfinite(node.value) for node in parts(self._root))

    @cached_property
    def has_kinks(self) -> bool:
        """Whether it may have any."""
        return any(
            whole_power(node) is None if node.operation == "^" else OPERATIONS[node.operation].rough
            for node in parts(self._root)
            if node.arguments
        )

    @property
    def is_quadratic(self) -> bool:
        constant = all(node.value is not None for node in self._second_derivatives)
        return constant and not (self.has_kinks or self.has_gaps)

    @cached_property
    def _value(self) -> Callable[[Any, Any], Any]:
        return self._graph.evaluator(self._root)

    @cached_property
    def _second_derivatives(self) -> list[Node]:
        graph, (in_x, in_y) = self._graph, self._slopes
        with np.errstate(all="ignore"):
            return [graph.derivative(*pair) for pair in ((in_x, graph.x), (in_x, graph.y), (in_y, graph.y))]

    @cached_property
    def _curvatures(self) -> list[Callable[[Any, Any], Any]]:
        return [self._graph.evaluator(node) for node in self._second_derivatives]


def _evaluated(functions: list[Callable[[Any, Any], Any]], x: ArrayLike, y: ArrayLike) -> Array:
    x, y = np.asarray(x, float), np.asarray(y, float)
    if x.shape != y.shape:
        x, y = np.broadcast_arrays(x, y)
    with np.errstate(all="ignore"):
        return np.array([function(x, y) for function in functions])
