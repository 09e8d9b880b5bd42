"""Assemble the static site's files from the served page's own code, figures and controls."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import bokeh
import jinja2

import saddle_engine
from saddle_playground.framework.own_methods import load_methods
from saddle_playground.framework.state import THEMES
from saddle_playground.hosts.assets import PACKAGE, as_address, asset, import_map, stylesheet
from saddle_playground.hosts.visit import Visit
from saddle_playground.hosts.wire import Packer
from saddle_playground.labs.catalogue import Catalogue

from .in_browser import ASSETS, METHODS
from .runtime import Files, zipped

HERE = Path(__file__).parent


def site_files(runtime: Files, method_files: Sequence[Path]) -> Files:
    catalogue = Catalogue(["race"], load_methods(method_files))
    files = {f"runtime/{name}": content for name, content in runtime.items()}
    files["runtime/bokeh.min.js"] = (
        Path(bokeh.__file__).parent / "server/static/js/bokeh.min.js"
    ).read_bytes()
    files["playground.zip"] = _python_archive(method_files)

    def address(path: str) -> str:
        return f"{path}?{hashlib.sha256(files[path]).hexdigest()[:12]}"

    def preview(theme: str) -> str:
        return Packer().pack(
            next(Visit(catalogue).replies({"id": 0, "verb": "link", "query": f"theme={theme}"}))
        )

    page = jinja2.Template((HERE / "index.html").read_text("utf-8"), autoescape=True).render(
        stylesheet=stylesheet(),
        import_map={
            "imports": import_map()["imports"] | {"playground/host.js": as_address(HERE / "host.js")}
        },
        bokeh=address("runtime/bokeh.min.js"),
        worker=(HERE / "worker.js").read_text("utf-8"),
        runtime={name: address(f"runtime/{name}") for name in runtime},
        archive=address("playground.zip"),
        previews={theme: preview(theme) for theme in THEMES},
    )
    return files | {"index.html": page.encode()}


def _python_archive(method_files: Sequence[Path]) -> bytes:
    files = {f"{ASSETS}/{name}": asset("race", name).encode() for name in (*THEMES, "about")}
    files |= {
        f"{METHODS}/{index:03}/{path.stem}.py": path.read_bytes() for index, path in enumerate(method_files)
    }
    for package in (Path(saddle_engine.__file__).parent, PACKAGE):
        for path in package.rglob("*.py"):
            files[path.relative_to(package.parent).as_posix()] = path.read_bytes()
    return zipped(files)
