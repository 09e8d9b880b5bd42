"""The docs' own code, for the tests that run it."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def code_blocks(page, language="python"):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def write_tutorial_method(folder):
    path = folder / "my_methods.py"
    path.write_text(code_blocks(ROOT / "docs" / "own-method.md")[0], encoding="utf-8")
    return path
