"""Trace a frontier by searching at a few of its rates, and following the path of their parameters."""

import numpy as np

from ..core.arguments import Array
from ..core.work import Work
from .landscape import Trials
from .search import ROUNDING, Search

FIRST_STRETCHES = 4
LONGEST_STRETCH = 0.15
"""As a share of a parameter's range."""


def follow_path(search: Search, fastest: Trials, rates: Array) -> Work[Trials]:
    """The best point at the fastest rate, and at each of the rising `rates`.

    A stretch between two searched rates is halved until a search at its middle does no better than the
    straight path. So a bend or a jump in the path gets more searches, and a smooth stretch few.
    """
    rates = np.append(fastest.rho + ROUNDING, rates)
    found, along = fastest.take(np.zeros(len(rates), int)), -np.log1p(-rates)
    known = np.zeros(len(rates), bool)

    def on_path(rows: np.ndarray) -> Work[Trials]:
        position = [np.interp(along[rows], along[known], axis) for axis in found.position[known].T]
        return search.landed(np.column_stack(position), rates[rows] - ROUNDING)

    ends = np.unique(np.linspace(0, len(rates) - 1, FIRST_STRETCHES + 1).round().astype(int))
    # The fastest rate is searched again, for a quieter point may be just as fast.
    found.put(ends, (yield from search.run(rates[ends])).or_better(found.take(ends), rates[ends]))
    known[ends] = True
    low, high = ends[:-1], ends[1:]
    while (wide := high - low > 1).any():
        low, high = low[wide], high[wide]
        middle = (low + high) // 2
        guessed, searched = (yield from on_path(middle)), (yield from search.run(rates[middle]))
        found.put(middle, searched.or_better(guessed, rates[middle]))
        known[middle] = True
        dearer = guessed.cost > searched.cost + search.effort.tolerance * abs(searched.cost)
        bent = dearer | (guessed.rho > rates[middle])
        low, high = np.append(low, middle), np.append(middle, high)
        doubtful = np.tile(bent, 2) | _may_hide_a_bend(search, found.position[low], found.position[high])
        low, high = low[doubtful], high[doubtful]
    if len(rest := np.flatnonzero(~known)):
        found.put(rest, (yield from on_path(rest)))
    if len(missed := np.flatnonzero(found.rho > rates)):
        found.put(missed, (yield from search.run(rates[missed])))
    return found


def _may_hide_a_bend(search: Search, begins: Array, ends: Array) -> np.ndarray:
    """A bent path can cross the straight one at its middle. It always bends on leaving the end of a range."""
    first, last = ((each[:, 1:] - search.low) / (search.high - search.low) for each in (begins, ends))
    leaves_an_end = np.isin(first, (0, 1)) != np.isin(last, (0, 1))
    return (leaves_an_end | (abs(last - first) > LONGEST_STRETCH)).any(axis=1)
