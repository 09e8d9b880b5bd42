"""Start the playground, or test it, from a fresh clone. It needs only Python 3.11+ and pip.

python run.py [OPTIONS]       saddle-playground, with the same options and commands
python run.py test [OPTIONS]  the tests; the options go to pytest

What either needs is installed in .venv, once.
"""

import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

OLDEST = (3, 11)
if sys.version_info < OLDEST:  # this file keeps to syntax that Python 3.6 reads, so that it gets here
    sys.exit(
        f"Saddle Playground needs Python 3.11 or later, and {sys.executable} is {sys.version.split()[0]}. "
        "Run this with a newer one, as in: python3.11 run.py"
    )

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = str(ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def runs(*arguments: str) -> bool:
    """Whether the Python in .venv gets through these."""
    try:
        return subprocess.run([PYTHON, "-I", *arguments], capture_output=True).returncode == 0
    except OSError:
        return False


def fault() -> str:
    """Why nothing can be installed in .venv, if that is so."""
    if not runs("-c", "import sys; assert sys.prefix != sys.base_prefix"):
        return "it is half made, or the Python that made it is gone"
    if not runs("-c", f"import sys; assert sys.version_info >= {OLDEST}"):
        return "it was made by a Python older than 3.11"
    return "" if runs("-m", "pip", "--version") else "it has no working pip"


def create_environment() -> None:
    if not importlib.util.find_spec("ensurepip"):
        sys.exit(
            f"{sys.executable} cannot make .venv: it lacks the module ensurepip. On Debian or Ubuntu, "
            f"run `sudo apt install python3.{sys.version_info[1]}-venv`, and then this command again."
        )
    if ENVIRONMENT.exists():
        shutil.rmtree(ENVIRONMENT)
    subprocess.run([sys.executable, "-m", "venv", str(ENVIRONMENT)], check=True)


def install(target: str) -> None:
    """Skipped if nothing has changed, so that a later start needs no network."""
    stamp = ENVIRONMENT / f"installed{target}"
    wanted = str(ROOT).encode() + (ROOT / "pyproject.toml").read_bytes()
    if stamp.is_file() and stamp.read_bytes() == wanted and runs("-c", "import saddle_playground"):
        return
    cause = fault()
    if cause:
        if ENVIRONMENT.exists():
            print(f".venv has to be made again: {cause}.", file=sys.stderr, flush=True)
        create_environment()
    print("Installing into .venv, which takes a minute or two the first time...", file=sys.stderr, flush=True)
    subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", "--editable", target], cwd=ROOT, check=True)
    stamp.write_bytes(wanted)


def install_programs() -> None:
    """Chromium, and npm where that is easy. Without npm the tests take Pyodide from its hosted release."""
    in_container = hasattr(os, "geteuid") and os.geteuid() == 0 and shutil.which("apt-get")
    missing = [program for program in ("chromium", "npm") if not shutil.which(program)]
    if in_container and missing:
        # A bare container lacks the libraries that Playwright's own Chromium needs. Debian's brings them.
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        subprocess.run(["apt-get", "install", "-qq", "-y", *missing], check=False)
    if not shutil.which("chromium"):
        libraries = ["--with-deps"] if in_container else []
        subprocess.run([PYTHON, "-m", "playwright", "install", "chromium", *libraries], check=True)


def main(arguments: list[str]) -> int:
    if arguments[:1] != ["test"]:
        install(".")
        return subprocess.call([PYTHON, "-m", "saddle_playground", *arguments])
    install(".[dev]")
    install_programs()
    return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except subprocess.CalledProcessError as error:
        sys.exit(f"Setting up failed at: {' '.join(error.cmd)}")
    except OSError as error:
        sys.exit(f"Setting up failed: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
