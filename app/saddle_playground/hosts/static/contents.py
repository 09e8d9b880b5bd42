"""Which files the browser's Python gets, and in which pack: what the race needs at once, the rest later."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path

from saddle_playground.framework.state import THEMES
from saddle_playground.hosts.assets import asset
from saddle_playground.labs.catalogue import LABS, Catalogue

from .packs import ASSETS, LIBRARY, METHODS, PACKAGES, Files

START = ("interpreter", "library", "numpy", "playground")
"""In the order that `worker.js` takes them."""
RARELY_USED = """
    _pydatetime _pyio _pylong _pyrepl _strptime argparse bdb cProfile calendar cmd configparser difflib
    doctest email filecmp fileinput ftplib gettext http imaplib mailbox mimetypes modulefinder multiprocessing
    netrc optparse pdb pickletools plistlib poplib profile pstats pyclbr pydoc shelve smtplib socketserver
    sqlite3 symtable tabnanny tarfile timeit tomllib trace tracemalloc unittest urllib.request
    urllib.robotparser uuid wave webbrowser wsgiref xml xmlrpc zipapp zoneinfo
"""
LATER = {
    "library-rest": RARELY_USED.split(),
    "numpy-ma": ["numpy.ma"],
    "numpy-polynomial": ["numpy.polynomial"],
    "numpy-rest": ["numpy.fft", "numpy.testing", "numpy.linalg.lapack_lite"],
    "contourpy": ["contourpy"],
    "charset-normalizer": ["charset_normalizer"],
    **{f"engine-{name}": [f"saddle_engine.{name}"] for name in ("learning", "descent")},
    "engine-games": [
        f"saddle_engine.{name}" for name in ("games.formula", "games.matrix", "games.simplex", "outcomes")
    ]
    + ["saddle_playground.framework.formulas"],
    **{f"lab-{key}": [f"saddle_playground.labs.{key}"] for key in LABS if key != Catalogue.home},
}
"""Each of these packs is fetched when one of its modules is first imported."""
INSTALLED = ("saddle_engine", "saddle_playground", "charset_normalizer")
"""Pure Python, and so copied from this computer: both hosts then run the same code."""
NATIVE_ONLY = ("saddle_playground/plots/",)
"""These need HoloViews, which no page has."""
# Pyodide turns bytecode off, and this is the first module of ours that it runs.
SITE_CUSTOMIZE = b"import sys\nsys.dont_write_bytecode = False\n"


def python_files(runtime: Files, method_files: Sequence[Path]) -> Files:
    files = runtime | {f"{PACKAGES}sitecustomize.py": SITE_CUSTOMIZE}
    for package in INSTALLED:
        folder = Path(find_spec(package).origin).parent  # type: ignore[union-attr, arg-type]
        for path in folder.rglob("*.py"):
            if not (name := path.relative_to(folder.parent).as_posix()).startswith(NATIVE_ONLY):
                files[PACKAGES + name] = path.read_bytes()
    files |= {
        f"{ASSETS}{lab}/{name}": asset(lab, name).encode() for lab in LABS for name in (*THEMES, "about")
    }
    return files | {
        f"{METHODS}{n:03}/{path.stem}.py": path.read_bytes() for n, path in enumerate(method_files)
    }


def in_packs(files: Files) -> dict[str, Files]:
    later = {module: pack for pack, modules in LATER.items() for module in modules}
    packs: dict[str, Files] = defaultdict(dict)
    for path, content in files.items():
        waiting = (later[module] for module in _modules(path) if module in later)
        packs[next(waiting, None) or _at_start(path)][path] = content
    return dict(packs)


def importable(files: Iterable[str]) -> set[str]:
    """The top-level modules among these files."""
    return {modules[0] for path in files if (modules := _modules(path))}


def _modules(path: str) -> list[str]:
    """The module that a file belongs to, after its parents. A lab's figures belong to the lab."""
    for folder, package in ((LIBRARY, ""), (PACKAGES, ""), (ASSETS, "saddle_playground/labs/")):
        if path.startswith(folder):
            names = [part.partition(".")[0] for part in (package + path.removeprefix(folder)).split("/")]
            return [".".join(names[: depth + 1]) for depth in range(len(names))]
    return []


def _at_start(path: str) -> str:
    if "/licenses/" in path:
        return "numpy-rest"  # no page asks for these, but an export that is made from this one does
    if path.startswith((LIBRARY, f"{PACKAGES}sitecustomize")):
        return "library"
    if path.startswith(f"{PACKAGES}numpy"):
        return "numpy"
    return "playground" if "/" in path else "interpreter"
