"""The lab's numbers, filled in as the work gets done. The table, the plots and the captions all read them."""

import math
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from typing import Concatenate, ParamSpec, TypeVar

import saddle_engine as se
from saddle_engine import Array
from saddle_playground.framework.caching import remembered
from saddle_playground.framework.frame import decades
from saddle_playground.framework.registry import Registry
from saddle_playground.framework.styles import GREY, Style
from saddle_playground.labs.shared.games import game_of

from .state import FrontierState

P = ParamSpec("P")
T = TypeVar("T")
CERTIFIED = Style(
    "SAPD, certified", GREY, "hex", "SAPD with the parameters for which its theory guarantees the target."
)
FIRST_FRAME = 0.007
"""Work of so many nominal seconds is done before the first frame."""
STRIP = (0.0, 1.0)
"""The height of the map of a method with one parameter."""


@dataclass
class MethodResult:
    style: Style
    plan: se.Plan | None
    obstacle: str = ""
    """Why there will be no setting."""
    setting: se.Setting | None = None
    frontier: se.Frontier | None = None

    @property
    def pending(self) -> bool:
        return not (self.setting or self.obstacle)


class Results:
    """Starts with what is remembered or quick. `work` does the rest."""

    def __init__(self, registry: Registry, state: FrontierState) -> None:
        self.registry, self.state, self.game = registry, state, game_of(state)
        shown = registry.in_order(*state.methods, state.method)
        self.rows = {key: self._row(registry.styles[key], registry.kinds[key]) for key in shown}
        self.chosen = self.rows[state.method]
        self.slowest = 1 - 1 / decades(1, max(1e4, 1.5 / (1 - state.rate)))[1]
        self.map: se.ParameterMap | None = None

        self.certified = self._row(CERTIFIED, se.SAPD) if state.certificate else None
        self.best_certified = (
            self.certified.plan.best_certified if self.certified and self.certified.plan else 1
        )
        self.certified_curve: Array | None = None
        if self.certified and self.certified.plan and self.best_certified == 1:
            self.certified.obstacle = "needs more curvature in x and y"
        for _ in self._gather(waits=False):
            pass

    @property
    def listed(self) -> list[MethodResult]:
        return [*self.rows.values(), *filter(None, [self.certified])]

    @property
    def guaranteed(self) -> float:
        return max(self.state.rate, self.best_certified)

    @property
    def has_map(self) -> bool:
        return bool(self.chosen.plan and self.chosen.plan.landscape.declared)

    def shown_setting(self, row: MethodResult) -> se.Setting | None:
        if row.pending and self.state.designs and row.plan and row.frontier and row.frontier.methods:
            return row.plan.estimate(row.frontier, self.state.rate)
        return row.setting

    def present(self) -> se.Method | None:
        """The chosen method as it is now set, or as nearly as is known."""
        if not self.state.designs:
            return self.registry.method(self.state.method, self.state)
        setting = self.shown_setting(self.chosen)
        return setting.method if setting else None

    def present_or_set(self) -> Array:
        """Its position. If it has none, the sliders still place any parameters that the map does not show."""
        assert self.chosen.plan
        method = self.present() or self.registry.method(self.state.method, self.state)
        return self.chosen.plan.landscape.position(method)

    def work(self) -> se.Work[None]:
        for text in self._gather(waits=True):
            done = [not row.pending for row in self.listed] + [bool(self.map)]
            done += [bool(row.frontier) for row in self.rows.values() if row.plan]
            yield se.Progress(text, sum(done) / len(done))

    def _row(self, style: Style, kind: type[se.Method]) -> MethodResult:
        plan = se.plan_for(self.game, kind, self.state.per_gradient)
        return MethodResult(style, plan) if isinstance(plan, se.Plan) else MethodResult(style, None, plan)

    def _gather(self, *, waits: bool) -> Iterator[str]:
        def obtain(work: se.Work[T], text: str, seconds: float = math.inf) -> Generator[str, None, T | None]:
            if seconds <= FIRST_FRAME:
                return se.finish(work)
            for _ in (job := se.Job(work)):
                if not waits:
                    return None
                yield text
            return job.result

        rows = sorted(self.rows.items(), key=lambda item: item[1] is not self.chosen)
        for key, row in rows:
            if row.plan and not waits:
                row.frontier = yield from obtain(_frontier(row.plan, self.slowest), "")
            if row.plan and row.pending:
                work, seconds = self._placing(key, row, row.plan)
                found = yield from obtain(work, f"Placing {row.style.label}", seconds)
                row.setting, row.obstacle = (None, found) if isinstance(found, str) else (found, "")
        if (certified := self.certified) and (plan := certified.plan) and not certified.obstacle:
            certified.setting = yield from obtain(
                _certified(plan, self.state.rate), "Certifying", plan.seconds
            )
            curve = _certified_curve(plan, self.slowest)
            self.certified_curve = yield from obtain(curve, "Certifying", 32 * plan.seconds)
        for _, row in rows:
            if row.plan and not row.frontier:
                row.frontier = yield from obtain(
                    _frontier(row.plan, self.slowest), f"Tracing {row.style.label}"
                )
            if row is self.chosen and row.plan and row.frontier and self.has_map and not self.map:
                present = self.present_or_set()
                window = _window(row.plan.landscape, row.frontier, present)
                self.map = yield from obtain(_map(row.plan, window, tuple(present[2:])), "Drawing the maps")

    def _placing(self, key: str, row: MethodResult, plan: se.Plan) -> tuple[se.Work[se.Setting | str], float]:
        """The work that finds a row's setting, and its nominal seconds."""
        if not self.state.designs:
            return _setting(plan, self.registry.method(key, self.state), False), 3 * plan.seconds
        if row.frontier and plan.rules_out(row.frontier, self.state.rate):
            return _setting(plan, row.frontier.methods[0], True), plan.seconds
        return _design(plan, self.state.rate), plan.design_seconds


def _window(landscape: se.Landscape, frontier: se.Frontier, present: Array) -> se.Window:
    """The declared ranges, but whole decades of the stepsize, round the frontier and the present setting."""
    across, up = [*map(tuple, landscape.ranges.tolist()), STRIP][:2]
    if "stepsize" in landscape.declared:
        usual, now = 1 / (landscape.game.smoothness or 1), math.exp(present[0])
        largest = max((method.settings["stepsize"] for method in frontier.methods), default=usual)
        low, high = decades(min(min(largest, usual) / 30, now * 1.001), max(2.5 * largest, now / 1.001))
        across = math.log(low), math.log(high)
    return across, up


def _on_request(
    most: int, search: Callable[Concatenate[se.Plan, P], se.Work[T]]
) -> Callable[Concatenate[se.Plan, P], se.Work[T]]:
    """Remembered work that pauses before it starts, so that asking whether it is remembered costs nothing."""

    def work(plan: se.Plan, /, *arguments: P.args, **keywords: P.kwargs) -> se.Work[T]:
        yield se.Progress()
        return (yield from search(plan, *arguments, **keywords))

    return remembered(most)(work)


@remembered(512)
def _setting(plan: se.Plan, method: se.Method, out_of_reach: bool) -> se.Work[se.Setting]:
    yield se.Progress()
    return plan.setting(method, out_of_reach)


@remembered(512)
def _certified(plan: se.Plan, rate: float) -> se.Work[se.Setting]:
    yield se.Progress()
    return plan.certified(rate)


_design = _on_request(512, se.Plan.design)
_frontier = _on_request(128, se.Plan.frontier)
_certified_curve = _on_request(64, se.Plan.certified_curve)
_map = _on_request(32, se.Plan.parameter_map)
