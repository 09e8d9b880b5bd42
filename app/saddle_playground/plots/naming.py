"""Which results were given, and the label, colour and marker of each."""

import dataclasses
import reprlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import cache
from itertools import count
from numbers import Real
from typing import Any, TypeAlias, TypeVar

import saddle_engine as se
from saddle_engine import descent, learning
from saddle_playground.framework.registry import Registry
from saddle_playground.framework.styles import PALETTE, Style
from saddle_playground.labs.descent.examples import STYLES, WITH_JUMPS
from saddle_playground.labs.learning.results import SAPD_PLUS

R = TypeVar("R")
Given: TypeAlias = Iterable[R | Mapping[Any, R]] | Mapping[Any, R] | R
"""One result, several, or a dict from labels or styles to results. Several may include such dicts."""

MADE_BY: dict[type, str] = {
    se.Run: "se.simulate",
    se.Analysis: "se.analyze",
    se.Sweep: "se.sweep",
    se.Frontier: "se.frontier",
    se.TailRisk: "se.tail_risk",
    se.Tradeoff: "se.finish(se.weigh_tradeoff(…))",
    se.Candidate: "se.Candidate.of",
    se.Basins: "se.finish(se.basins(…))",
    descent.Descent: "descent.descend",
    learning.Trace: "learning.trace or learning.follow",
    learning.Solution: "learning.solve",
}
WRAPPERS: dict[type, str] = {
    se.Decaying: "decaying",
    se.Staged: "staged",
    se.Averaged: "averaged",
    se.TwoTimescales: "two timescales",
    descent.Projective: "with jumps",
}
SYMBOLS = {"coupling": "b", "curvature": "μ", "noise": "σ"}
_chosen: ContextVar[Mapping[type, Style]] = ContextVar("styles")


@contextmanager
def styles(of_methods: Mapping[type, Style]) -> Iterator[None]:
    """Within it, each of these classes of method has this label, colour and marker in every plot."""
    if not (isinstance(of_methods, Mapping) and all(isinstance(each, Style) for each in of_methods.values())):
        raise TypeError(f"of_methods must be a dict from classes to styles, not {reprlib.repr(of_methods)}")
    token = _chosen.set({**_chosen.get({}), **of_methods})
    try:
        yield
    finally:
        _chosen.reset(token)


def require(name: str, result: Any, *kinds: type) -> None:
    if not isinstance(result, kinds):
        makers = " or ".join(MADE_BY[kind] for kind in kinds)
        found = f"from {MADE_BY[type(result)]}" if type(result) in MADE_BY else f"be {reprlib.repr(result)}"
        raise TypeError(f"{name} must come from {makers}, and not {found}")


def named(name: str, given: Any, *kinds: type) -> list[tuple[Style, Any]]:
    """Each result with its style. `name` is the argument's, for an error."""
    many = isinstance(given, Iterable) and not isinstance(given, str)
    results = list(given.values() if isinstance(given, Mapping) else given) if many else [given]
    if not results:
        raise ValueError(f"{name} is empty, so there is nothing to draw")
    if dicts := [each for each in results if isinstance(each, Mapping) and not isinstance(given, Mapping)]:
        plain = [each for each in results if not isinstance(each, Mapping)]
        return [entry for part in filter(None, [plain, *dicts]) for entry in named(name, part, *kinds)]
    for result in results:
        require(name, result, *kinds)
    styles = _told_apart(results)
    if isinstance(given, Mapping):
        labelled = zip(given, styles, strict=True)
        styles = [
            key if isinstance(key, Style) else replace(style, label=str(key)) for key, style in labelled
        ]
    return list(zip(styles, results, strict=True))


def problem_of(result: Any) -> Any:
    """The game, the learning problem or the function. A candidate has none."""
    holder = getattr(result, "landscape", getattr(result, "question", result))
    return next((getattr(holder, n) for n in ("game", "problem", "function") if hasattr(holder, n)), None)


