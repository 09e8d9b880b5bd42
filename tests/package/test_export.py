import errno
import hashlib
import json
import os
import shutil
import sys
import time
import zipfile
from pathlib import Path

import pytest

from driving import hosting
from saddle_playground.cli import main
from saddle_playground.hosts.static import runtime
from saddle_playground.hosts.static.contents import importable, python_files
from saddle_playground.hosts.static.portable import check_portable
from saddle_playground.hosts.static.writing import MANIFEST, write_folder, write_zip

OLD = {"index.html": b"uses a", "runtime/a.bin": b"a", "runtime/both.bin": b"both"}
NEW = {"index.html": b"uses b", "runtime/b.bin": b"b", "runtime/both.bin": b"both"}
METHOD = "import saddle_engine as se\nclass Mine(se.GDA): pass\n"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def files():
    return runtime.runtime_files(None)


@pytest.fixture(scope="module")
def downloads(files):
    """Where each pinned download is cached."""
    cache = runtime.platformdirs.user_cache_path("saddle-playground", appauthor=False)
    return {part: cache / part.cached_as for part in runtime.PARTS}


@pytest.fixture
def release(downloads, tmp_path, monkeypatch):
    """The folder of a Pyodide release, on a computer with no npm that has fetched the wheels alone."""
    cache, folder = tmp_path / "cache", tmp_path / "release"
    cache.mkdir(), folder.mkdir()
    for part, path in downloads.items():
        shutil.copy(path, cache if part.requirement else folder / part.download)
    monkeypatch.setattr(runtime.platformdirs, "user_cache_path", lambda *_, **__: cache)
    monkeypatch.setenv("PATH", "")
    return folder


def test_without_npm_the_plain_command_takes_the_hosted_release(release, files, tmp_path, monkeypatch):
    with hosting(release) as host:
        monkeypatch.setattr(runtime, "HOSTED_RELEASE", host.url)
        main(["export", str(tmp_path / "playground"), "--zip"])
        assert runtime.runtime_files(None) == files
        assert len(host.requests) == 4  # the second time, all came from the cache

    with zipfile.ZipFile(tmp_path / "playground.zip") as archive:
        assert not [name for name in archive.namelist() if name.endswith(".zip")]
        archive.extractall(tmp_path / "site")
    assert host.url not in (tmp_path / "site/index.html").read_text("utf-8")
    notices = (tmp_path / "site/THIRD-PARTY-NOTICES.txt").read_text("utf-8")
    for name in (
        "Pyodide 314",
        "CPython 3.14",
        "NumPy 2.6",
        "contourpy 1.4",
        "BokehJS 3",
        "charset-normalizer 3",
    ):
        assert f"\n{name}" in notices
    for holder in ("Mozilla", "Python Software", "NumPy Developers", "ContourPy Dev", "Anaconda", "TAHRI"):
        assert holder in notices

    shutil.rmtree(tmp_path / "cache")  # so another export's runtime must serve by itself
    assert runtime.runtime_files(str(tmp_path / "site/runtime")) == files


def test_a_release_with_another_numpy_still_gives_the_pinned_one(release, files):
    (release / "numpy-2.4.6-cp314-cp314-pyemscripten_2026_0_wasm32.whl").write_bytes(b"another")
    assert runtime.runtime_files(str(release)) == files


@pytest.mark.parametrize("name", ["pyodide.asm.wasm", "python_stdlib.zip"])
def test_a_wrong_download_is_refused_and_not_cached(release, files, name):
    right = (release / name).read_bytes()
    (release / name).write_bytes(right[:-100])
    with hosting(release) as host:
        for source in (host.url, str(release)):
            with pytest.raises(ValueError, match=f"{name} from .* is damaged"):
                runtime.runtime_files(source)
        (release / name).write_bytes(right)
        assert runtime.runtime_files(host.url) == files


def test_a_damaged_cache_is_fetched_again(release, files, tmp_path):
    (tmp_path / "cache" / runtime.PARTS[0].cached_as).write_bytes(b"half")
    with hosting(release) as host:
        assert runtime.runtime_files(host.url) == files


def test_a_folder_that_is_no_release_is_named(tmp_path, capsys):
    with pytest.raises(SystemExit):
        main(["export", str(tmp_path / "site"), "--runtime", str(tmp_path)])
    assert "lacks pyodide.mjs" in capsys.readouterr().err
    assert not (tmp_path / "site").exists()


def test_a_second_export_replaces_its_own_files_and_keeps_the_others(tmp_path):
    write_folder(tmp_path, OLD | {"runtime/edited.bin": b"ours"})
    mine = {"notes.txt": b"mine", "runtime/edited.bin": b"mine now"}
    for name, content in mine.items():
        (tmp_path / name).write_bytes(content)
    write_folder(tmp_path, NEW)
    assert contents(tmp_path) == NEW | mine


