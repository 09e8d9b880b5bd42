"""From tokens to a tree. Python's parser settles precedence, on a text that holds nothing of the user's.

One pass writes out what people leave unsaid (products, the brackets of `sin x`, which bar closes which), with
the name tN in place of the Nth token. Python parses that, and its tree is read, never compiled.
"""

import ast
import math
from dataclasses import dataclass

import numpy as np

from .operations import FUNCTIONS, OPERATIONS
from .tokens import CONSTANTS, FormulaError, Token, tokens

MOST_CHARACTERS = 400
MOST_DEPTH = 50
"""Operations within operations. Each further term of a sum, or factor of a product, is one more."""
TOO_DEEP = f"a formula can be at most {MOST_DEPTH} operations deep"
CLOSERS = {"(": ")", "[": "]", "{": "}", "|": "|"}
OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}


@dataclass(frozen=True)
class Term:
    operation: str
    """A key of `OPERATIONS`, or "number" or "letter"."""
    arguments: tuple["Term", ...] = ()
    text: str = ""
    value: float | None = None
    """None if it depends on x, y or a parameter."""


def parse(formula: str) -> Term:
    if len(formula) > MOST_CHARACTERS:
        raise FormulaError(f"a formula can have at most {MOST_CHARACTERS} characters", MOST_CHARACTERS)
    spelling = _Spelling(tokens(formula))
    with np.errstate(all="ignore"):
        return spelling.term(ast.parse(spelling.source, mode="eval").body, depth=0)


class _Spelling:
    """Any mistake of grammar is found while writing `source`, where its place is known."""

    def __init__(self, found: list[Token]) -> None:
        self.tokens, self.source, self.index = found, "", 0
        self.origins: list[Token] = []
        """For each character of the source."""
        self.open: list[Token] = []
        """Brackets, bars, and functions whose argument has no brackets."""
        self.after_value = False
        while self.index < len(found):
            token = found[self.index]
            self.after_value = self._follow_value(token) if self.after_value else self._begin_value(token)
            self.index += 1
            if len(self.open) > MOST_DEPTH:
                raise FormulaError(TOO_DEEP, token.position)

    def _write(self, text: str) -> None:
        self.source += text
        self.origins += [self.tokens[self.index]] * len(text)

    def _begin_value(self, token: Token) -> bool:
        """Returns whether the value is already whole."""
        if token.kind in ("number", "letter"):
            self._write(f"t{self.index}")
            return True
        if token.kind == "function":
            self._write(f"t{self.index}")
            self._power_of_function()
            if self.tokens[self.index + 1].kind not in ("(", "[", "{"):
                self._write("(")
                self.open.append(token)
        elif token.kind in CLOSERS:
            self._write(f"t{self.index}(" if token.kind == "|" else "(")
            self.open.append(token)
        elif token.kind in ("+", "-"):
            self._write(token.kind)
        else:
            place = "here" if token.kind == "end" else f"before {token.text}"
            raise FormulaError(f"a number, a letter or a bracket is missing {place}", token.position)
        return False

    def _power_of_function(self) -> None:
        """sin²x is written sin[2](x)."""
        ahead = self.tokens[self.index + 1 : self.index + 5]
        kinds = [token.kind for token in ahead]
        if kinds[0] != "^":
            return
        bracketed = kinds[1:] in (["(", "number", ")"], ["{", "number", "}"])
        if not bracketed and kinds[1] != "number":
            raise FormulaError(
                "only a plain number can be a function's power; the inverse of sin is asin", ahead[0].position
            )
        self._write(f"[t{self.index + 2 + bracketed}]")
        self.index += 4 if bracketed else 2

    def _follow_value(self, token: Token) -> bool:
        """Returns whether a value ends with this token too."""
        brackets = [each for each in self.open if each.kind != "function"]
        closes = bool(brackets) and CLOSERS[brackets[-1].kind] == token.kind
        if closes or token.kind not in ("number", "letter", "^"):
            while self.open and self.open[-1].kind == "function":
                self.open.pop()
                self._write(")")
        if closes:
            self.open.pop()
            self._write(")")
            return True
        if token.kind in ("+", "-", "*", "/", "^"):
            self._write(token.kind.replace("^", "**"))
            return False
        if token.kind == ",":
            if not brackets:
                raise FormulaError("a comma belongs in max or min; decimals take a point", token.position)
            self._write(",")
            return False
        if token.kind in ("end", ")", "]", "}"):
            if brackets:
                raise FormulaError(f"this {brackets[-1].text} is never closed", brackets[-1].position)
            if token.kind != "end":
                raise FormulaError(f"this {token.text} closes nothing", token.position)
            return True
        if token.kind == "number" and self.tokens[self.index - 1].kind in ("number", "letter"):
            raise FormulaError(f"a sign such as * or ^ is missing before {token.text}", token.position)
        self._write("*")
        return self._begin_value(token)

    def term(self, node: ast.expr, depth: int) -> Term:
        token = self.origins[node.col_offset]
        if depth > MOST_DEPTH:
            raise FormulaError(TOO_DEEP, token.position)

        def applied(operation: str, *nodes: ast.expr) -> Term:
            return _applied(operation, [self.term(each, depth + 1) for each in nodes], token)

        match node:
            case ast.Name(id=name):
                return _leaf(self.tokens[int(name[1:])])
            case ast.BinOp(left=left, op=operator, right=right):
                return applied(OPERATORS[type(operator)], left, right)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return applied("negative", operand)
            case ast.UnaryOp(operand=operand):
                return self.term(operand, depth + 1)
            case ast.Call(func=function, args=arguments):
                name = "abs" if token.kind == "|" else token.text
                if len(arguments) != (wanted := FUNCTIONS[name].arguments):
                    count = "one argument" if wanted == 1 else f"two arguments, as in {name}(x, y)"
                    raise FormulaError(f"{name} takes {count}", token.position)
                called = applied(name, *arguments)
                if isinstance(function, ast.Subscript):
                    return _applied("^", [called, self.term(function.slice, depth + 1)], token)
                return called
        raise FormulaError("a comma belongs in max or min; decimals take a point", token.position)


def _leaf(token: Token) -> Term:
    if token.kind == "letter":
        return Term("letter", text=token.text, value=CONSTANTS.get(token.text))
    return Term("number", text=token.text, value=_finite(float(token.text), token))


def _applied(operation: str, arguments: list[Term], token: Token) -> Term:
    values = [np.float64(each.value) for each in arguments if each.value is not None]
    if operation == "/" and arguments[1].value == 0:
        raise FormulaError("this divides by 0", token.position)
    if len(values) < len(arguments):
        return Term(operation, tuple(arguments))
    return Term(operation, tuple(arguments), value=_finite(OPERATIONS[operation].compute(*values), token))


def _finite(value: float, token: Token) -> float:
    if not math.isfinite(value):
        raise FormulaError("this number is undefined or too large", token.position)
    return float(value)
