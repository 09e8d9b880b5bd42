import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import saddle_engine as se
from saddle_engine import descent, learning

GAME = se.QuadraticGame(1, 0.5)


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Notebook(io.StringIO):
    __module__ = "ipykernel.iostream"


def work():
    yield se.Progress("Counting", 0.25)
    yield se.Progress()
    return 7


@pytest.fixture
def shown(monkeypatch):
    """What a call writes to a stream, if it counts as slow after `quiet` seconds."""

    def run(call, stream=Terminal, quiet=0):
        with monkeypatch.context() as patch:
            patch.setattr("saddle_engine.core.work.QUIET_SECONDS", quiet)
            patch.setattr(sys, "stderr", written := stream())
            assert call() is not None
        return written.getvalue()

    return run


@pytest.mark.parametrize("stream", [Terminal, Notebook])
def test_slow_work_shows_a_bar_and_clears_it(shown, stream):
    text = shown(lambda: se.finish(work()), stream)
    assert "Counting  25%|" in text
    assert not text.split("\r")[-2].strip()


def test_quick_work_a_file_and_a_pages_thread_show_nothing(shown):
    assert not shown(lambda: se.finish(work()), quiet=1e9)
    assert not shown(lambda: se.finish(work()), io.StringIO)
    with ThreadPoolExecutor(1) as threads:
        assert not shown(lambda: threads.submit(se.finish, work()).result())


def test_a_browser_shows_nothing(shown, monkeypatch):
    monkeypatch.setattr(sys, "platform", "emscripten")
    assert not shown(lambda: se.finish(work()))


def test_work_within_work_shows_no_second_bar(shown):
    def outer():
        yield se.Progress("Outer", 0.5)
        return se.finish(work())

    assert "Counting" not in shown(lambda: se.finish(outer()))


CALLS = {
    "Analysing GDA": lambda: se.analyze(GAME, se.GDA(stepsize=np.linspace(0.1, 1, 10_000))),
    "Designing SAPD": lambda: se.least_risk(GAME, se.SAPD, iteration=5),
    "Tracing GDA": lambda: se.frontier(GAME, se.GDA),
    "Descending": lambda: descent.descend(descent.Rosenbrock(), descent.Newton(), start=[0, 0]),
    "Fitting": lambda: learning.solve(learning.RobustLogistic(learning.example("imbalanced")[0])),
    "Running SAPD": lambda: learning.trace(learning.DoubleWell(), se.SAPD(stepsize=0.1)),
    "Minimising": lambda: learning.ordinary_fit(learning.example("imbalanced")[0]),
    "Descending  ": lambda: se.projective_descent(lambda x: x @ x + x[0] ** 4, [1, 2]),
    "Following the exact law": lambda: se.tail_risk(GAME, se.Decaying(se.GDA(stepsize=0.1)), iteration=9),
    "Finding quantiles": lambda: se.tail_risk(GAME, se.GDA(stepsize=0.1)).cvar,
    "Following": lambda: se.finish(
        se.basins(se.FormulaGame("x y + x^2"), se.GDA(stepsize=0.1), within=1, size=4)
    ),
}


@pytest.mark.parametrize("text", CALLS)
def test_public_calls_say_what_they_are_doing(shown, text, monkeypatch):
    monkeypatch.setattr("saddle_engine.core.work.SLICE_SECONDS", -1)
    assert text in shown(CALLS[text])


def test_quick_calls_never_import_the_bar():
    code = "import sys, saddle_engine as se; se.frontier(se.QuadraticGame(1, 1), se.GDA)"
    code += "; print('tqdm' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").strip() == "False"
