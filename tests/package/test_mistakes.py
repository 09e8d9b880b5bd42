"""A mistake in a user's method names its file and line, wherever the method runs."""

import importlib
import json
import runpy
import subprocess
import sys

import pytest

import saddle_engine as se
from driving import COMMAND, EXPORT
from saddle_engine.learning import SAPDPlus
from saddle_playground import Race
from saddle_playground.cli import main
from saddle_playground.framework.own_methods import load_methods, mistake
from saddle_playground.framework.registry import LAB_METHODS, MOST_OWN_METHODS, Registry
from saddle_playground.hosts.checking import checked
from saddle_playground.labs.catalogue import Catalogue
from saddle_playground.labs.learning.results import SAPD_PLUS

SOURCE = """import math
from dataclasses import dataclass
import numpy as np
import saddle_engine as se

@dataclass(frozen=True, kw_only=True)
class {kind}(se.Method):
    stepsize: float
    {setting}
    def step(self, oracle, x, y, memory):
        if np.any(self.stepsize > 0.1001):
            {late}
        return x - self.stepsize * oracle.grad_x(x, y), y + self.stepsize * oracle.grad_y(x, y), None
"""
LATE = {
    "math.sqrt(-1)": "mine.py, line 12: ValueError: ",
    "[][0]": "mine.py, line 12: IndexError: list index out of range",
    "open(__file__ + '.npy')": "mine.py, line 12: FileNotFoundError: ",
    "return x, y": "mine.py, line 7: Mine: ",
}


@pytest.fixture
def write(tmp_path):
    def written(kind="Mine", setting="", late="pass", encoding="utf-8", folder="my course"):
        (tmp_path / folder).mkdir(exist_ok=True)
        path = tmp_path / folder / "mine.py"
        path.write_text(SOURCE.format(kind=kind, setting=setting, late=late), encoding=encoding)
        return path

    return written


def refusal(*command):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)
    assert done.returncode == 2 and "Traceback" not in done.stderr, done.stderr
    return done.stderr


@pytest.mark.parametrize("late", LATE)
def test_race_names_a_late_mistake(write, capsys, late):
    with pytest.raises(SystemExit, match="2"):
        main(["race", "--methods", str(write(late=late)), "--stepsize", "0.5"])
    assert f"error: {LATE[late]}" in capsys.readouterr().err


def test_an_early_mistake_is_placed_once(write, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["race", "--methods", str(write(setting="grid_shape = property(lambda self: [][0])"))])
    assert capsys.readouterr().err.endswith(": error: mine.py, line 9: IndexError: list index out of range\n")


def test_export_names_a_late_mistake(write, tmp_path):
    path = write(late="[][0]")
    assert LATE["[][0]"] in refusal(*EXPORT, tmp_path / "site", "--methods", path)


@pytest.mark.parametrize("late", LATE)
@pytest.mark.parametrize("imported", [False, True], ids=["from the command line", "imported"])
def test_a_page_is_told_the_line_and_no_folder(write, monkeypatch, late, imported):
    path = write(late=late)
    if imported:
        monkeypatch.syspath_prepend(path.parent)
        monkeypatch.delitem(sys.modules, "mine", raising=False)
    (kind,) = [importlib.import_module("mine").Mine] if imported else load_methods([path])
    lab = Catalogue(methods=[kind]).lab("race")
    with pytest.raises((ValueError, IndexError, OSError, TypeError)) as raised:
        next(lab.frames(lab.read_keywords({"stepsize": 0.5})))
    assert mistake(raised.value).startswith(LATE[late]) and "course" not in mistake(raised.value)


def test_an_error_of_the_playground_is_not_put_down_to_the_user():
    with pytest.raises(ValueError) as raised:
        se.simulate(se.QuadraticGame(coupling=1, curvature=0), se.GDA(stepsize=0.1), steps=-1)
    assert mistake(raised.value) is None


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (
            {"kind": "Optimistic"},
            "line 7: Optimistic: its key 'optimistic' already stands for Optimistic GDA",
        ),
        ({"kind": "SAPDPlus"}, r"line 7: SAPDPlus: its key 'sapdplus' already stands for SAPD\+"),
        ({"setting": "key = 'gda'"}, "line 9: Mine: its key 'gda'"),
        ({"setting": "name = 'SAPD'"}, "line 9: Mine: another method already has the name"),
        ({"setting": "name = 'Mine',"}, "line 9: Mine: name must be text .* remove the comma"),
        ({"setting": "key = 7"}, "line 9: Mine: key must be text"),
        ({"setting": "treats_coordinates_alike = False,"}, "line 9: .* True or False"),
        (
            {"kind": "Stage", "setting": "steps: int = se.parameter(2, low=1, high=5)"},
            "line 9: .* stage_steps",
        ),
        ({"kind": "New", "setting": "noise: float = se.parameter(0, low=0, high=1)"}, "line 9: .* new_noise"),
        ({"encoding": "utf-16"}, "save it as UTF-8"),
        ({"encoding": "utf-16-be"}, "save it as UTF-8"),
        ({"setting": "name = 'Poincaré'", "encoding": "cp1252"}, "line 9: .*utf-8"),
    ],
)
def test_a_method_is_refused_at_start_up(write, file, message):
    with pytest.raises(ValueError, match=rf"^mine\.py.*{message}"):
        checked(Catalogue(methods=load_methods([write(**file)])))


def test_the_server_does_not_start_with_a_clash(write):
    said = refusal(*COMMAND, "--no-browser", "--port", "0", "--methods", write(kind="Optimistic"))
    assert "mine.py, line 7: Optimistic" in said


def test_two_files_of_one_name_keep_their_own_lines(write):
    paths = [write(kind="Optimistic"), write(folder="another")]
    with pytest.raises(ValueError, match="line 7: Optimistic"):
        Registry(load_methods(paths))


def test_the_component_tries_its_methods_out(write):
    kind = runpy.run_path(str(write(setting="def __post_init__(self): 1 / 0")))["Mine"]
    with pytest.raises(ValueError, match=r"mine\.py, line 9: ZeroDivisionError"):
        Race(own_methods=[kind])
    with pytest.raises(ValueError, match="pass the class itself"):
        Race(own_methods=[se.GDA(stepsize=0.1)])


def test_prints_in_a_step_do_not_spoil_json(write, capsys):
    main(["race", "--json", "--stepsize", "0.5", "--methods", str(write(late="print('here')"))])
    printed = capsys.readouterr()
    assert json.loads(printed.out)["methods"][-1]["method"] == "Mine" and "here" in printed.err


def test_no_two_methods_share_both_colour_and_marker():
    own = [type(f"Mine{n}", (se.GDA,), {}) for n in range(MOST_OWN_METHODS + 1)]
    styles = [*Registry(own[:-1]).styles.values(), SAPD_PLUS]
    assert len({(style.colour, style.marker) for style in styles}) == len(styles)
    assert LAB_METHODS[SAPDPlus.key] == SAPDPlus.name
    with pytest.raises(ValueError, match="limit of 50"):
        Registry(own)
