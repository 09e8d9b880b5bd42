"""A class on one server, over loopback: python benchmarks/classroom.py [PART ...]

The parts are crowd, visits, costly, sweeps, mixed and far. With none named, all run.
"""

import asyncio
import io
import multiprocessing
import random
import sys
import time
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlencode, urlsplit

import numpy as np
import psutil

from timing import HERE, report, serving_baseline

from driving import serving
from slider_latency import measure
from students import join_at_once, leave

ROUND_TRIP_SECONDS = 0.2


async def p95(students, moves):
    return 1e3 * np.percentile(await asyncio.gather(*(s.move_once_a_second(moves) for s in students)), 95)


async def crowd():
    with serving_baseline() as server:
        leave((await join_at_once(server.url, 1))[0])
        _, baseline = await join_at_once(server.url, 30)
    with serving() as server:
        first, _ = await join_at_once(server.url, 1)
        alone = await p95(first, 40)
        for count in (30, 80):
            students, took = await join_at_once(server.url, count)
            report(f"{count} join at once, against 30 on the baseline", took, baseline, "s", faster=2)
            report(
                f"{count} move, p95",
                await p95(students, 15),
                alone,
                "ms",
                within=3 if count == 30 else np.inf,
            )
            leave(students)

        (busy,), _ = await join_at_once(server.url, 1)
        await busy.ask(verb="link", query="lab=risk")
        await busy.ask(verb="link", query="lab=risk&game=spread&dimension=30&runs=5000&steps=2000")
        report(
            "one moves while another runs a large ensemble, p95",
            await p95(first, 5),
            alone,
            "ms",
            within=np.inf,
        )


def megabytes(server):
    """Of the server and all its processes."""
    process = psutil.Process(server.process.pid)
    return sum(each.memory_info().rss for each in (process, *process.children(recursive=True))) / 1e6


