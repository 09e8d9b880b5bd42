"""Fetch Pyodide and the packages built for it. Every route gives the same files, checked and cached."""

import hashlib
import io
import shutil
import subprocess
import sys
import tarfile
import tempfile
import urllib.request
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from http.client import HTTPException
from pathlib import Path

import platformdirs
from tqdm import tqdm

from .packs import LIBRARY, PACKAGES, SUFFIX, Files, unpacked

PYODIDE, PYTHON, ABI = "314.0.8", "3.14.2", "2026_0"
WHEELS = {"numpy": "2.6.0", "contourpy": "1.4.0"}
HOSTED_RELEASE = f"https://cdn.jsdelivr.net/npm/pyodide@{PYODIDE}/"
"""It serves the files of the npm package, which are the ones pinned here."""
DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, KeyError, OSError, ValueError)


@dataclass(frozen=True)
class Part:
    download: str
    """The name of the file that it comes in."""
    prefix: str
    """What the paths of its files start with, in the site."""
    digest: str
    """Of those files. A repacked copy, such as another export's, passes the same check as a download."""
    requirement: str = ""
    """For pip. The others are Pyodide's own."""

    @property
    def cached_as(self) -> str:
        return f"{self.digest[:16]}-{self.download}"

    def unpack(self, content: bytes) -> Files:
        if self.download == self.prefix:
            return {self.prefix: content}
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if self.requirement:
                return {PACKAGES + name: archive.read(name) for name in archive.namelist() if _runs(name)}
            return {LIBRARY + name: archive.read(name) for name in archive.namelist() if name[-1] != "/"}


def _wheel(name: str, digest: str) -> Part:
    file = f"{name}-{WHEELS[name]}-cp314-cp314-pyemscripten_{ABI}_wasm32.whl"
    return Part(file, PACKAGES + name, digest, f"{name}=={WHEELS[name]}")


def _runs(name: str) -> bool:
    """Whether a wheel's file is needed: its tests, stubs, headers and Fortran tools are not."""
    unused = any(word in name for word in ("/tests/", "_tests.", "/f2py/"))
    return "/licenses/" in name or (name.endswith((".py", ".so")) and not unused)


PARTS = (
    Part("pyodide.mjs", "pyodide.mjs", "474a326e3598dd98ca1c545b8d58df9178db81a250889860088c52bf5a231c58"),
    Part(
        "pyodide.asm.mjs",
        "pyodide.asm.mjs",
        "3bfdb761d133edf8d1aca1a8b325f678c8747702eeb7e37a0d8fa5ce32dead53",
    ),
    Part(
        "pyodide.asm.wasm",
        "pyodide.asm.wasm",
        "289c735306954d477e998c373ed0d37a31de48539e4567b9ece919b3ca491b14",
    ),
    Part("python_stdlib.zip", LIBRARY, "b19f3d0513b69203b8a6e46c915329dcafcd7c47d6b3ee135217198383897500"),
    _wheel("numpy", "bea40db14949c99205d9a138e2c50bfd3e73373c42a13ca945195c731070f261"),
    _wheel("contourpy", "63fe65884db51d1bc4016404c941a35fce89f4d439a45883020eeb963ebc5e62"),
)


def runtime_files(source: str | None) -> Files:
    """Pyodide comes from `source`, a folder or an address, and otherwise from npm or the hosted release."""
    if source is None or source.startswith(("http://", "https://")):
        parts = [_cached(part, _fetcher(part, source)) for part in PARTS]
    else:
        parts = list(_from_folder(Path(source)))
    _npm_package.cache_clear()
    return {name: content for files in parts for name, content in files.items()}


def digest(files: Files) -> str:
    listing = "".join(f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files))
    return hashlib.sha256(listing.encode()).hexdigest()


def _checked(part: Part, files: Files, origin: object) -> Files:
    if (found := digest(files)) != part.digest:
        raise ValueError(
            f"{part.download} from {origin} is damaged or of another version, so nothing was written. "
            f"Its hash is {found}, not {part.digest}. "
            f"Export needs {part.requirement or f'Pyodide {PYODIDE}'}."
        )
    return files


