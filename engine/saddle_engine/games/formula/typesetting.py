"""Show a formula as it was read. A tree holds only digits, letters and known names, so no markup gets in."""

from .parsing import Term

SUM, NEGATIVE, PRODUCT, POWER, WHOLE = range(5)
BINDING = {"+": SUM, "-": SUM, "negative": NEGATIVE, "*": PRODUCT, "/": PRODUCT, "^": POWER}
SIGNS = {"+": "+", "-": "−", "negative": "−"}
NAMES = {"log": "ln"}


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


def as_mathml(term: Term) -> str:
    return f"<math>{_element(term)}</math>"


def _element(term: Term) -> str:
    def part(index: int, binding: int = SUM) -> str:
        inner = term.arguments[index]
        binds = POWER if inner.operation == "/" else BINDING.get(inner.operation, WHOLE)
        return _fenced("(", _element(inner), ")") if binds < binding else _element(inner)

    match term.operation:
        case "number":
            digits, _, power = term.text.lower().replace("-", "−").partition("e")
            scaled = _row(f"<mn>{digits}</mn><mo>×</mo><msup><mn>10</mn><mn>{power}</mn></msup>")
            return _fenced("(", scaled, ")") if power else f"<mn>{digits}</mn>"
        case "letter":
            return f"<mi>{term.text}</mi>"
        case "+" | "-":
            return _row(f"{part(0)}<mo>{SIGNS[term.operation]}</mo>{part(1, PRODUCT)}")
        case "negative":
            return _row(f"<mo>−</mo>{part(0, PRODUCT)}")
        case "*":
            right = term.arguments[1]
            base = right.arguments[0] if right.operation == "^" else right
            sign = "\N{INVISIBLE TIMES}" if base.operation in ("letter", "+", "-") else "·"
            return _row(f"{part(0, NEGATIVE)}<mo>{sign}</mo>{part(1, PRODUCT)}")
        case "/":
            return f"<mfrac>{part(0)}{part(1)}</mfrac>"
        case "^":
            return f"<msup>{part(0, WHOLE)}{part(1)}</msup>"
        case "sqrt":
            return f"<msqrt>{part(0)}</msqrt>"
        case "abs":
            return _fenced("|", part(0), "|")
    arguments = _fenced("(", "<mo>,</mo>".join(map(_element, term.arguments)), ")")
    return _row(f"<mi>{NAMES.get(term.operation, term.operation)}</mi>{arguments}")


def _row(content: str) -> str:
    return f"<mrow>{content}</mrow>"


def _fenced(left: str, content: str, right: str) -> str:
    return _row(f"<mo>{left}</mo>{content}<mo>{right}</mo>")
