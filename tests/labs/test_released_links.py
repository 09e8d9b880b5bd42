"""Links that Share wrote in release 0.1.0, with the tables that they showed. They must open for ever."""

import json
import re
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from visiting import Visitor

STORED = json.loads((Path(__file__).parents[1] / "links_v1.json").read_text("utf-8"))
WORDING = {"Verdict", "In words"}
# Conjugate gradient and L-BFGS were SciPy's, which a browser lacks. Our line search tries other lengths.
OTHER_SEARCH = {
    ("descent-curved-valley", "Conjugate gradient"): {"Steps", "Values", "Gradients", "Error"},
    ("descent-curved-valley", "L-BFGS"): {"Steps", "Values", "Gradients"},
    ("descent-sixteen-steps-or-one", "Conjugate gradient"): {"Steps", "Values", "Gradients", "Error"},
    ("descent-sixteen-steps-or-one", "L-BFGS"): {"Values", "Gradients"},
}


def resolved(cell):
    """The digits of a residual under 10⁻¹³ are rounding, and depend on the order of a sum."""
    return "rounding" if re.fullmatch(r"[\d.]+×10⁻¹[⁴⁵⁶⁷⁸⁹]", cell) else cell


def name_of(stored):
    return "{lab}-{preset}".format(**dict(parse_qsl(stored["query"], keep_blank_values=True)))


@pytest.mark.parametrize("stored", STORED, ids=name_of)
def test_a_released_link_opens_with_the_same_settings_noise_and_figures(stored):
    visitor = Visitor(stored["query"])
    settings = dict(parse_qsl(stored["query"], keep_blank_values=True))
    assert (settings.pop("v"), settings.pop("lab")) == ("1", visitor.page["lab"])
    assert {name: visitor.page["values"][name] for name in settings} == settings
    assert not visitor.page["notices"]

    for row in (shown := visitor.table).values():
        if "Usual range" in row:  # one column then, and two now
            usual, expected = row["Usual range"], row["Expected"]
            row["Expected (usual range)"] = f"{expected} ({usual})" if "–" in usual else usual

    (table,) = stored["tables"]
    headings = table["columns"][1:]
    for label, *cells in table["rows"]:
        changed = WORDING | OTHER_SEARCH.get((name_of(stored), label), set())
        figures = {
            name: resolved(cell) for name, cell in zip(headings, cells, strict=True) if name not in changed
        }
        assert {name: resolved(shown[label][name]) for name in figures} == figures, label
