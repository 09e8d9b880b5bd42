"""Refuse a method file that works on this computer and would fail in a student's browser."""

import ast
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterator
from importlib.machinery import ModuleSpec
from pathlib import Path

from saddle_playground.framework.own_methods import load_methods

BUILT_IN = """
    array atexit binascii builtins cmath errno faulthandler fcntl gc itertools marshal math mmap posix pyexpat
    select sys termios time unicodedata zlib
"""
"""The public modules that are compiled into Pyodide, and so have no file."""
RULE = (
    "On the static site a method has only its own file, NumPy, saddle_engine and the standard library. "
    "Nothing was written."
)


def check_portable(path: Path, shipped: Collection[str]) -> None:
    """`shipped` holds the top-level modules that the site has files for."""
    available = {*shipped, *BUILT_IN.split()}
    for line, module in _imports(ast.parse(path.read_bytes())):
        if module.partition(".")[0] not in available:
            raise ValueError(f"{path}, line {line}: it imports {module}. {RULE}")
    # Reading cannot tell what the file opens, or imports by a computed name, so it is also run on its own.
    with tempfile.TemporaryDirectory() as folder:
        (alone := Path(folder, f"{path.stem}.py")).write_bytes(path.read_bytes())
        command = [sys.executable, "-X", "utf8", "-P", "-m", __name__, alone.name, *available]
        done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        cause = (done.stdout or done.stderr).strip().replace(alone.name, str(path), 1)
        raise ValueError(f"{cause.removesuffix('.')}. {RULE}")


def _imports(node: ast.AST) -> Iterator[tuple[int, str]]:
    """Those that the site might run and that the file cannot do without."""
    children = list(ast.iter_child_nodes(node))
    match node:
        case ast.Import():
            yield from ((node.lineno, alias.name) for alias in node.names)
        case ast.ImportFrom():
            yield node.lineno, "." * node.level + (node.module or "")
        case ast.If() if ast.unparse(node.test).endswith(("__name__ == '__main__'", "TYPE_CHECKING")):
            children = [*node.orelse]
        case ast.Try() if any(map(_forgives, node.handlers)):
            children = [child for child in children if child not in node.body]
    for child in children:
        yield from _imports(child)


def _forgives(handler: ast.ExceptHandler) -> bool:
    caught = ast.unparse(handler.type) if handler.type else "Exception"
    return any(name in caught for name in ("ImportError", "ModuleNotFoundError", "Exception"))


class _Only:
    def __init__(self, available: Collection[str]) -> None:
        self.available = {*available, *sys.stdlib_module_names}  # this platform's library has its own helpers

    def find_spec(self, module: str, *_: object) -> ModuleSpec | None:
        if module.partition(".")[0] not in self.available and not module.startswith("_"):
            raise ModuleNotFoundError(f"No module named {module!r}", name=module)
        return None


if __name__ == "__main__":
    sys.meta_path.insert(0, _Only(sys.argv[2:]))
    try:
        load_methods([Path(sys.argv[1])])
    except ValueError as error:
        print(error)
        sys.exit(1)
