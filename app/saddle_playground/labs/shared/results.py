"""One method on a linear problem: its exact figures beside one run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

import saddle_engine as se
from saddle_engine import Status
from saddle_playground.framework.styles import Style

SETTLED = 0.1
"""A run has reached its floor once the expected measurement is this close to it, relatively."""


@dataclass(frozen=True)
class ExactRun:
    style: Style
    method: se.Method
    analysis: se.Analysis
    run: se.Run
    find_sweep: Callable[[], se.Sweep | None] = lambda: None
    """Called only if a plot or a verdict needs it, since it costs more than all the rest."""
    remark: str = ""
    """Why the method could not be tuned as asked."""

    @cached_property
    def sweep(self) -> se.Sweep | None:
        return self.find_sweep()

    @property
    def has_rate(self) -> bool:
        return self.analysis.verdict is not Status.NOT_EXACT

    @property
    def varies(self) -> bool:
        """Its steps are linear but differ, so it has an exact curve and no ρ or J."""
        return not self.has_rate and self.run.exact

    @property
    def at_end(self) -> float:
        return float(self.run.expected_distance[-1])

    @cached_property
    def slope(self) -> float:
        """Of the exact curve on log axes, from the run's second quarter to its last half."""
        squares, steps = np.square(self.run.expected_distance), self.run.steps
        if steps < 4:
            return np.nan
        with np.errstate(all="ignore"):
            ratio = squares[steps // 2 + 1 :].mean() / squares[steps // 4 + 1 : steps // 2 + 1].mean()
            return float(np.log2(ratio) / 2)

    @property
    def converges(self) -> bool:
        return self.analysis.verdict is Status.CONVERGES

    @property
    def floor(self) -> float:
        """σJ. There is none unless the method converges, even without noise."""
        return self.run.noise * self.analysis.J if self.converges else self.analysis.J

    @property
    def steps_to_arrive(self) -> float:
        """About how many take a converging run to its floor or, with none, a thousand times closer."""
        start = float(np.linalg.norm(self.run.start))
        if not (self.converges and start and self.analysis.rho):
            return 0
        return float(np.log(self.floor / start or 1e-3) / np.log(self.analysis.rho))

    @property
    def settled(self) -> bool:
        return self.converges and abs(self.run.expected_measured - self.floor) <= SETTLED * self.floor

    @property
    def forgot_start(self) -> bool:
        """A run that starts as far out as its floor is settled at once, yet may have forgotten nothing."""
        return self.settled and forgets(self.analysis, self.run.steps - self.run.window)


def forgets(analysis: se.Analysis, steps: int) -> bool:
    """Whether a converging method has left little of any start after so many steps."""
    return analysis.rho**steps <= SETTLED


Results = Mapping[str, ExactRun]
