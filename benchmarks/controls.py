"""Python's share of every control in every lab, on its presets and on a large input.

python benchmarks/controls.py [race] [games] [frontier] [risk] [learning] [descent]
A page shows a note once it has waited 0.15 s, so these are waits with progress on show, not silent ones.
"""

import sys
import time
from itertools import pairwise
from statistics import median

from saddle_playground.framework.fields import Choice, Choices, Flag, Number, Zoom
from saddle_playground.hosts.panel.worker import share_the_processor
from saddle_playground.labs.catalogue import Catalogue

ALL = "gda,extragradient,sapd,alternating,optimistic"
LARGE = {
    "race": [
        {"steps": 5000, "methods": ALL, "eigenvalues": 1, "expected": 1},
        {
            "steps": 5000,
            "methods": ALL,
            "schedule": "decay",
            "average": "uniform",
            "paused": 1,
            "at_step": 4000,
        },
    ],
    "games": [
        {"preset": "shielding-cycle", "steps": 2000, "methods": ALL, "basins": 0},
        {"preset": "rock-paper-scissors", "steps": 2000, "methods": ALL},
    ],
    "frontier": [{"game": "spread", "dimension": 45, "methods": ALL}],
    "risk": [{"game": "spread", "dimension": 25, "runs": 3000, "steps": 700}],
    "learning": [{"preset": "double-well", "gradients": 5000, "methods": f"{ALL},sapdplus"}],
    "descent": [{"dimension": 700}],
}


def moves(state):
    for name, field in state.fields().items():
        value = getattr(state, name)
        if name in ("preset", "hide", "theme", "embed", "paused") or not field.shown(state):
            continue
        if isinstance(field, Number):
            yield name, str(value + 1 if field.whole and value is not None else 0.93 * (value or 0.5))
        elif isinstance(field, Choices):
            yield name, ",".join(field.options)
        elif isinstance(field, Choice):
            yield from ((name, option) for option in field.options if option != value)
        elif isinstance(field, Zoom):
            yield name, "paths"
        elif name == "formula":
            yield name, f"{field.text(value)} + 0.01 x^2"
        elif isinstance(field, Flag):
            yield name, str(not value)


def timed(lab, start):
    """For each move: its name, and the seconds to its first frame, between frames and to its last."""
    list(lab.frames(start))
    for name, text in moves(start):
        times = [time.perf_counter()]
        state, _ = lab.apply(start, start.parse({name: text})[0], by_hand=True)
        times += [time.perf_counter() for _ in lab.frames(state)]
        gaps = [later - earlier for earlier, later in pairwise(times)]
        yield name, gaps[0], max(gaps), sum(gaps)


def controls(key):
    lab = Catalogue().lab(key)
    presets = [{"preset": preset.key} for preset in lab.presets]
    for size, starts in (("presets", presets), ("large", LARGE[key])):
        found = [move for values in starts for move in timed(lab, lab.read_keywords(values))]
        worst = [max(found, key=lambda move, column=column: move[column]) for column in (1, 2, 3)]
        print(
            f"{key}, {size}, {len(found)} moves: "
            f"first frame {1e3 * median(move[1] for move in found):.0f} ms; "
            f"at worst first {1e3 * worst[0][1]:.0f} ms ({worst[0][0]}), "
            f"gap {1e3 * worst[1][2]:.0f} ms ({worst[1][0]}), whole {worst[2][3]:.2f} s ({worst[2][0]})",
            flush=True,
        )


if __name__ == "__main__":
    share_the_processor()
    for part in sys.argv[1:] or LARGE:
        controls(part)
