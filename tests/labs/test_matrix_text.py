"""The matrix reader, on what people paste."""

import io
import re
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from saddle_playground.parsing.matrices import LONGEST_SIDE, LONGEST_TEXT, read_matrix

MATRICES = arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=7), elements=st.floats(-1e6, 1e6))
IN_BLOCKS = "K =\n\n  Columns 1 through 2\n\n   1   2\n   4   5\n\n  Column 3\n\n   3\n   6\n"


def joined(matrix, cell, row, number=repr):
    return row.join(cell.join(map(number, line)) for line in matrix.tolist())


def saved(matrix, **options):
    np.savetxt(text := io.StringIO(), matrix, **options)
    return text.getvalue()


def printed(show, matrix):
    with np.printoptions(floatmode="unique", threshold=sys.maxsize, linewidth=40):
        return show(matrix)


def decimal_comma(value):
    return f"{value:.17e}".replace(".", ",")


NOTATIONS = {
    "spreadsheet": lambda m: joined(m, "\t", "\r\n") + "\r\n",
    "csv with a BOM": lambda m: "\ufeff" + joined(m, ",", "\r\n"),
    "csv with spaces": lambda m: joined(m, ", ", "\n"),
    "quoted csv": lambda m: joined(m, ",", "\n", lambda value: f'"{decimal_comma(value)}"'),
    "savetxt": lambda m: saved(m, header="K, by rows"),
    "repr": lambda m: printed(repr, m),
    "print": lambda m: printed(str, m),
    "lists": lambda m: f"K = np.array({m.tolist()})",
    "numpy scalars": lambda m: str([list(row) for row in m]),
    "matlab": lambda m: f"K = [{joined(m, ' ', '; ')}];",
    "matlab in lines": lambda m: "[" + joined(m, ", ...\n", "  % a row\n") + "]",
    "unicode minus": lambda m: joined(m, "  ", "\n").replace("-", "−"),
}


@pytest.mark.parametrize("notation", NOTATIONS)
@given(matrix=MATRICES)
def test_every_notation_reads_back_exactly(notation, matrix):
    assert read_matrix(NOTATIONS[notation](matrix)).tolist() == matrix.tolist()


@given(matrix=MATRICES.filter(lambda m: min(m.shape) > 1), delimiter=st.sampled_from(";\t"))
def test_decimal_commas_read_back_exactly(matrix, delimiter):
    assert read_matrix(joined(matrix, delimiter, "\r\n", decimal_comma)).tolist() == matrix.tolist()


