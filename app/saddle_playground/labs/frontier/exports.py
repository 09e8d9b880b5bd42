"""The frontiers as data, to take away."""

from saddle_playground.framework.formatting import csv_text

from .results import Results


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
