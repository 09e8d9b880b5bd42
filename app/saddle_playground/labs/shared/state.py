"""The fields of every lab on a quadratic game."""

from dataclasses import dataclass

import saddle_engine as se
from saddle_engine import STEPSIZE
from saddle_playground.framework.fields import Number
from saddle_playground.framework.registry import Registry
from saddle_playground.framework.state import State, declare

MOMENTUM = se.SAPD.parameters()["momentum"]

STEPSIZE_LIMITS = (1e-9, 1e6)

MOST_STEPS = 5000
START_LIMITS = (-1e6, 1e6)

TARGET_RATE = Number(
    label="Target rate",
    symbol="ρ",
    slider=(0.5, 0.999),
    limits=(0, 0.999999),
    help="Design finds the quietest parameters that are at least this fast.",
)


@dataclass(frozen=True, kw_only=True)
class GameState(State):
    coupling: float = declare(
        1.0,
        Number(
            label="Coupling",
            symbol="b",
            slider=(0, 3),
            limits=(-1000, 1000),
            help="How strongly x and y push each other round the saddle.",
        ),
    )
    curvature: float = declare(
        0.25,
        Number(
            label="Curvature",
            symbol="μ",
            slider=(0, 1),
            limits=(0, 1000),
            help="How strongly x and y are each pulled straight to the saddle.",
        ),
    )
    stepsize: float = declare(
        0.25,
        Number(
            label="Stepsize",
            symbol=STEPSIZE.symbol,
            slider=(STEPSIZE.low, STEPSIZE.high),
            limits=STEPSIZE_LIMITS,
            log=True,
            help=STEPSIZE.help,
        ),
    )
    momentum: float = declare(
        0.8,
        Number(
            label="Momentum",
            symbol=MOMENTUM.symbol,
            slider=(MOMENTUM.low, MOMENTUM.high),
            limits=(0, 100),
            help=MOMENTUM.help,
            idle=lambda state: "sapd" not in state.methods,
        ),
    )
    noise: float = declare(
        0.15,
        Number(
            label="Noise",
            symbol="σ",
            slider=(0, 1),
            limits=(0, 1000),
            help="The size of the random error in every gradient.",
        ),
    )
    dual_stepsize: float | None = declare(
        None,
        Number(
            label="SAPD's step in y",
            symbol="ηy",
            limits=STEPSIZE_LIMITS,
            blank="as η",
            help="A separate stepsize for SAPD's y. Left empty, it is the shared one.",
            idle=lambda state: "sapd" not in state.methods,
        ),
    )
    seed: int = declare(
        0, Number(label="Seed", limits=(0, 10**15), whole=True, kept=True, help="Picks the noise draw.")
    )
    x0: float = declare(2.0, Number(label="Start x", limits=START_LIMITS, help="Where x starts."))
    y0: float = declare(1.5, Number(label="Start y", limits=START_LIMITS, help="Where y starts."))
    steps: int = declare(
        300,
        Number(
            label="Steps",
            slider=(10, 2000),
            limits=(1, MOST_STEPS),
            log=True,
            whole=True,
            help="Iterations per run.",
        ),
    )
    methods: tuple[str, ...] = ()
    """Declared by `Registry.extend`, which knows the methods on offer."""


def parameter_fields(registry: Registry) -> list[str]:
    """Those that tuning can decide."""
    return ["stepsize", "momentum", "dual_stepsize", *registry.sliders]
