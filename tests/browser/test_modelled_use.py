"""A seeded mix of edits, presets, tabs, uploads, Back, reloads and restarts, held to a simple model."""

import copy
import os
import random

from manual import ROOT
from saddle_playground.labs.catalogue import LABS, Catalogue

SEED = int(os.environ.get("RANDOM_USE_SEED", "0"))
BEARINGS = (ROOT / "assets" / "bearings.csv").read_bytes()
TYPED = {
    "race": ["coupling", "curvature", "stepsize", "noise"],
    "frontier": ["coupling", "curvature", "rate"],
    "risk": ["stepsize", "level"],
    "learning": ["penalty"],
    "descent": ["condition"],
    "games": ["stepsize"],
}
WATCHED = {
    **TYPED,
    "frontier": [*TYPED["frontier"], "k"],
    "risk": [*TYPED["risk"], "coupling", "curvature", "k"],
}
GAME = {
    "race": {"coupling", "curvature"},
    **{lab: {"coupling", "curvature", "k"} for lab in ("frontier", "risk")},
}
PRESETS = {
    "race": ["coupling-dominates"],
    "frontier": ["name-your-rate"],
    "risk": ["unlucky-run", "heavy-tails"],
    "learning": ["rare-class"],
    "descent": ["sixteen-steps-or-one"],
    "games": ["dirac-gan", "rock-paper-scissors"],
}
MOVES = ["type"] * 4 + ["tab"] * 4 + ["preset", "upload", "back"] * 2 + ["forward", "reload"]
CATALOGUE = Catalogue()


class Model:
    """A list of entries. Each has the open lab, what is set in every lab, and the game that they share."""

    def __init__(self):
        self.entries, self.index = [{"lab": "race", "labs": {}, "game": {}}], 0

    @property
    def now(self):
        return self.entries[self.index]

    @property
    def values(self):
        key = self.now["lab"]
        own = self.now["labs"].setdefault(key, self.watched(CATALOGUE.lab(key).first_state))
        own |= {name: text for name, text in self.now["game"].items() if name in GAME.get(key, ())}
        return own

    def watched(self, state):
        return {name: state.texts()[name] for name in WATCHED[self.now["lab"]]}

    def set(self, **texts):
        values, game = self.values, GAME.get(self.now["lab"], set())
        values |= texts
        if game & texts.keys():
            self.now["game"] |= {name: values[name] for name in game}

    def step(self):
        self.entries[self.index + 1 :] = [copy.deepcopy(self.now)]
        self.index += 1


def on_screen(page, key):
    fields = CATALOGUE.lab(key).defaults.fields()
    boxes = {name: f"[aria-label='{fields[name].label}{' value' * (name != 'k')}']" for name in WATCHED[key]}
    return {name: page.page.locator(box).input_value() for name, box in boxes.items()}


def test_the_page_holds_what_the_user_has_set(restartable):
    (page, restart), model, choose = restartable, Model(), random.Random(SEED)
    moves = [choose.choice(MOVES) for _ in range(70)]
    moves[25] = moves[55] = "restart"
    for count, move in enumerate(moves):
        key = model.now["lab"]
        lab, entry = CATALOGUE.lab(key), "history.state.saddle.entry"
        name, text = choose.choice(TYPED[key]), str(choose.randint(51, 98) / 100 + (key == "descent"))
        box = page.box(lab.defaults.fields()[name].label)
        if move == "type" and box.is_visible():
            page.type(lab.defaults.fields()[name].label, text)
            model.set(**{name: text})
        elif move == "tab":
            other = choose.choice([each for each in TYPED if each != key])
            page.tab(LABS[other])
            model.step()
            model.now["lab"] = other
        elif move == "preset":
            preset, before = lab.preset(choose.choice(PRESETS[key])), page.page.evaluate(entry)
            page.press(preset.label)
            if page.page.evaluate(entry) != before:  # pressed again, it is no further step
                model.step()
            texts = model.watched(lab.with_preset(lab.defaults, preset))
            model.set(**{name: text for name, text in texts.items() if name != "k"})
        elif move == "upload" and key in ("frontier", "risk", "learning"):
            model.step()
            if key == "learning":
                page.load("CSV file", f"{count}.csv", BEARINGS).settle()
                model.now["file"] = f"{count}.csv"
            else:
                page.load("Matrix K", "K.txt", f"1 0.{count}".encode()).settle()
                model.set(k=f"1 0.{count}")
        elif move in ("back", "forward"):
            if 0 <= model.index + (steps := -1 if move == "back" else 1) < len(model.entries):
                page.travel(steps)
                model.index += steps
        elif move == "reload":
            page.reload()
        elif move == "restart":
            with restart():
                if box.is_visible():
                    box.fill(text)
                    model.set(**{name: text})

        key, story = model.now["lab"], moves[: count + 1]
        assert page.page.get_by_role("tab", selected=True).inner_text() == LABS[key], story
        assert on_screen(page, key) == model.values and not page.alerts, story
        if key == "learning":
            assert page.page.locator(".filename").text_content() == model.now.get("file", ""), story
