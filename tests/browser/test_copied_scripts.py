"""The static site writes each lab's script, though it has no `plots` to run it with."""

import re

from playwright.sync_api import expect

from copying import check_numbers, run
from saddle_playground.labs.catalogue import LABS


def test_a_script_from_the_static_site_gives_its_table(host, new_window):
    static = new_window()
    static.page.context.grant_permissions(["clipboard-write"])
    static.go(host.site)
    for lab in LABS:
        static.tab(lab.capitalize()).more().press("Copy as Python")
        expect(static.box("Text to copy")).to_have_value(re.compile(f"{lab}.html"))
        printed, _, _ = run(static.box("Text to copy").input_value())
        assert check_numbers(static.press("Close").table(), printed)
