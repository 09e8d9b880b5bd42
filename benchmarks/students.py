"""Websocket clients that speak Bokeh's protocol as the page does, since two cores cannot hold 80 browsers."""

import asyncio
import base64
import json
import random
import re
import time

from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect

SLIDERS = ["coupling", "curvature", "stepsize", "momentum", "noise"]
PART_BYTES = 3 * 2**20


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
            self.bridge, self.state, self.unread = bridge[1], {}, []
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
        """Seconds until the first frame. A state that comes ahead of its frame does not count as one."""
        began = time.perf_counter()
        entries = [
            ["model", {"id": self.bridge}],
            ["data", json.dumps({"id": began, **self.state, **request})],
        ]
        self.event({"type": "event", "name": "data_event", "values": {"type": "map", "entries": entries}})
        self.asked = began
        while (reply := await self.reply()).get("preparing") or reply.get("announces"):
            pass
        if "needs" in reply:
            await self.supply(reply["needs"])
            await self.ask(**request)
        return time.perf_counter() - began

    async def reply(self):
        """The next one to the latest request."""
        while True:
            while not self.unread:
                events = (await self.receive("PATCH-DOC"))["events"]
                self.unread = [event["msg_data"] for event in events if event["kind"] == "MessageSent"]
            text = dict(self.unread.pop(0)["values"]["entries"])["data"]
            # The pictures are left unread: a real class does not draw them on the server's cores.
            reply = json.loads(text.partition(',"patches":[')[0] + "}")
            if reply["id"] != self.asked:
                continue
            assert not reply.get("failure") and not reply.get("errors"), reply
            if "values" in reply:
                lab = reply["lab"]
                self.state = {"lab": lab, "values": reply["values"], "showing": [lab, "light"]}
            self.working, self.rest = bool(reply.get("progress")), reply.get("rest", 0)
            return reply

    async def finish(self):
        while self.working:
            await self.reply()

    async def edit(self, **values):
        return await self.ask(verb="edit", edits={name: f"{value:.4g}" for name, value in values.items()})

    async def upload(self, content):
        self.file = content
        load = {"field": "file", "file": str(random.random()), "size": len(content), "options": {}}
        await self.ask(verb="load", load=load)

    async def supply(self, token):
        for start in range(0, len(self.file), PART_BYTES):
            content = base64.b64encode(self.file[start : start + PART_BYTES]).decode()
            ends = {"first": not start, "last": start + PART_BYTES >= len(self.file)}
            await self.ask(verb="part", part={"file": token, "name": "own.csv", "content": content} | ends)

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
