"""The Risk lab's parameters."""

from dataclasses import dataclass

from saddle_playground.framework.fields import Choice, Flag, Number
from saddle_playground.framework.state import declare
from saddle_playground.labs.shared.matrix_state import MatrixState
from saddle_playground.labs.shared.schedules import ScheduleState

NOISES = {"gaussian": "Gaussian", "sign": "±1", "heavy": "Heavy-tailed"}
VIEWS = {"run": "One run's risk", "noises": "Three noises compared", "design": "Risk-averse design"}
LEVEL_LIMITS = (0.5, 0.999999)


@dataclass(frozen=True, kw_only=True)
class RiskState(ScheduleState, MatrixState):
    method: str = "sapd"
    """Declared by `with_one_method`, which knows the methods on offer."""
    view: str = declare(
        "run", Choice(label="View", options=VIEWS, help="What the table and the last plot show.")
    )
    distribution: str = declare(
        "gaussian",
        Choice(
            label="Kind of noise", options=NOISES, help="All three have the same variance, and so the same J."
        ),
    )
    level: float = declare(
        0.99,
        Number(
            label="Level",
            symbol="p",
            slider=(0.5, 0.999),
            limits=LEVEL_LIMITS,
            help="The probability with which a run stays within the quantile.",
        ),
    )
    iteration: int = declare(
        200,
        Number(
            label="After step",
            symbol="k",
            slider=(1, 1000),
            limits=(1, 5000),
            log=True,
            whole=True,
            help="The iteration at which the risk is taken. It is also the budget of a design.",
            idle=lambda state: state.stationary,
        ),
    )
    stationary: bool = declare(
        False,
        Flag(
            label="In the long run",
            help="Takes the stationary law, and sets it beside the runs' last step. "
            "A schedule or an average has none.",
        ),
    )
    runs: int = declare(
        2000,
        Number(
            label="Runs",
            slider=(100, 25_000),
            limits=(10, 25_000),
            log=True,
            whole=True,
            help="How many runs are simulated. A long run on a large game gets fewer.",
        ),
    )

    @property
    def horizon(self) -> int:
        """How many steps the runs take."""
        return self.steps if self.stationary else max(self.steps, self.iteration)

    @property
    def chosen_step(self) -> int:
        return self.steps if self.stationary else self.iteration
