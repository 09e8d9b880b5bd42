"""`race` on the quadratic games with matrices, which the race's page cannot draw."""

import math
from collections.abc import Mapping
from typing import Any

import saddle_engine as se
from saddle_playground.framework.formatting import number, rate
from saddle_playground.framework.frame import Table
from saddle_playground.framework.registry import Registry
from saddle_playground.framework.state import Refusal
from saddle_playground.labs.shared import games, schedules
from saddle_playground.labs.shared.matrix_state import MatrixState
from saddle_playground.labs.shared.results import ExactRun
from saddle_playground.labs.shared.table import settings, verdict

HEADINGS = ("Settings", "Rate ρ", "ρ per gradient", "Robustness J", "Floor σJ", "Measured", "Expected")


def race(registry: Registry, state: Any, texts: Mapping[str, str]) -> list[ExactRun]:
    """`state` is the race's, and `texts` are the options that state the game."""
    matrices = _with_matrices(state, texts)
    game, start, results = games.game_of(matrices), games.start_of(matrices), []
    for key in state.methods:
        method = schedules.over_time(state, _tuned(game, registry.method(key, state), state))
        run = se.simulate(game, method, start=start, steps=state.steps, noise=state.noise, seed=state.seed)
        results.append(ExactRun(registry.styles[key], method, se.analyze(game, method), run))
    return results


def _with_matrices(state: Any, texts: Mapping[str, str]) -> MatrixState:
    values, errors = MatrixState.parse(texts)
    shared = {name: getattr(state, name) for name in ("coupling", "curvature", "x0", "y0")}
    implied = "spread" if texts.keys() & {"dimension", "condition"} else "scalar"
    matrices = MatrixState(game=implied).replace(**shared, **values)
    try:
        if errors:
            raise Refusal(*errors.popitem())
        if matrices.game == "own" and not matrices.k:
            raise Refusal("game", "needs the matrix --k")
        matrices = games.settle_game(matrices, texts)
        for name in texts.keys() - {"game", "k"}:
            if not MatrixState.fields()[name].shown(matrices):
                raise Refusal(name, f"does not apply to {games.describe_game(matrices)}")
    except Refusal as refusal:
        raise ValueError(f"{refusal.name}: {refusal}") from None
    return matrices


def _tuned(game: se.QuadraticGame, method: se.Method, state: Any) -> se.Method:
    kind: Any = type(method)
    if state.tuning == "quietest":
        try:
            return se.design(game, kind, rate=state.rate, timescale=state.timescale)
        except se.OutOfReach as limit:
            raise ValueError(f"{method.name}: {limit}") from None
    method = schedules.with_timescale(state, method)
    return (se.fastest(game, method) or method) if state.tuning == "fastest" else method


def _figures(entry: ExactRun) -> dict[str, float]:
    analysis, run = entry.analysis, entry.run
    return {
        "rho": analysis.rho,
        "rho_per_gradient": analysis.rho_per_gradient,
        "J": analysis.J,
        "floor": entry.floor,
        "measured": run.measured[0],
        "expected": run.expected_measured,
    }


def table(results: list[ExactRun]) -> Table:
    def cells(entry: ExactRun) -> list[str]:
        rho, per_gradient, J, *rest = _figures(entry).values()
        return [settings(entry.method), rate(rho), rate(per_gradient), number(J, 4), *map(number, rest)]

    return Table(
        "Results",
        dict.fromkeys((*HEADINGS, "Verdict"), ""),
        [(entry.style, [*cells(entry), verdict(entry)]) for entry in results],
        note=games.describe_saddles(results[0].run.game).strip(),
    )


def as_json(results: list[ExactRun]) -> dict[str, Any]:
    """Infinity, and values that are not exact, are null."""
    methods = [
        {"method": entry.style.label, **entry.method.settings}
        | {name: float(each) if math.isfinite(each) else None for name, each in _figures(entry).items()}
        | {"verdict": entry.analysis.verdict, "explanation": verdict(entry)}
        for entry in results
    ]
    return {"start": results[0].run.start.tolist(), "methods": methods}
