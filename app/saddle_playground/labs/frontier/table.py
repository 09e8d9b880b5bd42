"""The lab's words: its table, its running caption, and the frontiers as CSV."""

import saddle_engine as se
from saddle_engine.tuning.design import rounded_up
from saddle_engine.tuning.search import ROUGH
from saddle_playground.framework.formatting import csv_text, number, rate
from saddle_playground.framework.frame import Table
from saddle_playground.labs.shared.games import describe_game
from saddle_playground.labs.shared.table import settings

from .results import Results, Row

NONE = "–"
ON_THE_FRONTIER = 0.02
"""A J this close to the frontier's, relatively, is on it. The frontier is read between its points."""


def table(found: Results) -> Table:
    state = found.state
    columns = {
        "Parameters": "η is the stepsize and θ the momentum.",
        "ρ per gradient" if state.per_gradient else "Rate ρ": "The exact rate on this game. Lower is faster.",
        "Certified ρ": "The least rate that SAPD's matrix inequality guarantees for these parameters.",
        "Robustness J": "How much the method amplifies noise. Lower is quieter.",
        "Verdict": "",
    }
    if not state.certificate:
        del columns["Certified ρ"]
    note = f"On {describe_game(state)}."
    if found.best_certified < 1:
        note += f" The best certifiable rate is {rounded_up(found.best_certified)}."
    if any(row.plan and row.plan.frontier_effort is ROUGH for row in found.rows.values()):
        note += " The search is coarse at this size, and may miss the least J by a few per cent."
    return Table("Designs", columns, [(row.style, _cells(found, row)) for row in found.listed], note=note)


def _cells(found: Results, row: Row) -> list[str]:
    point, certificate = row.point, found.state.certificate
    if point is None:
        return [NONE] * (3 + certificate) + [row.obstacle]
    guarantee = [_guarantee(found, point.method)] if certificate else []
    return [
        _parameters(point.method) or NONE,
        rate(point.rho),
        *guarantee,
        number(point.J, 4),
        _verdict(found, row),
    ]


def _parameters(method: se.Method) -> str:
    if type(method) is not se.SAPD or method.dual_stepsize is None:
        return settings(method)
    return f"ηx = {method.stepsize:.4g}, ηy = {method.dual_stepsize:.4g}, θ = {method.momentum:.4g}"


def _guarantee(found: Results, method: se.Method) -> str:
    if type(method) is not se.SAPD:
        return NONE
    certificate = se.certify(found.game, method)
    return rate(certificate.rate) if certificate.holds else "none"


def _verdict(found: Results, row: Row) -> str:
    point = row.point
    assert point
    if not point.converges:
        return point.verdict
    if row is found.certified:
        return "target cannot be certified" if point.out_of_reach else "target guaranteed"
    if point.out_of_reach:
        return f"out of reach: {rounded_up(point.rho)} is reachable"
    if found.state.designs:
        return "quietest at the target"
    ratio = excess(found, row)
    if ratio is None:
        return "converges"
    return "on its frontier" if abs(ratio - 1) < ON_THE_FRONTIER else f"J is {number(ratio)}× its frontier's"


def excess(found: Results, row: Row) -> float | None:
    """A point's J over the frontier's at the same rate, if the frontier reaches that far."""
    point, frontier = row.point, row.frontier
    if not (point and frontier and frontier.methods):
        return None
    within = frontier.rate[0] - 1e-9 <= point.rho <= max(frontier.rate[-1], found.slowest)
    return point.J / row.least_cost(point.rho) if within else None


def caption(found: Results) -> str:
    state, row = found.state, found.chosen
    name, point, unit = row.style.label, row.point, " per gradient" * state.per_gradient
    if point is None:
        return f"{name} has no frontier here ({row.obstacle})."
    if not state.designs:
        return (
            "Each curve is a method's frontier: the least J that it can have at each rate. The dots are "
            "set by hand, so none need lie on its curve. Set a target rate to get the quietest."
        )
    if not point.converges:
        return f"{name} has no design here ({point.verdict})."
    if point.out_of_reach:
        return (
            f"A rate of {state.rate:g}{unit} is out of reach for {name}. "
            f"The fastest that it reaches on this game is {rounded_up(point.rho)}."
        )
    return (
        f"Of all the ways for {name} to reach a rate of {state.rate:g}{unit}, the quietest has "
        f"J = {number(point.J, 4)}. Drag along the frontier, or click a map to try another."
    )


def as_csv(found: Results) -> str:
    traced = [(row.style.label, row.frontier) for row in found.rows.values() if row.frontier]
    names = dict.fromkeys(name for _, each in traced for method in each.methods for name in method.settings)
    rows = (
        [label, rho, J, *map(method.settings.get, names)]
        for label, each in traced
        for rho, J, method in zip(each.rate.tolist(), each.cost.tolist(), each.methods, strict=True)
    )
    return csv_text(["method", "rho_per_gradient" if found.state.per_gradient else "rho", "J", *names], rows)
