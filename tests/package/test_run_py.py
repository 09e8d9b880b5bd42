"""run.py, with real virtual environments, in a clone whose project installs with no network."""

import os
import runpy
import shutil
import subprocess
import sys
import venv

import pytest

from manual import ROOT

PROJECT = {
    "pyproject.toml": '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
    "app/saddle_playground.py": "import sys\nprint('started', *sys.argv[1:])\n",
    "backend.py": """
import os, zipfile

def build_editable(folder, config_settings=None, metadata_directory=None):
    name = "tiny-1-py3-none-any.whl"
    with zipfile.ZipFile(os.path.join(folder, name), "w") as wheel:
        wheel.writestr("tiny.pth", os.path.abspath("app"))
        wheel.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: tiny\\nVersion: 1\\n")
        wheel.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr("tiny-1.dist-info/RECORD", "")
    return name
""",
}
OLD_PYTHON = "import sys; sys.version_info, sys.version = (3, 10, 13), '3.10.13 (main)'"
NO_ENSUREPIP = "import sys; sys.modules['ensurepip'] = None"


@pytest.fixture
def clone(tmp_path):
    folder = tmp_path / "my clone"
    (folder / "app").mkdir(parents=True)
    for name, text in PROJECT.items():
        (folder / name).write_text(text)
    shutil.copy(ROOT / "run.py", folder)
    return folder


def start(clone, on="pass"):
    script = f"{on}; import runpy; runpy.run_path('run.py', run_name='__main__')"
    environment = os.environ | {"PYTHONPATH": "", "PIP_NO_INDEX": "1"}
    command = [sys.executable, "-c", script, "--share"]
    return subprocess.run(command, cwd=clone, env=environment, capture_output=True, text=True)


def without_pip(clone):
    """What a Python that lacks ensurepip leaves behind. Returns its site-packages."""
    venv.create(clone / ".venv", symlinks=os.name != "nt")
    return next((clone / ".venv").rglob("site-packages"))


@pytest.mark.parametrize(
    ("python", "cause"), [(OLD_PYTHON, "is 3.10.13"), (NO_ENSUREPIP, "sudo apt install python3.")]
)
def test_an_unfit_python_is_named_and_leaves_nothing_behind(clone, python, cause):
    done = start(clone, on=python)
    assert done.returncode == 1 and cause in done.stderr and "Traceback" not in done.stderr
    assert not (clone / ".venv").exists()


def test_each_fault_of_an_environment_is_named(clone):
    fault = runpy.run_path(str(clone / "run.py"))["fault"]
    packages = without_pip(clone)
    (packages / "pip").mkdir()  # its installation was cut short
    assert "no working pip" in fault()
    (packages / "old.pth").write_text(OLD_PYTHON)
    assert "older than 3.11" in fault()
    (clone / ".venv" / "pyvenv.cfg").unlink()
    assert "half made" in fault()


def test_a_broken_environment_is_made_again_once_that_is_possible(clone):
    without_pip(clone)
    assert "ensurepip" in start(clone, on=NO_ENSUREPIP).stderr
    mended = start(clone)
    assert mended.stdout == "started --share\n" and "no working pip" in mended.stderr
    again = start(clone)
    assert (again.stdout, again.stderr) == ("started --share\n", "")
    # An upgrade of the system's Python leaves the environment with no packages.
    shutil.rmtree(next((clone / ".venv").rglob("site-packages")))
    assert "has to be made again" in start(clone, on=NO_ENSUREPIP).stderr
