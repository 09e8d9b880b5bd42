"""`Playground` as Python sees it. tests/browser has it in a Panel app and in JupyterLab."""

import asyncio
import json
from urllib.parse import parse_qsl

import panel as pn
import pytest

from saddle_playground import Playground, Race
from saddle_playground.labs.catalogue import LABS, Catalogue


class Browser:
    """Stands in for the page of one view. `edits` are those that Python has sent and it has not asked for."""

    def __init__(self, component):
        self.view, self.page, self.edits = component.__panel__(), {}, []
        self.view._send_msg = self.receive
        self.ask("link", query=self.view.query)

    def receive(self, message):
        if isinstance(message, str):
            self.page |= json.loads(message)
        else:
            self.edits.append(message["edits"])

    def ask(self, verb, **details):
        here = {"lab": self.page.get("lab"), "values": self.page.get("values"), "labs": {}, "shared": {}}
        asyncio.run(self.view._handle_msg(json.dumps({"id": 1, "verb": verb} | here | details)))

    def catch_up(self):
        self.ask("edit", edits=self.edits.pop(0))


@pytest.mark.parametrize("key", LABS)
def test_every_lab_opens_with_its_main_controls_as_parameters(key):
    lab, component = Catalogue().lab(key), Playground(lab=key)
    names = [name for name in lab.controls if name in lab.defaults.fields() and name != "file"]
    assert component.param.values() == {"name": component.name} | {
        name: getattr(lab.first_state, name) for name in names
    }
    page = Browser(component).page
    assert (page["lab"], page["notices"]) == (key, [])
    assert page["values"] == lab.first_state.replace(embed=True).texts()


def test_choices_flags_and_automatic_numbers_go_both_ways():
    frontier = Playground(lab="frontier", rate=0.9)
    browser = Browser(frontier)
    frontier.param.update(method="gda", certificate=True)
    browser.catch_up()
    assert [browser.page["values"][name] for name in ("method", "certificate", "rate")] == ["gda", "1", "0.9"]

    descent = Playground(lab="descent", stepsize=0.1)
    Browser(descent).ask("edit", edits={"stepsize": "auto", "function": "rosenbrock", "dimension": "3"})
    assert (descent.stepsize, descent.function, descent.dimension) == (None, "rosenbrock", 3)


def test_a_late_answer_neither_undoes_a_newer_value_nor_unbinds_it():
    slider = pn.widgets.FloatSlider(value=0.1)
    race = Race(stepsize=slider)
    browser = Browser(race)
    slider.value = 0.2
    slider.value = 0.3
    browser.catch_up()
    assert race.stepsize == 0.3
    browser.catch_up()
    slider.value = 0.4
    assert race.stepsize == 0.4


def test_two_views_follow_each_other_and_a_third_starts_where_they_are():
    race = Race()
    first, second = Browser(race), Browser(race)
    first.ask("edit", edits={"coupling": "2", "steps": "77"})
    second.catch_up()
    assert (race.coupling, second.page["values"]["coupling"]) == (2, "2")
    assert dict(parse_qsl(race.__panel__().query))["coupling"] == "2"


def test_a_hand_over_leaves_the_parameters_of_its_own_lab_alone():
    frontier = Playground(lab="frontier", rate=0.9)
    browser = Browser(frontier)
    browser.ask("action", action="race")
    browser.ask("edit", edits={"coupling": "2"})
    assert (browser.page["lab"], frontier.coupling) == ("race", 1)


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="is not one of race"):
        Playground(lab="rase")
    with pytest.raises(TypeError, match="unknown parameter level"):
        Playground(lab="frontier", level=0.9)
    with pytest.raises(ValueError, match="rate: must be from"):
        Playground(lab="frontier", rate=2)
    with pytest.raises(ValueError, match="method"):
        Playground(lab="risk").method = "newton"