@given(
    st.text()
    | st.text('0123456789 ,;.\t\n[]()-e/"%#=')
    | st.lists(st.sampled_from([*"12,; \n[]\t", "...", "array(", ")"])).map("".join)
)
def test_any_text_gives_a_matrix_or_a_cause(text):
    try:
        matrix = read_matrix(text)
    except ValueError as error:
        assert re.match("has |is |row |could be |its |the comma |NumPy |“", str(error))
    else:
        assert matrix.ndim == 2 and matrix.size and np.isfinite(matrix).all() and not matrix.flags.writeable


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2", [[2]]),
        ("1 2; 3 4", [[1, 2], [3, 4]]),
        ("1,2,3;4,5,6", [[1, 2, 3], [4, 5, 6]]),
        ("1, 2;\n3, 4;", [[1, 2], [3, 4]]),
        ("1;2;\n3;4;", [[1, 2], [3, 4]]),
        ("1,5; 2\n3; 4", [[1.5, 2], [3, 4]]),
        ("1,5 2\n3 4,25", [[1.5, 2], [3, 4.25]]),
        ("1,250;2\n3;4", [[1.25, 2], [3, 4]]),
        ("\t1\t2\t\n\t3\t4\t\n\t\t\t\n", [[1, 2], [3, 4]]),
        ("[1 1/2; -1/4 1E2]", [[1, 0.5], [-0.25, 100]]),
        ("[[1 2];[3 4]]", [[1, 2], [3, 4]]),
        ("[\n  [1, 2],  # top\n  [3, 4],\n]", [[1, 2], [3, 4]]),
        ("[1 2 % 1st\n 3 4]", [[1, 2], [3, 4]]),
        ("[1 2 ... and on\n 3; 4 5 6]", [[1, 2, 3], [4, 5, 6]]),
        ("array([[1., 2.]], dtype=float32)", [[1, 2]]),
        ("array([1, 2,\n       3, 4])", [[1, 2, 3, 4]]),
        ("K =\n\n   1.0e+03 *\n\n    1.5000    0.0020\n", [[1500, 2]]),
        ("1\xa0200\t2\u202f500,5\n3\t4", [[1200, 2500.5], [3, 4]]),
        ("1\xa0000\n2\xa0500", [[1000], [2500]]),
        ("1\xa0200;2\n3;4", [[1200, 2], [3, 4]]),
        ("1\xa0200\n3\xa04", [[1, 200], [3, 4]]),
        ("1,2,3\n4,5,6", [[1, 2, 3], [4, 5, 6]]),
        ("1, 2\n3, 4", [[1, 2], [3, 4]]),
        (IN_BLOCKS, [[1, 2, 3], [4, 5, 6]]),
        (IN_BLOCKS.replace("K =", "   1.0e+03 *"), [[1000, 2000, 3000], [4000, 5000, 6000]]),
        (" Columns 1 and 2:\r\n 1 2\r\n Columns 3 and 4:\r\n 3 4", [[1, 2, 3, 4]]),
    ],
)
def test_what_people_type(text, expected):
    assert read_matrix(text).tolist() == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2\n3", "ragged: row 2 has length 1"),
        ("[[1, 2], [3]]", "ragged"),
        ("a,b\n1,2", "“a”, which is not a number (leave out any headings)"),
        (",0,1\n0,1,2\n1,3,4", "row 1, column 1 is empty"),
        ("1\t\t3\n4\t5\t6", "row 1, column 2 is empty"),
        ("1 2\n3 nan", "row 2, column 2 is “nan”"),
        ("1 2j", "not a number"),
        ("[1 - 2]", "not a number"),
        ("[50% 20%]", "not a number"),
        ("1/0", "not a number"),
        ("1e999", "larger than the limit"),
        ("1e999/1e999", "larger than the limit"),
        ("1,2;3,4", "could be 2×2 or 1×2"),
        ("1,5\n2,25\n-3,75", "two columns, or one with decimal commas"),
        ("1,5\r\n2\r\n", "two columns, or one with decimal commas"),
        ("1\xa0000,5\n2\xa0000,5", "two columns, or one with decimal commas"),
        ("1\xa0200\n3\xa0400", "could be 2×1 or 2×2"),
        (IN_BLOCKS.replace("Column 3", "Column 5"), "where column 3 is next"),
        (IN_BLOCKS.replace("6", ""), "missing or to spare in the block from column 3"),
        ("1,234\t5\n6\t7", "decimals or thousands"),
        ("1.234;2,5\n1;2", "decimals or thousands"),
        ("[1,5 2; 3 4,5]", "write decimals with a point"),
        ("[1 2; 3 4]'", "outside the brackets"),
        ("2 * np.array([[1]])", "nothing is evaluated"),
        ("np.array([[1]], dtype=float) * np.exp(2)", "nothing is evaluated"),
        ("np.eye(3)", "not a number"),
        ("[[1, 2]", "bracket without a partner"),
        ("[[[1]]]", "between its rows"),
        ("[]", "no numbers"),
        (str(np.zeros((40, 40))), "NumPy has left entries out"),
        ("1 " * (LONGEST_SIDE + 1), "is 1×61, and the limit is 60×60"),
        ("1" * (LONGEST_TEXT + 1), "longer than the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(ValueError, match=re.escape(cause)):
        read_matrix(text)
