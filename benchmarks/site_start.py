"""How the static site starts on a slow link, from a host that compresses nothing.

python benchmarks/site_start.py FOLDER, where FOLDER is an export of release 0.1.0 to measure beside.
An embed, or a lesson's figure, is live once a typed value changes its table.
"""

import argparse
import re
import subprocess
import tempfile
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import expect, sync_playwright

from timing import report

from driving import EXPORT, launch
from saddle_playground.labs.catalogue import LABS

PATIENCE_MS = 120_000
COURSE = "course.html"
TEN_FIGURES = [*(f"seed: {n}" for n in range(5)), *(f"lab: {lab}" for lab in LABS if lab != "race")]


class SlowHost(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path != f"/{COURSE}":
            return super().do_GET()
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(self.server.course.encode())

    def copyfile(self, source, output):
        host = self.server
        while chunk := source.read(2**14):
            with host.line:  # all downloads share one line
                host.sent += len(chunk)
                host.free_at = due = max(host.free_at, time.time() - 0.02) + len(chunk) / host.speed
            time.sleep(max(0, due - time.time()))
            output.write(chunk)

    def log_message(self, *arguments):
        pass


def browser_megabytes():
    browsers = [each for each in psutil.Process().children(recursive=True) if "chrom" in each.name()]
    return sum(each.memory_full_info().pss for each in browsers) / 1e6


def visit(page, url, typed):
    start = time.time()
    page.goto(url, wait_until="commit")
    parts = page.locator("iframe" if url.endswith(COURSE) else ".live")

    def inside(part):
        return part.content_frame if url.endswith(COURSE) else part

    inside(parts.first).locator("canvas").first.wait_for(timeout=PATIENCE_MS)
    picture = time.time() - start
    for part in parts.all():
        part.scroll_into_view_if_needed()
        view = inside(part)
        box = view.get_by_role("textbox", name=re.compile("Coupling|Stepsize|Move cost")).first
        table = view.locator("table").first
        expect(table).to_contain_text(re.compile(r"\d"), timeout=PATIENCE_MS)
        before = table.text_content()
        box.fill(typed)
        box.press("Enter")
        expect(table).not_to_have_text(before, timeout=PATIENCE_MS)
    return picture, time.time() - start


def measure(folder, query="", megabits=10.0, embeds=1, page_name=COURSE):
    """Seconds until the `picture`, until `live` and until live `again`; `megabytes` sent.

    `memory` is what the page holds, and `peak` that with the garbage of its start.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SlowHost, directory=folder)) as host:
        host.line, host.sent, host.free_at, host.speed = threading.Lock(), 0, 0.0, megabits * 1e6 / 8
        links = (f"./?embed=1&seed={n}&{query}" for n in range(embeds))
        frames = (f'<iframe src="{link}" width=1100 height=650></iframe>' for link in links)
        host.course = "<p>Some notes.</p>".join(frames)
        threading.Thread(target=host.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{host.server_port}/{page_name}"
        with sync_playwright() as playwright:
            page = launch(playwright).new_page()
            empty = browser_megabytes()
            picture, live = visit(page, url, "0.137")
            found = {"picture": picture, "live": live, "megabytes": host.sent / 1e6}
            found["peak"] = browser_megabytes() - empty
            page.request_gc()
            found["memory"] = browser_megabytes() - empty
            page.goto("about:blank")
            found["again"] = visit(page, url, "0.173")[1]
        host.shutdown()
    return found


def medians(runs):
    return {name: median(run[name] for run in runs) for name in runs[0]}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("earlier", metavar="FOLDER")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as site:
        lesson = Path(site, "ten.md")
        lesson.write_text("".join(f"Some notes.\n\n```figure\n{lines}\n```\n" for lines in TEN_FIGURES))
        subprocess.run([*EXPORT, site, "--lesson", lesson], check=True, capture_output=True)
        pairs = [(measure(site), measure(options.earlier)) for _ in range(options.repeats)]
        (ours, earlier), six = map(medians, zip(*pairs, strict=True)), measure(site, embeds=6)
        ten = measure(site, page_name="ten.html")
    report("sent until live", ours["megabytes"], earlier["megabytes"], "MB", within=0.48)
    report("first picture", ours["picture"], earlier["picture"], "s", within=0.4)
    report("sliders live", ours["live"], earlier["live"], "s", within=0.6)
    report("second visit", ours["again"], earlier["again"], "s", within=0.85)
    report("six embeds against one, sent", six["megabytes"], ours["megabytes"], "MB", within=1.2)
    report("six embeds against one, memory", six["memory"], ours["memory"], "MB", within=1.6)
    report(
        "a lesson of ten figures against one embed, sent",
        ten["megabytes"],
        ours["megabytes"],
        "MB",
        within=1.3,
    )
    report(
        "a lesson of ten figures against one embed, memory", ten["memory"], ours["memory"], "MB", within=1.5
    )
    for name, many in (("six embeds", six), ("the lesson", ten)):
        report(f"{name} against one embed, with garbage", many["peak"], ours["peak"], "MB")
    print(f"six embeds are live after {six['live']:.1f} s")
