"""Talk to a lab as the page does, with no browser."""

import importlib
import json
from functools import cache

from saddle_playground.framework.figures import THEMES
from saddle_playground.hosts.visit import Visit
from saddle_playground.hosts.wire import Packer
from saddle_playground.labs.catalogue import Catalogue


@cache
def models_of(lab):
    """Each figure's models by name."""
    figures = importlib.import_module(f"saddle_playground.labs.{lab}.figures").build(THEMES["light"])
    return {plot: {model.name: model for model in fig.references()} for plot, fig in figures.items()}


def check_patches(lab, patches):
    """The browser would throw on a name that the figure lacks, or draw nothing for a missing column."""
    for plot, name, patch in patches:
        assert name in models_of(lab)[plot], f"the figure {plot} has no model {name}"
        model = models_of(lab)[plot][name]
        assert patch.keys() <= set(model.properties())
        if "data" in patch:
            assert model.data.keys() <= patch["data"].keys(), f"{plot}: {name} lacks a column"


class Visitor:
    """`page` holds the latest of everything that the replies have said."""

    def __init__(self, query="", catalogue=None):
        self.visit = Visit(catalogue or Catalogue(), lambda lab, name: "{}")
        self.page, self.visited, self.touched = {"lab": "race", "values": {}}, {}, []
        self.ask("link", query=query)

    def ask(self, verb, **details):
        context = {name: self.page[name] for name in ("lab", "values")}
        request = {
            "id": 1,
            "verb": verb,
            "visited": self.visited,
            "touched": self.touched,
            **context,
            **details,
        }
        for reply in self.visit.replies(request):
            self.page |= json.loads(Packer().pack(reply))
            check_patches(self.page["lab"], self.page["patches"])
            if "aside" in reply:
                return reply["aside"]
            if reply.get("touched"):
                self.touched = [*(lab for lab in self.touched if lab != reply["lab"]), reply["lab"]]
        self.visited[self.page["lab"]] = self.page["values"]
        return self.page

    def edit(self, **texts):
        return self.ask("edit", edits={name: str(text) for name, text in texts.items()})

    @property
    def table(self):
        table = self.page["tables"][0]
        headings = [heading for heading, _ in table["columns"][1:]]
        return {row["label"]: dict(zip(headings, row["cells"], strict=True)) for row in table["rows"]}
