"""Files as people save them give the same features and labels as a clean one."""

import pytest

from saddle_playground.parsing import csv_dialect, sheet
from saddle_playground.parsing.labelled import column_named, doubtful, labelled, positive_class
from saddle_playground.parsing.sheet import read_sheet

HEADER = ["Größe", "mass", "colour", "class"]
ROWS = [
    ["1.5", "1200", "red", "yes"],
    ["-0.25", "950", "blue", "no"],
    ["2.75", "3100", "red", "no"],
    ["0.5", "40", "blue", "yes"],
    ["3.0", "1875", "blue", "no"],
    ["-1.125", "610", "red", "yes"],
]
FEATURES = [[float(size), float(mass), colour == "blue", colour == "red"] for size, mass, colour, _ in ROWS]
LABELS = [1, -1, -1, 1, -1, 1]


def text(rows=(HEADER, *ROWS), separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def changed(column, change):
    return [HEADER, *([change(cell) if i == column else cell for i, cell in enumerate(row)] for row in ROWS)]


def read(content, label=None, positive=None, **options):
    found = read_sheet(content.encode() if isinstance(content, str) else content, **options)
    label = column_named(found, label)
    return labelled(found, label, positive_class(found, label, positive), doubtful(found))


CLEAN = text()
EUROPEAN = text(separator=";").replace(".", ",")
SAVED = {
    "clean": CLEAN,
    "semicolons": text(separator=";"),
    "decimal commas": EUROPEAN,
    "decimal commas and grouped digits": EUROPEAN.replace("1200", "1.200").replace("3100", "3.100"),
    "decimal commas in quotes": text(changed(0, lambda cell: f'"{cell.replace(".", ",")}"')),
    "tabs": text(separator="\t"),
    "bars": text(separator="|"),
    "aligned with spaces": text(separator="   ", end=" \n"),
    "spaces after commas": text(separator=", "),
    "spaces on both sides": text(separator=" , "),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows encoding": text(end="\r\n").encode("cp1252"),
    "Unicode text from Excel": text(separator="\t", end="\r\n").encode("utf-16"),
    "old Mac line ends": text(end="\r"),
    "no last line end": CLEAN.rstrip(),
    "title": "Trial of 3 May\n\n" + CLEAN,
    "title with a comma": "Trial, second run\n" + CLEAN,
    "padded title": "Trial;;;\n;;;\n" + EUROPEAN,
    "notes above": "# exported\nOperator:,Kim\nYear:,2024\n" + CLEAN,
    "separator line": "sep=;\n" + EUROPEAN,
    "units row": text([HEADER, ["(m)", "(kg)", "", ""], *ROWS]),
    "empty rows": "\n" + text(end="\n\n,,,\n  \n"),
    "separator at each end of line": text(end=",\n"),
    "separator after the data alone": text([HEADER]) + text(ROWS, end=",\n"),
    "all quoted": text([[f'"{cell}"' for cell in row] for row in (HEADER, *ROWS)]),
    "thousands": text(changed(1, lambda cell: f'"{int(cell):,}"')),
    "units in cells": text(changed(1, lambda cell: f"{cell} kg")),
    "a column with the other decimal mark": text(changed(1, lambda cell: f"{cell},00"), ";"),
    "a full stop after a text": CLEAN.replace("blue,yes", "blue.,yes"),
    "true minus signs": CLEAN.replace("-", "−"),
    "labels in mixed case": CLEAN.replace("yes", "Yes ", 1),
    "true and false": CLEAN.replace("yes", "TRUE").replace("no", "FALSE"),
    "one and zero": CLEAN.replace("yes", "1").replace("no", "0"),
    "signs": CLEAN.replace("yes", "+1").replace("no", "-1.0"),
    "constant columns": text([["site", "k", *HEADER], *(["A", "0.1", *row] for row in ROWS)]),
    "row numbers from pandas": text([["", *HEADER], *([str(i), *row] for i, row in enumerate(ROWS))]),
    "row names from R": text([HEADER, *([str(i + 1), *row] for i, row in enumerate(ROWS))]),
    "a column of names": text([["who", *HEADER], *([f"P{i}", *row] for i, row in enumerate(ROWS))]),
    "an id with gaps": text([["case_id", *HEADER], *([str(i * i), *row] for i, row in enumerate(ROWS))]),
    "a counter": text([["No", *HEADER], *([str(i + 1), *row] for i, row in enumerate(ROWS))]),
    "one remark": text([["remark", *HEADER], ["redo", *ROWS[0]], *(["", *row] for row in ROWS[1:])]),
    "a total": CLEAN + "Total,7775,,\n",
}


@pytest.mark.parametrize("name", SAVED)
def test_each_way_of_saving_gives_the_same_table(name):
    found = read(SAVED[name])
    assert found.features.tolist() == FEATURES
    assert found.labels.tolist() == LABELS
    assert found.names == ("Größe", "mass", "colour = blue", "colour = red")
    assert (found.label, found.incomplete) == ("class", 0)


@pytest.mark.parametrize(
    "content",
    [
        text(ROWS),
        "Trial\n" + text(ROWS),
        "Trial, second run\n" + text(ROWS),
        text(ROWS, ";").replace(".", ","),
        text([["0", "1", "2", "3"], *ROWS]),
        text([["", "0", "1", "2", "3"], *([str(i), *row] for i, row in enumerate(ROWS))]),
        text([["2019", "2020", "colour", "class"], *ROWS]),
    ],
)
def test_no_row_is_lost_or_gained_without_a_header_of_words(content):
    assert read(content).features.tolist() == FEATURES


def test_a_table_of_text_alone_with_and_without_a_header():
    rows = [row[2:] for row in ROWS]
    assert read(text(rows)).labels.tolist() == read(text([HEADER[2:], *rows])).labels.tolist() == LABELS


def test_the_header_can_be_stated():
    assert len(read(text(ROWS), header=True).labels) == 5
    assert len(read("0,1,2\n3,5,1\n4,4,2\n", header=False).labels) == 3


@pytest.mark.parametrize("gap", ["", "?", " ? ", "NA", "n/a", "NaN", "#DIV/0!"])
@pytest.mark.parametrize("header", [[HEADER], []])
def test_rows_with_missing_values_are_left_out_and_counted(gap, header):
    holed = [[gap if i == column else cell for i, cell in enumerate(ROWS[0])] for column in range(4)]
    found = read(text([*header, *holed, *ROWS]))
    assert found.features.tolist() == FEATURES
    assert found.notes == ("Left out 4 rows with missing values.",)


def test_a_scale_with_a_word_in_it_is_text():
    found = read(text([["children", "y"], *zip(["0", "1", "3+", "1", "3+", "0"], "ababab", strict=True)]))
    assert found.names == ("children = 0", "children = 1", "children = 3+")


def test_label_and_positive_class_can_be_chosen():
    for label in ("colour", " Colour", "3"):
        found = read(CLEAN, label, "BLUE")
        assert (found.classes, found.labels.tolist()) == (("red", "blue"), [-1, 1, -1, 1, 1, -1])
    assert read(SAVED["row numbers from pandas"], "4").label == "colour"
    found = read("x,y\n1,-1\n2,0\n3,1\n", positive="-1.0")
    assert (found.classes, found.labels.tolist()) == (("not -1", "-1"), [1, -1, -1])


def test_repeated_names_are_told_apart_and_control_characters_dropped():
    assert read("a,a,b\x1b,y\n1,2,3,0\n2,1,5,1\n").names == ("a", "a (2)", "b")


def test_an_ambiguous_mark_is_refused_until_it_is_stated():
    content = "x;y\n1.234;a\n987;b\n"
    with pytest.raises(ValueError, match=r"“1\.234” could be for decimals or thousands"):
        read(content)
    assert read(content, decimal=",").features.tolist() == [[1234], [987]]
    assert read(content, decimal=".").features.tolist() == [[1.234], [987]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "the file is empty"),
        (b"PK\x03\x04\x00\x00" + bytes(range(256)), "not text"),
        ("1\n2\n3\n", "no table"),
        (text([HEADER]), "no rows of data"),
        (CLEAN.replace("no", "yes"), "“class” has one class only, “yes”"),
        (CLEAN.replace("no", "maybe", 1), "3 classes .* choose the positive one"),
        (text([[str(i), str(i / 2)] for i in range(60)]), "60 different values"),
        ("Trial\n\n" + CLEAN.replace("3100", "about 3100"), "line 6 has “about 3100” in “mass”"),
        (text([["-" if i % 3 == 2 else str(i), "ab"[i % 2]] for i in range(30)]), "line 3 has “-”"),
        ("a,b,y\n1,5,2,5,0\n3,5,1,5,1\n", "names 3 columns, but the rows have 5"),
        ("a,y\n1,5,0\n1,7,1\n", "names 2 columns, but the rows have 3"),
        (CLEAN.replace("950", "inf"), "line 3 has an infinite value in “mass”"),
        (CLEAN.replace("40,", "40,1,"), "line 5 has more than the 4 cells"),
        (CLEAN.replace("40,", "40,1,2,3,"), "line 5 has more than the 4 cells"),
        (CLEAN.replace("1200,", "1200,1,2,3,"), "line 2 has more than the 4 cells"),
        (CLEAN + '1,2,"red,no\n', "never closed"),
        ("id,y\n1,a\n2,a\n3,b\n", "no feature is left.*“id”: row numbers"),
        ("x,y\n1,a\n1,b\n", "no feature is left"),
        ("x,y\n1,a\n2,a\n?,b\n", "one class only is left without the 1 row with missing values"),
        ("1,0\n" * 250_001, "limit is 250,000"),
        (text([["1"] * 100_001] * 2), "limit is 5,000,000 cells, counting at least 50 rows"),
        (text([["1"] * 100] * 50_001), "limit is 5,000,000"),
        (text([[*[f"v{i % 50}"] * 50, str(i % 2)] for i in range(2001)]), "each text value.* 2,001×2,500"),
    ],
    ids=lambda each: str(each)[:24],
)
def test_a_refusal_names_its_cause(content, cause):
    with pytest.raises(ValueError, match=cause):
        read(content)


