"""The lab's words: its table and its running caption."""

import saddle_engine as se
from saddle_engine import Status
from saddle_playground.framework.formatting import NONE, number, rate, reachable
from saddle_playground.framework.frame import Table
from saddle_playground.labs.shared.games import describe_game, describe_saddles
from saddle_playground.labs.shared.table import COLUMNS, settings

from .results import MethodResult, Results

ON_THE_FRONTIER = 0.02
"""A J this close to the frontier's, relatively, is on it. The frontier is read between its points."""


def table(results: Results) -> Table:
    state = results.state
    columns = {
        "Parameters": "η is the stepsize and θ the momentum.",
        "ρ per gradient" if state.per_gradient else "Rate ρ": "The exact rate on this game. Lower is faster.",
        "Certified ρ": "The least rate that SAPD's matrix inequality guarantees for these parameters.",
        "Robustness J": COLUMNS["Robustness J"],
        "Verdict": "How the method stands to the target.",
    }
    if not state.certificate:
        del columns["Certified ρ"]
    key = {list(columns)[1]: "ρ", "Robustness J": "J"}
    note = f"On {describe_game(state)}.{describe_saddles(results.game)}"
    if results.has_map and not {"rates", "robustness"} <= set(state.hide):
        note += " On the maps, the thick path joins the quietest setting for each rate."
    if results.best_certified < 1:
        note += f" The best certifiable rate is {reachable(results.best_certified)}."
    if any(row.plan and row.plan.is_coarse for row in results.rows.values()):
        note += " The search is coarse at this size, and may miss the least J by a few per cent."
    return Table(
        "Designs", columns, [(row.style, _cells(results, row)) for row in results.listed], note=note, key=key
    )


def _cells(results: Results, row: MethodResult) -> list[str]:
    setting, certificate = row.setting, results.state.certificate
    if setting is None:
        return [NONE] * (3 + certificate) + [row.obstacle]
    guarantee = [_guarantee(results, setting.method)] if certificate else []
    return [
        _parameters(setting.method) or NONE,
        rate(setting.rho),
        *guarantee,
        number(setting.J, 4),
        _verdict(results, row),
    ]


def _parameters(method: se.Method) -> str:
    if type(method) is not se.SAPD or method.dual_stepsize is None:
        return settings(method)
    return f"ηx = {method.stepsize:.4g}, ηy = {method.dual_stepsize:.4g}, θ = {method.momentum:.4g}"


def _guarantee(results: Results, method: se.Method) -> str:
    if type(method) is not se.SAPD:
        return NONE
    certificate = se.certify(results.game, method)
    return rate(certificate.rate) if certificate.holds else "none"


def _verdict(results: Results, row: MethodResult) -> str:
    setting = row.setting
    assert setting
    if not setting.converges:
        return setting.verdict
    if row is results.certified:
        return "target cannot be certified" if setting.out_of_reach else "target guaranteed"
    if setting.out_of_reach:
        return f"out of reach: {reachable(setting.rho)} is reachable"
    if results.state.designs:
        return "quietest at the target"
    ratio = excess(results, row)
    if ratio is None:
        return Status.CONVERGES
    return "on its frontier" if abs(ratio - 1) < ON_THE_FRONTIER else f"J is {number(ratio)}× its frontier's"


def excess(results: Results, row: MethodResult) -> float | None:
    """A setting's J over the frontier's at the same rate, if the frontier reaches that far."""
    setting, frontier = row.setting, row.frontier
    if not (setting and frontier and frontier.methods):
        return None
    within = frontier.rate[0] - 1e-9 <= setting.rho <= max(frontier.rate[-1], results.slowest)
    return setting.J / frontier.cost_at(setting.rho) if within else None


def caption(results: Results) -> str:
    state, row = results.state, results.chosen
    name, setting, unit = row.style.label, row.setting, " per gradient" * state.per_gradient
    if setting is None:
        return f"{name} has no frontier here ({row.obstacle})."
    if not state.designs:
        return (
            "Each curve is a method's frontier: the least J that it can have at each rate. The dots are "
            "set by hand, so none need lie on its curve. Set a target rate to get the quietest."
        )
    if not setting.converges:
        return f"{name} has no design here ({setting.verdict})."
    if setting.out_of_reach:
        return (
            f"A rate of {state.rate:g}{unit} is out of reach for {name}. "
            f"The fastest that it reaches on this game is {reachable(setting.rho)}."
        )
    return (
        f"Of all the ways for {name} to reach a rate of {state.rate:g}{unit}, the quietest has "
        f"J = {number(setting.J, 4)}. Drag along the frontier, or click a map to try another."
    )
