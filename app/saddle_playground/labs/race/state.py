"""The race's parameters. The other labs on quadratic games share those of `GameState`."""

from dataclasses import dataclass, replace

from saddle_playground.framework.fields import Choice, Flag, Text
from saddle_playground.framework.state import declare
from saddle_playground.labs.shared.plane import ZOOM
from saddle_playground.labs.shared.schedules import ScheduleState
from saddle_playground.labs.shared.state import TARGET_RATE, GameState


@dataclass(frozen=True, kw_only=True)
class RaceState(ScheduleState, GameState):
    tuning: str = declare(
        "shared",
        Choice(
            label="Stepsizes",
            options={
                "shared": "One for all",
                "fastest": "Each on its fastest",
                "quietest": "Quietest at a target rate",
            },
            help="Whether the methods share the slider's stepsize, or are each tuned.",
        ),
    )
    rate: float = declare(0.95, replace(TARGET_RATE, shown=lambda state: state.tuning == "quietest"))
    expected: bool = declare(
        False,
        Flag(
            label="Exact expected curves",
            kept=True,
            help="Draws the root-mean-square distance over all seeds. Always on for a schedule or average.",
            idle=lambda state: state.changes_with_time,
        ),
    )
    per_gradient: bool = declare(
        False,
        Flag(
            label="Distance against gradients used", kept=True, help="Extragradient pays two per iteration."
        ),
    )
    log_axis: bool = declare(
        False,
        Flag(
            label="Log iteration axis",
            help="Makes a power of k a straight line, and draws two reference slopes. Where the axis counts "
            "gradients, it also draws the limit that no method beats in the long run.",
        ),
    )
    eigenvalues: bool = declare(
        False,
        Flag(
            label="Eigenvalues",
            kept=True,
            help="Draws them against the unit circle. A schedule or an average has none.",
            idle=lambda state: state.changes_with_time,
        ),
    )
    zoom: str | tuple[float, ...] = declare("", ZOOM)
    anatomy: bool = True
    dissect: str = ""
    flow: bool = False
    """These three are declared by `step_fields`, which knows the methods on offer."""
    ghost: str = declare(
        "",
        Text(label="Ghost", longest=1000, kept=True, help="A pinned run, as the parameters of its own link."),
    )

    @classmethod
    def run_fields(cls) -> list[str]:
        """Those that decide the numbers, and not how they are shown."""
        shapers = [name for name, each in cls.fields().items() if name == "seed" or not each.kept]
        return [name for name in shapers if name not in ("zoom", "log_axis")]
