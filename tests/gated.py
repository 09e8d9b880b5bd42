"""A user's method that a test can hold up or crash, so that slow work needs no timing."""

METHOD = """import os, time
from dataclasses import dataclass
from pathlib import Path
import numpy as np
import saddle_engine as se

GATE = Path(__file__).with_name("gate")

@dataclass(frozen=True, kw_only=True)
class Gated(se.Method):
    stepsize: float
    def step(self, oracle, x, y, memory):
        if np.all(self.stepsize == 0.125):
            while not GATE.exists():
                time.sleep(0.01)
        if np.all(self.stepsize == 0.375):
            os._exit(1)
        return x - self.stepsize * np.tanh(oracle.grad_x(x, y)), y, None
"""
WAITS, CRASHES = "0.125", "0.375"
"""Stepsizes."""


def write_gated(folder):
    """The method's file, and the file that lets it through once it exists."""
    (folder / "gated.py").write_text(METHOD)
    return folder / "gated.py", folder / "gate"
