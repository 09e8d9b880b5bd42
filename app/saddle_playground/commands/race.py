"""`saddle-playground race`: the table in a terminal. Its options are the link's parameters."""

import argparse
import contextlib
import json
import os
import sys
from pathlib import Path
from typing import Any

from saddle_playground.framework.frame import Table
from saddle_playground.framework.own_methods import load_methods
from saddle_playground.framework.registry import Registry
from saddle_playground.framework.state import State
from saddle_playground.labs.race.exports import as_json
from saddle_playground.labs.race.lab import build
from saddle_playground.labs.race.presets import PRESETS
from saddle_playground.labs.race.racing import race
from saddle_playground.labs.race.state import RaceState
from saddle_playground.labs.race.table import table
from saddle_playground.labs.shared.matrix_state import GAME_CONTROLS, MatrixState
from saddle_playground.parsing.decoding import as_text as as_characters

from . import quadratic
from .terminal import as_text

GAMES_OPTIONS = {
    "formula": "Any L(x, y), such as 'x^2/2 + 2xy - y^2', in place of the quadratic game.",
    "letters": "The values of the formula's other letters, such as a:2,b:0.5.",
    "payoffs": "A matrix of what the column player x pays the row player y, in place of the quadratic game.",
    "geometry": "Of a step on the payoffs: entropy or euclidean. Default: entropy.",
    "px": "With payoffs, the weight of each column at the start, such as '2 1 1'.",
    "py": "With payoffs, the weight of each row at the start.",
}
MATRICES = ("k", "p", "q", "payoffs")


def _help(state: type[State], name: str) -> str:
    field = state.fields()[name]
    default = field.text(getattr(state, name))
    return field.help + (default and f" Default: {default}.")


OPTIONS = {
    **{name: _help(RaceState, name) for name in RaceState.run_fields()},
    **{name: _help(MatrixState, name) for name in GAME_CONTROLS},
    **GAMES_OPTIONS,
}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--preset", help=", ".join(each.key for each in PRESETS) + ", or the Games lab's")
    for name, words in OPTIONS.items():
        parser.add_argument(_flag(name), metavar="MATRIX|FILE" if name in MATRICES else "VALUE", help=words)
    parser.add_argument(
        "--methods",
        dest="contestants",
        metavar="NAMES|FILE.py",
        action="append",
        default=[],
        help="the methods to race, such as gda,optimistic, or a Python file of your own; may be repeated",
    )
    parser.add_argument("--json", action="store_true", help="print JSON, with null for infinity")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    given = [*options.methods, *options.contestants]
    files = [each for each in given if each.lower().endswith(".py")]
    registry = Registry(load_methods(map(Path, files)))
    # The parameters of a user's methods are known only now that the file is loaded.
    own = argparse.ArgumentParser(prog="saddle-playground race", allow_abbrev=False)
    for name in registry.sliders:
        own.add_argument(_flag(name))
    typed = vars(options) | vars(own.parse_args(options.extra))
    values = {
        name: typed[name] for name in ("preset", *OPTIONS, *registry.sliders) if typed[name] is not None
    }
    values |= {
        name: as_characters(Path(values[name]).read_bytes())
        for name in MATRICES
        if os.path.isfile(values.get(name, ""))  # noqa: PTH113 (Path refuses a text as long as a matrix)
    }
    if names := [each for each in given if each not in files]:
        values["methods"] = ",".join(names)

    with contextlib.redirect_stdout(sys.stderr):  # a step's own prints must not spoil --json
        report = _report(registry, values, options.json)
    print(as_text(report) if isinstance(report, Table) else json.dumps(report, indent=2))


def _report(registry: Registry, values: dict[str, str], in_json: bool) -> Table | dict[str, Any]:
    lab = build(registry)
    if values.keys() & {"formula", "payoffs"} or ("preset" in values and not lab.preset(values["preset"])):
        from . import games  # the plain race starts sooner without it

        if games.takes(registry, values):
            return games.report(registry, values, in_json)
    if strays := sorted(values.keys() & GAMES_OPTIONS.keys()):
        raise ValueError(f"{strays[0]}: needs --formula or --payoffs")
    matrix = {name: values.pop(name) for name in GAME_CONTROLS if name in values}
    state = lab.read_keywords(values)
    if matrix:
        results = quadratic.race(registry, state, matrix)
        return quadratic.as_json(results) if in_json else quadratic.table(results)
    return as_json(state, race(registry, state)) if in_json else table(state, race(registry, state))


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
