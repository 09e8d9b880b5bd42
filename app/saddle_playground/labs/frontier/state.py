"""The Frontier lab's parameters."""

from dataclasses import dataclass, replace

from saddle_playground.framework.fields import Choice, Flag
from saddle_playground.framework.registry import Registry
from saddle_playground.framework.state import declare
from saddle_playground.labs.shared.matrix_state import MatrixState, with_one_method
from saddle_playground.labs.shared.state import TARGET_RATE, parameter_fields


@dataclass(frozen=True, kw_only=True)
class FrontierState(MatrixState):
    method: str = "sapd"
    """Declared by `with_one_method`, which knows the methods on offer."""
    rate: float = declare(
        0.95, replace(TARGET_RATE, idle=lambda state: not (state.designs or state.certificate))
    )
    tuning: str = declare(
        "quietest",
        Choice(
            label="Parameters",
            options={"quietest": "Quietest at the target rate", "shared": "Set by hand"},
            help="Setting the target rate chooses the first. A click on a map chooses the second.",
        ),
    )
    per_gradient: bool = declare(
        False, Flag(label="Rates per gradient", help="Extragradient pays two gradients per iteration.")
    )
    certificate: bool = declare(
        False,
        Flag(label="Certificate", help="The rates that SAPD's theory guarantees, beside the exact ones."),
    )

    @property
    def designs(self) -> bool:
        return self.tuning == "quietest"


def state_for(registry: Registry) -> type[FrontierState]:
    state = with_one_method(registry, FrontierState)
    return state.dimmed(parameter_fields(registry), lambda state, name: state.designs)
