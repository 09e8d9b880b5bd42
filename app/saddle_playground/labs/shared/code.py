"""Methods as the Python that makes them."""

import dataclasses
from collections.abc import Sequence

import saddle_engine as se


def program(game: str, methods: Sequence[se.Method], *loop: str) -> str:
    """It defines `game`, and runs the lines of `loop` for each `method`."""
    own = {kind: None for each in methods if not _built_in(kind := type(each.unwrapped))}
    return "\n".join(
        [
            "import saddle_engine as se",
            *(f"from {kind.__module__.rpartition('.')[2]} import {kind.__name__}" for kind in own),
            "",
            f"game = {game}",
            "methods = [",
            *(f"    {_call(method)}," for method in methods),
            "]",
            "for method in methods:",
            *(f"    {line}" for line in loop),
            "",
        ]
    )


def _call(method: se.Method) -> str:
    wraps = method is not method.unwrapped
    values = (
        {each.name: getattr(method, each.name) for each in dataclasses.fields(method)}
        if wraps
        else method.settings
    )
    arguments = (
        _call(value) if wraps and name == "method" else f"{name}={value!r}" for name, value in values.items()
    )
    return f"{'se.' * _built_in(type(method))}{type(method).__name__}({', '.join(arguments)})"


def _built_in(kind: type) -> bool:
    return getattr(se, kind.__name__, None) is kind
