"""Talk to a lab as the page does, with no browser."""

import base64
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
        self.page, self.labs, self.shared, self.files = {"lab": "race", "values": {}}, {}, {}, {}
        self.ask("link", query=query)

    def ask(self, verb, **details):
        context = {name: self.page.get(name) for name in ("lab", "values", "waiting")}
        decided = {
            name: each["exact"] for name, each in self.page.get("decided", {}).items() if "exact" in each
        }
        request = {"id": 1, "verb": verb, "labs": self.labs, "shared": self.shared, "decided": decided}
        for reply in self.visit.replies(request | context | details):
            if "needs" in reply:
                self.ask(
                    "part",
                    part={"file": reply["needs"], "first": True, "last": True} | self.files[reply["needs"]],
                )
                return self.ask(verb, **details)
            if "aside" in reply:
                return reply["aside"]
            self.page |= json.loads(Packer().pack(reply))
            check_patches(self.page["lab"], self.page["patches"])
        self.labs[self.page["lab"]] = self.page["values"]
        self.shared |= self.page["shared"]
        return self.page

    def upload(self, field, name, content):
        token = str(len(self.files))
        self.files[token] = {"name": name, "content": base64.b64encode(content).decode()}
        return self.ask("load", load={"field": field, "file": token, "size": len(content), "options": {}})

    def share(self, address="https://example.edu/", **edits):
        return self.ask("share", address=address, edits=edits)

    def edit(self, **texts):
        return self.ask("edit", edits={name: str(text) for name, text in texts.items()})

    @property
    def table(self):
        table = self.page["tables"][0]
        headings = [heading for heading, _ in table["columns"][1:]]
        return {row["label"]: dict(zip(headings, row["cells"], strict=True)) for row in table["rows"]}
