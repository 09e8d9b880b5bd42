"""How a server shares itself: worker processes, turns, slow frames and drags from far away."""

import asyncio
import base64
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import wraps

import psutil
import pytest

from driving import panel_serve, serving
from gated import CRASHES, WAITS, write_gated
from manual import ROOT
from saddle_playground.framework.own_methods import load_methods
from saddle_playground.hosts.panel.crew import Crew, Guest
from saddle_playground.hosts.panel.process import Lane
from saddle_playground.hosts.panel.worker import worker_for
from saddle_playground.hosts.static.in_browser import OneThread
from saddle_playground.hosts.uploads import Needed, Uploads
from saddle_playground.hosts.visit import Visit
from saddle_playground.hosts.worker import Worker
from saddle_playground.labs.catalogue import LABS, Catalogue
from visiting import Visitor

PLAIN = "methods=gda"


def in_a_loop(test):
    """Of its own, since Playwright keeps one running in the main thread."""

    @wraps(test)
    def run(**fixtures):
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, asyncio.wait_for(test(**fixtures), 240)).result()

    return run


async def until(condition):
    while not condition():
        await asyncio.sleep(0.01)


class Page:
    """`shown` holds the latest of everything that the replies have said."""

    def __init__(self, worker):
        self.worker, self.replies, self.shown, self.count = worker, [], {}, 0

    def ask(self, verb, **details):
        """A task, which ends with the request's last reply."""
        self.count += 1
        here = {name: self.shown[name] for name in ("lab", "values") if name in self.shown}
        here |= {"showing": [self.shown.get("lab"), self.shown.get("theme")]}
        request = json.dumps({"id": self.count, "verb": verb} | here | details)
        return asyncio.create_task(self.worker.answer(request, self.receive))

    def receive(self, text, _):
        self.replies.append(json.loads(text))
        self.shown |= self.replies[-1]

    async def open(self, query):
        await self.ask("link", query=query)
        return self


@pytest.fixture
def gated(tmp_path):
    file, gate = write_gated(tmp_path)
    yield file, gate
    gate.touch()


@pytest.fixture
def crew(gated):
    with closing(Crew([(gated[0], gated[0].read_bytes())], cores=1)) as crew:
        yield crew


def workers_of(parent):
    return {child for child in parent.children() if "spawn_main" in " ".join(command_of(child))}


def command_of(process):
    with suppress(psutil.Error):
        return process.cmdline()
    return []


@in_a_loop
async def test_a_process_gives_every_lab_the_numbers_of_a_plain_visit(crew, gated):
    catalogue = Catalogue(methods=load_methods([gated[0]]))
    gated[0].write_text("edited during the class, and broken")
    page = Page(Guest(crew, LABS))
    for lab in LABS:
        await page.open(f"lab={lab}")
        assert page.shown["tables"] == Visitor(f"lab={lab}", catalogue).page["tables"], lab
        assert json.loads(page.shown["figures"])
    await page.ask("about")
    assert "<math" in page.shown["aside"]


@pytest.mark.parametrize("host", ["processes", "threads"])
@in_a_loop
async def test_a_slow_frame_shows_progress_and_keeps_nobody_waiting(host, crew, gated):
    catalogue = Catalogue(methods=load_methods([gated[0]]))
    slow, bystander = [
        await Page(Guest(crew, LABS) if host == "processes" else worker_for(catalogue)).open(query)
        for query in ("methods=gated", PLAIN)
    ]
    work = slow.ask("edit", edits={"stepsize": WAITS})
    await until(lambda: slow.shown["values"]["stepsize"] == WAITS)
    assert slow.shown["progress"] and "table" in slow.shown["stale"]

    await bystander.ask("edit", edits={"coupling": "2"})
    assert bystander.shown["tables"] == Visitor(f"{PLAIN}&coupling=2").page["tables"]
    await slow.ask("stop")
    gated[1].touch()
    await work
    assert "aside" in slow.replies[-1]

    await slow.ask("edit", edits={})
    assert slow.shown["tables"] == Visitor(f"methods=gated&stepsize={WAITS}", catalogue).page["tables"]
    assert not slow.shown["progress"] and not slow.shown["stale"]


