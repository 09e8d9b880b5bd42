"""The guided tour: the story, told in presets."""

from typing import NamedTuple


class Stop(NamedTuple):
    lab: str
    preset: str
    title: str
    prompt: str
    """Something to try. The preset's caption says what is on screen."""


TOUR = (
    Stop("race", "pure-rotation", "Why descent-ascent spirals", "Press Play and follow GDA's circle marker."),
    Stop(
        "race", "coupling-dominates", "The first cure: look ahead", "Raise Curvature until GDA converges too."
    ),
    Stop("race", "no-momentum", "The second cure: alternate, with momentum", "Raise Momentum from 0."),
    Stop(
        "race", "noise-floor", "The noise floor", "Halve Noise, and every floor halves. Then halve Stepsize."
    ),
    Stop("race", "frontier-drag", "The frontier", "Take the Stepsize slider and find GDA's fastest point."),
)
