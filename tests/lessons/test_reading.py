"""Lessons as authors write them."""

import base64
import html
import json
import re
import subprocess
from urllib.parse import parse_qsl

import pytest

from driving import COMMAND, EXPORT
from manual import ROOT
from saddle_playground.hosts.static.build import library_of
from saddle_playground.labs.catalogue import LABS, Catalogue
from saddle_playground.lessons.questions import mark
from visiting import Visitor

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)


@pytest.fixture
def read(tmp_path):
    def lesson(text):
        (tmp_path / "week.md").write_bytes(text if isinstance(text, bytes) else text.encode())
        return library_of([], [tmp_path / "week.md"]).page("week")

    return lesson


def block(*lines):
    return "\n".join(("```figure", *lines, "```\n"))


def values(query):
    return dict(parse_qsl(query.replace("#", "&"), keep_blank_values=True))


def attributes(lesson, name):
    return [html.unescape(text) for _, text in re.findall(rf"""{name}=(["'])(.*?)\1""", lesson.html)]


def test_a_figure_is_its_link(read):
    lesson = read(
        "# Week $1$\n" + block("preset: coupling-dominates", "hide: frontier, table", "caption: *Hi*")
    )
    (query,) = lesson.queries
    assert lesson.title == "Week 1" and "<em>Hi</em>" in lesson.html
    assert Visitor(query).table == Visitor("preset=coupling-dominates").table
    assert values(query)["hide"] == "frontier,caption,table"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_lesson_as_people_save_and_type_it(read, encoding):
    clean = read("# Café\n" + block("preset: noise-floor", "dual_stepsize: 0.25", "caption: Hot: 3°"))
    typed = "---\ntitle: x\n---\n# Café\n~~~ {Figure}\n"
    typed += "  Preset : Noise floor \n\n  # a note\n  Dual stepsize = 0,25\n"
    messy = read(f'{typed}  caption: "Hot: 3°"\n~~~'.replace("\n", "\r\n").encode(encoding))
    assert (messy.title, messy.queries) == (clean.title, clean.queries)
    assert "Hot: 3°\n" in messy.html


def test_show_hides_the_rest_and_a_value_may_take_several_lines(read):
    lesson = read(block("lab: frontier", "game: own", "k:", "  1 2", "  3 4", "show: Frontier, rate"))
    page = Visitor(lesson.queries[0]).page
    assert set(Catalogue().lab("frontier").hideable) - set(page["hidden"]) == {"frontier", "rate", "controls"}
    assert page["tables"][0]["rows"] == Visitor("lab=frontier&game=own&k=[1 2;3 4]").page["tables"][0]["rows"]


@pytest.mark.parametrize("form", ["{link}", "link: {link}", "<{link}>", "{snippet}"])
def test_a_figure_takes_what_share_gives(read, form):
    shared = Visitor("lab=risk&preset=heavy-tails&level=0.9").share()
    lesson = read(block(form.format(**shared), "seed: 7"))
    assert values(lesson.queries[0]) == values(shared["link"].partition("?")[2]) | {"seed": "7", "embed": "1"}


@pytest.mark.parametrize("key", LABS)
def test_the_block_from_share_gives_the_shared_state(read, key):
    lab = Catalogue().lab(key)
    for start in ("", "&preset=", *(f"&preset={preset.key}" for preset in lab.presets[:3])):
        shared = Visitor(f"lab={key}{start}").share(hide="table", paused="1", at_step="3", sweep="0")
        assert values(read(shared["figure"]).queries[0]) == values(shared["link"].partition("?")[2]) | {
            "embed": "1"
        }
        assert shared["figure"].count("\n") <= 8


def test_a_link_in_the_prose_sets_the_nearest_figure_on_top_of_its_own_settings(read):
    first, second = block("coupling: 3", "show: plane"), block("preset: noise-floor", "noise: 1")
    links = "[a](?stepsize=0,5) [b](?preset=pure-rotation) [c](?figure=2&seed=4)\n"
    lesson = read(f"{first}{links}{second}\nMore.\n\n## Next\n[d](?seed=5)\n{block('lab: learning')}")
    assert attributes(lesson, "data-sets") == ["0", "0", "1", "2"]
    queries = [
        values(html.unescape(each)) for each in re.findall(r'data-sets="\d" data-query="(.*?)"', lesson.html)
    ]
    own = [values(query) for query in lesson.queries]
    assert queries[0] == own[0] | {"stepsize": "0.5"}
    assert (queries[1]["coupling"], queries[1]["curvature"], queries[1]["hide"]) == ("1", "0", own[0]["hide"])
    assert queries[2:] == [own[1] | {"seed": "4"}, own[2] | {"seed": "5"}]


