"""The lab's numbers, filled in as the work gets done. The table, the plots and the captions all read them."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

import saddle_engine as se
from saddle_engine.core.arguments import Array
from saddle_engine.tuning.certificate import explicit
from saddle_engine.tuning.design import FASTEST_TRACED
from saddle_engine.tuning.landscape import Work, finish
from saddle_playground.framework.frame import decades
from saddle_playground.framework.registry import Registry
from saddle_playground.framework.styles import GREY, Style
from saddle_playground.labs.shared.games import game_of

from .maps import Chart, charted, window_for
from .searches import FIRST_FRAME, Plan, Point, analysed, certified_curve, designed, plan_for, traced
from .state import FrontierState

T = TypeVar("T")
CERTIFIED = Style("SAPD, certified", GREY, "hex")
FASTEST_CERTIFIED = 1e-3
"""With no coupling any rate can be certified, and a rate of 0 would take an infinite stepsize."""


@dataclass
class Row:
    style: Style
    plan: Plan | None
    obstacle: str = ""
    """Why there will be no point."""
    point: Point | None = None
    frontier: se.Frontier | None = None

    @property
    def pending(self) -> bool:
        return not (self.point or self.obstacle)

    def least_cost(self, rate: float) -> float:
        """The frontier's J at a rate, between its points."""
        assert self.frontier
        return float(np.exp(self._between(rate, np.log(self.frontier.cost))))

    def guess(self, rate: float) -> Point | None:
        """A stand-in, from the frontier, for a design that is still being searched for."""
        if not (self.plan and self.frontier and self.frontier.methods):
            return None
        landscape = self.plan.landscape
        path = np.array([landscape.position(method) for method in self.frontier.methods])
        method = landscape.method(np.array([self._between(rate, axis) for axis in path.T]))
        return Point(
            method, float(np.clip(rate, *self.frontier.rate[[0, -1]])), self.least_cost(rate), "converges"
        )

    def _between(self, rate: float, values: Array) -> float:
        assert self.frontier
        return float(np.interp(-np.log1p(-rate), -np.log1p(-self.frontier.rate), values))


class Results:
    """Starts with what is remembered or quick. `work` does the rest."""

    def __init__(self, registry: Registry, state: FrontierState) -> None:
        self.registry, self.state, self.game = registry, state, game_of(state)
        shown = registry.in_order(*state.methods, state.method)
        self.rows = {key: self._row(registry.styles[key], registry.kinds[key]) for key in shown}
        self.chosen = self.rows[state.method]
        self.slowest = 1 - 1 / decades(1, max(1e4, 1.5 / (1 - state.rate)))[1]
        self.chart: Chart | None = None

        self.certified = self._row(CERTIFIED, se.SAPD) if state.certificate else None
        self.best_certified = (
            max(se.best_certified_rate(self.game), FASTEST_CERTIFIED) if self.certified else 1
        )
        self.certified_curve: Array | None = None
        if self.certified and (self.best_certified > 1 - 1e-10 or min(self.game.curvature) < 1e-50):
            self.certified.obstacle, self.best_certified = "needs more curvature in x and y", 1
        for _ in self._gather(waits=False):
            pass

    @property
    def listed(self) -> list[Row]:
        return [*self.rows.values(), *filter(None, [self.certified])]

    @property
    def guaranteed(self) -> float:
        return max(self.state.rate, self.best_certified)

    @property
    def has_map(self) -> bool:
        return bool(self.chosen.plan and self.chosen.plan.landscape.declared)

    def shown_point(self, row: Row) -> Point | None:
        return row.guess(self.state.rate) if row.pending and self.state.designs else row.point

    def present(self) -> se.Method | None:
        """The chosen method as it is now set, or as nearly as is known."""
        if not self.state.designs:
            return self.registry.method(self.state.method, self.state)
        point = self.shown_point(self.chosen)
        return point.method if point else None

    def present_or_set(self) -> Array:
        """Its position. If it has none, the sliders still place any parameters that the map does not show."""
        assert self.chosen.plan
        return self.chosen.plan.landscape.position(
            self.present() or self.registry.method(self.state.method, self.state)
        )

    def work(self) -> Generator[tuple[str, float], None, None]:
        """Yields what is being done, and the fraction of the whole that is finished."""
        for text in self._gather(waits=True):
            done = [not row.pending for row in self.listed] + [bool(self.chart)]
            done += [bool(row.frontier) for row in self.rows.values() if row.plan]
            yield text, sum(done) / len(done)

    def _row(self, style: Style, kind: Any) -> Row:
        plan = plan_for(self.game, kind, self.state.per_gradient)
        return Row(style, plan) if isinstance(plan, Plan) else Row(style, None, plan)

    def _gather(self, *, waits: bool) -> Iterator[str]:
        def obtain(work: Work[T], text: str, seconds: float = np.inf) -> Generator[str, None, T | None]:
            if seconds <= FIRST_FRAME:
                return finish(work)
            try:
                while next(work) is None and waits:
                    yield text
            except StopIteration as end:
                return end.value
            return None

        rows = sorted(self.rows.items(), key=lambda item: item[1] is not self.chosen)
        for key, row in rows:
            if row.plan and not waits:
                row.frontier = yield from obtain(traced(row.plan, self.slowest), "")
            if row.plan and row.pending:
                work, seconds = self._placing(key, row, row.plan)
                found = yield from obtain(work, f"Placing {row.style.label}", seconds)
                row.point, row.obstacle = (None, found) if isinstance(found, str) else (found, "")
        if (certified := self.certified) and (plan := certified.plan) and not certified.obstacle:
            method, short = explicit(self.game, self.guaranteed), self.state.rate < self.best_certified
            certified.point = yield from obtain(analysed(plan, method, short), "Certifying", plan.seconds)
            curve = certified_curve(plan, self.best_certified, self.slowest)
            self.certified_curve = yield from obtain(curve, "Certifying", 32 * plan.seconds)
        for _, row in rows:
            if row.plan and not row.frontier:
                row.frontier = yield from obtain(traced(row.plan, self.slowest), f"Tracing {row.style.label}")
            if row is self.chosen and row.plan and row.frontier and self.has_map and not self.chart:
                present = self.present_or_set()
                window = window_for(row.plan, row.frontier, present)
                self.chart = yield from obtain(
                    charted(row.plan, window, tuple(present[2:])), "Drawing the maps"
                )

    def _placing(self, key: str, row: Row, plan: Plan) -> tuple[Work[Point | str], float]:
        """The work that finds a row's point, and its nominal seconds."""
        if not self.state.designs:
            return analysed(plan, self.registry.method(key, self.state)), 3 * plan.seconds
        # A frontier of the same effort began with the very search that a rate out of reach would repeat.
        known = row.frontier if plan.frontier_effort is plan.design_effort else None
        if known and known.methods and known.rate[0] > max(self.state.rate, FASTEST_TRACED):
            return analysed(plan, known.methods[0], True), plan.seconds
        return designed(plan, self.state.rate), plan.design_seconds
