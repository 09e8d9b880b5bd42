"""Links, sharing, themes, access and serving a class."""

import base64
import re
import socket
import sys
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from driving import PHONE, panel_serve, serving
from saddle_playground.labs.catalogue import LABS

ROOT = Path(__file__).parents[2]
WCAG = {"runOnly": {"type": "tag", "values": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]}}


def test_the_address_holds_the_state_without_filling_the_history(visit, new_window):
    race = visit()
    entries = race.page.evaluate("history.length")
    race.drag("Coupling", 0.3, 0.7).drag_on("plane", (0.3, 0.3)).more().type("Seed", 1)
    expect(race.page).to_have_url(re.compile("seed=1"))
    assert race.page.evaluate("history.length") == entries
    assert new_window().go(race.page.url).table() == race.table()


def test_a_bad_link_is_shown_as_text_and_the_rest_applies(visit):
    race = visit("stepsize=<img src=x onerror=alert(1)>&COUPLING=0,5&steps=99999999&utm_source=mail")
    assert race.alerts == [
        "Link parameter stepsize: “<img src=x onerror=alert(1)>” is not a number.",
        "Link parameter steps: must be from 1 to 5000.",
    ]
    assert race.box("Coupling").input_value() == "0.5"
    assert race.page.locator("img").count() == 0


def test_share_hides_embeds_and_remembers_the_address(visit, server, new_window):
    race = visit("coupling=2").press("Share")
    expect(race.page.get_by_role("alert")).to_contain_text("only on this computer")
    race.tick("Noise").tick("Frontier").tick("Drop the page's frame, for embedding")
    expect(race.box("Link")).to_have_value(re.compile("hide=noise,frontier.*embed=1"))
    lesson = new_window().go(race.box("Link").input_value())
    assert lesson.table() == race.table()
    assert (lesson.page.get_by_role("slider").count(), lesson.page.get_by_role("img").count()) == (4, 2)
    expect(lesson.button("Share")).to_be_hidden()

    race.box("Public address of this site").fill("https://example.edu/saddle/")
    expect(race.box("Embed snippet")).to_have_value(re.compile('^<iframe src="https://example.edu/saddle/'))
    assert race.alerts == []
    race.go(server.url).press("Share")
    expect(race.box("Link")).to_have_value(re.compile("^https://example.edu/saddle/"))


def violations(playground):
    found = Axe().run(playground.page, options=WCAG).response["violations"]
    return [(each["id"], [node["html"][:120] for node in each["nodes"]]) for each in found]


@pytest.mark.parametrize("theme", ["light", "dark", "projector"])
def test_axe_finds_nothing_in_the_race(visit, theme):
    race = visit(f"theme={theme}&seed=x&preset=each-at-its-best").more().type("Noise", "x")
    race.press("Play").press("Pause")
    assert violations(race) == []
    for dialog in ("Share", "About"):
        race.press(dialog)
        expect(
            race.box("Link") if dialog == "Share" else race.page.locator(".prose math").first
        ).to_be_visible()
        assert violations(race) == []
        race.press("Close")


@pytest.mark.parametrize("lab", LABS)
def test_each_lab_is_accessible_and_fits_a_projector_and_a_phone(visit, new_window, server, lab):
    projector = new_window()
    projector.page.add_init_script("""
      window.fonts = new Set()
      const {fillText} = CanvasRenderingContext2D.prototype
      CanvasRenderingContext2D.prototype.fillText = function (...text) {
        fonts.add(parseFloat(this.font.match(/[\\d.]+px/)[0]))
        return fillText.apply(this, text)
      }""")
    projector.go(f"{server.url}?lab={lab}&theme=projector")
    assert projector.scrolls() == (False, False)
    assert projector.page.locator(".scroller").first.evaluate(
        "table => table.scrollWidth <= table.clientWidth"
    )
    in_page = (
        "root => [...root.querySelectorAll('*')].map(each => parseFloat(getComputedStyle(each).fontSize))"
    )
    sizes = projector.page.locator("main").evaluate(in_page.replace("'*'", "':not(.bokeh *)'"))
    assert min(sizes + projector.page.evaluate("[...fonts]")) >= 18
    assert violations(projector.more()) == []

    phone = visit(f"lab={lab}", **PHONE)
    assert not phone.scrolls()[0]
    assert violations(phone) == []


