"""Assemble the static site's files from the served page's own code, figures and controls."""

import hashlib
import json
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

import bokeh
import jinja2

from saddle_playground.framework.own_methods import load_methods
from saddle_playground.framework.state import THEMES
from saddle_playground.hosts.assets import as_address, import_map, stylesheet
from saddle_playground.hosts.wire import Packer, Reply
from saddle_playground.labs.catalogue import LABS, Catalogue
from saddle_playground.lessons.library import INDEX, Library
from saddle_playground.lessons.reading import Lesson
from saddle_playground.lessons.words import Addresses

from .contents import LATER, START, importable, in_packs, python_files
from .in_browser import StaticVisit
from .notices import NOTICES, notices
from .on_demand import integrity
from .packs import LIBRARY, PACKAGES, SUFFIX, Files, packed
from .portable import check_portable
from .runtime import ABI, PYTHON

HERE = Path(__file__).parent
BOKEH = Path(bokeh.__file__).parent / "server/static/js/bokeh.min.js"
POLICY = (
    "script-src 'unsafe-inline' 'wasm-unsafe-eval' blob: data:; worker-src blob: data:; connect-src 'self'; "
    "style-src 'unsafe-inline'; img-src blob: data:; media-src blob:"
)
"""What a Content-Security-Policy must allow."""


ADDRESSES = Addresses("index.html", lambda name: f"{quote(name)}.html")


def library_of(method_files: Sequence[Path], lesson_files: Sequence[Path]) -> Library:
    """Checked before anything is downloaded or written."""
    return Library(lesson_files, Catalogue(methods=load_methods(method_files)), ADDRESSES).checked()


def site_files(runtime: Files, method_files: Sequence[Path], library: Library) -> Files:
    catalogue, lessons = library.catalogue, {name: library.page(name) for name in (*library.files, INDEX)}
    python = python_files(runtime, method_files)
    for path in method_files:
        check_portable(path, importable(python))

    contents = in_packs(python) | {"bokeh": {BOKEH.name: BOKEH.read_bytes()}}
    with ThreadPoolExecutor() as pool:  # zlib works while the previews are computed
        packing = {name: pool.submit(packed, files) for name, files in contents.items()}
        packs = {
            f"preview-{lab}-{theme}": packed(
                {"reply.json": Packer().pack(preview(catalogue, f"lab={lab}&theme={theme}&sweep=0")).encode()}
            )
            for lab in LABS
            for theme in THEMES
        }
        packs |= {
            f"lesson-{name}": packed(_previews(catalogue, each))
            for name, each in lessons.items()
            if each.queries
        }
        packs |= {name: future.result() for name, future in packing.items()}

    # A name changes with its content, so no cache can be stale, and a new export overwrites no pack in use.
    paths = {
        name: f"runtime/{re.sub('[^a-z-]', '', name)}-{_stamp(content)}{SUFFIX}"
        for name, content in packs.items()
    }
    site: dict[str, object] = {
        "packs": {
            name: {"url": paths[name], "integrity": integrity(content), "modules": LATER.get(name, [])}
            for name, content in packs.items()
        },
        "start": START,
        "path": f"/{LIBRARY}:/{PACKAGES}",
        "bytecode": f"runtime/bytecode-{_stamp(' '.join(paths.values()).encode())}",
        "interpreter": {"abi_version": ABI, "python": PYTHON},
        "choices": {"lab": list(LABS), "theme": list(THEMES)},
        "lessons": library.links,
    }
    files = {paths[name]: content for name, content in packs.items()}
    files |= {f"{name}.html": _page(site, name, lesson) for name, lesson in lessons.items()}
    return files | {NOTICES: notices(runtime), "index.html": _page(site)}


def preview(catalogue: Catalogue, query: str) -> Reply:
    """A link's finished picture, as one reply."""
    whole: Reply = {}
    plots: Reply = {}
    for reply in StaticVisit(catalogue).replies({"id": 0, "verb": "link", "query": query}):
        for plot, picture in reply["plots"].items():
            plots.setdefault(plot, {}).update(picture)
        whole |= reply | {"plots": plots, "hints": whole.get("hints", {}) | dict(reply["hints"])}
    return whole


def _previews(catalogue: Catalogue, lesson: Lesson) -> Files:
    """Figures of one lab and theme share their Bokeh models."""
    replies = [preview(catalogue, query) for query in lesson.queries]
    files = {f"{reply['lab']}-{reply['theme']}": reply.pop("figures").encode() for reply in replies}
    return files | {"replies.json": json.dumps([Packer().pack(reply) for reply in replies]).encode()}


def _page(site: dict[str, object], name: str | None = None, lesson: Lesson | None = None) -> bytes:
    modules = {f"playground/{file}": as_address(HERE / file) for file in ("host.js", "packs.js", "python.js")}
    # A worker has no import map.
    worker = (
        (HERE / "worker.js").read_text("utf-8").replace("playground/packs.js", modules["playground/packs.js"])
    )
    template = jinja2.Template((HERE / "index.html").read_text("utf-8"), autoescape=True)
    return template.render(
        title=lesson.title if lesson else "Saddle Playground",
        name=name,
        lesson=lesson.html if lesson else "",
        stylesheet=stylesheet(),
        import_map={"imports": import_map()["imports"] | modules},
        worker=worker,
        site=site,
        policy=POLICY,
        notices=NOTICES,
    ).encode()


def _stamp(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
