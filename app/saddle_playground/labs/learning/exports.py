"""The lab's results as CSV files."""

from saddle_playground.framework.formatting import csv_text

from .racing import Runs
from .results import Fits


def race_as_csv(runs: Runs) -> str:
    rows = (
        (entry.method.name, *reading)
        for entry in runs.values()
        for reading in zip(entry.trace.gradients.tolist(), entry.trace.residual.tolist(), strict=True)
    )
    return csv_text(["method", "gradients", "residual"], rows)


def models_as_csv(fits: Fits) -> str:
    """In the file's own units: a row is positive if the intercept plus each feature times its number is."""
    models = [fits.rows.fitted.in_original_units(x).tolist() for x in (fits.robust.x, fits.ordinary)]
    return csv_text(
        ["feature", "robust", "ordinary"], zip((*fits.rows.names, "(intercept)"), *models, strict=True)
    )
