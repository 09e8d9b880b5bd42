"""The race's numbers: one entry per method, which the table, the plots and the captions all read."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

import saddle_engine as se
from saddle_playground.labs.shared.results import ExactRun


class Stage(NamedTuple):
    first: int
    last: int
    floor: float


@dataclass(frozen=True, kw_only=True)
class Racer(ExactRun):
    steady: se.Analysis
    """Of the method at its first stepsize, with no schedule or average."""
    iterate: se.Run | None
    """The run that is averaged, if `run` is an average."""

    @cached_property
    def steady_floor(self) -> float:
        return self.run.noise * self.steady.J if math.isfinite(self.steady.J) else self.steady.J

    def limit_after(self, gradients: float) -> float:
        """0 if there is none."""
        limit = self.run.noise * self.run.game.noise_limit / math.sqrt(gradients or 1)
        return limit if math.isfinite(limit) else 0

    @property
    def limit(self) -> float:
        return self.limit_after(self.run.gradients[-1])

    @cached_property
    def stages(self) -> list[Stage]:
        """There are none unless the stepsize is halved in stages, and a constant one has a floor."""
        staged, steps = se.without_average(self.method), self.run.steps
        if not (isinstance(staged, se.Staged) and 0 < self.steady_floor < math.inf):
            return []
        firsts = np.flatnonzero(np.diff(staged.factor(np.arange(steps)), prepend=0))
        floors = self.run.noise * se.analyze(self.run.game, staged.at(firsts)).J
        return list(map(Stage, firsts.tolist(), [*firsts[1:].tolist(), steps], floors))

    @cached_property
    def arrival(self) -> int:
        """The iteration from which the noise, and not the start, decides where the run is."""
        run = self.run
        if self.converges and self.floor:
            return int(
                np.flatnonzero(abs(run.expected_distance - self.floor) > self.floor / 2).max(initial=0)
            )
        if self.iterate or not (self.varies and run.noise):
            return run.steps
        strays = (run.distance[0] < run.expected_distance / 2) & np.isfinite(run.expected_distance)
        return int(np.flatnonzero(strays).min(initial=run.steps))


@dataclass(frozen=True, kw_only=True)
class Unfinished(Racer):
    """A run as far as it has got, of which nothing else is known yet."""

    @property
    def varies(self) -> bool:
        return False


Results = dict[str, Racer]
