"""The anatomy of a step, for a lab that runs methods on a plane: its fields, its plot and its words."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import saddle_engine as se
from saddle_engine import Array
from saddle_playground.framework.fields import Flag, Pick
from saddle_playground.framework.formatting import number
from saddle_playground.framework.frame import Picture, columns, lines, marks
from saddle_playground.framework.lab import Plot
from saddle_playground.framework.registry import Registry
from saddle_playground.framework.state import declare
from saddle_playground.framework.styles import Style

from .plane import View

GRADIENT = Style("gradient")
ARROW_HEAD = np.array([-1 + 0.45j, 0, -1 - 0.45j])


def step_fields(registry: Registry) -> dict[str, Any]:
    def options(state: Any) -> dict[str, str]:
        return {key: registry.kinds[key].name for key in state.methods}

    return {
        "anatomy": declare(
            True,
            Flag(
                label="Anatomy of a step", kept=True, help="While paused, draws how the last step was made."
            ),
        ),
        "dissect": declare(
            "", _Chosen(label="Step of", options=options, kept=True, help="The method whose step is drawn.")
        ),
        "flow": declare(
            False,
            Flag(
                label="Continuous flow",
                kept=True,
                help="Draws the path that ever smaller steps would follow.",
            ),
        ),
    }


class _Chosen(Pick):
    def display(self, value: str, state: Any) -> dict[str, Any]:
        return super().display(value if value in state.methods else state.methods[0], state)


def dissected(state: Any) -> str:
    return state.dissect if state.dissect in state.methods else state.methods[0]


def stepping(state: Any) -> bool:
    return state.anatomy and state.paused and 0 < state.at_step <= state.steps and "step" not in state.hide


STEP_PLOT: Plot[Any] = Plot(
    title="One step",
    description="The last step from close by: each gradient where it was taken, scaled by the stepsize; "
    "in colour, what momentum or a prox adds; thick, the step; "
    "and the circle of points that are as far from the saddle as before.",
    square=True,
    shown=stepping,
    controls=["dissect", "flow"],
    follows_step=True,
)


@dataclass(frozen=True)
class Step:
    style: Style
    problem: se.Problem
    method: se.Method
    anatomy: se.Anatomy
    saddle: Array | None

    @property
    def drawable(self) -> bool:
        return bool(np.abs([self.anatomy.before, self.anatomy.after]).max() < 1e15)

    def arrows(self) -> list[tuple[Array, Array]]:
        """Each gradient's tail and tip."""
        return [
            (e.point, e.point - self.anatomy.stepsizes * np.nan_to_num(e.F)) for e in self.anatomy.evaluations
        ]

    def remainders(self) -> list[tuple[Array, Array]]:
        """What the rule adds to −ηF. Where x and y move in turn, each part goes on from its own gradient."""
        rest, after = self.anatomy.remainder, self.anatomy.after
        blocks = [~np.isnan(each.F) for each in self.anatomy.evaluations]
        in_turn = len(blocks) == 2 and (blocks[0] != blocks[1]).all()
        parts = [(after - rest, after)]
        if in_turn:
            parts = [(tip, tip + rest * block) for (_, tip), block in zip(self.arrows(), blocks, strict=True)]
        return [(tail, tip) for tail, tip in parts if (tail != tip).any()]


def circle(step: Step | None, view: View) -> Picture:
    """Of the distance before the step. From close by, only the arc in view."""
    if not (step and step.drawable) or step.saddle is None:
        return {"circle": columns(x=[], y=[])}
    offset = (step.anatomy.before - step.saddle) @ [1, 1j]
    half = min(np.pi, 4 * view.reach / (abs(offset) or 1))
    arc = offset * np.exp(1j * np.linspace(-half, half, 97))
    return {"circle": columns(x=step.saddle[0] + arc.real, y=step.saddle[1] + arc.imag)}


