"""Load a user's methods from a Python file named on the command line. No other code is ever run."""

import contextlib
import dataclasses
import inspect
import sys
import traceback
import types
from collections.abc import Iterable
from pathlib import Path

import saddle_engine as se

MODULE_PREFIX = "own_methods."


def load_methods(paths: Iterable[Path]) -> list[type[se.Method]]:
    return [kind for path in paths for kind in load_source(_read(path), str(path))]


def _read(path: Path) -> bytes:
    if not path.is_file():
        raise ValueError(f"--methods: there is no file {path}")
    sys.path.append(str(path.resolve().parent))  # so that it can import its neighbours, as a script can
    return path.read_bytes()


def load_source(source: bytes, filename: str) -> list[type[se.Method]]:
    """The file's methods, each tried out once, so that a mistake is reported now and with its line."""
    module = types.ModuleType(MODULE_PREFIX + Path(filename).stem)
    module.__file__ = filename
    sys.modules[module.__name__] = module
    try:
        code = compile(source, filename, "exec")
        with contextlib.redirect_stdout(sys.stderr):  # its own prints must not spoil --json
            exec(code, vars(module))
    except (Exception, SystemExit) as error:
        raise ValueError(mistake(error) or f"{filename}: {error}") from None
    classes = dict.fromkeys(each for each in vars(module).values() if inspect.isclass(each))
    defined = [kind for kind in classes if issubclass(kind, se.Method) and kind.__module__ == module.__name__]
    # A class with no step that others build on is their base, not a mistake.
    kinds = [kind for kind in defined if not (inspect.isabstract(kind) and kind.__subclasses__())]
    if not kinds:
        raise ValueError(f"{filename} defines no subclass of saddle_engine.Method")
    for kind in kinds:
        try:
            _try_out(kind)
        except Exception as error:
            where = f"{filename}, line {_line_of(kind, source)}"
            raise ValueError(mistake(error) or f"{where}: {kind.__name__}: {error}") from None
    return kinds


def mistake(error: BaseException) -> str | None:
    """The error with its file and line, if it arose in a user's file."""
    if isinstance(error, SyntaxError):
        return f"{error.filename}, line {error.lineno}: {type(error).__name__}: {error.msg}"
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        in_file = frame.f_code.co_filename == frame.f_globals.get("__file__")  # not in generated code
        if in_file and frame.f_globals.get("__name__", "").startswith(MODULE_PREFIX):
            return f"{frame.f_code.co_filename}, line {line}: {type(error).__name__}: {error}"
    return None


def _try_out(kind: type[se.Method]) -> None:
    if inspect.isabstract(kind):
        raise TypeError("it needs a method step(self, oracle, x, y, memory)")
    declares = any(isinstance(value, dataclasses.Field) for value in vars(kind).values())
    if "__dataclass_fields__" not in vars(kind) and (declares or "stepsize" in inspect.get_annotations(kind)):
        raise TypeError("it needs the decorator @dataclass(frozen=True, kw_only=True)")
    if not (kind.key.isidentifier() and kind.key == kind.key.lower()):
        raise ValueError(f"its key {kind.key!r} must be lower-case letters, digits and underscores")
    for field in dataclasses.fields(kind):
        if (
            field.name not in kind.parameters()
            and field.default is field.default_factory is dataclasses.MISSING
        ):
            raise TypeError(f"declare {field.name} with se.parameter(default, low=..., high=...)")
    method = kind.at_defaults()
    game = se.QuadraticGame(coupling=1, curvature=0.1)
    se.analyze(game, method)
    se.simulate(game, method, steps=20, noise=0.1)


def _line_of(kind: type, source: bytes) -> int:
    import ast

    classes = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ClassDef))
    return next((node.lineno for node in classes if node.name == kind.__name__), 1)
