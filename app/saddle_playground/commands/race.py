"""`saddle-playground race`: the table in a terminal. Its options are the link's parameters."""

import argparse
import contextlib
import json
import sys
from pathlib import Path

from saddle_playground.framework.frame import Table
from saddle_playground.framework.own_methods import load_methods
from saddle_playground.framework.registry import Registry
from saddle_playground.labs.race.exports import as_json
from saddle_playground.labs.race.lab import build
from saddle_playground.labs.race.presets import PRESETS
from saddle_playground.labs.race.results import race
from saddle_playground.labs.race.state import RaceState
from saddle_playground.labs.race.table import table

from .terminal import as_text

OPTIONS = {name: RaceState.fields()[name] for name in RaceState.run_fields()}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--preset", help=", ".join(preset.key for preset in PRESETS))
    for name, field in OPTIONS.items():
        default = field.text(getattr(RaceState, name))
        parser.add_argument(
            _flag(name), metavar="VALUE", help=field.help + (default and f" Default: {default}.")
        )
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
    lab = build(registry)
    # The parameters of a user's methods are known only now that the file is loaded.
    own = argparse.ArgumentParser(prog="saddle-playground race", allow_abbrev=False)
    for name in registry.sliders:
        own.add_argument(_flag(name))
    typed = vars(options) | vars(own.parse_args(options.extra))
    values = {
        name: typed[name] for name in ("preset", *OPTIONS, *registry.sliders) if typed[name] is not None
    }
    if names := [each for each in given if each not in files]:
        values["methods"] = ",".join(names)

    state = lab.read_keywords(values)
    with contextlib.redirect_stdout(sys.stderr):  # a step's own prints must not spoil --json
        results = race(registry, state)
        report = as_json(state, results) if options.json else table(state, results)
    print(as_text(report) if isinstance(report, Table) else json.dumps(report, indent=2))


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
