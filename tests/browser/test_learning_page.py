"""The Learning lab in a browser."""

from pathlib import Path

import pytest

BEARINGS = (Path(__file__).parents[2] / "assets" / "bearings.csv").read_text(encoding="utf-8")


def upload(page, content):
    file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": content}
    page.view.get_by_label("CSV file: Choose a file").set_input_files(file)


def test_the_double_well_follows_a_drag(visit):
    page = visit("lab=learning&preset=double-well")
    assert page.table()["SAPD+"]["Verdict"].startswith("converged")
    assert page.table()["SAPD"]["Verdict"] == "circles"
    page.drag("Coupling", 0.33, 0.1)
    assert page.table()["SAPD"]["Verdict"].startswith("converged")
    page.drag_on("paths", (0.6, 0.5), (0.3, 0.6))
    assert page.data("paths", "centres")["x"][0] == pytest.approx(page.data("paths", "handle")["x"][0])
    assert page.data("paths", "handle")["x"][0] < 0


def test_the_timescale_and_the_search_rescue_gda(visit):
    page = visit("lab=learning&preset=double-well")
    row = page.type("Timescale", 10).table()["GDA"]
    assert (row["Settings"], row["Verdict"]) == ("η = 0.1, ηy = 1", "converged in 84 gradients")
    assert page.choose("Stepsizes", "Each at its best").table()["GDA"]["Settings"] != row["Settings"]
    assert page.box("Timescale").input_value() == "tuned"
    assert page.choose("Stepsizes", "Not tuned").table()["GDA"] == row


def test_a_file_is_uploaded_and_its_result_read(visit):
    page = visit("lab=learning&problem=robust&holdout=0")
    marked_up = "<b>défaut</b>"
    label_first = [";".join(line.split(",")[::-1]).replace(".", ",") for line in BEARINGS.splitlines()]
    upload(page, "\r\n".join(["Essai", *label_first]).replace("failed", marked_up).encode("cp1252"))
    page.view.get_by_text("Choose the label column").wait_for()
    page.choose("Label column", marked_up)
    assert page.table()["Robust fit"]["Objective φ"] == "0.152217"
    assert "Left out 3 rows with missing values." in page.view.locator(".note").inner_text()
    assert len(page.data("points", "rows")["x"]) == 157
    assert page.scrolls() == (False, False)

    upload(page, b"")
    assert "the file is empty" in page.view.get_by_role("alert").inner_text()
    assert page.table()["Robust fit"]["Objective φ"] == "0.152217"


def test_every_problem_fits_a_projector(visit):
    page = visit("lab=learning&theme=projector")
    for problem in ("Robust regression", "Adversarial training", "Constrained", "Double well"):
        page.choose("Problem", problem)
        assert "SAPD" in page.table()
        assert page.scrolls() == (False, False), problem
