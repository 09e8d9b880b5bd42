"""Start servers, and drive the page as a user would."""

import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import expect

COMMAND = [sys.executable, "-m", "saddle_playground"]
EXPORT = [*COMMAND, "export"]
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
LOCAL = re.compile(r"^(data:|blob:|about:|file:|https?://(127\.0\.0\.1|localhost)[:/])")
PHONE = {"viewport": {"width": 390, "height": 780}, "has_touch": True, "is_mobile": True}
expect.set_options(timeout=30_000)


def launch(playwright):
    """A Chromium on PATH if there is one, and otherwise Playwright's own."""
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return str(listener.getsockname()[1])


class Server:
    def __init__(self, process):
        self.process, self.log = process, []
        for line in process.stdout:
            self.log.append(line)
            if found := re.search(r"http://(localhost|127\.0\.0\.1)(:\d+/\S*)", line):
                self.url = f"http://localhost{found[2]}"
                break
        else:
            raise RuntimeError("the server did not start:\n" + "".join(self.log))
        threading.Thread(
            target=lambda: [self.log.append(line) for line in process.stdout], daemon=True
        ).start()


@contextmanager
def serving(*options, command=(*COMMAND, "--no-browser", "--port", "0"), cwd=None):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    process = subprocess.Popen([*command, *options], cwd=cwd, env=os.environ | {"PYTHONUTF8": "1"}, **streams)
    try:
        yield Server(process)
    finally:
        process.kill()
        process.wait()


def panel_serve(path):
    command = [sys.executable, "-m", "panel", "serve", str(path)]
    return serving("--address", "127.0.0.1", "--port", free_port(), command=command)


class StaticHost(SimpleHTTPRequestHandler):
    """A careless one knows no type but HTML. `headers` go with each answer, and `stand_in` replaces a 404."""

    def translate_path(self, path):
        file = super().translate_path(path)
        return file if Path(file).exists() else str(self.server.stand_in or file)

    def end_headers(self):
        for name, value in self.server.headers.items():
            self.send_header(name, value)
        super().end_headers()

    def guess_type(self, path):
        careless = self.server.careless and not path.endswith(".html")
        return "application/octet-stream" if careless else super().guess_type(path)

    def log_request(self, code="-", size="-"):
        self.server.requests.append((self.path, int(code)))

    def log_message(self, *arguments):
        pass


@contextmanager
def hosting(folder, careless=True):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(StaticHost, directory=str(folder))) as host:
        host.careless, host.headers, host.stand_in = careless, {}, None
        host.requests, host.url = [], f"http://127.0.0.1:{host.server_port}/"
        threading.Thread(target=host.serve_forever, daemon=True).start()
        yield host
        host.shutdown()


class Playground:
    """`page` is Playwright's page, and `view` is that page or the frame that holds the playground."""

    def __init__(self, page):
        self.page = self.view = page
        self.problems = []
        page.on("pageerror", lambda error: self.problems.append(f"uncaught: {error}"))
        page.on(
            "console", lambda note: note.type == "error" and self.problems.append(f"console: {note.text}")
        )
        page.on("request", lambda sent: LOCAL.match(sent.url) or self.problems.append(f"outside: {sent.url}"))

    def go(self, url):
        self.page.goto(url)
        return self.settle()

    def settle(self):
        """Wait until Python has answered everything and every visible plot is drawn."""
        expect(self.view.locator(".playground[aria-busy=false] .screen")).to_be_visible(timeout=90_000)
        expect(self.view.locator(".plot:not([hidden]) .bokeh:not(:has(canvas))")).to_have_count(0)
        return self.painted()

    def painted(self):
        self.view.locator(".playground").evaluate(
            "() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
        )
        return self

    def answered(self):
        """Wait until the latest move has its first frame. Its long work, or a sweep, may go on."""
        expect(self.view.locator(".playground[data-answered=true] .screen")).to_be_visible(timeout=90_000)
        return self.painted()

    def until(self, condition):
        """For a condition in Python. The browser's events are handled meanwhile."""
        deadline = time.monotonic() + 90
        while not condition():
            assert time.monotonic() < deadline, "the condition never held"
            self.page.evaluate("() => new Promise(done => setTimeout(done, 20))")
        return self

    def link(self):
        """What Share gives."""
        self.button("Share").click()
        expect(self.box("Link")).to_have_value(re.compile("v=1"))
        link = self.box("Link").input_value()
        self.button("Close").click()
        return link

    def load(self, label, name, content):
        file = {"name": name, "mimeType": "text/plain", "buffer": content}
        self.view.locator(f"input[type=file][aria-label^='{label}:']").set_input_files(file)
        return self

    def travel(self, steps):
        """Back or Forward, within the page."""
        self.page.evaluate("steps => new Promise(done => ((onpopstate = done), history.go(steps)))", steps)
        return self.settle()

    def reload(self):
        self.page.reload()
        return self.settle()

    def button(self, name):
        return self.view.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()
        return self.settle()

    def tab(self, name):
        self.view.get_by_role("tab", name=name).click()
        return self.settle()

    def more(self):
        return self.press("More")

    def box(self, label):
        return self.view.get_by_role("textbox", name=re.compile(f"^{re.escape(label)}( value)?$"))

    def type(self, label, text):
        self.box(label).fill(str(text))
        self.box(label).press("Enter")
        return self.settle()

    def choose(self, label, option):
        self.view.get_by_role("combobox", name=label, exact=True).select_option(label=option)
        return self.settle()

    def tick(self, label):
        self.view.get_by_role("checkbox", name=label, exact=True).click()
        return self.settle()

    def drag(self, label, *fractions):
        """Press a slider at the first fraction of its length, and move through the others."""
        track = self.view.get_by_role("slider", name=label, exact=True).bounding_box()
        return self._stroke(
            [(track["x"] + f * track["width"], track["y"] + track["height"] / 2) for f in fractions]
        )

    def plot(self, name):
        return self.view.locator(f"[data-plot={name}] .box")

    def drag_on(self, plot, *points):
        """The same over a plot, in fractions of its box from the top left."""
        box = self.plot(plot).bounding_box()
        return self._stroke([(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in points])

    def _stroke(self, points):
        self.page.mouse.move(*points[0])
        self.page.mouse.down()
        for point in points[1:]:
            self.page.mouse.move(*point, steps=6)
        self.page.mouse.up()
        return self.settle()

    def table(self, index=0):
        """Each row's cells by heading, by the row's name."""
        read = "table => [...table.rows].map(row => [...row.cells].map(cell => cell.textContent))"
        headings, *rows = self.view.locator(".tables table").nth(index).evaluate(read)
        return {name: dict(zip(headings[1:], cells, strict=True)) for name, *cells in rows}

    def data(self, plot, source):
        """The columns that Bokeh is drawing."""
        read = """(box, name) => {
          const view = [...Bokeh.index].find(view => box.contains(view.el))
          const plain = value => (typeof value === "object" && value ? Array.from(value, plain) : value)
          const {data} = view.model.document.get_model_by_name(name)
          return Object.fromEntries(Object.entries(data).map(([column, values]) => [column, plain(values)]))
        }"""
        return self.plot(plot).evaluate(read, source)

    @property
    def caption(self):
        return self.view.locator(".caption").inner_text()

    @property
    def alerts(self):
        return self.view.get_by_role("alert").all_inner_texts()

    def scrolls(self):
        """Whether the page is wider than the window, and whether it is taller."""
        sizes = "() => { const {scrollWidth: w, scrollHeight: h} = document.documentElement; "
        return tuple(self.page.evaluate(sizes + "return [w > innerWidth, h > innerHeight] }"))
