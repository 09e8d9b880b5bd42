"""A stepsize schedule, an average and a timescale ratio, for any lab that runs saddle-point methods.

Its state also inherits from `ScheduleState`, its controls list `SCHEDULE_CONTROLS`, and it runs
`wrapped(state, method)`. `se.without_average` gives the iterate to draw beside an average.
"""

from dataclasses import dataclass

import saddle_engine as se
from saddle_playground.framework.fields import Choice, Number
from saddle_playground.framework.state import State, declare

SCHEDULE_CONTROLS = ["schedule", "power", "delay", "stage_length", "average", "timescale"]
UNWRAPPED = {"schedule": "constant", "average": "none", "timescale": 1.0}
"""The values that leave a method as it is."""


@dataclass(frozen=True, kw_only=True)
class ScheduleState(State):
    schedule: str = declare(
        "constant",
        Choice(
            label="Schedule",
            options={"constant": "Constant", "decay": "Decaying", "stages": "Halved in stages"},
            help="How the stepsize shrinks as a run goes on.",
        ),
    )
    power: float = declare(
        1.0,
        Number(
            label="Decay power",
            slider=(0, 1),
            limits=(0, 1),
            help="Step k has the stepsize η/(1 + k/delay) to this power.",
            shown=lambda state: state.schedule == "decay",
        ),
    )
    delay: float = declare(
        10.0,
        Number(
            label="Decay delay",
            slider=(1, 300),
            limits=(0.001, 1e6),
            log=True,
            help="About how many steps pass before the stepsize starts to fall.",
            shown=lambda state: state.schedule == "decay",
        ),
    )
    stage_length: int = declare(
        25,
        Number(
            label="First stage",
            slider=(1, 300),
            limits=(1, 10**6),
            log=True,
            whole=True,
            help="Steps in the first stage. Each later one is twice as long, at half the stepsize.",
            shown=lambda state: state.schedule == "stages",
        ),
    )
    average: str = declare(
        "none",
        Choice(
            label="Average",
            options={"none": "None", "uniform": "Uniform", "linear": "Linear weights"},
            help="Reports the running average of the iterates. Linear weights favour the later ones.",
        ),
    )
    timescale: float = declare(
        1.0,
        Number(
            label="Timescale ratio",
            slider=(0.03, 30),
            limits=(0.001, 1000),
            log=True,
            help="ηy/η: how many times as far y steps as x, unless a method has its own stepsize for y.",
        ),
    )

    @property
    def changes_with_time(self) -> bool:
        return self.schedule != "constant" or self.average != "none"


def wrapped(state: ScheduleState, method: se.Method) -> se.Method:
    return over_time(state, with_timescale(state, method))


def with_timescale(state: ScheduleState, method: se.Method) -> se.Method:
    """This part leaves a method its ρ and J, so tuning comes after it."""
    if state.timescale == 1 or "dual_stepsize" in method.settings:
        return method
    return se.TwoTimescales(method, ratio=state.timescale)


def over_time(state: ScheduleState, method: se.Method) -> se.Method:
    """The schedule, for a method that has a stepsize, and then the average."""
    if state.schedule == "decay" and "stepsize" in method.settings:
        method = se.Decaying(method, power=state.power, delay=state.delay)
    if state.schedule == "stages" and "stepsize" in method.settings:
        method = se.Staged(method, length=state.stage_length)
    return method if state.average == "none" else se.Averaged(method, weights=state.average)