def test_changing_the_theme_keeps_the_picture(visit):
    race = visit("coupling=2").more()
    paths = race.data("plane", "paths")
    race.choose("Theme", "Dark")
    expect(race.page.locator(".playground")).to_have_css("background-color", "rgb(20, 24, 31)")
    assert race.data("plane", "paths") == paths


def test_visitors_keep_their_own_state_under_either_name(visit, server, new_window):
    first, second = visit(), new_window().go(server.url.replace("localhost", "127.0.0.1"))
    untouched = second.table()
    first.type("Coupling", 3)
    assert first.table() != second.type("Noise", 0.15).table() == untouched == visit().table()


def test_a_page_from_another_origin_may_not_connect(server):
    port = int(server.url.rstrip("/").rpartition(":")[2])

    def handshake(origin):
        headers = {
            "Host": f"localhost:{port}",
            "Origin": origin,
            "Upgrade": "websocket",
            "Connection": "Upgrade",
            "Sec-WebSocket-Version": "13",
            "Sec-WebSocket-Key": base64.b64encode(bytes(16)).decode(),
        }
        with socket.create_connection(("127.0.0.1", port)) as connection:
            lines = ["GET /ws HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items()), "", ""]
            connection.sendall("\r\n".join(lines).encode())
            return connection.recv(12)[-3:]

    assert handshake("https://elsewhere.example") == b"403"


TELLS_OF_EXPIRY = """
import panel as pn
from saddle_playground.cli import main

pn.state.on_session_destroyed(lambda context: print("a session expired", flush=True))
main()
"""


def test_a_page_that_loads_slowly_outlives_its_first_session(new_window, tmp_path):
    (tmp_path / "telling.py").write_text(TELLS_OF_EXPIRY, encoding="utf-8")
    with serving("--no-browser", "--port", "0", command=[sys.executable, tmp_path / "telling.py"]) as server:
        race, held = new_window(), []
        race.page.route(re.compile(r"panel\.min\.js"), lambda route: held.append(route))
        race.page.goto(f"{server.url}?coupling=2", wait_until="commit")
        race.until(lambda: held and "a session expired\n" in server.log)
        held[0].continue_()
        assert race.settle().table()["GDA"]["Rate ρ"] == "1.0625"
        race.page.goto("about:blank")


def test_panel_serve_app(new_window):
    with panel_serve(ROOT / "app") as server:
        race = new_window().go(f"{server.url}?theme=projector").press("Coupling dominates")
        assert race.table()["GDA"]["Rate ρ"] == "1.0100"
        assert race.page.title() == "Saddle Playground"
        race.page.goto("about:blank")


HOST_APP = """
import panel as pn
from saddle_playground import Race
from saddle_playground.hosts.panel.internals import send_without_delay

race = Race(preset="coupling-dominates", noise=0)
shrink = pn.widgets.Button(name="Shrink", on_click=lambda _: race.param.update(stepsize=0.02))
describe = lambda b: f"Python sees {b} on {send_without_delay(pn.state.curdoc)} socket"
pn.Column(shrink, pn.pane.Str(pn.bind(describe, race.param.coupling)), race, Race(coupling=0)).servable()
"""


def test_the_race_in_another_panel_app_has_ordinary_parameters(new_window, tmp_path):
    (tmp_path / "host.py").write_text(HOST_APP, encoding="utf-8")
    with panel_serve(tmp_path / "host.py") as server:
        page = new_window().page
        page.goto(server.url)
        first, second = (page.locator(".playground").nth(index) for index in (0, 1))
        expect(first.get_by_role("table")).to_contain_text("diverges")
        page.get_by_role("button", name="Shrink").click()
        expect(first.get_by_role("textbox", name="Stepsize value")).to_have_value("0.02")
        expect(first.get_by_role("table")).not_to_contain_text("diverges")
        first.get_by_role("slider", name="Coupling").fill("0.5")
        expect(page.get_by_text("Python sees 0.5 on 1 socket")).to_be_visible()
        expect(second.get_by_role("textbox", name="Coupling value")).to_have_value("0")
        assert page.url == server.url
        page.goto("about:blank")
