import re
import struct
import time
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from driving import PHONE
from saddle_playground.labs.race.presets import PRESETS

SLIDERS = ["Coupling", "Curvature", "Stepsize", "Momentum", "Noise"]


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080)])
def test_it_opens_calm_and_fits_the_screen(visit, size):
    race = visit(viewport={"width": size[0], "height": size[1]})
    assert [slider.get_attribute("aria-label") for slider in race.page.get_by_role("slider").all()] == SLIDERS
    buttons = race.page.locator("main button:visible:not(figure *)").all_inner_texts()
    assert buttons == [
        "Coupling dominates",
        "Frontier drag",
        "More",
        "Play",
        "‹",
        "Step ›",
        "Reset",
        "All columns",
    ]
    expect(race.page.get_by_role("img")).to_have_count(3)
    assert {name: row["Rate ρ"] for name, row in race.table().items()} == {
        "GDA": "0.9703",
        "Extragradient": "0.9057",
        "SAPD": "0.9173",
    }
    assert race.scrolls() == (False, False)


def test_coupling_dominates_until_the_stepsize_is_dragged_down(visit):
    race = visit().press("Coupling dominates")
    assert race.table()["GDA"]["Verdict"] == "diverges: stable below η = 0.0499"
    assert "spirals out" in race.caption
    assert race.data("frontier", "labels")["text"] == ["diverges"]

    race.drag("Stepsize", 0.5, 0.3)
    stepsize = float(race.box("Stepsize").input_value())
    assert stepsize < 0.0499
    assert race.table()["GDA"]["Rate ρ"] == f"{abs(1 - stepsize * (0.1 + 2j)):.4f}"
    assert "spirals out" not in race.caption
    assert race.data("frontier", "labels")["text"] == []


def test_the_picture_follows_before_the_slider_is_let_go(visit):
    race = visit()
    before = race.data("plane", "paths")
    track = race.page.get_by_role("slider", name="Coupling").bounding_box()
    race.page.mouse.move(track["x"] + 0.8 * track["width"], track["y"] + 10)
    race.page.mouse.down()
    expect(race.page.get_by_role("row", name="GDA").first).to_contain_text("diverges")
    assert race.data("plane", "paths") != before


def test_every_preset_shows_its_caption(visit):
    race = visit().more()
    for preset in PRESETS:
        race.button(preset.label).click()
        expect(race.page.locator(".caption")).to_have_text(preset.caption)
        expect(race.button(preset.label)).to_have_attribute("aria-pressed", "true")


def test_frontier_drag_sweeps_until_the_slider_is_taken(visit):
    race = visit()
    race.page.context.new_cdp_session(race.page).send("Emulation.setCPUThrottlingRate", {"rate": 4})
    race.button("Frontier drag").click()
    expect(race.box("Curvature")).to_have_value("0.5")
    expect(race.box("Stepsize")).not_to_have_value("0.03")
    taken = race.drag("Stepsize", 0.5).box("Stepsize").input_value()
    expect(race.button("Stop the sweep")).to_be_hidden()
    expect(race.page).to_have_url(re.compile(f"stepsize={taken}&.*sweep=0"))
    assert race.box("Stepsize").input_value() == taken


def test_typing_goes_past_the_slider_and_bad_text_is_refused_beside_it(visit):
    race = visit().type("Coupling", "12,5")
    good = race.table()
    assert good["GDA"]["Rate ρ"] == f"{abs(1 - 0.25 * (0.25 + 12.5j)):.4f}"
    for bad, cause in [("<b>x</b>", "“<b>x</b>” is not a number"), ("1e9", "must be from -1000 to 1000")]:
        race.type("Coupling", bad)
        expect(race.page.locator(".control", has=race.box("Coupling")).get_by_role("alert")).to_contain_text(
            cause
        )
        assert race.table() == good
    assert race.type("Coupling", 1).alerts == []


def test_the_start_follows_a_drag(visit):
    race = visit().drag_on("plane", (0.7, 0.3), (0.25, 0.7))
    paths, handle = race.data("plane", "paths"), race.data("plane", "handle")
    assert handle["x"][0] < -1 and handle["y"][0] < -1
    assert [xs[0] for xs in paths["xs"]] == pytest.approx(handle["x"] * 3)


def test_play_pause_step_and_scrub(visit):
    race = visit("anatomy=0").press("Play")  # a close-up would take the place of the distances
    scrubber = race.page.get_by_role("slider", name="Iteration")
    expect(scrubber).not_to_have_value("0")
    race.press("Pause")
    scrubber.fill("20")
    race.press("Step forward")
    assert [len(xs) for xs in race.data("plane", "paths")["xs"]] == [22] * 3
    assert race.data("distance", "paths.head")["x"] == [21] * 3


