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
        "race",
        "coupling-dominates",
        "The first cure: look ahead",
        "Extragradient peeks a step on, and so turns inwards.",
    ),
    Stop("race", "no-momentum", "The second cure: alternate, with momentum", "Raise Momentum from 0."),
    Stop(
        "race", "noise-floor", "The noise floor", "Halve Noise, and every floor halves. Then halve Stepsize."
    ),
    Stop("race", "frontier-drag", "The frontier", "Take the Stepsize slider and find GDA's fastest point."),
    Stop("frontier", "name-your-rate", "Choosing on the frontier", "Drag the target left, and watch J rise."),
    Stop("risk", "unlucky-run", "The one run that you get", "Drag the ring left: how early could you stop?"),
    Stop("risk", "heavy-tails", "The tails", "Lower Level to 0.9, and the heavy tail looks harmless."),
    Stop("learning", "rare-class", "Saddles in learning", "Raise Penalty, and the rare class loses out."),
    Stop(
        "learning",
        "double-well",
        "Beyond convexity",
        "Press Play, and follow the centres of SAPD+.",
    ),
)
