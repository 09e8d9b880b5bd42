"""What Pyodide runs: the served page's own visit, with its figures read from the archive."""

import json
import traceback
from collections.abc import Iterator
from pathlib import Path

from saddle_playground.framework.own_methods import load_methods
from saddle_playground.hosts.visit import Visit
from saddle_playground.hosts.wire import Packer
from saddle_playground.labs.catalogue import Catalogue

ASSETS, METHODS = "site_assets", "site_methods"


class Site:
    def __init__(self, folder: str) -> None:
        root = Path(folder)
        catalogue = Catalogue(["race"], load_methods(sorted(root.glob(f"{METHODS}/*/*.py"))))
        self.visit = Visit(catalogue, lambda lab, name: (root / ASSETS / name).read_text("utf-8"))
        self.packer = Packer()

    def answer(self, text: str) -> Iterator[str]:
        request = json.loads(text)
        try:
            yield from map(self.packer.pack, self.visit.replies(request))
        except Exception as error:
            traceback.print_exc()
            yield self.packer.pack(self.visit.failure(request, error))