def test_it_takes_over_an_export_of_the_first_release(tmp_path):
    old = {"index.html": b"old", "playground.zip": b"old"}
    for name, content in old.items():
        (tmp_path / name).write_bytes(content)
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in old.items()}
    (tmp_path / MANIFEST).write_text(json.dumps({"sha256": digests}))
    write_folder(tmp_path, NEW)
    assert contents(tmp_path) == NEW


@pytest.mark.parametrize("name", ["index.html", "runtime", MANIFEST])
@pytest.mark.parametrize("edited", [False, True])
def test_it_never_replaces_what_it_did_not_write(tmp_path, name, edited):
    if edited:
        write_folder(tmp_path, OLD)
    (tmp_path / name / "both.bin" if (tmp_path / name).is_dir() else tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(ValueError, match="is in the way"):
        write_folder(tmp_path, NEW)
    assert contents(tmp_path) == before


def failing(monkeypatch, error, after):
    """Lets so many writes, moves and removals happen, and fails the next."""
    steps = iter(range(after))

    def guarded(act):
        def step(*arguments):
            if next(steps, None) is None:
                raise error
            return act(*arguments)

        return step

    for owner, name in ((os, "fsync"), (Path, "replace"), (Path, "unlink")):
        monkeypatch.setattr(owner, name, guarded(getattr(owner, name)))


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
@pytest.mark.parametrize("after", range(11))
def test_stopped_at_any_step_it_leaves_a_working_site_and_can_retry(tmp_path, monkeypatch, error, after):
    write_folder(tmp_path, OLD)
    with monkeypatch.context() as patch, pytest.raises((KeyboardInterrupt, ValueError)):
        failing(patch, error, after)
        write_folder(tmp_path, NEW)
    left = contents(tmp_path).items()
    assert OLD.items() <= left or NEW.items() <= left
    newer = {"index.html": b"uses c", "runtime/c.bin": b"c"}
    write_folder(tmp_path, newer)
    assert contents(tmp_path) == newer


def test_a_zip_is_dated_now_and_replaced_whole(tmp_path, monkeypatch):
    path, began = tmp_path / "week 1.zip", time.localtime(time.time() - 2)[:6]
    write_zip(path, OLD)
    before = contents(tmp_path)
    with monkeypatch.context() as patch, pytest.raises(ValueError, match="No space left"):
        failing(patch, OSError(errno.ENOSPC, "No space left on device"), 0)
        write_zip(path, NEW)
    assert contents(tmp_path) == before

    write_zip(path, NEW)
    with zipfile.ZipFile(path, "a") as archive:
        assert {name: archive.read(name) for name in archive.namelist() if name != MANIFEST} == NEW
        assert all(entry.date_time >= began for entry in archive.infolist())
        assert {entry.external_attr >> 16 for entry in archive.infolist()} == {0o100644}
        archive.writestr("notes.txt", "mine")
    with pytest.raises(ValueError, match="is in the way"):
        write_zip(path, NEW)


@pytest.mark.parametrize(
    "lines, message",
    [
        ("from scipy.linalg import solve", "line 3: it imports scipy.linalg"),
        ("import neighbour", "line 3: it imports neighbour"),
        ("def rarely():\n    import pandas", "line 4: it imports pandas"),
        ("def rarely():\n    import tkinter", "line 4: it imports tkinter"),
        ("__import__('sci' + 'py')", "line 3: ModuleNotFoundError"),
        ("open(__file__.replace('mine', 'neighbour')).close()", "line 3: FileNotFoundError"),
    ],
)
def test_a_method_that_would_fail_in_the_browser_is_refused(tmp_path, capsys, monkeypatch, lines, message):
    monkeypatch.setattr("sys.path", [*sys.path])
    (tmp_path / "neighbour.py").write_text("")
    (tmp_path / "mine.py").write_text(METHOD + lines)
    with pytest.raises(SystemExit):
        main(["export", str(tmp_path / "site"), "--methods", str(tmp_path / "mine.py")])
    assert f"{tmp_path / 'mine.py'}, {message}" in capsys.readouterr().err
    assert not (tmp_path / "site").exists()


def test_imports_that_the_site_has_or_never_needs_pass(tmp_path, files):
    lines = [
        "import math, sqlite3, xml.dom, numpy.fft, typing",
        "try:\n    import scipy\nexcept ImportError:\n    scipy = None",
        "if typing.TYPE_CHECKING:\n    import pandas",
        "if __name__ == '__main__':\n    import matplotlib",
    ]
    (path := tmp_path / "mine.py").write_text(METHOD + "\n".join(lines))
    shipped = importable(files) | {"saddle_engine"}
    check_portable(path, shipped)
    with pytest.raises(ValueError, match="it imports sqlite3"):
        check_portable(path, shipped - {"sqlite3"})


def test_the_plots_for_notebooks_stay_out_of_a_site():
    names = list(python_files({}, []))
    assert [name for name in names if name.endswith("saddle_playground/labs/race/plot_data.py")]
    assert not [name for name in names if "saddle_playground/plots/" in name]
