"""One dominant picture that can be explored, on a projector, a phone and paper."""

import re

import pytest
from playwright.sync_api import expect

from driving import PHONE
from saddle_playground.labs.catalogue import LABS

SMALL_PHONE = PHONE | {"viewport": {"width": 390, "height": 720}}
VIEW = "[...Bokeh.index].find(view => box.contains(view.el))"
FRAME = f"box => ['width', 'height'].map(side => {VIEW}.frame.bbox[side])"
CUT_OFF = """root => [...root.querySelectorAll('.scroller, [type=text], .name, .filename, figcaption, main')]
  .filter(each => each.scrollWidth > each.clientWidth + 1).map(each => each.ariaLabel ?? each.textContent)"""


def window(page):
    ends = f"box => ['x_range', 'y_range'].map(name => {VIEW}.model[name])"
    return page.plot("plane").evaluate(f"{ends}.flatMap(range => [range.start, range.end])")


@pytest.mark.parametrize("theme", ["light", "projector"])
def test_the_plane_dominates_and_all_else_is_in_view(visit, theme):
    race = visit(f"theme={theme}")
    assert min(race.plot("plane").evaluate(FRAME)) >= 480 and race.scrolls() == (False, False)
    assert race.page.get_by_role("columnheader").all_inner_texts() == [
        *("Method", "Rate ρ", "Robustness J", "Floor σJ", "Measured", "Usual range", "Verdict")
    ]
    expect(race.press("All columns").page.get_by_role("columnheader", name="ρ per gradient")).to_be_visible()


@pytest.mark.parametrize("theme", ["light", "projector"])
@pytest.mark.parametrize(
    "query",
    [
        "preset=coupling-dominates&seed=123456789012345&stepsize=0.0123456",
        "lab=frontier&certificate=1",
        *(f"lab={lab}" for lab in LABS if lab not in ("race", "frontier")),
        "lab=games&preset=dominated-strategy",
    ],
)
def test_nothing_is_cut_off_with_more_open_in_a_wide_font(visit, query, theme):
    page = visit(f"{query}&theme={theme}").more()
    page.page.locator(".playground").evaluate("root => (root.style.fontFamily = 'DejaVu Sans, Verdana')")
    assert page.painted().page.locator(".playground").evaluate(CUT_OFF) == [] and not page.scrolls()[0]


def test_terms_explain_themselves_on_hover_focus_and_tap(visit):
    race = visit()
    tip = race.page.get_by_role("tooltip")
    race.page.get_by_role("columnheader", name="Robustness J").locator(".term").hover()
    expect(tip).to_contain_text("A lower J is better")
    race.box("Momentum").focus()
    race.page.keyboard.press("Tab")
    expect(tip).to_contain_text("extrapolates")
    race.page.keyboard.press("Escape")
    expect(tip).to_be_hidden()
    phone = visit(**PHONE)
    phone.page.get_by_role("rowheader", name="SAPD").locator(".term").tap()
    expect(phone.page.get_by_role("tooltip")).to_contain_text("Stochastic accelerated primal-dual")


def test_stepping_shows_the_anatomy_of_the_chosen_method(visit):
    race = visit("preset=pure-rotation").press("Step forward")
    step = race.page.locator("[data-plot=step]")
    expect(step).to_contain_text("It lands outside the circle")
    assert len(race.choose("Step of", "Extragradient").data("step", "gradients")["xs"]) == 2
    race.press("Step forward").press("Step back")
    expect(step).to_contain_text("At the trial point (1.00, 0.200)")
    race.button("Play").click()
    expect(step).to_be_hidden()
    expect(race.plot("distance")).to_be_visible()


def test_the_plane_zooms_pans_and_fills_the_page_and_the_link_keeps_the_view(visit, new_window):
    race = visit()
    race.plot("plane").hover(position={"x": 400, "y": 150})
    race.page.mouse.wheel(0, -100)
    expect(race.page).to_have_url(re.compile(r"zoom=0\.\d+,0\.\d+,2\.\d"))
    left, *_ = window(race.settle())
    race.plot("plane").focus()
    race.page.keyboard.press("ArrowRight")
    assert window(race.settle())[0] > left
    before = window(race), race.data("plane", "handle")
    assert window(race.drag_on("plane", (0.3, 0.7), (0.5, 0.7)))[0] < before[0][0]
    assert race.data("plane", "handle") == before[1]

    race.choose("View", "Fit the noise floor").press("Paths: fill the page")
    other = new_window().go(race.link())
    assert window(other) == window(race) and window(race)[1] < 1
    expect(other.page.locator(".plot:visible")).to_have_count(1)
    other.page.keyboard.press("Escape")
    expect(other.page.locator(".plot:visible")).to_have_count(3)


