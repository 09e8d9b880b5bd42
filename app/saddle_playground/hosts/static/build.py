"""Assemble the static site's files from the served page's own code, figures and controls."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import bokeh
import jinja2

from saddle_playground.framework.own_methods import load_methods
from saddle_playground.framework.state import THEMES
from saddle_playground.hosts.assets import as_address, import_map, stylesheet
from saddle_playground.hosts.wire import Packer, Reply
from saddle_playground.labs.catalogue import LABS, Catalogue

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


def site_files(runtime: Files, method_files: Sequence[Path]) -> Files:
    catalogue = Catalogue(methods=load_methods(method_files))
    python = python_files(runtime, method_files)
    for path in method_files:
        check_portable(path, importable(python))

    contents = in_packs(python) | {"bokeh": {BOKEH.name: BOKEH.read_bytes()}}
    with ThreadPoolExecutor() as pool:  # zlib works while the previews are computed
        packing = {name: pool.submit(packed, files) for name, files in contents.items()}
        packs = {
            f"preview-{lab}-{theme}": packed({"reply.json": preview(catalogue, f"lab={lab}&theme={theme}")})
            for lab in LABS
            for theme in THEMES
        }
        packs |= {name: future.result() for name, future in packing.items()}

    # A name changes with its content, so no cache can be stale, and a new export overwrites no pack in use.
    paths = {name: f"runtime/{name}-{_stamp(content)}{SUFFIX}" for name, content in packs.items()}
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
    }
    files = {paths[name]: content for name, content in packs.items()}
    return files | {NOTICES: notices(runtime), "index.html": _page(site)}


def preview(catalogue: Catalogue, query: str) -> bytes:
    """A link's finished picture, as one reply."""
    whole: Reply = {}
    plots: Reply = {}
    for reply in StaticVisit(catalogue).replies({"id": 0, "verb": "link", "query": query}):
        for plot, picture in reply["plots"].items():
            plots.setdefault(plot, {}).update(picture)
        whole |= reply | {"plots": plots, "hints": whole.get("hints", {}) | dict(reply["hints"])}
    whole.pop("sweep", None)
    return Packer().pack(whole).encode()


def _page(site: dict[str, object]) -> bytes:
    modules = {f"playground/{name}": as_address(HERE / name) for name in ("host.js", "packs.js", "python.js")}
    # A worker has no import map.
    worker = (
        (HERE / "worker.js").read_text("utf-8").replace("playground/packs.js", modules["playground/packs.js"])
    )
    template = jinja2.Template((HERE / "index.html").read_text("utf-8"), autoescape=True)
    return template.render(
        stylesheet=stylesheet(),
        import_map={"imports": import_map()["imports"] | modules},
        worker=worker,
        site=site,
        policy=POLICY,
        notices=NOTICES,
    ).encode()


def _stamp(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
