"""From a state to its game, and back to the race."""

import math
from collections.abc import Collection
from functools import lru_cache
from typing import TypeVar

import numpy as np

import saddle_engine as se
from saddle_engine import Array
from saddle_playground.framework.state import Refusal
from saddle_playground.parsing.matrices import read_matrix

from .matrix_state import MatrixState

S = TypeVar("S", bound=MatrixState)
EXAMPLE = "2 1 0\n0 1 0.5"
LONGEST_SIDE_WITH_P_OR_Q = 30
"""Such a game does not split into scalar games, so each of its analyses costs far more."""


def game_of(state: MatrixState) -> se.QuadraticGame:
    """Equal settings give the same object, so it can be a cache key."""
    if state.game == "scalar":
        return _spread(state.coupling, (state.curvature, state.curvature), 1, 1.0)
    curvature = (state.curvature, state.curvature if state.dual_curvature is None else state.dual_curvature)
    if state.game == "spread":
        return _spread(state.coupling, curvature, state.dimension, state.condition)
    return _own(state.k, curvature, state.p, state.q)


def start_of(state: MatrixState) -> tuple[float, ...]:
    """x then y, with equal coordinates in each, and as far from the saddle as the race's start."""
    n, m = game_of(state).sizes
    return (state.x0 / math.sqrt(n),) * n + (state.y0 / math.sqrt(m),) * m


def describe_game(state: MatrixState) -> str:
    """Words that can follow "on"."""
    if state.game == "scalar":
        return "the scalar game"
    game = game_of(state)
    if state.game == "spread":
        strongest, weakest = game.singular_values[[0, -1]]
        return f"a spread of {state.dimension} couplings from {weakest:.3g} to {strongest:.3g}"
    extras = " and ".join(name for name in "PQ" if getattr(game, name) is not None)
    return "your {}×{} game".format(*game.coupling.shape) + (f" with {extras}" if extras else "")


def describe_saddles(game: se.LinearProblem) -> str:
    """A sentence to add to a note, with its leading space, if the game has more than one saddle."""
    if not (dimension := game.saddle_dimension):
        return ""
    if dimension == sum(game.sizes):
        return " Every point is a saddle, so distance is measured from the origin."
    shape = {1: "line", 2: "plane"}.get(dimension, f"{dimension}-dimensional space")
    return f" There is a {shape} of saddles: distance is to the nearest, and noise still wanders along them."


def settle_game(state: S, edited: Collection[str]) -> S:
    """A lab's `settle`, or the first part of it."""
    if "k" in edited:
        state = _with_new_coupling(state, edited)
    elif "game" in edited and state.game == "own" and not state.k.strip():
        state = state.replace(k=EXAMPLE, p="", q="")
    for name in "kpq":
        _matrix(name, getattr(state, name))
    if state.game == "own":
        if not state.k.strip():
            raise Refusal(
                "game", "its matrix K is missing, as a long one does not fit in a link; paste it under More"
            )
        game_of(state)
    return state


def _with_new_coupling(state: S, edited: Collection[str]) -> S:
    K = _matrix("k", state.k)
    if K is None:
        return state.replace(game="scalar") if state.game == "own" else state
    for name, size in (("p", K.shape[1]), ("q", K.shape[0])):
        other = None if name in edited else _matrix(name, getattr(state, name))
        if other is not None and len(other) != size:
            raise Refusal("k", f"does not fit the {len(other)}×{len(other)} {name.upper()}; clear that first")
    return state.replace(game="own")


def _matrix(name: str, text: str) -> Array | None:
    try:
        return read_matrix(text) if text.strip() else None
    except ValueError as error:
        raise Refusal(name, str(error)) from None


@lru_cache(64)
def _spread(coupling: float, curvature: tuple[float, float], size: int, condition: float) -> se.QuadraticGame:
    return se.QuadraticGame(np.diag(coupling / np.geomspace(1, condition, size)), curvature)


@lru_cache(32)
def _own(k: str, curvature: tuple[float, float], p: str, q: str) -> se.QuadraticGame:
    K, P, Q = read_matrix(k), _matrix("p", p), _matrix("q", q)
    if max(K.shape) > (limit := LONGEST_SIDE_WITH_P_OR_Q) and (P is not None or Q is not None):
        raise Refusal("q" if P is None else "p", f"needs a K of at most {limit}×{limit}")
    try:
        return se.QuadraticGame(K, curvature, P=P, Q=Q)
    except ValueError as error:
        name, cause = str(error).split(" ", 1)  # the engine's errors begin with the argument's name
        raise Refusal(name.lower(), cause) from None