def test_a_link_can_open_at_step_0_and_space_plays_after_a_click(visit):
    race = visit("paused=1")
    assert [len(xs) for xs in race.data("plane", "paths")["xs"]] == [1] * 3
    race.press("Coupling dominates").page.keyboard.press("Space")
    expect(race.button("Pause")).to_be_visible()


def test_what_is_tucked_away(visit):
    race = visit().more().tick("Optimistic GDA").tick("Eigenvalues").tick("Exact expected curves")
    assert race.table()["Optimistic GDA"]["Rate ρ"] == "0.9023"
    assert race.data("spectrum", "dots")["x"][:2] == [0.9375, 0.9375]
    assert len(race.data("distance", "expected")["xs"]) == 4
    race.tick("Distance against gradients used")
    assert [xs[-1] for xs in race.data("distance", "paths")["xs"]] == [300, 600, 300, 300]

    pinned = race.data("plane", "paths")["xs"]
    race.press("Pin this run").press("New noise")
    assert race.data("plane", "ghost")["xs"] == pinned != race.data("plane", "paths")["xs"]
    assert len(race.type("Steps", 50).data("plane", "paths")["xs"][0]) == 51

    about = race.press("About").page.get_by_role("dialog")
    expect(about.get_by_role("link")).to_have_count(3)
    assert about.locator("math mfrac").count()


def test_corners_draw_without_errors(visit):
    race = visit("curvature=0&coupling=0&noise=0&x0=0&y0=0&eigenvalues=1")
    assert race.table()["SAPD"]["Measured"] == "0"
    race.type("Noise", 1).type("Coupling", 1000).type("Stepsize", 1000)
    assert {row["Measured"] for row in race.table().values()} == {"∞"}


def swipe(race, start, end):
    """The finger rests before it lifts, so that it does not fling the page."""
    touch, began = race.page.context.new_cdp_session(race.page), time.time()

    def send(kind, seconds, *points):
        event = {
            "type": kind,
            "timestamp": began + seconds,
            "touchPoints": [{"x": x, "y": y} for x, y in points],
        }
        touch.send("Input.dispatchTouchEvent", event)
        race.painted()

    send("touchStart", 0, start)
    for step in range(1, 9):
        send("touchMove", step / 30, [a + (b - a) * step / 8 for a, b in zip(start, end, strict=True)])
    send("touchEnd", 1)
    race.settle()


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_touch_on_a_phone(visit):
    race = visit(**PHONE)
    assert not race.scrolls()[0]
    x, y = centre(race.plot("plane"))
    race.page.touchscreen.tap(x - 50, y + 40)
    tapped = race.settle().data("plane", "handle")
    assert tapped["x"][0] < 0
    swipe(race, centre(race.plot("plane").locator(".handle")), (x + 80, y - 60))
    dragged = race.data("plane", "handle")
    assert dragged["x"][0] > 0 and race.page.evaluate("scrollY") == 0

    swipe(race, (x - 60, y + 100), (x - 60, y - 130))
    assert race.page.evaluate("scrollY") > 150
    assert race.data("plane", "handle") == dragged

    x, y = centre(race.page.get_by_role("slider", name="Noise"))
    swipe(race, (x - 50, y), (x + 40, y))
    assert float(race.box("Noise").input_value()) > 0.5
    expect(race.plot("plane")).to_be_in_viewport(ratio=0.99)


def test_saving_for_slides(visit):
    race = visit("preset=coupling-dominates&steps=12").more().choose("Plot to save", "Distance")

    def saved(label):
        with race.page.expect_download() as download:
            race.button(label).click()
        return download.value.path().read_bytes()

    svg = ElementTree.fromstring(saved("Save SVG"))
    words = " ".join(svg.itertext())
    assert all(part in words for part in ("Extragradient", "η = 0.1", "Iteration"))
    gda = [path for path in svg[-1].iter() if re.search(r"213\D+94\D+0", path.get("stroke", ""))]
    assert {path.get("d").count("L") for path in gda} == {12}
    assert struct.unpack(">2I", saved("Save PNG")[16:24]) == (
        2 * int(svg.get("width")),
        2 * int(svg.get("height")),
    )
    video = saved("Save animation")
    assert len(video) > 5000 and (video[4:8] == b"ftyp" or video[:4] == b"\x1aE\xdf\xa3")
    assert saved("Save as CSV").decode().count("\n") == 1 + 3 * 13
