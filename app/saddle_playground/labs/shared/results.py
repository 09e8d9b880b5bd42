"""One method on a linear problem: its exact figures beside one run."""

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
    sweep: se.Sweep | None
    remark: str = ""
    """Why the method could not be tuned as asked."""

    @property
    def exact(self) -> bool:
        return self.analysis.verdict is not Status.NOT_EXACT

    @property
    def converges(self) -> bool:
        return self.analysis.verdict is Status.CONVERGES

    @property
    def floor(self) -> float:
        """σJ. There is none unless the method converges, even without noise."""
        return self.run.noise * self.analysis.J if self.converges else self.analysis.J

    @cached_property
    def arrival(self) -> int:
        """The last iteration at which the run is expected to be far from its floor."""
        if not (self.converges and self.floor):
            return self.run.steps
        return int(
            np.flatnonzero(abs(self.run.expected_distance - self.floor) > self.floor / 2).max(initial=0)
        )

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


Results = dict[str, ExactRun]