async def visits():
    async def megabytes_after(count):
        for _ in range(count // 10):
            students, _ = await join_at_once(server.url, 10)
            await asyncio.gather(*(student.edit(coupling=random.random()) for student in students))
            await asyncio.sleep(1)
            leave(students)
        await asyncio.sleep(20)
        return megabytes(server)

    with serving() as server:
        before = await megabytes_after(10)
        report("memory after 200 closed visits", await megabytes_after(200), before, "MB", within=1.1)


async def drags_a_costly_method(student, started):
    await student.ask(verb="link", query="methods=costly&steps=5000")
    started()
    while True:
        await student.edit(stepsize=random.uniform(0.05, 0.3))


async def sweeps(student, started):
    await student.ask(verb="link", query="preset=frontier-drag")
    started()
    while True:
        await student.ask(verb="edit", edits={"stepsize": f"{random.uniform(0.03, 0.7):.3g}"}, swept=True)
        await asyncio.sleep(max(student.rest, 1 / 60))


async def keeps_working(student, started, name, low, high):
    started()
    while True:
        await student.edit(**{name: random.uniform(low, high)})
        await student.finish()


async def simulates(student, started):
    await student.ask(verb="link", query="lab=risk&runs=25000")
    await keeps_working(student, started, "stepsize", 0.05, 0.3)


async def designs(student, started):
    def text(matrix):
        return ";".join(" ".join(f"{entry:.3f}" for entry in row) for row in matrix)

    k, p, q = np.random.default_rng().normal(size=(3, 6, 6))
    game = {"k": text(k), "p": text(p @ p.T / 6 + np.eye(6)), "q": text(q @ q.T / 6 + np.eye(6))}
    await student.ask(verb="link", query=urlencode({"lab": "frontier", "game": "own"} | game))
    await keeps_working(student, started, "rate", 0.85, 0.99)


async def uploads(student, started):
    rows = np.random.default_rng().normal(size=(25_000, 21))
    rows[:, -1] = rows[:, 0] + rows[:, -1] > 0
    np.savetxt(file := io.BytesIO(), rows, "%.5f", ",")
    await student.ask(verb="link", query="lab=learning&preset=rare-class")
    await student.upload(file.getvalue())
    await keeps_working(student, started, "penalty", 0.1, 1)


def attend(url, habits, all_started):
    async def run():
        students, _ = await join_at_once(url, len(habits))
        starts = [asyncio.Event() for _ in habits]

        async def tell():
            await asyncio.gather(*(start.wait() for start in starts))
            all_started.set()

        busy = [habit(each, start.set) for habit, each, start in zip(habits, students, starts, strict=True)]
        await asyncio.gather(tell(), *busy)

    asyncio.run(run())


@asynccontextmanager
async def a_class(url, habits):
    """In a process of its own, so that reading its replies does not delay the bystander's."""
    context = multiprocessing.get_context("spawn")
    process = context.Process(target=attend, args=(url, habits, started := context.Event()))
    process.start()
    try:
        while not started.is_set() and process.is_alive():
            await asyncio.sleep(0.1)
        yield
        assert process.is_alive(), "the class met an error"
    finally:
        process.kill()


async def bystander(url, query, slider, low, high):
    """Gives the milliseconds of each of some moves, four a second."""
    (student,), _ = await join_at_once(url, 1)
    await student.ask(verb="link", query=query)
    await student.finish()

    async def moves():
        waits = []
        for _ in range(40):
            await asyncio.sleep(random.uniform(0.1, 0.4))
            waits.append(1e3 * await student.edit(**{slider: random.uniform(low, high)}))
        return waits

    return moves


async def beside(url, habits, words, **bystanders):
    alone = {name: await moves() for name, moves in bystanders.items()}
    async with a_class(url, habits):
        for name, moves in bystanders.items():
            waits, what = await moves(), f"a {name} move while {words}"
            report(f"{what}, median", np.median(waits), np.median(alone[name]), "ms", within=3)
            report(f"{what}, p95", *np.percentile([waits, alone[name]], 95, axis=1), "ms", within=3)


def racer(url):
    return bystander(url, "methods=gda,extragradient,sapd", "coupling", 0.5, 2)


async def costly():
    with serving("--methods", str(HERE / "own_methods.py")) as server:
        habits = [drags_a_costly_method] * 2
        await beside(server.url, habits, "two drag a costly method", race=await racer(server.url))


async def sweeping():
    with serving() as server:
        await beside(server.url, [sweeps] * 30, "30 sweep", race=await racer(server.url))


async def mixed():
    with serving() as server:
        race = await racer(server.url)
        start = megabytes(server)
        frontier = await bystander(server.url, "lab=frontier", "rate", 0.8, 0.95)
        habits = [simulates, designs, uploads] * 10
        await beside(server.url, habits, "30 work in three labs", race=race, Frontier=frontier)
        report("memory with that class", megabytes(server), start, "MB", within=np.inf)
        await asyncio.sleep(30)
        report("memory half a minute after it has left", megabytes(server), start, "MB", within=1.5)


async def far():
    async def carry(reader, writer):
        on_its_way = asyncio.Queue()

        async def deliver():
            while True:
                due, data = await on_its_way.get()
                await asyncio.sleep(due - time.monotonic())
                if not data:
                    return writer.close()
                writer.write(data)

        delivery, data = asyncio.create_task(deliver()), True
        while data:
            data = await reader.read(2**20)
            on_its_way.put_nowait((time.monotonic() + ROUND_TRIP_SECONDS / 2, data))
        await delivery

    async def relay(reader, writer):
        answers, onward = await asyncio.open_connection("127.0.0.1", urlsplit(server.url).port)
        with suppress(asyncio.CancelledError):  # the benchmark is over
            await asyncio.gather(carry(reader, onward), carry(answers, writer), return_exceptions=True)

    proxy = await asyncio.start_server(relay, "127.0.0.1", 0)
    url = f"http://localhost:{proxy.sockets[0].getsockname()[1]}/"
    with serving("--public-url", url) as server:
        near, drag = [await measure(each, "Coupling", moves=4) for each in (server.url, url)]
    print(f"a drag with no delay: {near['drag_fps']} frames a second")
    verdict = "met" if drag["drag_fps"] >= 15 else "MISSED"
    print(f"a drag at a 200 ms round trip: {drag['drag_fps']} frames a second (target >= 15: {verdict})")
    report("its last frame, against a single move's", drag["drag_lag"], drag["p50"], "ms", within=1.5)


PARTS = {"crowd": crowd, "visits": visits, "costly": costly, "sweeps": sweeping, "mixed": mixed, "far": far}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        asyncio.run(PARTS[part]())