def close_up(step: Step, *, with_flow: bool) -> Picture:
    if not step.drawable:
        return (
            circle(None, View(0, 0, 1))
            | dict.fromkeys(("gradients", "remainder", "move", "flow"), lines([]))
            | {
                "points": marks([]),
                "names": marks([], text=[]),
            }
        )
    before, after, arrows = step.anatomy.before, step.anatomy.after, step.arrows()
    view = View.round(
        np.vstack([before, after, *(end for arrow in arrows + step.remainders() for end in arrow)]),
        room=1.55,
    )
    trials = [tail for tail, _ in arrows if (tail != before).any() and (tail != after).any()]
    named = [
        (step.style, before, "z"),
        (step.style, after, "z⁺"),
        *((GRADIENT, each, "trial") for each in trials),
    ]
    in_x, in_y = step.anatomy.stepsizes
    path = (
        se.flow(step.problem, start=before, duration=in_x, steps=24, timescale=in_y / (in_x or 1))
        if with_flow
        else None
    )

    # Names stand off from the middle of the picture, so that they keep clear of the arrows.
    middle = np.mean([point for _, point, _ in named], axis=0)
    away = [0.2 * view.reach * (point - middle) / (np.hypot(*(point - middle)) or 1) for _, point, _ in named]
    return {
        **view.ranges(),
        **circle(step, view),
        "gradients": lines((GRADIENT, *_arrow(*arrow, view)) for arrow in arrows),
        "remainder": lines((step.style, *_arrow(*arrow, view)) for arrow in step.remainders()),
        "move": lines([(step.style, *_arrow(before, after, view))]),
        "flow": lines([] if path is None else [(GRADIENT, *view.near(path).T)]),
        "points": marks((replace(style, marker="circle"), *point) for style, point, _ in named),
        "names": marks(
            ((style, *(point + offset)) for (style, point, _), offset in zip(named, away, strict=True)),
            text=[name for *_, name in named],
        ),
    }


def _arrow(tail: Array, tip: Array, view: View) -> tuple[Array, Array]:
    start, end = tail @ [1, 1j], tip @ [1, 1j]
    head = end + ARROW_HEAD * min(0.1 * view.reach, abs(end - start) / 2) * np.exp(1j * np.angle(end - start))
    outline = np.array([start, end, np.nan, *head])
    return outline.real, outline.imag


def readout(step: Step) -> list[str]:
    """The rule, and then the step in numbers."""
    anatomy, words = step.anatomy, [step.method.rule] * bool(step.method.rule)
    if not step.drawable:
        return [*words, "The run is too far out to draw."]
    if any(each.of_phi for each in anatomy.evaluations):
        words.append("Φ is L without the curvature, which the prox applies.")
    for each in anatomy.evaluations:
        where = "z" if (each.point == anatomy.before).all() else f"the trial point {_pair(each.point)}"
        where = "z⁺" if where != "z" and (each.point == anatomy.after).all() else where
        of, (in_x, in_y) = "Φ" if each.of_phi else "L", each.F
        found = f"F = (∂{of}/∂x, −∂{of}/∂y) = {_pair(each.F)}"
        if np.isnan(each.F).any():
            found = f"∂{of}/∂y = {number(-in_y)}" if np.isnan(in_x) else f"∂{of}/∂x = {number(in_x)}"
        words.append(f"At {where}, {found}.")
    stepsizes = f"{anatomy.stepsizes[0]:.3g}" if np.ptp(anatomy.stepsizes) == 0 else _pair(anatomy.stepsizes)
    total = f"z⁺ = {_pair(anatomy.before)} − {stepsizes} × {_pair(anatomy.used)}"
    if anatomy.remainder.any():
        causes = ["extrapolation"] * anatomy.remembers + ["prox"] * any(e.of_phi for e in anatomy.evaluations)
        total += f" + {_pair(anatomy.remainder)} from {' and '.join(causes) or 'the rule'}"
    words.append(f"{total} = {_pair(anatomy.after)}.")
    if step.saddle is None:
        return words
    before, after = (np.hypot(*(point - step.saddle)) for point in (anatomy.before, anatomy.after))
    side = "outside" if after > before else "inside" if after < before else "on"
    return [
        *words,
        f"It lands {side} the circle: the distance goes from {number(before, 4)} to {number(after, 4)}.",
    ]


def _pair(values: Array) -> str:
    return f"({', '.join(map(number, values))})"
