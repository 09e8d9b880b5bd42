"""The race, put together."""

from collections.abc import Collection, Iterator
from functools import lru_cache, partial
from urllib.parse import parse_qsl, urlencode

from saddle_playground.framework.frame import Frame
from saddle_playground.framework.lab import Action, Lab, Outcome, Plot, Values
from saddle_playground.framework.registry import Registry
from saddle_playground.framework.state import Refusal
from saddle_playground.labs.shared.actions import NEW_NOISE, round_to_view
from saddle_playground.labs.shared.plot_data import frontier
from saddle_playground.labs.shared.results import Results
from saddle_playground.labs.shared.state import parameter_fields

from . import plot_data
from .exports import as_csv, as_python
from .presets import PRESETS
from .results import race
from .state import RaceState
from .table import table

INTRODUCTION = (
    "Each method seeks the saddle (×) of μx²/2 + bxy − μy²/2 by following gradients: "
    "x goes downhill, y uphill. Drag a slider, or the start."
)


def build(registry: Registry) -> Lab[RaceState, Results]:
    return Lab(
        shares=("coupling", "curvature"),
        state=registry.extend(RaceState).dimmed(
            parameter_fields(registry), lambda state, name: name in _tuned_fields(registry, state)
        ),
        frames=partial(_frames, registry),
        settle=partial(_settle, registry),
        presets=PRESETS,
        controls=["coupling", "curvature", "stepsize", "momentum", "noise", *registry.sliders],
        more={
            "Methods": ["methods", "tuning", "rate", "dual_stepsize"],
            "Run": ["steps", "x0", "y0", "seed", "new_noise"],
            "Show": ["expected", "per_gradient", "eigenvalues", "pin", "unpin"],
            "Take away": ["csv", "python"],
        },
        plots={
            "plane": Plot(
                title="Paths",
                description="Each method's path from the start, over the gradient field.",
                square=True,
                on_point=lambda state, x, y: {"x0": round_to_view(x, y), "y0": round_to_view(y, x)},
            ),
            "distance": Plot(
                title="Distance",
                description="Each method's distance to the saddle at each iteration, on a log axis.",
            ),
            "frontier": Plot(
                title="Frontier",
                hint="as η varies · dashed: too large",
                description="Each method's rate and robustness as the stepsize varies, with a dot for now.",
            ),
            "spectrum": Plot(
                title="Eigenvalues",
                hint="angle: turn per step · radius: ρ",
                description="Each method's eigenvalues against the unit circle.",
                square=True,
                shown=lambda state: state.eigenvalues,
            ),
        },
        actions={
            "new_noise": NEW_NOISE,
            "pin": Action(label="Pin this run", help="Keeps it as a faint ghost, to compare with.", run=_pin),
            "unpin": Action(
                label="Clear the ghost",
                run=lambda _: Outcome(values={"ghost": ""}),
                shown=lambda s: bool(s.ghost),
            ),
            "csv": Action(
                label="Save as CSV",
                run=lambda s: Outcome(text=as_csv(race(registry, s)), filename="race.csv"),
            ),
            "python": Action(
                label="Copy as Python", run=lambda s: Outcome(text=as_python(s, race(registry, s)))
            ),
        },
    )


def _frames(registry: Registry, state: RaceState) -> Iterator[Frame[Results]]:
    results = race(registry, state)
    ghost = _ghost(registry, _pinned_state(state)) if state.ghost else {}
    plots = {
        "plane": plot_data.plane(state, results, ghost),
        "distance": plot_data.distance(state, results, ghost),
        "frontier": frontier(results, ghost),
    }
    if state.eigenvalues:
        plots["spectrum"] = plot_data.eigenvalues(results)
    yield Frame(
        plots=plots,
        hints=_hints(state),
        legend=[entry.style for entry in results.values()],
        tables=[table(state, results)],
        decided=_decided(registry, state, results),
        caption=INTRODUCTION,
        results=results,
        steps=state.steps,
    )


def _tuned_fields(registry: Registry, state: RaceState) -> set[str]:
    """Design sets all of a method's parameters, and the fastest setting its first."""
    kinds = {key: registry.kinds[key] for key in state.methods if state.tuning != "shared"}
    return {
        registry.field_name(key, name)
        for key, kind in kinds.items()
        for name in (kind.declarations() if state.tuning == "quietest" else list(kind.parameters())[:1])
    }


def _decided(registry: Registry, state: RaceState, results: Results) -> Values:
    settings = [registry.values(entry.method) for entry in results.values()]
    found = {
        name: {each[name] for each in settings if name in each} for name in _tuned_fields(registry, state)
    }
    return {name: values.pop() if len(values) == 1 else "tuned" for name, values in found.items() if values}


def _hints(state: RaceState) -> dict[str, str]:
    lines = {"dashed: floor σJ": state.noise, "thick: expected": state.expected}
    return {
        "plane": "dashed: 95% noise ellipse" if state.noise else "drag the start",
        "distance": " · ".join(text for text, drawn in lines.items() if drawn),
    }


def _settle(registry: Registry, state: RaceState, edited: Collection[str]) -> RaceState:
    if state.ghost:
        _pinned_state(state)
    if "tuning" not in edited and any(name in edited for name in _tuned_fields(registry, state)):
        return state.replace(tuning="shared")
    return state


def _pin(state: RaceState) -> Outcome:
    fields = state.fields()
    run = {name: text for name, text in state.texts().items() if name == "seed" or not fields[name].kept}
    return Outcome(values={"ghost": urlencode(run, safe=",")})


def _pinned_state(state: RaceState) -> RaceState:
    values, errors = state.parse(dict(parse_qsl(state.ghost)))
    if errors or not values:
        raise Refusal("ghost", "is not a pinned run" + "".join(f" ({n}: {e})" for n, e in errors.items()))
    return type(state)(**values)


_ghost = lru_cache(16)(race)