def test_a_wheel_scrolls_a_page_that_can_scroll_and_a_pinch_zooms(visit):
    race = visit(viewport={"width": 500, "height": 600})
    race.plot("plane").hover()
    race.page.mouse.wheel(0, 100)
    race.page.wait_for_function("scrollY > 0")
    assert window(race.settle()) == [-3, 3, -3, 3]

    phone = visit(**PHONE)
    touch, box = phone.page.context.new_cdp_session(phone.page), phone.plot("plane").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + 0.7 * box["height"]
    for kind, gap in [("touchStart", 20), ("touchMove", 40), ("touchMove", 60)]:
        points = [{"x": x + side * gap, "y": y, "id": side + 1} for side in (-1, 1)]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        phone.settle()
    left, right, *_ = window(phone)
    assert right - left == pytest.approx(2, rel=0.1)


@pytest.mark.parametrize("query", ["preset=frontier-drag&sweep=0", *(f"lab={lab}" for lab in LABS)])
def test_on_a_phone_a_plot_and_the_key_numbers_stay_in_view_with_every_slider(visit, query):
    page = visit(query, **SMALL_PHONE)
    plot = page.plot("frontier") if "drag" in query else page.page.locator(".plot.first .box")
    for slider in page.page.locator(".controls").get_by_role("slider").all():
        slider.evaluate("slider => slider.scrollIntoView({block: 'end'})")
        for part in (plot, page.page.locator(".glance"), slider):
            expect(part).to_be_in_viewport(ratio=0.95)
    page.page.evaluate("scrollTo(0, 0)")
    assert page.page.locator(".story").bounding_box()["y"] < 720 / 7


def test_on_a_phone_no_control_moves_under_a_finger_and_more_closes(visit):
    race = visit("preset=coupling-dominates", **SMALL_PHONE)
    controls = race.page.locator(".play, .preset:visible, .controls input, .more")

    def places():
        return controls.evaluate_all("all => all.map(each => each.getBoundingClientRect().toJSON())")

    before = places()
    race.page.touchscreen.tap(*(race.button("Play").bounding_box()[axis] + 10 for axis in "xy"))
    expect(race.button("Pause")).to_be_visible()
    assert places() == before
    race.page.get_by_role("slider", name="Stepsize").fill("-2.2")
    expect(race.page.locator(".caption")).to_contain_text("slowly")
    assert places() == before
    expect(race.more().press("Close More").page.get_by_role("complementary")).to_be_hidden()


def test_the_theme_follows_the_system_and_a_change_keeps_the_focus(visit):
    race = visit(color_scheme="dark").more()
    root = race.page.locator(".playground")
    expect(root).to_have_attribute("data-theme", "dark")
    race.page.emulate_media(color_scheme="light")
    expect(root).to_have_attribute("data-theme", "light")
    race.page.get_by_role("combobox", name="Theme").focus()
    expect(race.choose("Theme", "Projector").page.get_by_role("combobox", name="Theme")).to_be_focused()
    for query in ("theme=light", "embed=1"):
        expect(visit(query, color_scheme="dark").page.locator(".playground")).to_have_attribute(
            "data-theme", "light"
        )


@pytest.mark.parametrize("lab", LABS)
def test_it_prints_on_one_page(visit, lab):
    page = visit(f"lab={lab}")
    assert len(re.findall(rb"/Type /Page\b", page.page.pdf(format="A4"))) == 1
    assert page.page.locator(".printed").count() == page.page.locator(".plot:visible").count()


def test_a_picture_can_be_saved_clean_and_only_a_moving_one_is_recorded(visit):
    race = visit().more().tick("With its title, legend and settings").choose("Plot to save", "Frontier")
    expect(race.button("Save animation")).to_be_hidden()
    with race.page.expect_download() as download:
        race.button("Save SVG").click()
    svg = download.value.path().read_text("utf-8")
    assert "left is faster" in svg and "Extragradient" not in svg
    expect(race.choose("Plot to save", "Distance").button("Save animation")).to_be_visible()


def test_the_plane_keeps_a_scale_at_every_zoom(visit):
    race, labels = visit(), f"box => {VIEW}.views.get_one({VIEW}.model.below[0]).tick_coords.major[0].length"
    for _ in range(6):
        assert race.press("Zoom out").plot("plane").evaluate(labels) >= 3
