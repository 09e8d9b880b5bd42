"""Basins against a loop over the starts, and drags in the Games lab against the baseline app.

python benchmarks/games.py [engine] [served] [static]
"""

import statistics
import subprocess
import sys
import tempfile
from functools import partial

import numpy as np
from playwright.sync_api import sync_playwright

from timing import baseline_latency, report, seconds

import saddle_engine as se
from driving import EXPORT, Playground, hosting, launch, serving
from saddle_playground.labs.catalogue import Catalogue
from slider_latency import WATCH_CANVASES

GAMES = {
    "Dirac-GAN": "-log(1 + exp(-x y)) - 0.3 y^2/2",
    "Forsaken": "x(y - 0.45) + x^2/4 - x^4/2 + x^6/6 - (y^2/4 - y^4/2 + y^6/6)",
}
SIZE, STEPS, SAMPLED, MOVES = 128, 300, 128, 5
METHODS = [kind(stepsize=0.1) for kind in (se.GDA, se.Extragradient, se.SAPD)]


def all_basins(game, method):
    return se.finish(se.basins(game, method, within=1.5, size=SIZE, steps=STEPS))


def one_by_one(game, method, starts):
    return [se.verdict(se.simulate(game, method, start=start, steps=STEPS)) for start in starts]


def three_runs(game):
    return [se.simulate(game, method, steps=STEPS, noise=0.1) for method in METHODS]


def plane(text):
    game, fine, coarse = se.FormulaGame(text), np.linspace(-3, 3, 100), np.linspace(-3, 3, 20)
    return game.value(fine, fine[:, None]), game.field(coarse, coarse[:, None]), game.equilibria()


def engine():
    starts = np.random.default_rng(0).uniform(-1.5, 1.5, (SAMPLED, 2))
    race = seconds(partial(three_runs, se.QuadraticGame(1, 0.1)))
    for name, text in GAMES.items():
        game = se.FormulaGame(text)
        for method in METHODS[:2]:
            ours = seconds(partial(all_basins, game, method), 3)
            loop = seconds(partial(one_by_one, game, method, starts), 3) * SIZE**2 / SAMPLED
            what = f"{name}, {method.name}: {SIZE}×{SIZE} basins against a loop, timed on {SAMPLED} starts"
            report(what, ours, loop, "s", faster=100)
        runs = seconds(partial(three_runs, game))
        report(f"{name}: three noisy runs against the race's", 1e3 * runs, 1e3 * race, "ms")
        print(f"{name}: parsing, values, field and equilibria: {1e3 * seconds(partial(plane, text)):.3g} ms")


def first_paint(page, part, places):
    """Drags over fractions of a part. The median milliseconds from a move to its first paint."""
    box, mouse, waits = part.bounding_box(), page.page.mouse, []
    for move, (x, y) in enumerate(places):
        before = page.page.evaluate("seen.paint")
        mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
        if not move:
            mouse.down()
        seen = page.page.evaluate("after => settled(after, 60)", before)
        waits.append(seen["answer"] - seen["input"])
        page.settle()
    mouse.up()
    return statistics.median(waits[2:])


def drags(host, url, baseline, target):
    shares = [0.15 + 0.6 * (move * 0.382 % 1) for move in range(MOVES + 2)]
    with sync_playwright() as playwright:
        page = Playground(launch(playwright).new_page(viewport={"width": 1400, "height": 850}))
        page.page.add_init_script(WATCH_CANVASES)
        page.go(f"{url}?lab=games").more()
        for preset in Catalogue().lab("games").presets:
            sliders = ["Stepsize", *(letter for letter, _ in preset.values.get("letters", ()))]
            parts = {name: page.page.get_by_role("slider", name=name, exact=True) for name in sliders}
            for name, part in (parts | {"the start": page.page.locator(".plot:visible .box").first}).items():
                page.press(preset.label)
                places = [(share, 0.5 if name in sliders else 0.9 - share) for share in shares]
                ours = first_paint(page, part, places)
                report(f"{host}, {preset.key}, {name}", ours, baseline, "ms", faster=target)
        assert not page.problems, page.problems


def main(parts):
    if "engine" in parts:
        engine()
    baseline = baseline_latency(moves=10)["p50"] if {"served", "static"} & {*parts} else None
    if "served" in parts:
        with serving() as server:
            drags("served", server.url, baseline, 4)
    if "static" in parts:
        with tempfile.TemporaryDirectory() as folder, hosting(folder) as host:
            subprocess.run([*EXPORT, folder], check=True, capture_output=True)
            drags("static", host.url, baseline, 3)


if __name__ == "__main__":
    main(sys.argv[1:] or ["engine", "served", "static"])
