"""The frontiers as data and as code, to take away."""

import math

import saddle_engine as se
from saddle_playground.framework.formatting import csv_text
from saddle_playground.labs.shared.code import Script, define_game

from . import plot_data
from .results import CERTIFIED, Results


def as_csv(results: Results) -> str:
    traced = [(row.style.label, row.frontier) for row in results.rows.values() if row.frontier]
    names = dict.fromkeys(name for _, each in traced for method in each.methods for name in method.settings)
    rows = (
        [label, rho, J, *map(method.settings.get, names)]
        for label, each in traced
        for rho, J, method in zip(each.rate.tolist(), each.cost.tolist(), each.methods, strict=True)
    )
    return csv_text(
        ["method", "rho_per_gradient" if results.state.per_gradient else "rho", "J", *names], rows
    )


def as_python(results: Results) -> str:
    """Empty if no method has a frontier or a setting."""
    state, rows = results.state, [row for row in results.rows.values() if row.plan]
    script = Script("frontier", {results.registry.kinds[key]: row.style for key, row in results.rows.items()})
    if not rows:
        return ""
    define_game(script, state)
    if state.designs:
        script.add(f"# The quietest at the rate {state.rate!r} (see se.design), or else the fastest.")
    script.listing("methods", (script.code(row.setting.method) for row in rows if row.setting))
    script.add("analyses = [se.analyze(game, method) for method in methods]")
    shown, named = "curves + analyses", "[(each.method.name, each) for each in analyses]"
    if results.certified and results.certified.setting:
        script.add(f"certified = se.analyze(game, {script.code(results.certified.setting.method)})")
        look = script.code(CERTIFIED)
        shown, named = f"{shown} + [{{{look}: certified}}]", f"{named} + [({CERTIFIED.label!r}, certified)]"
    rho = "per gradient {exact.rho_per_gradient:.4f}" if state.per_gradient else "rho {exact.rho:.4f}"
    guarantee = [
        "if type(exact.method) is se.SAPD and (proof := se.certify(game, exact.method)).holds:",
        '    print(f"  certified {proof.rate:.4f}")',
    ]
    script.loop(
        f"name, exact in {named}",
        f'print(f"{{name}}: {rho}, J {{exact.J:#.4g}}, {{exact.verdict}}")',
        *guarantee * state.certificate,
    )

    kinds = ", ".join(script.code(row.plan.landscape.kind) for row in rows if row.plan)
    plan = script.call("se.plan_for", "game", "kind", per_gradient=state.per_gradient or None)
    script.add(
        "",
        f"plans = [{plan} for kind in [{kinds}]]",
        f"curves = [se.finish(plan.frontier({results.slowest!r})) for plan in plans]",
    )
    target = state.rate if state.designs else None
    pictures = [
        script.call(
            "plots.frontiers",
            shown,
            target=state.rate if state.certificate else target,
            slowest=1 - 1 / plot_data.frontier(results)["x_range"]["end"],
            certificate=state.certificate or None,
        )
    ]
    if results.map and results.chosen.plan and len(results.chosen.plan.landscape.declared) > 1:
        _define_grid(script, results.chosen.plan.landscape, results.map, results)
        marks = [f"frontier=curves[{rows.index(results.chosen)}]"]
        if results.chosen.setting:
            marks.append(f"mark=methods[{[row for row in rows if row.setting].index(results.chosen)}]")
        pictures += [
            script.call(f"plots.{name}_map", "mapped", *marks, target=target)
            for name in ("rate", "robustness")
        ]
    return script.saving(pictures)


def _define_grid(script: Script, landscape: se.Landscape, grid: se.ParameterMap, results: Results) -> None:
    """Over the first two parameters. Any others stay where they are."""
    script.needs("import numpy as np")
    axes = []
    for name, log, places, shape in zip(
        landscape.declared, landscape.logarithmic, (grid.x, grid.y), ("", "[:, None]"), strict=False
    ):
        low, high = (float(f"{math.exp(end) if log else end:.12g}") for end in places[[0, -1]])
        axes.append(
            f"{name}=np.{'geomspace' if log else 'linspace'}({low!r}, {high!r}, {len(places)}){shape}"
        )
    present = landscape.method(results.present_or_set()).settings
    held = {name: present[name] for name in list(landscape.declared)[2:]}
    script.add(
        f"grid = {script.call(script.code(landscape.kind), *axes, **held)}", "mapped = se.analyze(game, grid)"
    )
