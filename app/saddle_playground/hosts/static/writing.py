"""Write the site without ever replacing a file that an export did not write."""

import hashlib
import json
import zipfile
from pathlib import Path

from .runtime import Files, zipped

MANIFEST = "saddle-playground-files.json"
"""The digest of each file that an export wrote. A file that was edited since is its editor's."""


def write_folder(folder: Path, files: Files) -> None:
    files = _with_manifest(files)
    written = _read_manifest((folder / MANIFEST).read_bytes()) if (folder / MANIFEST).is_file() else None
    for name, content in files.items():
        path = folder / name
        if path.is_file():
            present = path.read_bytes()
            ours = present == content or (
                written and (name == MANIFEST or written.get(name) == _digest(present))
            )
        else:
            ours = not path.exists() and not any(parent.is_file() for parent in path.parents)
        if not ours or path.is_symlink():
            raise _in_the_way(path)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def write_zip(path: Path, files: Files) -> None:
    if path.is_symlink() or (path.exists() and not _is_untouched_export(path)):
        raise _in_the_way(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(zipped(_with_manifest(files)))


def _is_untouched_export(path: Path) -> bool:
    if not (path.is_file() and zipfile.is_zipfile(path)):
        return False
    with zipfile.ZipFile(path) as archive:
        if MANIFEST not in archive.namelist():
            return False
        present = {name: _digest(archive.read(name)) for name in archive.namelist() if name != MANIFEST}
        return present == _read_manifest(archive.read(MANIFEST))


def _in_the_way(path: Path) -> ValueError:
    return ValueError(
        f"{path} is in the way: export did not write it, or it has been edited since. "
        "Nothing was changed. Move it, or export somewhere else."
    )


def _with_manifest(files: Files) -> Files:
    digests = {name: _digest(content) for name, content in files.items()}
    return files | {MANIFEST: json.dumps({"sha256": digests}, indent=1).encode()}


def _read_manifest(content: bytes) -> dict[str, str] | None:
    try:
        return dict(json.loads(content)["sha256"])
    except (ValueError, KeyError, TypeError):
        return None


def _digest(content: bytes) -> str:
    # Git on Windows rewrites line ends, which is not an edit.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
