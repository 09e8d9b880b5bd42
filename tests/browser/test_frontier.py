import re

import numpy as np
from playwright.sync_api import expect


def test_dragging_along_the_frontier_moves_the_dot_and_the_marker(visit):
    page = visit("lab=frontier")
    assert "GDA cannot reach" in page.caption
    before = page.data("rates", "marker")["x"][0]
    page.drag_on("frontier", (0.45, 0.4), (0.8, 0.5))
    rate = float(page.box("Target rate").input_value())
    assert 0.9 < rate < 0.99
    assert {row["Rate ρ"] for row in page.table().values()} == {f"{rate:.4f}"}
    assert np.allclose(page.data("frontier", "dots")["x"], 1 / (1 - rate), rtol=1e-3)
    assert page.data("rates", "marker")["x"][0] < before

    page.type("Target rate", 0.6)
    assert page.table()["GDA"]["Verdict"] == "out of reach: 0.89443 is reachable"


def test_a_map_is_read_by_hovering_and_set_by_clicking_and_the_choice_is_raced(visit):
    page = visit("lab=frontier")
    box = page.plot("robustness").bounding_box()
    page.page.mouse.move(box["x"] + 0.4 * box["width"], box["y"] + 0.5 * box["height"])
    tip = page.plot("robustness").locator(".tip")
    expect(tip).to_contain_text("J = ")
    parameters, values = tip.inner_text().splitlines()

    row = page.drag_on("robustness", (0.4, 0.5)).table()["SAPD"]
    assert row["Parameters"] == parameters
    assert values == f"ρ = {row['Rate ρ']}, J = {row['Robustness J']}"

    raced = page.press("Race this").table()["SAPD"]
    expect(page.page).to_have_url(re.compile("lab=race"))
    assert (raced["Rate ρ"], raced["Robustness J"]) == (row["Rate ρ"], row["Robustness J"])


def test_the_certificate_is_one_click_away_and_leaves_nothing_behind(visit):
    page = visit("lab=frontier&rate=0.9").tick("Certificate")
    assert page.table()["SAPD, certified"]["Certified ρ"] == "0.9000"
    assert page.data("frontier", "guaranteed")["xs"] and page.data("rates", "certified")["x"]
    page.tick("Certificate")
    assert "SAPD, certified" not in page.table()
    assert not page.data("frontier", "guaranteed")["xs"] and not page.data("rates", "certified")["x"]


def test_a_pasted_matrix_gets_its_own_frontier(visit):
    page = visit("lab=frontier").more()
    page.box("Matrix K").fill("[1 2; 0 0.5]")
    page.press("Use Matrix K")
    expect(page.view.locator(".note")).to_contain_text("your 2×2 game")
    assert page.table()["SAPD"]["Rate ρ"] == "0.8000"
    assert len(page.data("frontier", "curves")["xs"]) == 3