def test_html_stays_text_everywhere(read):
    mark_up = "<img src=x onerror=go()>"
    asked = block(
        f"caption: {mark_up}", f"question: {mark_up}", f"choice: {mark_up}", "choice: b", "answer: b"
    )
    maths = rf"$\text{{{mark_up}}}$ $\href{{javascript:go()}}{{x}}$ $a<b$"
    lesson = read(
        f"# {mark_up}\n\n<script>go()</script>\n\n{maths} [x](javascript:go()) {{{{ 7*7 }}}}\n{asked}"
    )
    assert not re.search(r'<img|<script|href="javascript', lesson.html)
    assert lesson.html.count("&lt;img") == 5 and "{{ 7*7 }}" in lesson.html


def test_a_link_may_add_in_a_formula_and_its_preset_replaces_one(read):
    figure = block("lab: games", "formula: x y + y^2")
    lesson = read(f"{figure}[a](?formula=xy+x^2) [b](<?formula=x y>) [c](?preset=dirac-gan)")
    formulas = [values(query)["formula"] for query in attributes(lesson, "data-query")[1:]]
    assert formulas == ["xy+x^2", "x y", Visitor("lab=games").page["values"]["formula"]]


def test_a_footnote_stays_out_of_the_figures(read):
    lesson = read(f"# On $\\min_x$\n\nWords.[^1]\n{block('caption: Mine')}\n[^1]: A note.")
    assert lesson.html.count("A note.") == lesson.html.count('class="footnotes"') == 1
    assert lesson.title == "On minx"


@pytest.mark.parametrize(
    "maths", ["$$\\begin{aligned}%s\\end{aligned}$$", "\\begin{align}\n%s\n\\end{align}"]
)
def test_aligned_equations_have_rows_and_columns(read, maths):
    page = read(maths % r"a &= \sin x \\ c &= d").html
    assert (page.count("<mtr>"), page.count("<mtd"), page.count("<mspace")) == (
        2,
        4,
        1,
    ) and "&amp;" not in page


def test_dollars_may_be_money(read):
    assert "<math" not in read("It costs $5, or $10 with noise.").html


def test_images_come_along_and_an_edit_to_one_shows(tmp_path):
    (tmp_path / "my plot.PNG").write_bytes(PNG)
    (tmp_path / "a.md").write_text("![A plot](my%20plot.PNG) ![](<.\\my plot.PNG>) [On](b.md#end)")
    (tmp_path / "b.md").write_text("# End")
    library = library_of([], [tmp_path / "a.md", tmp_path / "b.md"])
    assert (
        attributes(library.page("a"), "src")
        == [f"data:image/png;base64,{base64.b64encode(PNG).decode()}"] * 2
    )
    assert "b.html#end" in attributes(library.page("a"), "href")
    (tmp_path / "my plot.PNG").write_bytes(b"new")
    assert attributes(library.page("a"), "src")[0].endswith(base64.b64encode(b"new").decode())


ASKED = ("coupling: 1", "curvature: 0.5", "stepsize: 0.4", "question: What?")


@pytest.mark.parametrize(
    ("lines", "value", "tolerance"),
    [
        (["answer: GDA, Rate ρ"], 0.8**0.5, 0.001),
        (["answer: gda,rho"], 0.8**0.5, 0.001),
        (["answer: GDA, J", "tolerance: 10 %"], 1.6**0.5, 0.1265),
        (["answer: GDA, floor sigma J", "noise: 1e-6", "tolerance: 1e-7"], 1.6**0.5 * 1e-6, 1e-7),
        (["answer: SAPD, Tuned to, theta", "tuning: fastest"], 0.8, 0.05),
        (["answer: 0,25"], 0.25, 0.005),
        (["answer: 1/3"], 1 / 3, 0.007),
        (["answer: 16"], 16, 0.5),
    ],
)
def test_a_number_is_the_engines_own(read, lines, value, tolerance):
    expected = json.loads(attributes(read(block(*ASKED, *lines)), "data-answer")[0])
    assert (expected["value"], expected["tolerance"]) == pytest.approx((value, tolerance), rel=5e-3)


