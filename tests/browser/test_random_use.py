"""Seeded, random use of every control in every lab."""

import os
import random
import re

import pytest

from saddle_playground.labs.catalogue import LABS
from visiting import Visitor

SEED = int(os.environ.get("RANDOM_USE_SEED", "0"))
MOVES = 36
TYPED = ["0", "1", "2", "-1", "0,5", "1e-3", "40", "1e9", "", "nan", "<b>", "3/4"]
MATRICES = ["1 2\n3 4", "[[2, 0], [0, 1]]", "1,2,3", "1 2\n3", "x", "", "0"]
NOT_CONTROLS = re.compile("^(Save|Copy|More$|Dismiss|Stop|Play|Pause)")


def random_move(lab, choose):
    controls = lab.page.locator(".screen :is(button, input:not([type=file]), select, textarea, .box):visible")
    read = "all => all.map(each => [each.type ?? 'plot', each.ariaLabel ?? each.textContent])"
    usable = [
        (i, kind)
        for i, (kind, name) in enumerate(controls.evaluate_all(read))
        if not NOT_CONTROLS.match(name)
    ]
    index, kind = choose.choice(usable)
    control = controls.nth(index).element_handle()
    if kind in ("text", "textarea"):
        control.fill(choose.choice(TYPED if kind == "text" else MATRICES))
        control.press("Tab")
    elif kind == "select-one":
        control.select_option(index=choose.randrange(control.evaluate("select => select.length")))
    elif kind in ("range", "plot"):
        box = control.bounding_box()
        across, down = choose.uniform(0.02, 0.8), choose.uniform(0.3, 0.7)
        control.click(position={"x": across * box["width"], "y": down * box["height"]}, force=True)
    else:
        control.click(force=True)


@pytest.mark.parametrize("key", LABS)
def test_random_use_leaves_no_error_and_no_stale_table(visit, key):
    lab, choose = visit(f"lab={key}", viewport={"width": 1500, "height": 1900}), random.Random(f"{key}{SEED}")
    for move in range(1, MOVES + 1):
        # A move may interrupt the long work of the one before.
        lab.answered()
        if lab.page.get_by_role("tab", selected=True).inner_text() != LABS[key]:
            lab.tab(LABS[key])
        if lab.button("More").get_attribute("aria-expanded") != "true":
            lab.button("More").click()
        random_move(lab, choose)
        if move % 12 == 0:
            lab.page.get_by_role("textbox").first.focus()  # which also stops a sweep
            lab.settle()
            assert not re.search(r"\b(nan|undefined|null)\b", str(lab.table()) + lab.caption, re.IGNORECASE)
            assert not [alert for alert in lab.alerts if "did not work" in alert]
            assert lab.page.locator(".stale").count() == 0
            assert lab.table() == Visitor((link := lab.link()).partition("?")[2]).table, link
