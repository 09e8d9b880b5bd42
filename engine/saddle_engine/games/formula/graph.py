"""Exact derivatives. Equal parts are one node, so a second derivative is not much longer than its formula."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .operations import OPERATIONS

LARGEST_MULTIPLIED_POWER = 64
"""Up to it, whole powers are products, which on arrays are many times faster."""


def _operator(operation: str, *, reflected: bool = False) -> Callable[["Node", Any], "Node"]:
    return lambda node, other: node.graph.apply(operation, *((other, node) if reflected else (node, other)))


@dataclass(eq=False, repr=False, slots=True)
class Node:
    graph: "Graph"
    index: int
    """Larger than its arguments'."""
    operation: str
    arguments: tuple["Node", ...]
    value: float | None

    __add__, __radd__ = _operator("+"), _operator("+", reflected=True)
    __sub__, __rsub__ = _operator("-"), _operator("-", reflected=True)
    __mul__, __rmul__ = _operator("*"), _operator("*", reflected=True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", reflected=True)
    __pow__ = _operator("^")

    def __neg__(self) -> "Node":
        return self * -1

    def then(self, function: str) -> "Node":
        return self.graph.apply(function, self)

    def factored(self) -> tuple[float, "Node"]:
        """Its constant factor, and the rest."""
        if self.operation == "*" and self.arguments[0].value is not None:
            return self.arguments[0].value, self.arguments[1]
        return (1.0, self) if self.value is None else (self.value, self.graph.number(1))

    def softplus_argument(self) -> "Node | None":
        """The u of 1 + exp(u)."""
        if self.operation == "+":
            for one, other in (self.arguments, self.arguments[::-1]):
                if one.value == 1 and other.operation == "exp":
                    return other.arguments[0]
        return None


class Graph:
    """Constants are folded as it grows, so NumPy's warnings should be off meanwhile."""

    def __init__(self) -> None:
        self._nodes: dict[tuple[Any, ...], Node] = {}
        self.x, self.y = self._node("x"), self._node("y")

    def _node(self, operation: str, *arguments: Node, value: float | None = None) -> Node:
        key = operation, arguments, value
        if key not in self._nodes:
            self._nodes[key] = Node(self, len(self._nodes), operation, arguments, value)
        return self._nodes[key]

    def number(self, value: float) -> Node:
        return self._node("number", value=np.float64(value))

    def apply(self, operation: str, *given: Node | float) -> Node:
        nodes = [each if isinstance(each, Node) else self.number(each) for each in given]
        if all(node.value is not None for node in nodes):
            return self.number(OPERATIONS[operation].compute(*(node.value for node in nodes)))
        return self._simpler(operation, nodes[0], nodes[-1]) or self._node(operation, *nodes)

    def _simpler(self, operation: str, u: Node, v: Node) -> Node | None:
        """Drops zeros and ones, and rewrites the forms of the logistic function that would overflow."""
        match operation:
            case "negative":
                return -u
            case "+" | "-" if v.value == 0:
                return u
            case "+" | "-" if u.value == 0:
                return v if operation == "+" else -v
            case "+" | "-" if v.factored()[0] == -1 and v.value is None:
                return u - -v if operation == "+" else u + -v
            case "*":
                return self._product(u, v)
            case "/" if v.value is not None:
                return u * (1 / v.value)
            case "/" if (exponent := v.softplus_argument()) is not None:
                return u * (-exponent).then("sigmoid")
            case "log" if (exponent := u.softplus_argument()) is not None:
                return exponent.then("softplus")
            case "^" if v.value in (0, 1):
                return u if v.value else self.number(1)
            case "^" if u.value is not None and u.value > 0:
                return (v * u.then("log")).then("exp")
            case "^" if u.operation == "abs" and v.value is not None and v.value % 2 == 0:
                return u.arguments[0] ** v
        return None

    def _product(self, u: Node, v: Node) -> Node:
        (first, u), (second, v) = u.factored(), v.factored()
        if first == 0 or second == 0:
            return self.number(0)
        rest = v if u.value == 1 else u if v.value == 1 else self._node("*", *sorted((u, v), key=_index))
        return rest if first * second == 1 else self._node("*", self.number(first * second), rest)

    def derivative(self, output: Node, variable: Node) -> Node:
        found = {variable: self.number(1)}
        for node in parts(output):
            if any(argument in found for argument in node.arguments):
                slopes = OPERATIONS[node.operation].slopes(node, *node.arguments)
                terms = [
                    found[u] * slope for u, slope in zip(node.arguments, slopes, strict=True) if u in found
                ]
                found[node] = sum(terms[1:], terms[0])
        return found.get(output, self.number(0))

    def evaluator(self, output: Node) -> Callable[[Any, Any], Any]:
        """A function of x and y, which are NumPy's numbers or arrays of one shape. Its result is new."""
        output = self._with_powers_multiplied(output)
        if not output.arguments:
            output = self._node("+", output, self._node("*", self.number(0), self.x))
        nodes = parts(output)
        numbers = [node for node in nodes if node.value is not None]
        computed = [node for node in nodes if node.arguments]
        place = {node: index for index, node in enumerate([self.x, self.y, *numbers, *computed])}
        constants = [node.value for node in numbers]
        steps = [
            (OPERATIONS[node.operation].compute, place[first], place[second[0]] if second else None)
            for node in computed
            for first, *second in [node.arguments]
        ]

        def evaluate(x: Any, y: Any) -> Any:
            values = [x, y, *constants]
            for compute, u, v in steps:
                values.append(compute(values[u]) if v is None else compute(values[u], values[v]))
            return values[-1]

        return evaluate

    def _with_powers_multiplied(self, output: Node) -> Node:
        new: dict[Node, Node] = {}
        for node in parts(output):
            arguments = [new[argument] for argument in node.arguments]
            power = whole_power(node)
            if power is not None and abs(power) <= LARGEST_MULTIPLIED_POWER:
                product = arguments[0]
                for bit in f"{abs(power):b}"[1:]:
                    product = self._node("*", product, product)
                    product = self._node("*", product, arguments[0]) if bit == "1" else product
                new[node] = product if power > 0 else self._node("/", self.number(1), product)
            else:
                new[node] = self._node(node.operation, *arguments) if arguments else node
        return new[output]


def whole_power(node: Node) -> int | None:
    exponent = node.arguments[1].value if node.operation == "^" else None
    return int(exponent) if exponent is not None and exponent.is_integer() else None


def parts(output: Node) -> list[Node]:
    """All that it depends on and then itself, each after its arguments."""
    found, waiting = {output}, [output]
    while waiting:
        fresh = set(waiting.pop().arguments) - found
        found |= fresh
        waiting += fresh
    return sorted(found, key=_index)


def _index(node: Node) -> int:
    return node.index