@contextmanager
def _reading(name: str, origin: object) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise ValueError(f"{name} from {origin} is damaged ({error}), so nothing was written.") from error


def _opened(part: Part, content: bytes, origin: object) -> Files:
    with _reading(part.download, origin):
        files = part.unpack(content)
    return _checked(part, files, origin)


def _cached(part: Part, fetch: Callable[[Part], tuple[bytes, str]]) -> Files:
    folder = platformdirs.user_cache_path("saddle-playground", appauthor=False, ensure_exists=True)
    path = folder / part.cached_as
    try:
        return _opened(part, path.read_bytes(), "the cache")
    except (FileNotFoundError, ValueError):  # not there yet, or left half written
        content, origin = fetch(part)
        files = _opened(part, content, origin)
        path.write_bytes(content)
        return files


def _fetcher(part: Part, address: str | None) -> Callable[[Part], tuple[bytes, str]]:
    if part.requirement:
        return _from_pip
    if address is None and shutil.which("npm"):
        return _from_npm
    return lambda part: _from_address(f"{(address or HOSTED_RELEASE).rstrip('/')}/{part.download}")


def _from_folder(folder: Path) -> Iterator[Files]:
    """A Pyodide release, which may hold the wheels too, or another export's `runtime`."""
    exported: Files = {}
    for path in folder.glob(f"*{SUFFIX}"):
        with _reading(path.name, folder):
            exported |= unpacked(path.read_bytes())
    for part in PARTS:
        if (path := folder / part.download).is_file():
            yield _opened(part, path.read_bytes(), folder)
        elif files := {name: content for name, content in exported.items() if name.startswith(part.prefix)}:
            yield _checked(part, files, folder)
        elif part.requirement:
            yield _cached(part, _from_pip)
        else:
            raise ValueError(f"--runtime: {folder} is not a Pyodide release: it lacks {part.download}")


@cache
def _npm_package() -> bytes:
    command = [str(shutil.which("npm")), "pack", f"pyodide@{PYODIDE}"]
    return _saved_by(command, f"Pyodide {PYODIDE} with npm", f"Without npm, add: --runtime {HOSTED_RELEASE}")


def _from_npm(part: Part) -> tuple[bytes, str]:
    package = io.BytesIO(_npm_package())
    with _reading(part.download, "npm"), tarfile.open(fileobj=package) as archive:
        return (archive.extractfile(f"package/{part.download}") or io.BytesIO()).read(), "npm"


def _from_pip(part: Part) -> tuple[bytes, str]:
    command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
    command += ["--python-version", PYTHON, "--platform", f"pyemscripten_{ABI}_wasm32", part.requirement]
    advice = f"Without pip, put {part.download} beside Pyodide's files, and name that folder with --runtime."
    return _saved_by(command, f"{part.requirement} with pip", advice), "pip"


def _saved_by(command: list[str], what: str, advice: str) -> bytes:
    print(f"Fetching {what}, once...", file=sys.stderr, flush=True)
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        saved = [path for path in Path(folder).iterdir() if path.suffix in (".tgz", ".whl")]
        if done.returncode or not saved:
            raise ValueError(f"could not fetch {what}:\n{done.stderr.strip()[-600:]}\n{advice}")
        return saved[0].read_bytes()


def _from_address(url: str) -> tuple[bytes, str]:
    try:
        with urllib.request.urlopen(url, timeout=60) as response:
            bar = {"total": response.length, "desc": url.rpartition("/")[2]}
            with tqdm.wrapattr(response, "read", **bar) as counted:
                return b"".join(iter(lambda: counted.read(2**16), b"")), url
    except (OSError, HTTPException) as error:
        advice = "With no network, --runtime takes the runtime folder of another export."
        raise ValueError(f"could not fetch {url} ({error}). {advice}") from error
