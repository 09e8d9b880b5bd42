import pytest
from playwright.sync_api import expect

RIGHT_END = "box => [...Bokeh.index].find(view => box.contains(view.el)).model.x_range.end"


def test_an_average_is_a_click_away_and_its_link_keeps_it(visit, new_window):
    race = visit()
    paths = race.data("plane", "paths")["xs"]
    race.more().choose("Average", "Uniform")
    assert race.data("plane", "iterates")["xs"] == paths != race.data("plane", "paths")["xs"]
    expect(race.plot("frontier")).to_be_hidden()
    race.choose("Schedule", "Decaying").type("Decay power", 1.5)
    assert "Decay power: must be from 0 to 1" in " ".join(race.alerts)
    race.type("Decay power", 0.5).tick("Log iteration axis")
    assert race.plot("distance").evaluate(RIGHT_END) == pytest.approx(2.54, abs=0.01)
    assert new_window().go(race.link()).table() == race.table() and "Rate ρ" not in race.table()["GDA"]

    race.press("Reset")
    expect(race.plot("frontier")).to_be_visible()
    assert race.plot("distance").evaluate(RIGHT_END) > 300 and not race.data("plane", "iterates")["xs"]


def test_playback_cuts_an_iterate_with_its_average(visit):
    race = visit("preset=average-of-an-orbit&paused=1&at_step=7")
    assert [len(race.data("plane", name)["xs"][0]) for name in ("paths", "iterates")] == [8, 8]
    expect(race.page.locator("[data-plot=step]")).to_contain_text("of the iterate, not its average")
