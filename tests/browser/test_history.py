"""Nothing that a user did is lost: over Back, Forward, a reload or a restart of the server."""

import re

import pytest
from playwright.sync_api import expect

from driving import hosting, serving
from manual import ROOT

BEARINGS = (ROOT / "assets" / "bearings.csv").read_bytes()


def shown(page, *labels):
    return tuple(page.box(label).input_value() for label in labels)


def open_lab(page):
    return page.view.get_by_role("tab", selected=True).inner_text()


def drawn_steps(race):
    return len(race.data("plane", "paths")["xs"][0]) - 1


def test_back_and_forward_undo_and_redo_a_preset_a_tab_and_a_hand_over(visit):
    page = visit().type("Coupling", 1.7).type("Noise", 0.4)
    typed = page.table()
    page.press("Coupling dominates").tab("Frontier").type("Target rate", 0.98).press("Race this")
    raced = page.table()
    assert (open_lab(page.travel(-1)), *shown(page, "Target rate")) == ("Frontier", "0.98")
    assert shown(page.travel(-1), "Coupling", "Noise") == ("2", "0.05")
    assert page.travel(-1).table() == typed
    assert page.travel(3).table() == raced
    assert page.reload().travel(-3).table() == typed


def test_reset_goes_back_to_the_link_and_back_undoes_it(visit):
    page = visit("coupling=2&hide=table&paused=1").type("Coupling", 3).press("Frontier drag").reload()
    assert shown(page.press("Reset"), "Coupling", "Curvature") == ("2", "0.25") and drawn_steps(page) == 0
    page.page.go_back()
    expect(page.box("Curvature")).to_have_value("0.5")
    expect(page.button("Stop the sweep")).to_be_visible()


def test_an_embed_leaves_its_hosts_history_alone(server, new_window, tmp_path):
    (tmp_path / "index.html").write_text(
        f'<link rel="icon" href="data:,"><iframe src="{server.url}" width="1200" height="680"></iframe>'
    )
    with hosting(tmp_path) as host:
        page = new_window()
        page.page.goto(host.url)
        page.view, entries = page.page.frame_locator("iframe"), page.page.evaluate("history.length")
        page.settle().press("Coupling dominates").tab("Descent").press("Reset")
        assert page.page.evaluate("history.length") == entries


def test_the_paused_step_is_kept_and_shared(visit, new_window):
    race = visit("paused=1")
    assert drawn_steps(race.reload()) == 0
    race.page.get_by_role("slider", name="Iteration").fill("17")
    assert drawn_steps(race.reload()) == 17
    assert drawn_steps(race.more().choose("Theme", "Dark")) == 17
    assert drawn_steps(race.tab("Descent").travel(-1)) == 17
    assert drawn_steps(new_window().go(race.link())) == 17


def test_digits_typed_on_a_slider_go_into_its_box(visit):
    race = visit()
    race.page.get_by_role("slider", name="Stepsize").click()
    race.page.keyboard.type("0.05\n")
    assert shown(race.settle(), "Stepsize", "Coupling", "Noise") == ("0.05", "1", "0.15")
    assert race.table()["GDA"]["Rate ρ"] == f"{abs(1 - 0.05 * (0.25 + 1j)):.4f}"


def test_share_follows_what_was_just_typed_and_keeps_a_sweep(visit, new_window):
    race = visit()
    race.box("Coupling").fill("2.5")
    assert "coupling=2.5" in race.link()
    race.button("Frontier drag").click()
    expect(race.button("Stop the sweep")).to_be_visible()
    other = new_window()
    other.page.goto(race.link())
    for page in (other, race):
        expect(page.button("Stop the sweep")).to_be_visible()
    assert "sweep=0" in race.drag("Stepsize", 0.5).link()


@pytest.mark.parametrize("key", ["Enter", "End"])
def test_a_value_typed_just_before_a_reload_is_kept(visit, key):
    race = visit()
    race.box("Coupling").fill("2.25")
    race.box("Coupling").press(key)
    assert shown(race.reload(), "Coupling") == ("2.25",)


def test_retyping_the_target_designs_again_and_the_dimmed_sliders_follow(visit):
    page = visit("lab=frontier&rate=0.9&tuning=shared").more().type("Target rate", 0.9)
    assert page.table()["SAPD"]["Rate ρ"] == "0.9000"
    assert float(*shown(page, "Stepsize")) == pytest.approx(0.1867, abs=1e-4)


def test_a_notice_goes_with_the_next_move(visit):
    race = visit("coupling=x")
    assert race.alerts and not race.type("Coupling", 2).alerts


def test_a_long_matrix_travels_after_the_hash(visit, new_window):
    page = visit("lab=risk&runs=10&steps=5&iteration=5")
    page.load(
        "Matrix K",
        "K.txt",
        "\n".join(" ".join(f"0.{i}{j}1234567" for j in range(20)) for i in range(20)).encode(),
    )
    expect(page.settle().page).to_have_url(re.compile("#k="))
    assert new_window().go(page.page.url).table() == page.table()


def test_uploads_and_what_is_set_meanwhile_come_back_after_a_restart(restartable):
    page, restart = restartable
    heading, *rows = BEARINGS.splitlines()
    padded = [row.replace(b",", b"," + b" " * 1000, 1) for row in rows] * (1 + 7000 // len(rows))
    page.tab("Learning").press("Rare class").load("CSV file", "wide.csv", b"\n".join([heading, *padded]))
    fitted = page.settle().more().type("Held out, %", 10).table()
    page.tab("Risk").load("Matrix K", "K.txt", b"1 2\n3 4").settle().more().box("Matrix K").fill("5 6")
    page.press("Use Matrix K").tab("Race").type("Noise", 0.33)
    with restart():
        page.box("Stepsize").fill("0.07")
        page.box("Stepsize").press("Enter")
    assert shown(page, "Noise", "Stepsize") == ("0.33", "0.07")
    assert page.tab("Learning").table() == fitted == page.reload().table() and not page.alerts
    assert shown(page.tab("Risk").more(), "Matrix K") == ("5 6",)

    page.tab("Learning")
    with restart():
        page.load("CSV file", "late.csv", BEARINGS)
    expect(page.page.get_by_text("late.csv")).to_be_visible()


FAILS_LATE = """from dataclasses import dataclass
import numpy as np
import saddle_engine as se

@dataclass(frozen=True, kw_only=True)
class Timid(se.Method):
    stepsize: float
    def step(self, oracle, x, y, memory):
        assert np.all(self.stepsize < 100), "too far"
        return x - self.stepsize * np.tanh(oracle.grad_x(x, y)), y, None
"""


def test_after_a_failure_the_controls_show_the_values_in_use(new_window, tmp_path):
    (tmp_path / "timid.py").write_text(FAILS_LATE)
    with serving("--methods", str(tmp_path / "timid.py")) as server:
        race = new_window().go(server.url).type("Stepsize", 200)
        assert "timid.py, line 9" in race.alerts[0] and shown(race, "Stepsize") == ("0.25",)
        race.page.goto("about:blank")