def test_a_number_is_marked_as_students_type_it():
    expected = {"value": 0.0499, "tolerance": 0.001, "printed": "0.0499"}
    for typed in ("0.05", " 0,05 ", "1/20", "5e-2", "5×10⁻²", "5 x 10^-2", ".0509"):
        assert mark(typed, expected) == {"right": True}
    assert mark("0.052", expected) == mark("−0.05", expected) == {"right": False}
    assert mark("about", expected) == {"error": "Your answer “about” is not a number."}


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (block("coupling: 2", "stepsze: 1"), 3, "no parameter “stepsze”. Did you mean stepsize?"),
        (block("stepsize: -1"), 2, "stepsize: must be from"),
        (block("lab: racing"), 2, "is not one of race"),
        (block("preset: nope"), 2, "preset: “nope” is not one of"),
        (block("noise: 1", "noise: 2"), 3, "given twice, here and on line 2"),
        (block("hide: plain"), 2, "hide: “plain”"),
        (block("show: spectrum"), 2, "does not draw spectrum"),
        (block("lab: games", "formula: x^^2"), 3, "formula:"),
        (block("https://example.edu/?lab=learning&omitted=file"), 2, "leaves out an upload"),
        (block("https://example.edu/"), 2, "nor a link from Share"),
        ("```figure\nnoise: 1\n\nAnd so the fence is never closed.", 4, "is neither “name: value”"),
        ("- a\n\n  ```figure\n  ```", 3, "outside any list"),
        (block("question: Why?"), 2, "needs a line “answer: …”"),
        (block("question: Why?", "choice: a", "choice: b", "answer: c"), 5, "exactly one of the choices"),
        (block("question: Why?", "choice: a, b", "answer: a"), 3, "two “choice:” lines"),
        (block(*ASKED, "answer: GDB, J"), 6, "rows: GDA; Extragradient; SAPD"),
        (block(*ASKED, "answer: GDA, K"), 6, "columns: Rate ρ;"),
        (block("preset: pure-rotation", "question: J?", "answer: GDA, J"), 4, "reads “∞”"),
        (block(*ASKED, "answer: GDA, rho", "tolerance: 1e-9"), 7, "at least 5e-05"),
        (block("caption: A", "  $\\frac{$"), 3, "not complete LaTeX"),
        ("$\\frac{1}{2$", 1, "not complete LaTeX"),
        ("$$\\begin{tikzcd}a\\end{tikzcd}$$", 1, "“tikzcd” is not one of"),
        ("One\nand \\(x^2\\)", 2, "between dollar signs"),
        ("![](my plot.png)", 1, "angle brackets"),
        (block() + "[a](?formula=x y)", 3, "angle brackets"),
        (block("preset: dirac-gan"), 2, "add the line “lab: games”"),
        ("One\ntwo $\\alpah$", 2, "“\\alpah” is unknown"),
        ("Text\n\n$$\nx^\n$$", 3, "not complete LaTeX"),
        ("| a |\n|---|\n| ![](gone.png) |", 3, "no image at"),
        ("![](week.md)", 1, "is not one of png"),
        ("[a](?noise=1)", 1, "its section has none"),
        (block() + "[a](?figure=2)", 3, "there is no figure 2"),
        (block() + "\n[a](?noise=x)", 4, "noise: “x” is not a number"),
        (block() + "[a](?lab=risk)", 3, "another lab"),
        ("[a](other.md)", 1, "add --lesson other.md"),
    ],
)
def test_a_mistake_is_reported_with_its_line(read, text, line, cause):
    with pytest.raises(ValueError, match=rf"week\.md, line {line}: .*{re.escape(cause)}"):
        read(text)


def test_files_that_are_no_lesson_are_refused(read, tmp_path):
    for content, cause in ((b" \n", "empty"), (PNG, "not text"), (b"a" * 1_000_001, "limit of 1 MB")):
        with pytest.raises(ValueError, match=cause):
            read(content)
    for names, cause in (("index", "the playground"), ("a b/A", "the page of"), ("gone", "no lesson at")):
        with pytest.raises(ValueError, match=cause):
            library_of([], [tmp_path / f"{name}.md" for name in names.split()])


@pytest.mark.parametrize("command", [[*EXPORT, "site"], [*COMMAND, "--no-browser", "--port", "0"]])
def test_every_mistake_is_listed_before_anything_is_written_or_served(tmp_path, command):
    (tmp_path / "a.md").write_text(block("noise: x") + "$\\frac$\n")
    (tmp_path / "b.md").write_text(block("lab: x"))
    options = ["--lesson", "a.md", "--lesson", "b.md"]
    done = subprocess.run(
        [*command, *options], cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=120
    )
    assert done.returncode == 2 and not (tmp_path / "site").exists()
    assert re.findall(r"\w\.md, line \d", done.stderr) == ["a.md, line 2", "a.md, line 4", "b.md, line 2"]


def test_the_examples_of_the_manual_are_lessons(read):
    texts = "".join(page.read_text("utf-8") for page in (ROOT / "docs" / "lessons.md", ROOT / "README.md"))
    examples = [
        *re.findall(r"^````markdown\n(.*?)^````", texts, re.S | re.M),
        (ROOT / "assets" / "week9.md").read_text("utf-8"),
    ]
    assert len(examples) >= 3 and all(read(example).queries for example in examples)
