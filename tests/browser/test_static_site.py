import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect

from driving import EXPORT
from manual import write_tutorial_method
from saddle_playground.hosts.static.build import POLICY
from saddle_playground.hosts.static.contents import START

LINK = (
    "coupling=1,7&curvature=0.2&seed=11&x0=-1&steps=400&methods=gda,sapd,optimistic&eigenvalues=1&theme=dark"
)
LONG_WORK = "lab=risk&game=spread&dimension=30&view=design&runs=10000&steps=2000"
ASSETS = Path(__file__).parents[2] / "assets"


def fetched(host):
    """The packs that the host has sent since this was last asked."""
    paths = (path for path, status in host.requests if status == 200)
    names = [found[1] for path in paths if (found := re.search(r"runtime/(.*)-\w+\.bin", path))]
    host.requests.clear()
    return sorted(names)


def test_the_race_loads_only_what_it_needs_and_only_once(host, course, visit, new_window):
    static, served = new_window().go(f"{host.site}?{LINK}"), visit(LINK)
    sent = [course.parent / unquote(urlsplit(path).path[1:]) for path, _ in host.requests[1:]]
    assert sum(path.stat().st_size for path in [*sent, course / "playground/index.html"]) < 9e6
    assert fetched(host) == sorted([*START, "bokeh", "preview-race-dark"])
    assert static.table() == served.table()

    for race in (static, served):
        race.more().press("Each at its best").drag("Coupling", 0.5).press("New noise").press("Pin this run")
        race.choose("Stepsizes", "Quietest at a target rate").choose("Theme", "Projector")
    assert static.table() == served.table()
    expect(static.press("About").page.get_by_role("dialog")).to_contain_text("spectral radius")

    host.requests.clear()
    static.go(f"{host.site}?noise=lots&coupling=2&theme=dark")
    assert fetched(host) == []
    assert ("noise" in static.alerts[0], static.box("Coupling").input_value()) == (True, "2")


def test_every_lab_is_live_with_its_hand_overs_files_and_links(host, visit, new_window):
    static, served = new_window().go(host.site), visit()
    host.requests.clear()
    static.tab("Frontier"), served.tab("Frontier")
    assert [name for name in fetched(host) if "numpy" not in name] == ["contourpy", "lab-frontier"]

    for page in (static, served):
        page.type("Coupling", 1.5).press("See its risk").drag("Level", 0.3)
    expect(static.page.get_by_role("tab", selected=True)).to_contain_text("Risk")
    assert static.table() == served.table()

    for page in (static, served):
        page.more().choose("Game", "Your own K")
        page.load("Matrix K", "k.csv", "1\t2\n0\t3\n".encode("utf-16"))
        expect(page.box("Matrix K")).to_have_value(re.compile(r"1\s2\s0\s3"))
        page.settle()
    assert (static.table(), static.alerts) == (served.table(), [])
    with static.page.expect_download() as saving:
        static.tab("Race").more().press("Save as CSV")
    assert saving.value.path().read_text("utf-8").startswith("method,iteration")

    for page in (static, served):
        page.tab("Learning").press("Rare class")
    assert static.table() == served.table()
    static.page.get_by_text("Needs the server").hover()
    expect(static.page.get_by_text("Your own file needs the served playground")).to_be_visible()
    expect(static.page.get_by_text("Choose a file")).to_have_count(0)

    link = static.tab("Descent").type("Stepsize", 0.01).link()
    assert link.startswith(host.site)
    before = static.table()
    static.page.goto("about:blank")
    assert static.go(link).table() == before
    assert "library-rest" not in fetched(host)


def test_long_work_shows_progress_and_yields_to_stop_and_to_a_newer_move(host, new_window):
    risk = new_window()
    risk.page.goto(f"{host.site}?{LONG_WORK}")
    stop, bar = risk.answered().button("Stop"), risk.page.get_by_role("progressbar")
    expect(bar).to_have_attribute("value", re.compile(r"0\.\d"))
    stop.click()
    risk.link()  # so Python has read the stop, and answers
    expect(risk.button("Resume")).to_be_visible()

    risk.button("Resume").click()
    expect(stop).to_be_visible()
    assert "GDA" in risk.tab("Race").table()


def test_the_first_picture_shows_before_python_and_moves_made_meanwhile_count(host, new_window):
    race, held = new_window(), []
    race.page.context.route(re.compile(r"runtime/playground-"), lambda route: held.append(route))
    race.page.goto(f"{host.site}?noise=0.5")
    expect(race.page.locator("canvas").first).to_be_visible()
    expect(race.page.get_by_role("status")).to_contain_text("Loading Python")
    race.page.get_by_role("slider", name="Coupling").fill("2")
    race.until(lambda: held)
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
    expect(race.view.get_by_role("slider", name="Iteration")).to_have_value("3")
    race.page.keyboard.press("Space")
    race.press("Pause")

    race.more().press("Copy as Python")
    expect(race.view.get_by_role("dialog")).to_contain_text("The text is selected")
    race.press("Close").press("Save as CSV")
    expect(race.box("race.csv")).to_have_value(re.compile("^method,iteration"))
    race.problems[:] = [
        each for each in race.problems if not re.search("Download is disallowed|Clipboard API", each)
    ]


