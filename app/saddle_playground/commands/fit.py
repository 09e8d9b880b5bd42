"""`saddle-playground fit`: its options. The work, and pandas with it, loads only when it runs."""

import argparse
from pathlib import Path
from typing import Any


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.description = "Fit distributionally robust logistic regression, beside the ordinary kind."
    parser.add_argument("file", metavar="FILE", type=Path, help="a table with one row per example")
    parser.add_argument("--label", metavar="COLUMN", help="its name, or its number from 1; default: the last")
    parser.add_argument("--positive", metavar="CLASS", help="set against the rest; needed past two classes")
    columns: dict[str, Any] = {"metavar": "COLUMN", "action": "append", "default": []}
    parser.add_argument("--drop", help="leave this column out; may be repeated", **columns)
    parser.add_argument("--keep", help="use a column that was left out by a guess", **columns)
    parser.add_argument("--penalty", metavar="VALUE", help="λ, what uneven weights cost; default: 1")
    parser.add_argument("--ridge", metavar="VALUE", help="r, what large coefficients cost; default: 0.01")
    parser.add_argument("--nonconvex", action="store_true", help="a non-convex regulariser, solved by SAPD+")
    parser.add_argument("--holdout", metavar="PERCENT", default="0", help="rows kept to test on; default: 0")
    parser.add_argument("--header", action=argparse.BooleanOptionalAction, help="default: worked out")
    parser.add_argument("--decimal", choices=["point", "comma"], help="the decimal mark; default: worked out")
    parser.add_argument("--json", action="store_true", help="print JSON; its objective is φ")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from .fit_report import fit_and_print

    fit_and_print(options)
