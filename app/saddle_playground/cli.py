"""The `saddle-playground` command. Each subcommand imports what it needs only once it runs."""

import argparse
import gc
import importlib
import io
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from .commands.terminal import SPELL_OUT

COMMANDS = {
    "race": "print the race's table",
    "export": "write every lab as a static site that needs no server",
    "fit": "robust learning on a CSV file",
}
"""Each has a module of its name in `commands`."""


def main(arguments: Sequence[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=SPELL_OUT)
    arguments = _with_negatives_attached(arguments or sys.argv[1:])
    gc.disable()  # importing makes many objects and no garbage, so looking for it only delays a short command
    parser = _parser(arguments)
    gc.freeze()
    gc.enable()
    options, extra = parser.parse_known_args(arguments)
    if extra and options.command != "race":
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    options.extra = extra
    try:
        options.run(options)
    except BrokenPipeError:
        parser.exit(1)  # the reader, such as `head`, has seen enough
    except Exception as error:
        from .framework.own_methods import mistake

        cause = mistake(error)
        if not cause and not isinstance(error, ValueError | OSError):
            raise
        parser.exit(2, f"{parser.prog}: error: {cause or error}\n")
    except KeyboardInterrupt:
        parser.exit(130)


def _with_negatives_attached(arguments: Sequence[str]) -> list[str]:
    """argparse would take -1e3, -0,5 or the formula -xy for an option."""
    joined: list[str] = []
    for argument in arguments:
        negative = r"-[^-]" if joined[-1:] == ["--formula"] else r"-[\d.]"
        if joined and re.fullmatch(r"--[\w-]+", joined[-1]) and re.match(negative, argument):
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    return joined


def _parser(arguments: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="saddle-playground",
        description="With no command, serve the playground and open it in the browser.",
        allow_abbrev="race" not in arguments,  # whose --p is not short for --port
    )
    parser.add_argument("--port", type=_port, default=5006, help="default: 5006; 0 picks a free one")
    parser.add_argument("--no-browser", action="store_true", help="do not open the browser")
    parser.add_argument("--share", action="store_true", help="let the local network in; prints a QR code")
    parser.add_argument("--public-url", metavar="URL", help="the address that visitors use, behind a proxy")
    parser.add_argument(
        "--methods", metavar="FILE.py", action="append", default=[], help="race your own methods"
    )
    parser.add_argument(
        "--lesson", metavar="FILE.md", action="append", default=[], help="serve your own lesson"
    )
    parser.set_defaults(run=_serve)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", dest="command")
    for name, job in COMMANDS.items():
        command = commands.add_parser(name, help=job, allow_abbrev=False)
        if name in arguments:
            importlib.import_module(f"{__package__}.commands.{name}").add_options(command)
    return parser


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError("must be a number from 0 to 65535")
    return int(text)


def _serve(options: argparse.Namespace) -> None:
    from .framework.own_methods import load_methods
    from .hosts.panel.server import serve

    serve(
        options.port,
        share=options.share,
        public_url=options.public_url,
        browser=not options.no_browser,
        methods=load_methods(map(Path, options.methods)),
        lessons=[Path(name) for name in options.lesson],
    )
