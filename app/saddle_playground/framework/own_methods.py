"""Load a user's methods from a Python file named on the command line, and say where a mistake in one is.

No other code is ever run.
"""

import codecs
import contextlib
import dataclasses
import inspect
import itertools
import re
import sys
import traceback
import types
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import saddle_engine as se

MODULE_PREFIX = "own_methods."
CLASS_SETTINGS = {
    "name": (str, "text in quotes"),
    "key": (str, "text in quotes"),
    "treats_coordinates_alike": (bool, "True or False"),
}
FOLDERS = re.compile(r"""(?<![^\s'"(])(?:[A-Za-z]:)?[/\\]+(?:[^\s/\\'"()][^/\\'"()\n]*[/\\]+)+""")
"""Those of an absolute path in a message. Visitors have no business with them."""
_loaded = itertools.count()  # two files may have one name


def load_methods(paths: Iterable[Path]) -> list[type[se.Method]]:
    return methods_of((path, _read(path)) for path in paths)


def methods_of(sources: Iterable[tuple[Path, bytes]]) -> list[type[se.Method]]:
    """The files' methods, each tried out once, so that a mistake is reported now and with its line."""
    kinds = [kind for path, source in sources for kind in _methods_in(path, source)]
    for kind in kinds:
        try_out(kind)
    return kinds


def _methods_in(path: Path, source: bytes) -> list[type[se.Method]]:
    sys.path.append(str(path.resolve().parent))  # so that it can import its neighbours, as a script can
    module = types.ModuleType(f"{MODULE_PREFIX}{next(_loaded)}.{path.stem}")
    module.__file__ = str(path.resolve())
    sys.modules[module.__name__] = module
    try:
        code = compile(source, module.__file__, "exec")
        with contextlib.redirect_stdout(sys.stderr):  # its own prints must not spoil --json
            exec(code, vars(module))
    except (Exception, SystemExit) as error:
        raise ValueError(mistake(error) or f"{path.name}: {error}") from None
    classes = dict.fromkeys(each for each in vars(module).values() if inspect.isclass(each))
    defined = [kind for kind in classes if issubclass(kind, se.Method) and kind.__module__ == module.__name__]
    # A class with no step that others build on is their base, not a mistake.
    kinds = [kind for kind in defined if not (inspect.isabstract(kind) and kind.__subclasses__())]
    if not kinds:
        raise ValueError(f"{path.name} defines no subclass of saddle_engine.Method")
    return kinds


def _read(path: Path) -> bytes:
    if not path.is_file():
        raise ValueError(f"--methods: there is no file {path}")
    source = path.read_bytes()
    if source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in source:
        raise ValueError(f"{path.name} is UTF-16 or not text, and Python cannot read it: save it as UTF-8")
    return source


@cache
def try_out(kind: type[se.Method]) -> None:
    """Raises a ValueError that names the place of a mistake, if a short run shows one."""
    if not (inspect.isclass(kind) and issubclass(kind, se.Method)):
        raise ValueError(f"{kind!r} is not a subclass of saddle_engine.Method: pass the class itself")
    for name, (expected, words) in CLASS_SETTINGS.items():
        if not isinstance(value := getattr(kind, name, expected()), expected):
            hint = ": remove the comma after it" if isinstance(value, tuple) and len(value) == 1 else ""
            raise ValueError(f"{place(kind, name)}: {name} must be {words}, not {value!r}{hint}")
    try:
        _check_declarations(kind)
        _run_briefly(kind.at_defaults())
    except (Exception, SystemExit) as error:
        raise ValueError(mistake(error) or f"{place(kind)}: {error}") from None


def _run_briefly(method: se.Method) -> None:
    game = se.QuadraticGame(coupling=1, curvature=0.1)
    with contextlib.redirect_stdout(sys.stderr):
        se.analyze(game, method)
        se.simulate(game, method, steps=20, noise=0.1)


def _check_declarations(kind: type[se.Method]) -> None:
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


def place(kind: type, attribute: str = "") -> str:
    """A class with its file and line, or with the line in it that sets an attribute."""
    try:
        lines, first = inspect.getsourcelines(kind)
    except (OSError, TypeError):  # typed at a prompt or in a notebook
        return kind.__name__
    starts = (rf"\s*{attribute}\s*[:=]", r"\s*class\s")
    found = (n for start in starts for n, line in enumerate(lines, first) if re.match(start, line))
    return f"{Path(inspect.getfile(kind)).name}, line {next(found, first)}: {kind.__name__}"


def mistake(error: BaseException) -> str | None:
    """The error with its file and line, if it arose in a user's file or while a user's method ran."""
    said = FOLDERS.sub("", f"{type(error).__name__}: {getattr(error, 'msg', None) or error}")
    if isinstance(error, SyntaxError) and error.filename and Path(error.filename).is_file():
        return f"{Path(error.filename).name}, line {error.lineno}: {said}"
    frames = list(traceback.walk_tb(error.__traceback__))[::-1]
    running = [
        type(value)
        for frame, _ in frames
        for value in list(frame.f_locals.values())
        if isinstance(value, se.Method) and _is_own(type(value))
    ]
    modules = {base.__module__ for kind in running for base in kind.__mro__ if _is_own(base)}
    for frame, line in frames:
        module, file = frame.f_globals.get("__name__", ""), frame.f_code.co_filename
        generated = file == "<string>"  # a dataclass's own methods
        if not generated and (module in modules or module.startswith(MODULE_PREFIX)):
            return f"{Path(file).name}, line {line}: {said}"
    # The step itself got through, and what it returned was of no use.
    return f"{place(running[0])}: {said}" if running else None


def _is_own(kind: type) -> bool:
    return issubclass(kind, se.Method) and not kind.__module__.startswith("saddle_engine.")