def test_the_limits_admit_a_large_real_file():
    """Ten times a table of 13,611 rows and 17 columns, at full precision."""
    assert sheet.MOST_LINES > 136_110
    assert csv_dialect.MOST_CELLS > 136_110 * 17
    assert sheet.MOST_BYTES > 136_110 * 17 * 19


@pytest.mark.parametrize(
    "content",
    [
        "# " + text(separator=" "),
        text([HEADER]) + text(ROWS, end=",,\n"),
        "2024,,,\n" + CLEAN,
    ],
    ids=["np.savetxt's header", "rows that end in empty cells", "a year as the title"],
)
def test_more_layouts(content):
    found = read(content)
    assert (found.features.tolist(), found.labels.tolist(), found.names[0]) == (FEATURES, LABELS, "Größe")


def test_decimal_commas_that_first_appear_late():
    start = "dose;class\n" + "0;yes\n0;no\n" * 150
    assert read(start + "1,231;yes\n2,5;no\n").features[-2:, 0].tolist() == [1.231, 2.5]
    with pytest.raises(ValueError, match="set the decimal mark"):
        read(start + "1,231;yes\n")


def test_stray_marks_among_a_few_numbers_are_refused():
    with pytest.raises(ValueError, match="line 62 has “-” in “rating”"):
        read("rating,class\n" + "1,yes\n2,no\n3,no\n" * 20 + "-,yes\n-,no\n")


def test_plus_is_the_positive_class():
    assert read(CLEAN.replace("yes", "+").replace("no", "-")).labels.tolist() == LABELS
