"""What every lab shares: moving between labs, long work, uploads and limits."""

import asyncio
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import saddle_engine as se
from manual import ROOT, write_tutorial_method
from saddle_playground.framework.fields import Number, Text, Upload
from saddle_playground.framework.own_methods import load_methods
from saddle_playground.hosts.panel.worker import Threads
from saddle_playground.hosts.visit import Visit
from saddle_playground.hosts.worker import Worker
from saddle_playground.labs.catalogue import LABS, Catalogue
from visiting import Visitor


def test_an_untouched_lab_opens_on_its_own_preset_and_leaves_the_race_alone():
    visitor = Visitor("theme=dark")
    race = visitor.page["values"]
    opened = visitor.ask("open", to="frontier")
    assert opened["caption"]["preset"] == Catalogue().lab("frontier").opening.key
    assert opened["values"]["theme"] == "dark"
    assert visitor.ask("open", to="race")["values"] == race


@pytest.mark.parametrize("key", LABS)
def test_a_labs_link_gives_its_state_back(key):
    for preset in Catalogue().lab(key).presets:
        state = Catalogue().lab(key).read_keywords({"preset": preset.key})
        assert Catalogue().lab(key).read_keywords(state.texts()).texts() == state.texts()


@pytest.mark.parametrize("key", ["race", "frontier", "risk", "learning"])
def test_a_users_method_is_in_the_lab_with_its_slider(tmp_path, key):
    catalogue = Catalogue(methods=load_methods([write_tutorial_method(tmp_path)]))
    visitor = Visitor(f"lab={key}&method=negativemomentum", catalogue)
    before = visitor.table
    assert "negativemomentum_beta" in visitor.page["controls"].keys() - visitor.page["hidden"]
    visitor.edit(negativemomentum_beta=-0.1)
    assert visitor.table != before


MISTAKEN = """from dataclasses import dataclass
import numpy as np
import saddle_engine as se

@dataclass(frozen=True, kw_only=True)
class Clipped(se.Method):
    stepsize: float
    def step(self, oracle, x, y, memory):
        assert np.all(self.stepsize < 100), "too far"
        moves = np.clip(oracle.grad_x(x, y), -10, 10), np.clip(oracle.grad_y(x, y), -10, 10)
        return x - self.stepsize * moves[0], y + self.stepsize * moves[1], None
"""


@pytest.fixture
def clipped(tmp_path):
    (tmp_path / "clipped.py").write_text(MISTAKEN)
    return Catalogue(methods=load_methods([tmp_path / "clipped.py"]))


@pytest.mark.parametrize("key", ["race", "frontier", "risk"])
def test_a_step_that_is_not_linear_reads_not_exact(clipped, key):
    assert "not exact" in str(Visitor(f"lab={key}&method=clipped", clipped).table)


def in_a_loop_of_its_own(coroutine):
    """Playwright keeps one running in the main thread."""
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, coroutine).result()


def converse(worker, *requests):
    sent = []

    async def run():
        tasks = [
            worker.answer(json.dumps(each), lambda text, _: sent.append(json.loads(text)))
            for each in requests
        ]
        await asyncio.gather(*tasks)

    in_a_loop_of_its_own(run())
    return sent


def test_a_late_mistake_in_a_users_method_reaches_the_page_with_its_line(clipped):
    *_, reply = converse(
        Worker(Visit(clipped), Threads()), {"id": 1, "verb": "link", "query": "stepsize=200"}
    )
    assert reply["failure"].endswith("clipped.py, line 9: AssertionError: too far")


class Endless(Visit):
    """Its work never ends by itself."""

    def replies(self, request):
        while request["verb"] == "edit":
            yield {"id": request["id"], "progress": {"text": threading.current_thread().name}}
        yield {"id": request["id"]}


@pytest.mark.parametrize("verb", ["preset", "stop"])
def test_long_work_runs_in_the_background_and_gives_way(verb):
    worker, sent = Worker(Endless(Catalogue()), Threads()), []

    def ask(**request):
        return worker.answer(json.dumps(request), lambda _, reply: sent.append(reply))

    async def run():
        work = asyncio.create_task(ask(id=1, verb="edit"))
        await ask(id=2, verb="hover")
        while len(sent) < 10:
            await asyncio.sleep(0.01)
        await ask(id=3, verb=verb)
        await asyncio.wait_for(work, 30)

    in_a_loop_of_its_own(run())
    assert sent[-1]["id"] == 3
    assert sent[-2]["progress"]["text"].startswith("long work")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_matrix_file_is_read_however_it_was_saved(encoding):
    typed = Visitor("lab=risk&runs=100")
    typed.edit(k="1 2.5\n0 1")
    uploaded = Visitor("lab=risk&runs=100")
    assert not uploaded.upload("k", "K.csv", "1;2,5\r\n0;1\r\n".encode(encoding))["errors"]
    assert uploaded.table == typed.table


def test_a_long_matrix_stays_out_of_the_link_and_both_ends_are_told():
    visitor = Visitor("lab=risk&runs=100&steps=10")
    visitor.edit(k="\n".join(" ".join(f"0.{row}{column}1234" for column in range(40)) for row in range(40)))
    made = visitor.share()
    assert "leaves out your upload" in made["warning"]
    assert "leaves out an upload" in " ".join(Visitor(made["link"].partition("?")[2]).page["notices"])


def refuse_everything_past_its_limit():
    """Each is refused by name and the state stays. Only the state is asked for: no lab does any work."""
    refused = 0
    for key in LABS:
        visit, lab = Visit(Catalogue()), Catalogue().lab(key)
        context = {"id": 1, "lab": key, "values": lab.first_state.texts()}
        for name, field in lab.defaults.fields().items():
            if isinstance(field, Number):
                requests = [{"edits": {name: text}} for text in (repr(field.limits[1] * 2 + 1), "9" * 10**6)]
            else:
                requests = [{"edits": {name: "1 " * 10**7}}]
            if isinstance(field, Text | Upload):
                requests.append(
                    {"verb": "load", "load": {"field": name, "file": "", "size": 10**10, "options": {}}}
                )
            for request in requests:
                move = se.finish(visit.moves.follow({"verb": "edit"} | context | request))
                assert list(move.errors) == [name] and move.state.texts() == context["values"], (key, name)
                refused += 1
    print(refused)


def test_input_past_each_limit_is_refused_under_a_cap_on_memory_and_time():
    script = f"""
import runpy, sys
if sys.platform == "linux":
    import resource
    resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
runpy.run_path({__file__!r})["refuse_everything_past_its_limit"]()
"""
    assert int(subprocess.check_output([sys.executable, "-c", script], cwd=ROOT / "tests", timeout=300)) > 100


def test_loading_a_matrix_file_keeps_another_labs_upload():
    visitor = Visitor("lab=learning&preset=rare-class")
    uploaded = visitor.upload("file", "mine.csv", (ROOT / "assets" / "bearings.csv").read_bytes())["values"]
    visitor.ask("open", to="risk")
    assert not visitor.upload("k", "K.txt", b"1 2\n3 4")["errors"]
    back = visitor.ask("open", to="learning")
    assert (back["values"], back["errors"]) == (uploaded, {})
