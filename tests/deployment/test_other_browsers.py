"""A short smoke test of both hosts in Firefox, and in WebKitGTK, which has Safari's engine."""

import subprocess

import pytest

from driving import EXPORT, hosting, serving
from manual import ROOT
from other_browsers import Window, firefox, webkit

# In place of the browser's own download dialog: the saved picture's name, and how many colours it has.
CATCH_PICTURE = """
HTMLAnchorElement.prototype.click = async function () {
  const image = Object.assign(new Image(), {src: this.href})
  await image.decode()
  const {width, height} = image
  const pen = Object.assign(document.createElement("canvas"), {width, height}).getContext("2d")
  pen.drawImage(image, 0, 0)
  const lowerHalf = pen.getImageData(0, height / 2, width, height / 2)  // below the lettering
  window.saved = [this.download, new Set(new Uint32Array(lowerHalf.data.buffer)).size]
}
"""


@pytest.fixture(scope="module")
def served():
    with serving() as server:
        yield server.url
        assert "Traceback" not in "".join(server.log)


@pytest.fixture(scope="module")
def static(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host")
    subprocess.run([*EXPORT, folder / "playground"], check=True)
    with hosting(folder) as host:
        yield f"{host.url}playground/"


@pytest.fixture(params=["served", "static"])
def site(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module", params=[firefox, webkit])
def driver(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("browser")) as started:
        started.set_window_size(1280, 900)
        yield started


@pytest.fixture
def window(driver):
    window = Window(driver)
    yield window
    assert not window.problems


def test_each_lab_opens(window, site):
    window.go(site)
    seen = set()
    for index in range(len(window.all("[role=tab]"))):
        window.all("[role=tab]")[index].click()
        window.until(
            lambda index=index: window.all("[role=tab]")[index].get_attribute("aria-selected") == "true"
        )
        seen.add(tuple(window.settle().texts("table")))
        assert window.texts("table td") and not window.problems
    assert len(seen) == len(window.all("[role=tab]")) > 1


def test_a_drag_is_shared_and_saved_as_a_picture(window, site):
    before = window.go(f"{site}?lab=race&noise=0").texts("table")
    window.drag(window.one("input[type=range]", "Stepsize"), (0, 0), (-15, 0), (-30, 0))
    slid = window.until(lambda: window.texts("table") != before and window.settle().texts("table"))
    window.drag(window.one("[data-plot=plane]"), (30, 30), (10, -20), (-40, -40))
    moved = window.until(lambda: window.texts("table") != slid and window.settle().texts("table"))

    window.press("Share")
    link = window.until(lambda: window.one("textarea", "Link").get_property("value"))
    assert not [problem for problem in window.problems if "this computer" not in problem]
    window.driver.get("about:blank")
    assert window.go(link).texts("table") == moved

    window.driver.execute_script(CATCH_PICTURE)
    window.press("More")
    for kind in ("SVG", "PNG"):
        window.driver.execute_script("window.saved = null")
        window.press(f"Save {kind}")
        name, colours = window.until(lambda: window.driver.execute_script("return window.saved"))
        assert name.endswith(f".{kind.lower()}") and colours > 50


def upload_and_reload(window, label, path):
    before = window.texts("table")
    window.one(f"input[type=file][aria-label^='{label}:']").send_keys(str(path))
    loaded = window.until(lambda: window.texts("table") != before and window.settle().texts("table"))
    assert window.reload().texts("table") == loaded


def test_a_matrix_file_outlives_a_reload(window, site, tmp_path):
    """It is too long for the address, so it has to come back from the browser's storage."""
    rows = (" ".join(f"0.{(i * j) % 97:02}1234567" for j in range(40)) for i in range(40))
    (tmp_path / "K.txt").write_text("\n".join(rows))
    window.go(f"{site}?lab=risk&runs=10&steps=5&iteration=5").press("More")
    upload_and_reload(window, "Matrix K", tmp_path / "K.txt")


def test_a_csv_file_outlives_a_reload(window, served, tmp_path):
    rows = (ROOT / "assets" / "bearings.csv").read_bytes().splitlines()
    (tmp_path / "mine.csv").write_bytes(b"\n".join(rows[:120]))
    upload_and_reload(window.go(f"{served}?lab=learning&problem=robust"), "CSV file", tmp_path / "mine.csv")


def test_a_lesson_marks_an_answer_and_sets_its_figure(window, site):
    window.go(f"{site}?lab=race").one("a", "Lessons").click()
    window.one("a", "The price of speed").click()
    window.one("button", "Present")
    window.watch().one("form input[type=text]").send_keys("0,22")
    window.press("Commit and see")
    window.until(lambda: "Right." in window.texts("form [role=status]")[0])
    before = window.until(lambda: window.all(".live:is(.right + *) table") and window.settle().texts("table"))
    window.one("a", "other noise").click()
    window.until(lambda: window.texts("table")[0] != before[0])
