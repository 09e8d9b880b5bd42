"""A CSV file on disk, read as the Learning lab reads an upload."""

from collections.abc import Collection
from os import PathLike
from pathlib import Path

from .labelled import Labelled, column_named, doubtful, labelled, positive_class
from .sheet import read_sheet


def read_labelled(
    path: str | PathLike[str],
    *,
    label: str | None = None,
    positive: str | None = None,
    drop: Collection[str] = (),
    keep: Collection[str] = (),
    header: bool | None = None,
    decimal: str | None = None,
) -> Labelled:
    """The file's `features`, `labels`, `names` and `classes`. The options are those of the command `fit`."""
    sheet = read_sheet(Path(path).read_bytes(), header=header, decimal=decimal)
    label = column_named(sheet, label)
    dropped, kept = ({column_named(sheet, name) for name in names} for names in (drop, keep))
    without = doubtful(sheet).keys() - kept | dropped
    return labelled(sheet, label, positive_class(sheet, label, positive), without)
