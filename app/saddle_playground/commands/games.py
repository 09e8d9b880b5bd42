"""`race` on the Games lab's games: a formula, or payoffs."""

from collections.abc import Iterable, Mapping
from typing import Any

import saddle_engine as se
from saddle_playground.framework.frame import Table
from saddle_playground.framework.registry import Registry
from saddle_playground.labs.games.exports import as_json
from saddle_playground.labs.games.lab import build
from saddle_playground.labs.games.results import playing
from saddle_playground.labs.games.state import typed
from saddle_playground.labs.games.table import table


def takes(registry: Registry, values: Mapping[str, str]) -> bool:
    return bool(values.keys() & {"formula", "payoffs"} or build(registry).preset(values["preset"]))


def report(registry: Registry, values: dict[str, str], in_json: bool) -> Table | dict[str, Any]:
    lab = build(registry)
    if values.keys() >= {"formula", "payoffs"}:
        raise ValueError("give --formula or --payoffs, not both")
    _refuse(values.keys() - lab.defaults.fields().keys(), "is for quadratic games only")
    state = lab.read_keywords(values | {"kind": "formula"} if "formula" in values else values)

    # A link forgives a value that does not fit its game, but here it is a mistake.
    others = {"geometry", "px", "py"} if typed(state) else {"letters", "x0", "y0"}
    _refuse(values.keys() & others, f"does not apply to a {state.kind} game")
    asked, _ = state.parse(values)
    misfits = [name for name in ("px", "py") if asked.get(name) and asked[name] != getattr(state, name)]
    _refuse(misfits, "needs one number for each strategy")
    _refuse(dict(asked.get("letters", ())).keys() - dict(state.letters).keys(), "is no letter of the formula")

    results = se.finish(playing(registry, state))
    return as_json(state, results) if in_json else table(state, results)


def _refuse(names: Iterable[str], reason: str) -> None:
    if names := sorted(names):
        raise ValueError(f"{', '.join(names)}: {reason}")