@in_a_loop
async def test_long_work_moves_away_from_a_process_that_is_held_up(crew):
    slow, other = [await Page(Guest(crew, LABS)).open(query) for query in ("methods=gated", PLAIN)]
    work = slow.ask("edit", edits={"stepsize": WAITS})
    await until(lambda: slow.shown["progress"])
    while other.worker.home is slow.worker.home:
        await other.ask("edit", edits={})
    await other.open("lab=risk")
    assert not other.shown["progress"] and not work.done()


@in_a_loop
async def test_a_crash_is_told_and_the_process_is_replaced(crew):
    page, other = [await Page(Guest(crew, LABS)).open(query) for query in ("methods=gated", PLAIN)]
    await page.ask("edit", edits={"stepsize": CRASHES})
    assert "A new one takes its place" in page.shown["failure"]
    for each in (page, other):
        await each.ask("edit", edits={"stepsize": "0.2"})
        assert each.shown["values"]["stepsize"] == "0.2" and "failure" not in each.replies[-1]


@in_a_loop
async def test_a_process_is_renewed_once_most_of_its_visitors_have_left(crew):
    stays, *leave = [await Page(Guest(crew, LABS)).open(PLAIN) for _ in range(3)]
    home, processes = stays.worker.home, workers_of(psutil.Process())
    crew.tidy(idle_seconds=0)
    assert not home.ended
    for page in leave:
        page.worker.stop()
    crew.tidy(idle_seconds=0)
    await until(lambda: processes - workers_of(psutil.Process()))
    await stays.ask("edit", edits={"coupling": "2"})
    assert stays.worker.home is not home and stays.shown["values"]["coupling"] == "2"


@pytest.mark.parametrize("start", [serving, lambda: panel_serve(ROOT / "app")], ids=["command", "panel"])
@in_a_loop
async def test_the_processes_end_with_a_server_that_is_killed(start):
    with start() as server:
        parent = psutil.Process(server.process.pid)
        await until(lambda: workers_of(parent))
        children = parent.children()
    await until(lambda: not any(map(command_of, children)))


@in_a_loop
async def test_sweeps_are_told_to_rest_for_longer_the_more_there_are(crew):
    page = await Page(Guest(crew, LABS)).open(PLAIN)
    await page.ask("edit", edits={"stepsize": "0.2"}, swept=True)
    assert page.shown["rest"] == 0
    for _ in range(10**5):
        crew.rest()
    await page.ask("edit", edits={"stepsize": "0.3"}, swept=True)
    assert page.shown["rest"] > 1000


def test_a_lane_serves_whoever_has_had_least():
    class Someone:
        pass

    lane, order, go = Lane(lambda step: step(), memory=1e6), [], threading.Event()
    heavy, light = Someone(), Someone()

    def take_long():
        order.append("begun")
        go.wait()
        time.sleep(0.05)  # longer than any system's tick of the clock

    lane.submit(heavy, take_long)
    while not order:
        go.wait(0.01)
    futures = [lane.submit(each, lambda each=each: order.append(each)) for each in (heavy, heavy, light)]
    futures.pop(0).cancel()
    go.set()
    assert [future.result() for future in futures] == [None, None] and order == ["begun", light, heavy]


def test_the_rest_of_a_file_whose_beginning_was_lost_is_not_taken_for_the_whole():
    uploads, content = Uploads(), base64.b64encode(b"3 4").decode()
    uploads.receive({"file": "k", "name": "K.txt", "first": False, "last": True, "content": content})
    with pytest.raises(Needed):
        uploads.file("k")


@in_a_loop
async def test_the_moves_of_a_drag_that_wait_are_answered_as_one():
    page = await Page(Worker(Visit(Catalogue()), OneThread())).open("")
    moves = [page.ask("edit", edits={"coupling": str(n)}, follows=n > 2) for n in range(2, 8)]
    await asyncio.gather(*moves)
    assert [reply["values"]["coupling"] for reply in page.replies if "values" in reply] == ["1", "2", "7"]


@pytest.mark.parametrize(
    ("name", "there", "back", "told"),
    [("coupling", "2", "1", "shared"), ("theme", "dark", "light", "figures")],
)
@in_a_loop
async def test_a_drag_that_returns_to_its_start_undoes_its_first_move(name, there, back, told):
    page = await Page(Worker(Visit(Catalogue()), OneThread())).open("")
    await asyncio.gather(
        page.ask("edit", edits={name: there}), page.ask("edit", edits={name: back}, follows=True)
    )
    last = [reply for reply in page.replies if "values" in reply][-1]
    assert last["values"][name] == back and last[told]
