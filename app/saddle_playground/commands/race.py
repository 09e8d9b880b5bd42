"""`saddle-playground race`: the table in a terminal. Its options are the link's parameters."""

import argparse
import json
from pathlib import Path

from saddle_playground.framework.own_methods import load_methods
from saddle_playground.framework.registry import Registry
from saddle_playground.labs.race.exports import as_json
from saddle_playground.labs.race.lab import build
from saddle_playground.labs.race.presets import PRESETS
from saddle_playground.labs.race.results import race
from saddle_playground.labs.race.state import RaceState
from saddle_playground.labs.race.table import table

from .terminal import as_text

OPTIONS = {name: field for name, field in RaceState.fields().items() if name == "seed" or not field.kept}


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

    state = build(registry).read_keywords(values)
    results = race(registry, state)
    print(json.dumps(as_json(state, results), indent=2) if options.json else as_text(table(state, results)))


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