def test_embeds_on_another_origin_share_one_python_and_outlive_its_frame(host, course, new_window):
    link = f"{host.site}?embed=1&curvature=0.1&stepsize=0.2"
    frames = (f'<iframe src="{link}&coupling={n}" width=400 height=600></iframe>' for n in (1, 2, 3))
    (course / "notes.html").write_text('<link rel="icon" href="data:,">' + "".join(frames), encoding="utf-8")
    notes = new_window()
    notes.page.goto(f"{host.url.replace('127.0.0.1', 'localhost')}my%20course/notes.html")

    def within(frame):
        notes.view = frame
        return notes.settle()

    def rates():
        present = (frame for frame in notes.page.main_frame.child_frames if not frame.is_detached())
        return [within(frame).table()["GDA"]["Rate ρ"] for frame in present]

    def gda(coupling):
        return f"{abs(1 - 0.2 * (0.1 - 1j * coupling)):.4f}"

    assert rates() == [gda(1), gda(2), gda(3)]
    assert len(notes.page.workers) == 1
    assert fetched(host) == sorted([*START, "bokeh", "preview-race-light"])
    notes.type("Coupling", 4)
    assert rates() == [gda(1), gda(2), gda(4)]

    owns = "() => Object.getOwnPropertySymbols(window).some(key => window[key].worker)"
    embeds = notes.page.main_frame.child_frames
    (owner,) = (frame for frame in embeds if frame.evaluate(owns))
    others = [frame for frame in embeds if frame != owner]
    owner.frame_element().evaluate("frame => frame.remove()")
    for frame, coupling in zip(others, (5, 6), strict=True):
        within(frame).type("Coupling", coupling)
    assert rates() == [gda(5), gda(6)]
    assert sum(frame.evaluate(owns) for frame in others) == 1


def test_a_users_method_is_exported_with_the_whole_standard_library(host, course, new_window, tmp_path):
    path = Path(write_tutorial_method(tmp_path))
    imports = "\nimport sqlite3, xml.dom.minidom, unittest, numpy.fft, cmath\n"
    path.write_text(path.read_text("utf-8") + imports, "utf-8")
    subprocess.run([*EXPORT, course / "own", "--methods", path], check=True)
    race = new_window().go(f"{host.url}my%20course/own/").type("Negative momentum: beta", 0)
    assert race.table()["Negative momentum"]["Robustness J"] == race.table()["GDA"]["Robustness J"] == "1.461"


def test_the_example_course_page(host, course, new_window):
    shutil.copy(ASSETS / "course-page.html", course / "index.html")
    race = new_window()
    race.page.goto(f"{host.url}my%20course/")
    race.view = race.page.frame_locator("iframe")
    assert race.settle().table()["GDA"]["Verdict"] == "diverges: stable below η = 0.0499"
    assert (race.alerts, race.view.get_by_role("slider").count()) == ([], 3)


def test_opened_from_disk_it_says_how_to_serve_it(course, new_window):
    page = new_window().page
    page.goto((course / "playground" / "index.html").as_uri())
    expect(page.get_by_role("alert")).to_contain_text("python -m http.server")


@pytest.mark.parametrize("pack, lab", [("bokeh", "race"), ("numpy", "race"), ("contourpy", "frontier")])
def test_a_home_page_in_place_of_a_file_is_named_and_not_kept(host, course, new_window, pack, lab):
    site = shutil.copytree(course / "playground", course / f"without-{pack}")
    (path,) = site.glob(f"runtime/{pack}-{'?' * 12}.bin")
    aside = path.rename(site / "aside")
    host.stand_in, host.headers = site / "index.html", {"Cache-Control": "max-age=3600"}
    window = new_window()
    window.page.goto(f"{host.url}my%20course/{site.name}/?lab={lab}")
    expect(window.page.get_by_role("alert")).to_contain_text(f"{path.name} is missing or damaged")

    aside.rename(path)
    window.page.goto("about:blank")
    window.problems.clear()
    assert "GDA" in window.go(f"{host.url}my%20course/{site.name}/?lab={lab}").table()
    assert window.alerts == []
    window.problems[:] = [each for each in window.problems if not re.search("integrity|SRI", each)]


def test_it_runs_under_the_documented_policy(host, new_window):
    assert POLICY in (ASSETS.parent / "docs/hosting.md").read_text("utf-8")
    host.headers = {"Content-Security-Policy": f"default-src 'none'; {POLICY}"}
    frontier = new_window().go(host.site).tab("Frontier").more()
    with frontier.page.expect_download():
        frontier.button("Save PNG").click()
    assert frontier.alerts == []


@pytest.mark.parametrize(
    "policy",
    [
        "default-src 'self'",
        POLICY.replace("'wasm-unsafe-eval' blob: data:", "'wasm-unsafe-eval'"),
        POLICY.replace("'wasm-unsafe-eval' blob:", "'wasm-unsafe-eval'"),
        POLICY.replace("'wasm-unsafe-eval'", ""),
        POLICY.replace("worker-src blob: data:", "worker-src 'self'"),
        POLICY.replace("connect-src 'self'", "connect-src 'none'"),
        POLICY.replace("style-src 'unsafe-inline'", "style-src 'self'"),
    ],
)
def test_under_a_stricter_policy_it_says_what_it_needs(host, new_window, policy):
    host.headers = {"Content-Security-Policy": policy}
    window = new_window()
    window.page.goto(host.site)
    expect(window.page.get_by_text(POLICY).filter(visible=True)).to_be_visible()
    window.page.goto("about:blank")
    window.problems.clear()


@pytest.mark.parametrize("sandbox", ["", "allow-scripts"])
def test_in_a_tighter_sandbox_it_says_what_it_needs(host, course, new_window, sandbox):
    (course / "tight.html").write_text(f'<iframe src="playground/" sandbox="{sandbox}"></iframe>', "utf-8")
    window = new_window()
    window.page.goto(f"{host.url}my%20course/tight.html")
    advice = window.page.frame_locator("iframe").get_by_text("allow-scripts allow-same-origin")
    expect(advice.filter(visible=True)).to_be_visible()
    window.page.goto("about:blank")
    window.problems.clear()
