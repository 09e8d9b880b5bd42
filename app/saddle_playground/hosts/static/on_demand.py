"""In the browser, fetch the pack that holds a module when that module is first imported."""

import base64
import gc
import hashlib
import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .packs import unpacked

if TYPE_CHECKING:
    from .in_browser import Python


class Undelivered(Exception):
    """Not an ImportError, which an importer may take for a module that it can do without."""


def integrity(content: bytes) -> str:
    """A hash in the form that browsers check."""
    return f"sha256-{base64.b64encode(hashlib.sha256(content).digest()).decode()}"


class OnDemand:
    """It stands first among the finders of modules, and leaves the finding to the others."""

    def __init__(self, packs: dict[str, dict[str, Any]], download: Callable[[str], bytes]) -> None:
        self.waiting = {module: pack for pack in packs.values() for module in pack["modules"]}
        self.download = download

    def find_spec(self, module: str, *_: object) -> None:
        if pack := self.waiting.get(module):
            for name, content in unpacked(self._checked(pack)).items():
                (path := Path("/", name)).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
                os.utime(path, (0, 0))  # the date that the visitor's stored bytecode was made for
            self.waiting = {name: other for name, other in self.waiting.items() if other is not pack}
            sys.path_importer_cache.clear()  # its listings of the folders are out of date

    def _checked(self, pack: dict[str, Any]) -> bytes:
        # The second address gets past a wrong answer that the browser has cached.
        for url in (pack["url"], f"{pack['url']}?{time.time_ns()}"):
            if integrity(content := self.download(url)) == pack["integrity"]:
                return content
        raise Undelivered(
            f"{pack['url']} is missing or damaged. "
            "Check the connection, and that the whole folder was uploaded."
        )


def start(site: str, download: Callable[[str], Any]) -> "Python":
    """Called by `worker.js`. Nothing else is imported before the finder is in place."""
    sys.meta_path.insert(0, OnDemand(json.loads(site)["packs"], lambda url: download(url).to_bytes()))
    from .in_browser import Python

    python = Python()
    gc.freeze()
    gc.enable()
    return python
