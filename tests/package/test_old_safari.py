import re

import pytest

from saddle_playground.hosts.assets import PACKAGE

NEEDS_SAFARI_17 = {
    r"xywh\(": "clip-path: xywh(0 0 1px 1px)",
    r"contain-?intrinsic": "style.containIntrinsicHeight = '3em'",
    r"""(?<![\w-])content:(?:[^;}"'/]|"[^"]*"|'[^']*')+/\s*(?:["']|attr)""": 'a { content: attr(x) / "" }',
}


@pytest.mark.parametrize(("feature", "example"), NEEDS_SAFARI_17.items())
def test_the_page_keeps_to_what_safari_16_4_has(feature, example):
    pattern = re.compile(feature, re.IGNORECASE)
    files = [path for suffix in ("css", "js", "html") for path in PACKAGE.rglob(f"*.{suffix}")]
    assert files and pattern.search(example)
    assert [path.name for path in files if pattern.search(path.read_text("utf-8"))] == []
