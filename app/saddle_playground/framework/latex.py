"""LaTeX as the MathML that browsers draw."""

import html
import re
from itertools import pairwise
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from saddle_playground.parsing.text import quoted

ENVIRONMENTS = {
    **dict.fromkeys(("align", "aligned", "split"), "align*"),
    **dict.fromkeys(("equation", "gather", "gathered", "multline"), "matrix"),
    **{name: name for name in ("array", "cases", "smallmatrix", "matrix", *(f"{k}matrix" for k in "pbBvV"))},
}
"""Each with the one that the converter lays out like it."""
BEFORE_A_SIGN = set("([{⟨,=<>≤≥←→")


def mathml(latex: str, *, display: bool) -> Element:
    braces = re.sub(r"\\.", "", latex)
    incomplete = ValueError(f"the maths {quoted(latex)} is not complete LaTeX")
    if braces.count("{") != braces.count("}"):
        raise incomplete
    latex = re.sub(r"\\(begin|end)\{(\w+)\*?\}", _environment, latex).replace(r"\tag", r"\qquad\tag")
    try:
        tree = convert_to_element(latex, display="block" if display else "inline")
    except Exception:  # its errors have no common base, and no words
        raise incomplete from None
    for element in tree.iter():
        # It writes characters as entities, and its own serialiser would make markup of `\text{<b>}`.
        element.text = element.text and html.unescape(element.text)
        element.attrib.pop("href", None)
        if element.tag == "mi" and re.fullmatch(r"\\.+", element.text or ""):
            raise ValueError(f"the LaTeX command {quoted(str(element.text))} is unknown")
    for row in list(tree.iter()):
        if row.tag in ("mrow", "mtd"):
            _space_as_tex_does(row)
    return tree


def _environment(found: re.Match[str]) -> str:
    if found[2] not in ENVIRONMENTS:
        raise ValueError(f"the environment {quoted(found[2])} is not one of {', '.join(ENVIRONMENTS)}")
    return f"\\{found[1]}{{{ENVIRONMENTS[found[2]]}}}"


def _space_as_tex_does(row: Element) -> None:
    for before, after in pairwise(list(row)):
        name = before[0] if before.tag in ("msub", "msup", "msubsup") else before
        if name.tag == "mi" and len(name.text or "") > 1 and after.tag != "mo":  # as in sin x
            row.insert(list(row).index(after), Element("mspace", width="0.17em"))
        if before.tag == "mo" and before.text in BEFORE_A_SIGN and after.text in ("−", "+"):
            after.attrib |= {"lspace": "0", "rspace": "0"}
