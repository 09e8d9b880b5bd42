import json
import subprocess
import zipfile

import pytest

from driving import EXPORT, hosting
from saddle_playground.cli import main
from saddle_playground.hosts.static import runtime


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """The runtime folder of an earlier export."""
    folder = tmp_path_factory.mktemp("first export")
    subprocess.run([*EXPORT, folder], check=True)
    return folder / "runtime"


@pytest.fixture
def export(release, tmp_path, monkeypatch):
    """Exports with an empty cache, and with neither npm nor a network."""
    monkeypatch.setattr(runtime.platformdirs, "user_cache_path", lambda *_, **__: tmp_path)
    monkeypatch.setenv("PATH", "")
    return lambda folder, *more: main(["export", str(folder), "--runtime", str(release), *more])


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def test_a_second_export_updates_its_own_files_and_keeps_the_others(export, tmp_path):
    site = tmp_path / "my site"
    export(site)
    (site / "notes.txt").write_text("mine")
    first = contents(site)
    (tmp_path / "extra.py").write_text("import saddle_engine as se\nclass Mine(se.GDA): pass")
    export(site, "--methods", str(tmp_path / "extra.py"))
    changed = {name for name, content in contents(site).items() if first[name] != content}
    assert changed == {"index.html", "playground.zip", "saddle-playground-files.json"}


@pytest.mark.parametrize("name", ["index.html", "runtime", "saddle-playground-files.json"])
@pytest.mark.parametrize("edited", [False, True])
def test_it_never_replaces_what_it_did_not_write(export, tmp_path, capsys, name, edited):
    site = tmp_path / "site"
    site.mkdir()
    if edited:
        export(site)
    (site / name / "numpy.zip" if (site / name).is_dir() else site / name).write_text("mine")
    before = contents(site)
    with pytest.raises(SystemExit):
        export(site)
    assert "is in the way" in capsys.readouterr().err
    assert contents(site) == before


def test_zip_is_the_same_site_in_one_file(export, tmp_path):
    export(tmp_path / "folder")
    for _ in range(2):
        export(tmp_path / "week 1.2", "--zip")
    with zipfile.ZipFile(tmp_path / "week 1.2.zip", "a") as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == contents(tmp_path / "folder")
        archive.writestr("notes.txt", "mine")
    with pytest.raises(SystemExit):
        export(tmp_path / "week 1.2", "--zip")


def test_without_npm_the_message_gives_the_command(export, tmp_path, capsys):
    with pytest.raises(SystemExit):
        main(["export", str(tmp_path / "site")])
    assert f'export "{tmp_path / "site"}" --runtime {runtime.HOSTED_RELEASE}' in capsys.readouterr().err
    assert not (tmp_path / "site").exists()


def test_a_hosted_release_is_copied_in_and_cached(export, release, tmp_path):
    hosted = tmp_path / "hosted"
    hosted.mkdir()
    wheel = json.loads((release / runtime.LOCK).read_bytes())["packages"]["numpy"]["file_name"]
    for path in release.iterdir():
        (hosted / (wheel if path.name == runtime.NUMPY_FILE else path.name)).write_bytes(path.read_bytes())
    with hosting(hosted) as host:
        for name in ("first", "second"):
            export(tmp_path / name, "--runtime", host.url)
        assert len(host.requests) == len(runtime.PYODIDE_FILES) + 1
    assert contents(tmp_path / "second" / "runtime") == contents(release)
    assert host.url not in (tmp_path / "second" / "index.html").read_text(encoding="utf-8")


def test_a_folder_that_is_no_release_is_named(export, tmp_path, capsys):
    with pytest.raises(SystemExit):
        export(tmp_path / "site", "--runtime", str(tmp_path))
    assert "lacks pyodide-lock.json" in capsys.readouterr().err
