"""A lesson as a student uses it, served and exported."""

import re
import subprocess

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from driving import EXPORT, PHONE, Playground, hosting, panel_serve, serving
from manual import ROOT
from saddle_playground.lessons.library import SHIPPED
from visiting import Visitor

LESSON = """# Week 9

![A dot](dot.svg) Raw <b>HTML</b>, and $x^2$.

## First

Try [a short step](?stepsize=0.04).

```figure
preset: coupling-dominates
hide: frontier
caption: Lower it.
```

## Second

```figure
lab: frontier
rate: 0.93
show: frontier, rate, table
```

## Third

```figure
preset: coupling-dominates
show: plane, table
question: Where is the edge?
answer: GDA, Verdict
explanation: Solve for it.
```

## Fourth

```figure
show: plane
question: Which way?
choice: Inwards
choice: Outwards
answer: Outwards
```
"""
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="4" cx="4" cy="4"/></svg>'


def written(folder):
    (folder / "dot.svg").write_text(SVG)
    (folder / "week 9.md").write_text(LESSON)
    return folder / "week 9.md"


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lesson")
    subprocess.run([*EXPORT, folder / "site", "--lesson", written(folder)], check=True)
    with hosting(folder / "site") as host:
        yield f"{host.url}week%209.html"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with serving("--lesson", written(tmp_path_factory.mktemp("lesson"))) as server:
        yield server.url
    assert "Traceback" not in "".join(server.log)


@pytest.fixture(params=["served", "exported"])
def address(request):
    return request.getfixturevalue(request.param)


def figure(window, number):
    found = Playground(window.page)
    found.view = window.page.locator(".live").nth(number - 1)
    return found.settle()


def answer(page, index, given):
    form = page.locator("form.question").nth(index)
    form.get_by_role("textbox").fill(given) if re.search("[0-9?]", given) else form.get_by_label(
        given
    ).check()
    form.get_by_role("button").click()
    return form.get_by_role("status")


def test_figures_are_independent_and_the_prose_sets_one(address, new_window):
    window = new_window()
    window.page.goto(address)
    first, second = figure(window, 1), figure(window, 2)
    before, other = first.table(), second.table()
    assert window.page.title() == "Week 9" and "Raw <b>HTML</b>" in window.page.inner_text("body")
    assert window.page.get_by_alt_text("A dot").evaluate("image => image.naturalWidth") == 9
    first.type("Coupling", 5)
    window.page.get_by_role("link", name="a short step").click()
    expect(first.box("Stepsize")).to_have_value("0.04")
    assert first.settle().table() == Visitor("preset=coupling-dominates&stepsize=0.04").table
    assert (first.press("Reset").table(), second.table()) == (before, other)
    assert second.type("Target rate", 0.96).table()["GDA"]["Rate ρ"] == "0.9600"


def test_answers_stay_hidden_until_committed_and_all_survives_back_and_reload(address, new_window):
    window = new_window()
    page = window.page
    page.goto(address)
    moved = figure(window, 1).type("Noise", 0.5).type("Stepsize", 0.03).table()
    expect(page.locator(".live:visible")).to_have_count(2)
    assert not re.search("0.0499|Solve for", page.locator("section", has_text="Third").inner_text())
    expect(answer(page, 0, "?")).to_have_text("Your answer “?” is not a number.")
    expect(answer(page, 0, "0,05")).to_contain_text(re.compile(r"Right\.\s+The answer is 0\.0499\.\s*Solve"))
    expect(answer(page, 1, "Inwards")).to_contain_text(re.compile(r"Not quite\.\s+The answer is “Outwards”"))
    assert "0.0499" in figure(window, 3).table()["GDA"]["Verdict"]

    page.get_by_role("link", name="Open in the playground").first.click()
    assert window.settle().table() == moved
    expect(window.page.get_by_role("link", name="Lessons")).to_be_visible()
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(figure(window, 1).box("Stepsize")).to_have_value("0.03")
        assert figure(window, 1).table() == moved
        expect(page.get_by_label("Inwards")).to_be_checked()
        expect(page.get_by_label("Outwards")).to_be_disabled()
        expect(page.locator(".live:visible")).to_have_count(4)


