"""SAPD+: the one SAPD, run in stages on convex stand-ins for a problem that is not convex."""

from dataclasses import dataclass
from typing import Any

from ..core.arguments import Array, whole_number
from ..core.method import Step, Value, parameter
from ..core.oracle import Oracle
from ..methods.steps import SAPD


@dataclass(frozen=True, kw_only=True)
class SAPDPlus(SAPD):
    """SAPD+ of Zhang, Aybat and Gürbüzbalaban (arXiv 2205.15084), for a Φ that is γ-weakly convex in x.

    Each stage takes N steps of SAPD, warm-started and with fresh momentum, on L + γ|x − c|² − μ̂/2·|y − y₀|².
    The centre c then moves to the last iterate. A small μ̂ is for problems that are merely concave in y.
    For the variance-reduced form, run it on a `VarianceReducedOracle`.
    """

    name = "SAPD+"
    summary = "SAPD in stages. Each ties x to a centre, which makes the problem convex."
    weak_convexity: Value = parameter(
        1.0, low=0, high=3, minimum=0, symbol="γ", help="How hard each stage ties x to its centre."
    )
    smoothing: Value = parameter(
        0.0, low=0, high=0.1, minimum=0, symbol="μ̂", help="How hard y is tied to its start."
    )
    stage_steps: int = 50

    def __post_init__(self) -> None:
        super().__post_init__()
        whole_number("stage_steps", self.stage_steps, minimum=1)

    def step(self, oracle: Oracle, x: Array, y: Array, memory: Any) -> Step:
        taken, centre, first_y, stored = memory or (0, x, y, None)
        if taken == self.stage_steps:
            taken, centre, stored = 0, x, None
        stage: Any = _Stage(oracle, self.weak_convexity, centre, self.smoothing, first_y)
        x, y, stored = super().step(stage, x, y, stored)
        return x, y, (taken + 1, centre, first_y, stored)


@dataclass(slots=True)
class _Stage:
    """What SAPD asks of an oracle, for one stage. Half of γ|x − c|² makes Φ convex, and half goes to f."""

    oracle: Oracle
    gamma: Value
    centre: Array
    smoothing: Value
    first_y: Array

    def phi_grad_x(self, x: Array, y: Array) -> Array:
        return self.oracle.phi_grad_x(x, y) + self.gamma * (x - self.centre)

    def phi_grad_y(self, x: Array, y: Array) -> Array:
        return self.oracle.phi_grad_y(x, y)

    def prox_f(self, x: Array, stepsize: Value) -> Array:
        return self.oracle.prox_f(*_tied(x, stepsize, self.gamma, self.centre))

    def prox_g(self, y: Array, stepsize: Value) -> Array:
        return self.oracle.prox_g(*_tied(y, stepsize, self.smoothing, self.first_y))


def _tied(point: Array, stepsize: Value, weight: Value, anchor: Array) -> tuple[Array, Value]:
    """The prox of h + weight/2·|· − anchor|² is the prox of h at this point and stepsize."""
    shrunk = stepsize / (1 + stepsize * weight)
    return point + shrunk * weight * (anchor - point), shrunk
