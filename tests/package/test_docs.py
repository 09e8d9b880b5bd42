import re

import pytest
from markdown_it import MarkdownIt

from manual import PAGES, ROOT, code_blocks
from saddle_playground.labs.catalogue import LABS, Catalogue


@pytest.mark.parametrize("page", [page for page in PAGES if code_blocks(page)], ids=lambda page: page.name)
def test_the_code_on_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in code_blocks(page):
        exec(compile(block, page.name, "exec"), names)
    assert len(names) > 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    tokens = MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))
    addresses = [inner.attrGet("href") or inner.attrGet("src") for t in tokens for inner in t.children or ()]
    targets = [each.partition("#")[0] for each in addresses if each and not re.match("https?:|#", each)]
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("lab", LABS)
def test_every_link_parameter_and_preset_is_documented(lab):
    pages = [
        ROOT / "docs" / f"{name}.md" for name in ("links", "games", "any-game" if lab == "games" else lab)
    ]
    named = set(
        re.findall(r"[\w-]+", " ".join(re.findall("`.+?`", "".join(p.read_text("utf-8") for p in pages))))
    )
    lab = Catalogue().lab(lab)
    assert {*lab.defaults.fields(), *(preset.key for preset in lab.presets)} - named == set()
