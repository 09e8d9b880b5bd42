"""The Games lab as a student uses it, on the server and in an export."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from driving import PHONE

PASTE = """(box, text) => {
  const clipboardData = new DataTransfer()
  clipboardData.setData("text", text)
  box.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true, cancelable: true}))
}"""
SPILLING = """root => [...root.querySelectorAll('.reading, .grid, .glance, tbody th, .scroller')]
  .filter(each => each.scrollWidth > each.clientWidth + 1).map(each => each.className || each.textContent)"""


@pytest.fixture(params=["server", "host"])
def games(request, new_window):
    running = request.getfixturevalue(request.param)
    return new_window().go(f"{getattr(running, 'site', running.url)}?lab=games")


def test_typing_a_game(games):
    reading = games.view.get_by_role("math").first
    games.type("L(x, y)", "x^2/2 + a·xy − y²").type("a", 2).type("Stepsize", 0.1)
    expect(reading).to_have_attribute("aria-label", "Read as x^2/2 + a·x·y − y^2")
    expect(reading.locator("mfrac")).to_be_visible()
    assert games.table()["GDA"]["Local ρ"] == f"{(1 - 0.3 + 0.06) ** 0.5:.4f}"  # 1 − η·trace + η²·determinant

    before = games.drag("a", 0.95, 0.3).table()
    assert -1 < float(games.box("a").input_value()) < -0.6
    for mistake, words in ("x + <img src=x>", "▶<img src=x>"), ("9^9^9^9", "too large"):
        assert words in games.type("L(x, y)", mistake).alerts[0] and games.table() == before
        expect(games.box("L(x, y)")).to_have_value(mistake)
    games.type("L(x, y)", "x ln x + a xy - y^2").drag_on("plane", (0.7, 0.3), (0.2, 0.3))
    assert games.table()["GDA"]["Verdict"] == "left the domain" and not games.alerts

    before = games.table()
    assert games.go(games.link()).table() == before
    assert games.tab("Race").travel(-1).reload().table() == before


def test_basins_a_picked_equilibrium_and_a_step(games):
    games.type("L(x, y)", "(x² - 1)²/4 - y²/2").type("Stepsize", 0.05).more().tick("Basins")
    expect(games.view.locator(".legend")).to_contain_text("Ends at (−1, 0)")
    assert games.data("plane", "basins")["dw"] == [6]
    assert games.press("Zoom in").data("plane", "basins")["dw"] == [4]
    assert games.choose("Equilibrium", "(0, 0), neither").table()["GDA"]["Local ρ"] == "1.0500"
    expect(games.press("Step forward").view.locator("[data-plot=step]")).to_contain_text("= (1.00, 0.950)")
    with games.choose("Plot to save", "Paths").page.expect_download() as download:
        games.button("Save SVG").click()
    svg = download.value.path().read_text("utf-8")
    assert "<image" in svg and "Ends at (1, 0)" in svg and "(x² - 1)²/4 - y²/2" in svg


def test_editing_pasting_and_dragging_a_matrix_game(games):
    note = games.press("Rock-paper-scissors").view.locator(".tables")
    expect(games.type("Row rock, column scissors", 2).view.locator(".tables")).to_contain_text("is 0.08333")
    assert "“two”" in games.type("Row rock, column rock", "two").alerts[0]
    before = games.type("Row rock, column rock", 0).data("triangles", "handle")
    after = games.drag_on("triangles", (0.65, 0.8), (0.7, 0.7)).data("triangles", "handle")
    assert after["y"][0] > before["y"][0] and after["y"][1] == before["y"][1] and not games.alerts

    expect(games.press("Add a row").plot("bars")).to_be_visible()
    games.box("Row 1, column 1").evaluate(PASTE, "4\t0\n-1\t3\n")
    expect(games.settle().plot("square")).to_be_visible()
    expect(note).to_contain_text("The value is 1.500")
    expect(games.box("Row 2, column 1")).to_have_value("-1")
    games.load("Payoffs", "large.csv", "\n".join([",".join("123" * 20)] * 60).encode())
    expect(note).to_contain_text("The value is 1.000")
    assert games.settle().scrolls() == (False, False)
    assert "Projected GDA" in games.choose("Geometry", "Euclidean").table()


def test_the_bars_follow_the_playback(visit):
    games = visit("lab=games&preset=dominated-strategy")
    assert games.data("bars", "bars_x.head")["y"][0] < 0.01
    games.press("Step forward")
    assert 0.4 < games.data("bars", "bars_x.head")["y"][0] < 0.5


@pytest.mark.parametrize("preset", ["gradient-penalty", "shielding-cycle", "dominated-strategy"])
@pytest.mark.parametrize("theme", ["dark", "projector", "phone"])
def test_it_is_accessible_and_nothing_spills(visit, preset, theme):
    query = f"lab=games&preset={preset}"
    games = visit(query, **PHONE) if theme == "phone" else visit(f"{query}&theme={theme}")
    assert games.scrolls() == (False, theme == "phone")
    assert games.page.locator(".playground").evaluate(SPILLING) == []
    tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
    found = Axe().run(games.page, options={"runOnly": {"type": "tag", "values": tags}})
    assert not found.violations_count, found.generate_report()
