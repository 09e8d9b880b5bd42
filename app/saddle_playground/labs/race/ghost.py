"""The pinned run, which stays in the pictures to compare with."""

from dataclasses import replace
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

import saddle_engine as se
from saddle_playground.framework.caching import remembered
from saddle_playground.framework.lab import Outcome
from saddle_playground.framework.registry import Registry
from saddle_playground.framework.state import Refusal
from saddle_playground.framework.styles import Style

from .racing import racing
from .results import Results
from .state import RaceState

FAINT = "55"
"""A colour's opacity, in hex."""


class Ghost(NamedTuple):
    results: Results
    legend: list[Style]


def pin(state: RaceState) -> Outcome:
    texts = state.texts()
    run = {name: texts[name] for name in state.run_fields()}
    return Outcome(values={"ghost": urlencode(run, safe=",")})


def pinned_state(state: RaceState) -> RaceState:
    values, errors = state.parse(dict(parse_qsl(state.ghost)))
    if errors or not values:
        raise Refusal("ghost", "is not a pinned run" + "".join(f" ({n}: {e})" for n, e in errors.items()))
    return type(state)(**values)


def pinned(registry: Registry, state: RaceState) -> se.Work[Ghost]:
    """The pinned run, faint and named for what differs from now, and its entry in the legend."""
    if not state.ghost:
        return Ghost({}, [])
    then, fields = pinned_state(state), state.fields()
    now, compared = state.texts(), set(state.run_fields()) - {"preset", "methods"}
    differences = [
        f"{fields[name].symbol or fields[name].label.lower()} = {text or 'none'}"
        for name, text in then.texts().items()
        if name in compared and text != now[name]
    ]
    differs = ", ".join(differences) or "the same settings"
    brief = differs if len(differences) <= 1 else f"{differences[0]}, …"
    ghost = {}
    for key, entry in (yield from _pinned_race(registry, then)).items():
        label, colour = f"{entry.style.label}, pinned at {brief}", f"{entry.style.colour}{FAINT}"
        ghost[key] = replace(
            entry, style=replace(entry.style, label=label, colour=colour, help=f"Pinned at {differs}.")
        )
    return Ghost(ghost, [Style(f"Faint: pinned at {differs}")])


_pinned_race = remembered(16)(racing)
