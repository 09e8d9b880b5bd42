"""Copy as Python: the script's frame, and values as the Python that makes them.

Every text of a user's goes through `Script.code`, and so is a string literal.
"""

import dataclasses
import inspect
import keyword
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from saddle_playground.framework.frame import Picture
from saddle_playground.framework.own_methods import MODULE_PREFIX
from saddle_playground.framework.styles import Style

from .games import game_of
from .matrix_state import MatrixState

WHICH_PYTHON = r"""# Run this with the Python in the .venv of your clone of Saddle Playground
# (.venv/bin/python, or .venv\Scripts\python on Windows), or with any Python
# in which you ran "pip install ." from that clone."""


class Script:
    """Collects lines, and the imports that they need."""

    def __init__(self, name: str, styles: Mapping[type, Style] | None = None) -> None:
        """`styles` are those of the page, by kind of method. `plots` knows the built-in ones."""
        self._name, self._styles = name, styles or {}
        self._lines: list[str] = []
        self._imports = {"import saddle_engine as se", "from saddle_playground import plots"}
        self._own: dict[type, str] = {}

    def add(self, *lines: str) -> None:
        self._lines += lines

    def needs(self, *imports: str) -> None:
        self._imports.update(imports)

    def loop(self, over: str, *lines: str) -> None:
        self.add(f"for {over}:", *_indented(lines))

    def listing(self, name: str, items: Iterable[str]) -> None:
        self.add(f"{name} = [", *_indented(f"{each}," for each in items), "]")

    def code(self, value: Any) -> str:
        """Of a method, a class, a style, an array or a plain value."""
        if isinstance(value, type):
            return self._class(value)
        if isinstance(value, Style):
            return f"plots.Style({value.label!r}, {value.colour!r}, {value.marker!r})"
        if dataclasses.is_dataclass(value):
            settings = _settings(value)
            inner = [self.code(settings.pop("method"))] if "method" in settings else []
            return self.call(self._class(type(value)), *inner, **settings)
        return repr(value.tolist() if isinstance(value, np.ndarray | np.generic) else value)

    def call(self, function: str, /, *code: str, **values: Any) -> str:
        """The positional arguments are code already. A keyword whose value is None is left out."""
        keywords = (f"{name}={self.code(value)}" for name, value in values.items() if value is not None)
        return f"{function}({', '.join([*code, *keywords])})"

    def formula(self, kind: str, text: str, letters: Iterable[tuple[str, float]]) -> str:
        """Letters go in a dict, since Python would read a keyword such as ϕ as another letter."""
        values = dict(letters)
        return self.call(kind, repr(text), *[f"**{values!r}"] * bool(values))

    def matrix(self, name: str, rows: np.ndarray) -> None:
        self.listing(name, map(self.code, rows))

    def saving(self, pictures: Sequence[str]) -> str:
        """The whole text, which ends by saving the pictures side by side."""
        first, *others = pictures
        figure = [f"figure = {first}", *(f"figure += {each}" for each in others)]
        if self._own:
            self.listing(
                "own", (f"({name}, {self.code(self._styles[kind])})" for kind, name in self._own.items())
            )
            figure = ["with plots.styles(dict(own)):", *_indented(figure)]
        imports = sorted(self._imports, key=lambda line: (line.startswith("from"), line))
        own = [_import(kind, name) for kind, name in self._own.items()]
        own = ["", "# Run it in the folder of your own methods.", *own] if own else []
        save = f"plots.save(figure{'.cols(2)' * (len(pictures) > 2)}, '{self._name}.html')"
        told = f"print('Open {self._name}.html to see the plots.')"
        return "\n".join([WHICH_PYTHON, *imports, *own, "", *self._lines, "", *figure, save, told, ""])

    def _class(self, kind: type) -> str:
        if not kind.__module__.startswith("saddle_engine."):
            if _awkward_file(kind):
                self.needs("import runpy")
            # Two files may each have a class of one name.
            number = f"_{len(self._own) + 1}" * (kind.__name__ in self._own.values())
            return self._own.setdefault(kind, kind.__name__ + number)
        if (package := kind.__module__.split(".")[1]) in ("learning", "descent"):
            self.needs(f"from saddle_engine import {package}")
            return f"{package}.{kind.__name__}"
        return f"se.{kind.__name__}"


def styles_of(entries: Iterable[Any]) -> dict[type, Style]:
    """Of results that each have a `method` and a `style`."""
    return {type(each.method.unwrapped): each.style for each in entries}


def within(plane: Picture) -> float | tuple[float, ...]:
    """The view of a lab's plane, as `plots.paths` takes it."""
    (left, right), (bottom, top) = (
        (plane[axis]["start"], plane[axis]["end"]) for axis in ("x_range", "y_range")
    )
    x, y, reach = (float(f"{each / 2:.12g}") for each in (left + right, bottom + top, right - left))
    return (x, y, reach) if x or y else reach


def define_game(script: Script, state: MatrixState) -> None:
    """As `game`."""
    game = game_of(state)
    coupling, extras = repr(state.coupling), []
    if state.game == "spread":
        script.needs("import numpy as np")
        coupling = f"np.diag({coupling} / np.geomspace(1, {state.condition!r}, {state.dimension}))"
    elif state.game == "own":
        script.matrix(coupling := "K", game.coupling)
        for name in "PQ":
            if getattr(game, name) is not None:
                script.matrix(name, getattr(game, name))
                extras.append(f"{name}={name}")
    in_x, in_y = map(float, game.curvature)
    curvature = in_x if in_x == in_y else (in_x, in_y)
    script.add(
        f"game = {script.call('se.QuadraticGame', f'coupling={coupling}', *extras, curvature=curvature)}"
    )


def _settings(method: Any) -> dict[str, Any]:
    """A method's parameters and a wrapper's fields, and any other field that is not at its default."""
    fields = {each.name: each.default for each in dataclasses.fields(method) if each.init}
    stated = fields if "method" in fields else getattr(method, "settings", {})
    return {
        name: getattr(method, name)
        for name, default in fields.items()
        if name in stated or (default is not dataclasses.MISSING and getattr(method, name) != default)
    }


def _module(kind: type) -> str:
    """A file that was named with --methods goes by its own name."""
    return re.sub(rf"^{re.escape(MODULE_PREFIX)}\d+\.", "", kind.__module__)


def _awkward_file(kind: type) -> str:
    """The name of a class's file, if `import` cannot spell it or would find another module."""
    if (module := _module(kind)) == kind.__module__:
        return ""
    file = Path(inspect.getfile(kind))
    plain = module.isidentifier() and not keyword.iskeyword(module) and module not in sys.stdlib_module_names
    return "" if plain and file.suffix == ".py" else file.name


def _import(kind: type, name: str) -> str:
    if file := _awkward_file(kind):
        return f"{name} = runpy.run_path({file!r})[{kind.__name__!r}]"
    return f"from {_module(kind)} import {kind.__name__}" + f" as {name}" * (name != kind.__name__)


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" for line in lines]
