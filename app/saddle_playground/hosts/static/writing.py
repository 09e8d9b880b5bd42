"""Write the site whole or not at all, and never over a file that an export did not write."""

import contextlib
import hashlib
import io
import json
import os
import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path

from .packs import Files

MANIFEST = "saddle-playground-files.json"
"""The digest of each file that an export wrote. A file that was edited since is its editor's."""
SCRATCH = ".saddle-playground-unfinished"


def write_folder(folder: Path, files: Files) -> None:
    """The old site works until its pages are replaced, each in one step, and those come last."""
    written = _written(folder)
    for name, content in files.items():
        path = folder / name
        if path.is_file():
            ours = name in written or path.read_bytes() == content
        else:
            ours = not path.exists() and not any(parent.is_file() for parent in path.parents)
        if not ours or path.is_symlink():
            raise _in_the_way(path)

    # While both sites' files are there, the manifest owns both, so that a retry can take either away.
    steps = [(MANIFEST, _manifest(files, replacing=written))]
    steps += sorted(files.items(), key=lambda file: file[0].endswith(".html"))
    with _scratch(folder) as scratch:
        moves = [
            (_saved(scratch / str(n), content), folder / name) for n, (name, content) in enumerate(steps)
        ]
        manifest = _saved(scratch / MANIFEST, _manifest(files))
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
        for name in written.keys() - files.keys():
            (folder / name).unlink()
        manifest.replace(folder / MANIFEST)


def write_zip(path: Path, files: Files) -> None:
    if path.is_symlink() or (path.exists() and not _is_untouched_export(path)):
        raise _in_the_way(path)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        # Each is dated now: browsers keep a page for longer the older it looks.
        for name, file in (files | {MANIFEST: _manifest(files)}).items():
            archive.writestr(name, file)
            archive.getinfo(name).external_attr = 0o100644 << 16  # readable by a web server once unpacked
    with _scratch(path.parent) as scratch:
        _saved(scratch / path.name, content.getvalue()).replace(path)


@contextlib.contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    """On the same disk as `folder`, and by a fixed name, so that it clears what a killed export left."""
    (scratch := folder / SCRATCH).mkdir(parents=True, exist_ok=True)
    try:
        yield scratch
    except OSError as error:
        reason = error.strerror or error
        raise ValueError(f"could not write to {folder} ({reason}). An earlier export still works.") from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _saved(path: Path, content: bytes) -> Path:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())  # some disks say only now that they are full
    return path


def _written(folder: Path) -> dict[str, str]:
    """The digest of each file in the folder that is still as an export wrote it."""
    path = folder / MANIFEST
    if not path.exists() and not path.is_symlink():
        return {}
    listed = _read_manifest(path.read_bytes()) if path.is_file() and not path.is_symlink() else None
    if listed is None:
        raise _in_the_way(path)
    inside = folder.resolve()
    return {
        name: digest
        for name, digest in listed
        if (file := folder / name).is_file()
        and file.resolve().is_relative_to(inside)
        and _digest(file.read_bytes()) == digest
    }


def _is_untouched_export(path: Path) -> bool:
    if not (path.is_file() and zipfile.is_zipfile(path)):
        return False
    with zipfile.ZipFile(path) as archive:
        if MANIFEST not in archive.namelist():
            return False
        present = {name: _digest(archive.read(name)) for name in archive.namelist() if name != MANIFEST}
        return set(present.items()) == _read_manifest(archive.read(MANIFEST))


def _in_the_way(path: Path) -> ValueError:
    return ValueError(
        f"{path} is in the way: export did not write it, or it has been edited since. "
        "Nothing was changed. Move it, or export somewhere else."
    )


def _manifest(files: Files, **more: dict[str, str]) -> bytes:
    digests = {name: _digest(content) for name, content in files.items()}
    return json.dumps({"sha256": digests, **more}, indent=1).encode()


def _read_manifest(content: bytes) -> set[tuple[str, str]] | None:
    try:
        manifest = json.loads(content)
        return {*manifest["sha256"].items(), *manifest.get("replacing", {}).items()}
    except (ValueError, KeyError, TypeError, AttributeError):
        return None


def _digest(content: bytes) -> str:
    # Git on Windows rewrites line ends, which is not an edit.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
