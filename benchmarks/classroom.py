"""A class on one server process, over loopback: python benchmarks/classroom.py

Students are websocket clients that speak Bokeh's protocol, as two cores cannot hold 80 browsers.
"""

import asyncio
import json
import random
import re
import time

import numpy as np
import psutil
from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect

from timing import report, serving_baseline

from driving import serving

SLIDERS = ["coupling", "curvature", "stepsize", "momentum", "noise"]
SESSION_EXPIRY_SECONDS = 10


class Student:
    async def join(self, url):
        """Load the page and its document and, on the playground, wait for the first frame."""
        page = (await AsyncHTTPClient(max_clients=100).fetch(url, request_timeout=300)).body.decode()
        token = re.search(r'"token":\s*"([^"]+)"', page)[1]
        request = HTTPRequest(url.replace("http", "ws").rstrip("/") + "/ws", request_timeout=300)
        self.socket = await websocket_connect(request, subprotocols=["bokeh", token], max_message_size=2**27)
        self.socket.protocol.set_nodelay(True)  # as a browser does
        await self.receive("ACK")
        self.send("PULL-DOC-REQ", {})
        document = json.dumps(await self.receive("PULL-DOC-REPLY"))
        if bridge := re.search(r'ReactiveESM", "id": "([^"]+)"', document):
            self.bridge, self.state = bridge[1], {}
            self.event({"type": "event", "name": "document_ready", "values": {"type": "map"}})
            await self.ask(verb="link", query="")
        return self

    def send(self, kind, content):
        for part in ({"msgid": str(random.random()), "msgtype": kind}, {}, content):
            self.socket.write_message(json.dumps(part))

    def event(self, data):
        self.send(
            "PATCH-DOC", {"events": [{"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": data}]}
        )

    async def receive(self, kind):
        while True:
            header, _, content = [json.loads(await self.socket.read_message()) for _ in range(3)]
            for _ in range(2 * header.get("num_buffers", 0)):
                await self.socket.read_message()
            if header["msgtype"] == kind:
                return content

    async def ask(self, **request):
        """Seconds until the first frame."""
        began = time.perf_counter()
        entries = [
            ["model", {"id": self.bridge}],
            ["data", json.dumps({"id": began, **self.state, **request})],
        ]
        self.event({"type": "event", "name": "data_event", "values": {"type": "map", "entries": entries}})
        while True:
            for event in (await self.receive("PATCH-DOC"))["events"]:
                if event["kind"] != "MessageSent":
                    continue
                reply = json.loads(dict(event["msg_data"]["values"]["entries"])["data"])
                if reply["id"] == began:
                    self.state = {
                        "lab": reply["lab"],
                        "values": reply["values"],
                        "showing": [reply["lab"], "light"],
                    }
                    return time.perf_counter() - began

    async def move_once_a_second(self, moves):
        waits = []
        for _ in range(moves):
            pause = random.random()
            await asyncio.sleep(pause)
            waits.append(
                await self.ask(verb="edit", edits={random.choice(SLIDERS): f"{random.uniform(0.05, 1):.3f}"})
            )
            await asyncio.sleep(max(0, 1 - pause - waits[-1]))
        return waits


async def join_at_once(url, count):
    began = time.perf_counter()
    students = await asyncio.gather(*(Student().join(url) for _ in range(count)))
    return students, time.perf_counter() - began


def leave(students):
    for student in students:
        student.socket.close()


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


async def memory():
    async def megabytes_after(url, visits):
        for _ in range(visits // 10):
            students, _ = await join_at_once(url, 10)
            await asyncio.gather(
                *(student.ask(verb="edit", edits={"coupling": str(random.random())}) for student in students)
            )
            await asyncio.sleep(1)
            leave(students)
        await asyncio.sleep(SESSION_EXPIRY_SECONDS)
        return psutil.Process(server.process.pid).memory_info().rss / 1e6

    with serving() as server:
        before = await megabytes_after(server.url, 10)
        report(
            "memory after 200 closed visits", await megabytes_after(server.url, 200), before, "MB", within=1.1
        )


if __name__ == "__main__":
    asyncio.run(crowd())
    asyncio.run(memory())
