"""The lab's results as CSV files."""

import csv
import io
from collections.abc import Iterable, Sequence

from ..kit.formatting import spreadsheet_text
from .racing import Entries
from .study import Fits


def race_as_csv(entries: Entries) -> str:
    rows = (
        (entry.method.name, *reading)
        for entry in entries.values()
        for reading in zip(entry.trace.gradients.tolist(), entry.trace.residual.tolist(), strict=True)
    )
    return _as_csv(["method", "gradients", "residual"], rows)


def models_as_csv(fits: Fits) -> str:
    """In the file's own units: a row is positive if the intercept plus each feature times its number is."""
    models = [fits.rows.fitted.in_original_units(x).tolist() for x in (fits.robust.x, fits.ordinary)]
    return _as_csv(
        ["feature", "robust", "ordinary"], zip((*fits.rows.names, "(intercept)"), *models, strict=True)
    )


def _as_csv(headings: list[str], rows: Iterable[Sequence]) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerows([headings, *([spreadsheet_text(name), *numbers] for name, *numbers in rows)])
    return out.getvalue()
