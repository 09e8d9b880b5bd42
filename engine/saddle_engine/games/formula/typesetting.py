"""Show a formula as it was read. A tree holds only digits, letters and known names, so no markup gets in."""

from typing import Any

from .parsing import Term

SUM, NEGATIVE, PRODUCT, POWER, WHOLE = range(5)
BINDING = {"+": SUM, "-": SUM, "negative": NEGATIVE, "*": PRODUCT, "/": PRODUCT, "^": POWER}
SIGNS = {"+": "+", "-": "−", "negative": "−"}
NAMES = {"log": "ln"}
Element = tuple[Any, ...]
"""A MathML tag, and then its content: texts and further elements."""


def as_text(term: Term) -> str:
    """One line, with every product and every function's brackets written. It reads back the same."""

    def part(index: int, binding: int) -> str:
        inner = term.arguments[index]
        return f"({as_text(inner)})" if BINDING.get(inner.operation, WHOLE) < binding else as_text(inner)

    match term.operation:
        case "number" | "letter":
            return term.text
        case "+" | "-":
            return f"{part(0, SUM)} {SIGNS[term.operation]} {part(1, PRODUCT)}"
        case "negative":
            return f"−{part(0, PRODUCT)}"
        case "*":
            return f"{part(0, WHOLE if term.arguments[0].operation == '/' else NEGATIVE)}·{part(1, POWER)}"
        case "/":
            return f"{part(0, NEGATIVE)}/{part(1, POWER)}"
        case "^":
            return f"{part(0, WHOLE)}^{part(1, WHOLE)}"
    return f"{NAMES.get(term.operation, term.operation)}({', '.join(map(as_text, term.arguments))})"


def as_mathml(element: Element | str) -> str:
    if isinstance(element, str):
        return element
    tag, *content = element
    return f"<{tag}>{''.join(map(as_mathml, content))}</{tag}>"


def typeset(term: Term) -> Element:
    def part(index: int, binding: int = SUM) -> Element:
        inner = term.arguments[index]
        binds = POWER if inner.operation == "/" else BINDING.get(inner.operation, WHOLE)
        return _fenced("(", typeset(inner), ")") if binds < binding else typeset(inner)

    match term.operation:
        case "number":
            digits, _, power = term.text.lower().replace("-", "−").partition("e")
            scaled = ("mrow", ("mn", digits), ("mo", "×"), ("msup", ("mn", "10"), ("mn", power)))
            return _fenced("(", scaled, ")") if power else ("mn", digits)
        case "letter":
            return "mi", term.text
        case "+" | "-":
            return "mrow", part(0), ("mo", SIGNS[term.operation]), part(1, PRODUCT)
        case "negative":
            return "mrow", ("mo", "−"), part(0, PRODUCT)
        case "*":
            right = term.arguments[1]
            base = right.arguments[0] if right.operation == "^" else right
            sign = "\N{INVISIBLE TIMES}" if base.operation in ("letter", "+", "-") else "·"
            return "mrow", part(0, NEGATIVE), ("mo", sign), part(1, PRODUCT)
        case "/":
            return "mfrac", part(0), part(1)
        case "^":
            return "msup", part(0, WHOLE), part(1)
        case "sqrt":  # a browser with no maths font draws no radical over a whole expression
            return "mrow", ("mi", "√"), _fenced("(", part(0), ")")
        case "abs":
            return _fenced("|", part(0), "|")
    listed = [each for argument in term.arguments for each in (("mo", ","), typeset(argument))][1:]
    return "mrow", ("mi", NAMES.get(term.operation, term.operation)), _fenced("(", ("mrow", *listed), ")")


def _fenced(left: str, content: Element, right: str) -> Element:
    return "mrow", ("mo", left), content, ("mo", right)
