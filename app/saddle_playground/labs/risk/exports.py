"""The lab as code, to take away."""

import numpy as np

import saddle_engine as se
from saddle_playground.labs.shared.code import Script, define_game, styles_of
from saddle_playground.labs.shared.games import start_of

from .results import Results
from .state import RiskState


def as_python(state: RiskState, results: Results) -> str:
    exact, sample = results.exact, results.samples[state.distribution]
    script = Script("risk", styles_of([exact]))
    define_game(script, state)
    step, start = state.chosen_step, start_of(state)
    n, m = exact.analysis.game.sizes
    coordinates = repr(list(start)) if n == m == 1 else f"[{start[0]!r}] * {n} + [{start[-1]!r}] * {m}"
    script.add(
        f"method = {script.code(exact.method)}",
        f"start, noise, level, step = {coordinates}, {state.noise!r}, {state.level!r}, {step}",
        f"asked = dict(start=start, noise=noise, distribution={state.distribution!r})",
        f"size = dict(steps={state.horizon}, runs={sample.ensemble.runs}, seed={state.seed})",
        "",
        "run = se.simulate(game, method, **asked, **size)",
    )
    if not exact.obstacle:
        iteration = "None" if state.stationary else "step"
        script.add(f"risk = se.tail_risk(game, method, **asked, level=level, iteration={iteration})")
    alone = f"{{{script.code(sample.style)}: run}}" if state.view == "noises" else "run"
    both = alone if exact.obstacle else f"[{alone}, risk]"
    fan = script.call("plots.fan", alone if results.fan is None else both, bounds=state.view != "design")
    histogram = f"plots.histogram({both}, iteration=step)"
    last = {"run": _one_noise, "noises": _three_noises, "design": _designs}[state.view](script, results)
    if not np.isfinite(sample.distances[-1]):  # a linear axis has no place for an overflow
        return script.saving([fan, *last * (state.view == "design")])
    return script.saving([fan, histogram, *last])


def _figures(of: str) -> str:
    return f"RMS {{{of}.rms:#.3g}}, quantile {{{of}.quantile:#.3g}}, CVaR {{{of}.cvar:#.3g}}"


def _one_noise(script: Script, results: Results) -> list[str]:
    """Each of these three prints its view's table, and gives its last picture if there is one."""
    script.add(
        "found = se.measured_risk(run.distance[:, step], level=level)",
        f'print(f"Measured: {_figures("found")}, EVaR {{found.evar:#.3g}}")',
    )
    if results.exact.obstacle:
        return ["plots.tails(run, iteration=step)"]
    script.add(
        f'print(f"Exact: {_figures("risk")}, EVaR {{risk.evar:#.3g}}")',
        'print(f"Sub-Gaussian bound: quantile {risk.subgaussian_bound:#.3g}")',
        'print(f"Markov bound: quantile {risk.markov_bound:#.3g}")',
    )
    return ["plots.tails([run, risk], iteration=step)"]


def _three_noises(script: Script, results: Results) -> list[str]:
    script.listing(
        "noises", (f"({key!r}, {script.code(each.style)})" for key, each in results.samples.items())
    )
    lines = [
        "under = asked | dict(distribution=distribution)",
        "runs[style] = se.simulate(game, method, **under, **size)",
        "found = se.measured_risk(runs[style].distance[:, step], level=level)",
        f'print(f"{{style.label}}: {_figures("found")}")',
    ]
    if not (obstacle := results.exact.obstacle):
        iteration = "None" if results.exact.risk.question.iteration is None else "step"
        lines += [
            f"exact = se.tail_risk(game, method, **under, level=level, iteration={iteration})",
            "risks[distribution] = exact",
            'print(f"  exact RMS {exact.rms:#.3g}, bound {exact.bound:#.3g}")',
        ]
    script.add("runs = {}" if obstacle else "runs, risks = {}, {}")
    script.loop("distribution, style in noises", *lines)
    drawn = "runs" if obstacle else "[runs, risks['gaussian']]"
    return [f"plots.tails({drawn}, iteration=step)"]


def _designs(script: Script, results: Results) -> list[str]:
    rows = {}
    script.add("question = se.Question(game, level=level, iteration=step, **asked)")
    if results.exact.has_rate:
        rows["Now"] = "now"
        script.add("now = se.Candidate.of(question, method)")
    elif results.now:
        measure = "cvar" if results.exact.risk.distribution == "gaussian" else "bound"
        script.add(f'print(f"Now: risk {{risk.{measure}:#.3g}}")')
    if designed := isinstance(results.designs, se.Tradeoff):
        rows |= {"Least risk": "designs.safest", "Fast end": "designs.frontier[0]"}
        script.add(
            f"plan = se.plan_for(game, {script.code(type(results.exact.method.unwrapped))})",
            "curve = se.finish(se.planned_risk_frontier(plan, level, question.distribution))",
            "designs = se.finish(se.weigh_tradeoff(plan, question, curve))",
        )
    if rows:
        script.loop(
            f"name, each in [{', '.join(f'({name!r}, {each})' for name, each in rows.items())}]",
            'print(f"{name}: rho {each.rho:.4f}, risk {each.at_budget:#.3g}, long run {each.long_run:#.3g}")',
            'print(f"  {each.method}")',
        )
    return [f"plots.tradeoff(designs{', now=now' * ('Now' in rows)})"] * designed
