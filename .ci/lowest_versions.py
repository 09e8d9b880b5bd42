"""Print pip constraints that hold each runtime dependency to the lowest version that is allowed."""

import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
print(*(requirement.replace(">=", "==") for requirement in project["dependencies"]), sep="\n")