def _told_apart(results: list[Any]) -> list[Style]:
    """A method's first result has its colour on the page, and each further one of that type a free colour.

    Results of different types, such as a sweep and an analysis, pair off in order and share a colour.
    """
    own: dict[type, int] = {}
    styles = [_on_the_page(result, own) for result in results]
    taken = {style.colour for style in styles}
    spares = (Style.numbered("", index) for index in count())
    free = (style for index, style in enumerate(spares) if style.colour not in taken or index >= len(PALETTE))
    alike: Counter[tuple[Style, type]] = Counter()
    looks: dict[tuple[Style, int], Style] = {}
    for index, (style, result) in enumerate(zip(styles, results, strict=True)):
        earlier = alike[style, type(result)]
        alike[style, type(result)] += 1
        if (place := (style, earlier)) not in looks:
            looks[place] = next(free) if earlier else style
        label = ", ".join([style.label, *_wrappers(result)])
        styles[index] = replace(looks[place], label=label)

    twins = defaultdict(list)
    for index, (style, result) in enumerate(zip(styles, results, strict=True)):
        twins[style.label, type(result)].append(index)
    for indices in (each for each in twins.values() if len(each) > 1):
        for index, words in zip(indices, _differences([results[each] for each in indices]), strict=True):
            styles[index] = replace(styles[index], label=f"{styles[index].label}, {words}")
    return styles


def _on_the_page(result: Any, own: dict[type, int]) -> Style:
    """A user's methods take the colours after the built-in ones, in the order that they are met."""
    kind = result.landscape.kind if isinstance(result, se.Frontier) else type(_layers(result)[-1])
    style = (
        _chosen.get({}).get(kind)
        or _built_in().get(kind)
        or Style.of_method(kind.name, len(se.METHODS) + own.setdefault(kind, len(own)))
    )
    if any(isinstance(each, descent.Projective) for each in _layers(result)):
        return replace(WITH_JUMPS, label=style.label)
    game = problem_of(result)
    return replace(style, label=game.name_of(kind)) if isinstance(game, se.MatrixGame) else style


@cache
def _built_in() -> dict[type, Style]:
    registry = Registry()
    saddle: dict[type, Style] = {kind: registry.styles[key] for key, kind in registry.kinds.items()}
    by_name = {style.label: style for style in STYLES.values()}
    kinds = (each for each in vars(descent).values() if getattr(each, "name", None) in by_name)
    return saddle | {kind: by_name[kind.name] for kind in kinds} | {learning.SAPDPlus: SAPD_PLUS}


def _layers(result: Any) -> list[Any]:
    """The method and those inside it, from the outside in. A frontier has none."""
    inner = getattr(result, "method", None)
    return [] if inner is None else [inner, *_layers(inner)]


def _wrappers(result: Any) -> list[str]:
    return [WRAPPERS.get(type(each), type(each).__name__) for each in reversed(_layers(result)[:-1])]


def _differences(results: list[Any]) -> list[str]:
    """For each result, its settings that not all of them share. If those do not tell, a number too."""
    settings = [_settings(result) for result in results]
    differing = [
        [f"{name} = {value}" for name, value in each.items() if any(o.get(name) != value for o in settings)]
        for each in settings
    ]
    return [
        ", ".join(words + [f"no. {index + 1}"] * (not words or differing.count(words) > 1))
        for index, words in enumerate(differing)
    ]


def _settings(result: Any) -> dict[str, str]:
    found = {}
    for layer in reversed(_layers(result)):
        declared = layer.declarations() if isinstance(layer, se.Method) else {}
        for field in dataclasses.fields(layer) if dataclasses.is_dataclass(layer) else ():
            symbol = declared[field.name].symbol if field.name in declared else ""
            found[symbol or field.name.replace("_", " ")] = getattr(layer, field.name)
    problem, asked = problem_of(result), getattr(result, "question", result)
    around: dict[str, Any] = problem.parameter_columns() if isinstance(problem, se.Problem) else {}
    around |= {name: getattr(asked, name, None) for name in ("noise", "level", "iteration", "distribution")}
    found = {SYMBOLS.get(name, name): value for name, value in around.items()} | found
    return {
        name: str(value) if isinstance(value, str | bool) else f"{float(value):.3g}".replace("-", "−")
        for name, value in found.items()
        if isinstance(value, str | Real)
    }
