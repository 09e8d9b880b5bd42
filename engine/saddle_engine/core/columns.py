"""A result as columns of equal length, which `pandas.DataFrame` takes."""

import dataclasses
from numbers import Number
from typing import Any

import numpy as np

from .arguments import Array
from .method import Method
from .oracle import Problem

Columns = dict[str, np.ndarray]


def columns_of(method: Any, game: Problem | None, **figures: Any) -> Columns:
    """The method's name and parameters, the game's parameters, and the figures, all broadcast and flat.

    A parameter with the name of another column gets "method_" or "game_" before it.
    """
    found = dict(figures)
    parameters: dict[str, Any] = {"method": method.name}
    for owner, values in (
        ("method", parameters_of(method)),
        ("game", game.parameter_columns() if game else {}),
    ):
        for name, value in values.items():
            parameters[f"{owner}_{name}" if name in found or name in parameters else name] = value
    found = parameters | found
    arrays = np.broadcast_arrays(*(_as_array(value) for value in found.values()))
    return {name: array.flatten() for name, array in zip(found, arrays, strict=True)}


def parameters_of(method: Any) -> dict[str, Any]:
    """Those of a wrapper, such as a schedule, follow those of the method inside it."""
    found = dict(method.settings) if isinstance(method, Method) else {}
    for field in dataclasses.fields(method) if dataclasses.is_dataclass(method) else ():
        value = getattr(method, field.name)
        if field.name == "method":
            found |= parameters_of(value)
        elif isinstance(value, Number | str):
            found[field.name] = value
    return found


def coordinates(letter: str, block: Array) -> dict[str, Array]:
    """x, or x1, x2 and so on, from along a last axis."""
    size = block.shape[-1]
    return {f"{letter}{index + 1 if size > 1 else ''}": block[..., index] for index in range(size)}


def _as_array(value: Any) -> np.ndarray:
    # As objects, so that a long column shares one copy of its text.
    return np.array(str(value), object) if isinstance(value, str) else np.asarray(value)