def test_exported_figures_are_true_before_python_and_share_one(exported, new_window):
    window, held = new_window(), []
    window.page.context.route("**/interpreter-*", lambda route: held.append(route))
    window.page.goto(exported)
    first, second = figure(window, 1), figure(window, 2)
    assert first.table() == Visitor("preset=coupling-dominates").table
    assert second.table() == Visitor("lab=frontier&rate=0.93").table
    expect(window.page.locator(".stale")).to_have_count(0)
    expect(answer(window.page, 1, "Outwards")).to_contain_text("Right.")
    first.box("Stepsize").fill("0.02")
    first.box("Stepsize").press("Enter")
    expect(first.view.get_by_text("Loading Python")).to_be_visible()
    window.until(lambda: held)
    held[0].continue_()
    assert first.settle().table() == Visitor("preset=coupling-dominates&stepsize=0.02").table
    assert len(held) == len(window.page.workers) == 1


def test_a_reload_shows_the_authors_edits_and_mistakes(tmp_path, new_window):
    path, window = written(tmp_path), new_window()
    with serving("--lesson", path) as server:
        window.page.goto(f"{server.url}week%209.html")
        figure(window, 1).type("Stepsize", 0.03)
        path.write_text(LESSON.replace("hide: frontier", "hide: frontear"))
        window.page.reload()
        expect(window.page.locator(".trouble")).to_contain_text("week 9.md, line 11: hide: “frontear”")
        path.write_text(LESSON.replace("hide: frontier", "stepsize: 0.07"))
        window.page.reload()
        expect(figure(window, 1).box("Stepsize")).to_have_value("0.07")
        window.page.goto("about:blank")


def test_a_clicker_turns_the_sections_even_from_a_slider(served, new_window):
    window = new_window()
    page, shown = window.page, window.page.locator(".lesson > main > section:visible")
    page.goto(served)
    window.button("Present").click()
    expect(shown).to_contain_text("Week 9")
    page.keyboard.press("ArrowRight")
    moved = figure(window, 1).drag("Stepsize", 0.5, 0.3).table()
    assert window.scrolls() == (False, False)
    page.keyboard.press("PageDown")
    expect(shown).to_contain_text("Second")
    page.reload()
    expect(shown).to_have_count(1)
    expect(shown).to_contain_text("Second")
    page.keyboard.press("PageUp")
    assert figure(window, 1).table() == moved
    page.keyboard.press("Escape")
    expect(shown).to_have_count(5)


def test_a_lesson_prints_its_figures_and_not_its_open_answers(served, new_window):
    window = new_window()
    window.page.goto(f"{served}#present")
    expect(window.page.locator(".live .screen")).to_have_count(2)
    window.page.keyboard.press("Escape")
    figure(window, 1), figure(window, 2)
    window.page.evaluate("dispatchEvent(new Event('beforeprint'))")
    window.page.emulate_media(media="print")
    expect(window.page.locator(".printed:visible")).to_have_count(3)
    expect(window.page.get_by_role("button")).to_have_count(0)


@pytest.mark.parametrize("name", SHIPPED)
def test_each_shipped_lesson_reads_on_a_phone(server, new_window, name):
    window = new_window(**PHONE)
    window.page.goto(f"{server.url}?lesson={name}")
    expect(window.button("Present")).to_be_visible()
    for form in window.page.locator("form.question").all():
        first = form.locator("input").first
        first.check() if first.get_attribute("type") == "radio" else first.fill("1")
        form.get_by_role("button").click()
    for number in range(window.page.locator(".live").count()):
        assert figure(window, number + 1).alerts == []
    assert not window.scrolls()[0]
    rules = {"runOnly": ["wcag2a", "wcag2aa", "wcag21aa", "wcag22aa"]}
    assert [each["id"] for each in Axe().run(window.page, options=rules).response["violations"]] == []


def test_the_lessons_are_reached_from_the_page_and_back_loses_nothing(host, new_window):
    with panel_serve(ROOT / "app") as panel:
        for site in (host.site, panel.url):
            window = new_window().go(site).type("Coupling", 1.7)
            window.page.get_by_role("link", name="Lessons").click()
            window.page.get_by_role("link", name="A tour of the playground").click()
            expect(figure(window, 1).type("Stepsize", 0.1).box("Stepsize")).to_have_value("0.1")
            window.page.go_back()
            window.page.go_back()
            expect(window.settle().box("Coupling")).to_have_value("1.7")
            window.page.goto("about:blank")
