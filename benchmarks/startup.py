"""How soon things start: python benchmarks/startup.py"""

import compileall
import subprocess
import sys
import time
from statistics import median

from playwright.sync_api import sync_playwright

from timing import HERE, report, seconds, serving_baseline

from driving import COMMAND, Playground, launch, serving
from saddle_playground.labs.catalogue import LABS
from slider_latency import WATCH_CANVASES


def commands():
    def wall(*command):
        return 1e3 * seconds(lambda: subprocess.run(command, check=True, capture_output=True), 9)

    for folder in ("engine", "app"):  # as pip does when it installs
        compileall.compile_dir(HERE.parent / folder, quiet=1)
    bare = wall(sys.executable, "-c", "import numpy")
    for arguments in ("--help", "race"):
        report(f"saddle-playground {arguments}", wall(*COMMAND, arguments), bare, "ms", within=2)


def when(browser, url, moment):
    """Milliseconds from navigation, with an empty cache."""
    with browser.new_context() as context:
        page = context.new_page()
        page.add_init_script(WATCH_CANVASES)
        page.goto(url)
        return page.wait_for_function(moment, polling=200, timeout=60_000).json_value()


def first_plots(browser):
    def cold_and_warm(start):
        began = time.perf_counter()
        with start() as server:
            listening = 1e3 * (time.perf_counter() - began)
            cold, *warm = (when(browser, server.url, "seen.first") for _ in range(4))
        return listening + cold, cold, median(warm)

    names = ["from the command", "on a cold server", "on a warm server"]
    for name, ours, theirs in zip(
        names, cold_and_warm(serving), cold_and_warm(serving_baseline), strict=True
    ):
        report(f"first plot, {name}", ours, theirs, "ms", faster=1)


def labs(browser):
    with serving() as server:
        for visit in ("first", "later"):
            page = Playground(browser.new_page()).go(server.url)
            times = {title: seconds(lambda t=title, p=page: p.tab(t), 1) for title in list(LABS.values())[1:]}
            print(
                f"opening each lab, {visit} visitor:", ", ".join(f"{t} {s:.2f} s" for t, s in times.items())
            )
            page.page.close()


if __name__ == "__main__":
    commands()
    with sync_playwright() as playwright:
        chromium = launch(playwright)
        for measure in (first_plots, labs):
            measure(chromium)
