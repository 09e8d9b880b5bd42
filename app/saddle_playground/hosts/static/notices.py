"""The notices that the licences of the bundled software ask for."""

from importlib.metadata import distribution
from pathlib import Path

from .packs import PACKAGES, Files
from .runtime import PYODIDE, PYTHON, WHEELS

NOTICES = "THIRD-PARTY-NOTICES.txt"
INTRODUCTION = """This site bundles the software below, in the files of its runtime folder.
The code is unchanged, but it is repacked, and tests and build tools are left out."""
PYODIDE_TERMS = f"""Pyodide is under the Mozilla Public License 2.0: https://mozilla.org/MPL/2.0/
Its source, with its patches to CPython and the list of the libraries that it links, is at
https://github.com/pyodide/pyodide/tree/{PYODIDE}"""


def notices(runtime: Files) -> bytes:
    terms = {
        f"Pyodide {PYODIDE}": PYODIDE_TERMS,
        f"CPython {PYTHON}": Path(__file__).with_name("python-licence.txt").read_text("utf-8"),
    }
    for title, name in (("NumPy", "numpy"), ("contourpy", "contourpy")):
        folder = f"{PACKAGES}{name}-{WHEELS[name]}.dist-info/licenses/"
        paths = sorted(path for path in runtime if path.startswith(folder))
        terms[f"{title} {WHEELS[name]}"] = "\n".join(
            f"--- {path.removeprefix(folder)} ---\n{runtime[path].decode()}" for path in paths
        )
    for title, name in (("BokehJS", "bokeh"), ("charset-normalizer", "charset-normalizer")):
        installed = distribution(name)
        licences = (
            path for path in installed.files or () if "dist-info" in str(path) and "LICENSE" in path.name
        )
        terms[f"{title} {installed.version}"] = "\n".join(path.read_text("utf-8") for path in licences)
    sections = (f"{title}\n{'=' * len(title)}\n\n{text.strip()}" for title, text in terms.items())
    return "\n\n\n".join([INTRODUCTION, *sections]).encode() + b"\n"
