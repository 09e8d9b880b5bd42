"""The labs that a site offers. Each is imported when it is first opened."""

import importlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import saddle_engine as se
from saddle_playground.framework.lab import Lab
from saddle_playground.framework.registry import Registry
from saddle_playground.framework.state import State
from saddle_playground.parsing.text import quoted

LABS = {
    "race": "Race",
    "games": "Games",
    "frontier": "Frontier",
    "risk": "Risk",
    "learning": "Learning",
    "descent": "Descent",
}


class Catalogue:
    home = "race"

    def __init__(self, labs: Sequence[str] = tuple(LABS), methods: Sequence[type[se.Method]] = ()) -> None:
        self.titles = {key: LABS[key] for key in labs}
        self.registry = Registry(methods)
        self._labs: dict[str, Lab[State, object]] = {}

    def lab(self, key: str) -> Lab[State, object]:
        if key not in self.titles:
            raise ValueError(self.why_missing(key))
        if key not in self._labs:
            module = importlib.import_module(f"{__package__}.{key}.lab")
            self._labs[key] = replace(module.build(self.registry), key=key)
        return self._labs[key]

    def why_missing(self, key: str) -> str:
        if key in LABS:
            return f"this page does not offer the {LABS[key]} lab."
        return f"{quoted(key)} is not one of {', '.join(self.titles)}."

    def describe(self) -> dict[str, Any]:
        return {"labs": list(self.titles.items())}
