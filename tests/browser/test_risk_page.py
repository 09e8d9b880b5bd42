"""The Risk lab, in a browser."""

import re

import pytest
from playwright.sync_api import expect


def test_it_opens_on_its_preset_and_follows_the_controls(visit):
    page = visit("lab=risk")
    exact = page.table()["Exact"]
    assert exact["In words"] == f"With probability 99%, after 200 steps the run is within {exact['Quantile']}"
    assert "one in a hundred" in page.caption and page.scrolls() == (False, False)
    assert sum(page.data("histogram", "bars")["top"]) == pytest.approx(100, abs=0.5)

    page.drag_on("fan", (0.8, 0.5), (0.25, 0.5))
    assert int(page.box("After step").input_value()) < 50
    assert float(page.table()["Exact"]["Quantile"]) > float(exact["Quantile"])

    page.choose("Kind of noise", "Heavy-tailed")
    assert page.table()["Exact"]["Quantile"] == "not exact" and "at least 99%" in page.caption
    assert page.data("tail", "exact")["xs"] == page.data("tail", "subgaussian")["xs"] == []

    page.press("Heavy tails")
    assert list(page.table()) == ["Gaussian", "±1", "Heavy-tailed"] and "same J" in page.caption


def test_the_least_risk_can_be_used_and_raced(visit):
    page = visit("lab=risk&preset=best-for-a-budget").more().press("Use the least risk")
    now = page.table()["Now"]
    assert now["In words"] == "As safe as it gets"
    assert page.press("Race this").table()["SAPD"]["Rate ρ"] == now["Rate ρ"]


def test_a_matrix_is_pasted_refused_and_uploaded(visit, tmp_path):
    page = visit("lab=risk").more()
    note = page.view.locator(".note")
    page.box("Matrix K").fill("1\t2\t0\n0\t1\t3")
    page.press("Use Matrix K")
    expect(note).to_contain_text("your 2×3 game")
    before = page.table()

    page.box("Matrix K").fill("1 2\n3")
    page.press("Use Matrix K")
    assert "ragged" in page.alerts[0] and page.table() == before

    (file := tmp_path / "K.csv").write_bytes("1,5;2\r\n3;4\r\n".encode("utf-8-sig"))
    page.view.get_by_label("Matrix K: Load a file").set_input_files(file)
    expect(note).to_contain_text("your 2×2 game")


def test_long_work_shows_progress_spares_others_and_gives_way(visit):
    busy, other = visit("lab=risk&game=spread&dimension=60&distribution=heavy&runs=100").more(), visit()
    busy.type("Steps", 1000)
    busy.box("Runs").fill("25000")
    busy.box("Runs").press("Enter")
    progress = busy.view.get_by_text(re.compile("Simulating 3,333 runs"))
    expect(progress).to_be_visible()
    assert "diverges" in other.type("Stepsize", 2).table()["GDA"]["Verdict"]
    expect(progress).to_be_visible()
    assert busy.type("Runs", 10).table()["Measured"]["In words"].startswith("10 runs")
