"""Start the playground, or test it, from a fresh clone. It needs only Python 3.11+ and pip.

python run.py [OPTIONS]       saddle-playground, with the same options and commands
python run.py test [OPTIONS]  every test; the options go to pytest

What either needs is installed in .venv, once.
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = str(ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def install(target: str) -> None:
    """Skipped if nothing has changed, so that a later start needs no network."""
    stamp = ENVIRONMENT / f"installed{target}"
    wanted = str(ROOT).encode() + (ROOT / "pyproject.toml").read_bytes()
    if stamp.is_file() and stamp.read_bytes() == wanted:
        return
    print("Installing into .venv, which takes a minute or two the first time...", file=sys.stderr, flush=True)
    if not Path(PYTHON).exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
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
    except KeyboardInterrupt:
        sys.exit(130)
