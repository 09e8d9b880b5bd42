"""Fetch Pyodide and its NumPy, pinned and cached."""

import hashlib
import io
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
import urllib.request
import zipfile
from collections.abc import Callable
from pathlib import Path

import platformdirs
from tqdm import tqdm

PYODIDE, NUMPY, PYTHON, ABI = "314.0.8", "2.6.0", "3.14", "2026_0"
LOCK = "pyodide-lock.json"
PYODIDE_FILES = (LOCK, "pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip")
NUMPY_FILE = "numpy.zip"
HOSTED_RELEASE = f"https://cdn.jsdelivr.net/pyodide/v{PYODIDE}/full/"

Files = dict[str, bytes]


def runtime_files(source: str | None, target: str) -> Files:
    """From npm and pip, or from `source`: a folder, or the address of a hosted release."""
    if source is None:
        files = _cached(f"pyodide-{PYODIDE}", lambda: _from_npm(target))
    elif source.startswith(("http://", "https://")):
        files = _cached(hashlib.sha256(source.encode()).hexdigest()[:16], lambda: _from_address(source))
    else:
        files = _from_folder(Path(source))
    return files if NUMPY_FILE in files else files | _cached(f"numpy-{NUMPY}-{ABI}", _numpy_from_pip)


def _cached(name: str, fetch: Callable[[], Files]) -> Files:
    folder = platformdirs.user_cache_path("saddle-playground", appauthor=False, ensure_exists=True)
    path = folder / f"{name}.zip"
    if not zipfile.is_zipfile(path):
        content = zipped(fetch(), zipfile.ZIP_STORED)
        # Moved into place whole, so that an interrupted export leaves no half file behind.
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            (partial := Path(scratch, name)).write_bytes(content)
            partial.replace(path)
    with zipfile.ZipFile(path) as archive:
        return {member: archive.read(member) for member in archive.namelist()}


def zipped(files: Files, compression: int = zipfile.ZIP_DEFLATED) -> bytes:
    """The same files always give the same bytes, and so the same address in a browser's cache."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name in sorted(files):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16  # readable by a web server once unpacked
            archive.writestr(entry, files[name], compression)
    return content.getvalue()


def _from_npm(target: str) -> Files:
    without = f'Without npm, run:\n  saddle-playground export "{target}" --runtime {HOSTED_RELEASE}'
    if not (npm := shutil.which("npm")):
        raise ValueError(f"npm was not found, and export uses it to fetch Pyodide. {without}")
    package = _download(f"Pyodide {PYODIDE} (7 MB) with npm", [npm, "pack", f"pyodide@{PYODIDE}"], without)
    with tarfile.open(fileobj=io.BytesIO(package)) as archive:
        members = {name: archive.extractfile(f"package/{name}") for name in PYODIDE_FILES}
        return {name: member.read() for name, member in members.items() if member}


def _numpy_from_pip() -> Files:
    command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
    command += ["--python-version", PYTHON, "--platform", f"pyemscripten_{ABI}_wasm32", f"numpy=={NUMPY}"]
    advice = f"Without pip, add: --runtime {HOSTED_RELEASE}"
    return {NUMPY_FILE: _trimmed(_download(f"NumPy {NUMPY} (5 MB) with pip", command, advice))}


def _download(what: str, command: list[str], advice: str) -> bytes:
    """The one file that the command saves."""
    print(f"Fetching {what}, once...", file=sys.stderr, flush=True)
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        saved = [path for path in Path(folder).iterdir() if path.suffix in (".tgz", ".whl")]
        if done.returncode or not saved:
            raise ValueError(f"could not fetch {what}:\n{done.stderr.strip()[-600:]}\n{advice}")
        return saved[0].read_bytes()


def _from_folder(folder: Path) -> Files:
    if missing := [name for name in PYODIDE_FILES if not (folder / name).is_file()]:
        raise ValueError(f"--runtime: {folder} is not a Pyodide release: it lacks {', '.join(missing)}")
    files = {name: (folder / name).read_bytes() for name in PYODIDE_FILES}
    _read_lock(files[LOCK])
    wheels = [*folder.glob(NUMPY_FILE), *folder.glob(f"numpy-*{ABI}_wasm32.whl")]
    return files | {NUMPY_FILE: _trimmed(wheels[0].read_bytes())} if wheels else files


def _from_address(address: str) -> Files:
    def get(name: str) -> bytes:
        url = f"{address.rstrip('/')}/{name}"
        try:
            with urllib.request.urlopen(url, timeout=60) as response:
                bar = {"total": response.length, "desc": name}
                with tqdm.wrapattr(response, "read", **bar) as counted:
                    content = b"".join(iter(lambda: counted.read(2**16), b""))
                if response.length:
                    raise ConnectionError("the download was cut short")
                return content
        except OSError as error:
            raise ValueError(f"--runtime: could not fetch {url} ({error})") from error

    files = {LOCK: get(LOCK)}
    numpy = _read_lock(files[LOCK])["packages"]["numpy"]["file_name"]
    files |= {name: get(name) for name in PYODIDE_FILES if name != LOCK}
    try:
        return files | {NUMPY_FILE: _trimmed(get(numpy))}
    except ValueError as error:
        if getattr(error.__cause__, "code", None) != 404:
            raise
        return files  # a core release has no packages, so pip supplies NumPy


def _read_lock(content: bytes) -> dict:
    try:
        lock = json.loads(content)
        found = lock["info"]["abi_version"]
    except (ValueError, KeyError, TypeError):
        raise ValueError(f"--runtime: its {LOCK} is not Pyodide's") from None
    if found != ABI:
        raise ValueError(f"--runtime: this Pyodide has the ABI {found}, not {ABI}; use release {PYODIDE}")
    return lock


def _trimmed(wheel: bytes) -> bytes:
    """NumPy without its tests, stubs and headers: half the unpacking, for every visitor."""
    with zipfile.ZipFile(io.BytesIO(wheel)) as archive:
        needed = [
            name
            for name in archive.namelist()
            if "/licenses/" in name
            or (name.endswith((".py", ".so")) and "/tests/" not in name and "/f2py/" not in name)
        ]
        return zipped({name: archive.read(name) for name in needed})
