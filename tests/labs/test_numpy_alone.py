"""A browser has NumPy and contourpy, and neither SciPy nor pandas."""

import subprocess
import sys

import pytest

from saddle_playground.labs.catalogue import LABS

EVERY_PRESET = """
import sys

sys.modules.update(scipy=None, pandas=None)  # importing either now fails

from saddle_playground.labs.catalogue import Catalogue

lab = Catalogue().lab(sys.argv[1])
for preset in lab.presets:
    state = lab.read_keywords({"preset": preset.key})
    *_, last = lab.frames(state)
    assert last.progress is None and preset.holds(state, last.results), preset.key
print(len(lab.presets))
"""


@pytest.mark.parametrize("lab", LABS)
def test_every_preset_needs_only_numpy(lab):
    done = subprocess.run([sys.executable, "-c", EVERY_PRESET, lab], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) > 0
