import re
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from driving import EXPORT, hosting
from manual import write_tutorial_method
from saddle_playground.labs.race.presets import PRESETS

LINK = (
    "coupling=1,7&curvature=0.2&seed=11&x0=-1&steps=400&methods=gda,sapd,optimistic&eigenvalues=1&theme=dark"
)
ASSETS = Path(__file__).parents[2] / "assets"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host") / "my course"
    subprocess.run([*EXPORT, folder / "playground"], check=True)
    shutil.copy(ASSETS / "course-page.html", folder / "index.html")
    return folder


@pytest.fixture
def host(course):
    with hosting(course.parent) as running:
        running.site = f"{running.url}my%20course/playground/"
        yield running


def test_served_and_static_agree_and_the_second_visit_is_cached(host, visit, new_window):
    static, served = new_window().go(f"{host.site}?{LINK}"), visit(LINK)
    assert static.table() == served.table()
    assert static.data("plane", "paths")["xs"][1] == pytest.approx(
        served.data("plane", "paths")["xs"][1], abs=1e-6
    )
    expect(static.page.get_by_role("tab")).to_have_count(0)

    for race in (static, served):
        race.more().press("Each at its best").drag("Coupling", 0.5).press("New noise").press("Pin this run")
        race.choose("Stepsizes", "Quietest at a target rate").choose("Theme", "Projector")
    assert static.table() == served.table()
    for preset in PRESETS:
        static.button(preset.label).click()
        expect(static.page.locator(".caption")).to_have_text(preset.caption)
    expect(static.press("About").page.get_by_role("dialog")).to_contain_text("spectral radius")

    host.requests.clear()
    static.go(f"{host.site}?lab=risk&noise=lots&coupling=2")
    assert [
        path for path, status in host.requests if status == 200 and re.search(r"runtime/|\.zip", path)
    ] == []
    assert ["Risk lab needs a Python server" in static.alerts[0], "noise" in static.alerts[1]] == [True, True]
    assert static.box("Coupling").input_value() == "2"
    expect(static.press("Tour").page.get_by_role("region", name="Tour")).to_contain_text("1/5")


def test_the_first_picture_shows_before_python_and_moves_made_meanwhile_count(host, new_window):
    race, held = new_window(), []
    race.page.context.route(re.compile(r"playground\.zip"), lambda route: held.append(route))
    race.page.goto(f"{host.site}?noise=0.5")
    expect(race.page.locator("canvas").first).to_be_visible()
    expect(race.page.get_by_role("status")).to_contain_text("Loading Python")
    race.page.get_by_role("slider", name="Coupling").fill("2")
    while not held:
        race.page.wait_for_timeout(50)
    held[0].continue_()
    race.settle()
    assert [race.box(label).input_value() for label in ("Coupling", "Noise")] == ["2", "0.5"]
    assert race.table()["GDA"]["Rate ρ"] == "1.0625"


def test_in_a_small_sandboxed_cross_origin_frame(host, course, new_window):
    sandbox = 'sandbox="allow-scripts allow-same-origin" width="700" height="500"'
    frame = f'<link rel="icon" href="data:,"><iframe src="{host.site}?embed=1" {sandbox}></iframe>'
    (course.parent / "lms.html").write_text(frame, encoding="utf-8")
    race = new_window()
    race.page.goto(f"{host.url.replace('127.0.0.1', 'localhost')}lms.html")
    race.view = race.page.frame_locator("iframe")
    race.settle().view.locator(".caption").click()
    assert race.view.locator("html").evaluate("page => page.scrollHeight <= 500 && page.scrollWidth <= 700")

    race.page.keyboard.press("1")
    assert race.settle().table()["GDA"]["Rate ρ"] == "1.0100"
    for key in ("ArrowRight", ".", "."):
        race.page.keyboard.press(key)
    expect(race.view.get_by_role("slider", name="Iteration")).to_have_value("2")
    race.page.keyboard.press("Space")
    race.press("Pause")

    race.more().press("Copy as Python")
    expect(race.view.get_by_role("dialog")).to_contain_text("The text is selected")
    race.press("Close").press("Save as CSV")
    expect(race.box("race.csv")).to_have_value(re.compile("^method,iteration"))
    race.problems[:] = [
        each for each in race.problems if not re.search("Download is disallowed|Clipboard API", each)
    ]


def test_a_users_method_is_exported(host, course, new_window, tmp_path):
    subprocess.run([*EXPORT, course / "own", "--methods", write_tutorial_method(tmp_path)], check=True)
    race = new_window().go(f"{host.url}my%20course/own/").type("Negative momentum: beta", 0)
    assert race.table()["Negative momentum"]["Robustness J"] == race.table()["GDA"]["Robustness J"] == "1.461"


def test_the_example_course_page(host, new_window):
    race = new_window()
    race.page.goto(f"{host.url}my%20course/")
    race.view = race.page.frame_locator("iframe")
    assert race.settle().table()["GDA"]["Verdict"] == "diverges: stable below η = 0.0499"
    assert (race.alerts, race.view.get_by_role("slider").count()) == ([], 3)


def test_opened_from_disk_it_says_how_to_serve_it(course, new_window):
    page = new_window().page
    page.goto((course / "playground" / "index.html").as_uri())
    expect(page.get_by_role("alert")).to_contain_text("python -m http.server")


def test_an_incomplete_upload_is_named(host, course, new_window):
    shutil.copytree(course / "playground", course / "partial", ignore=shutil.ignore_patterns("*.wasm"))
    race = new_window()
    race.page.goto(f"{host.url}my%20course/partial/")
    expect(race.page.get_by_role("alert")).to_contain_text("pyodide.asm.wasm gave status 404")
    race.problems.clear()
