"""The Learning lab's tick boxes for the features of a file."""

from made_up import SAMPLES


def test_features_are_ticked_and_unticked_and_stay_so(visit):
    page = visit("lab=learning&problem=robust&holdout=0&gradients=20")
    page.load("CSV file", "mine.csv", (SAMPLES / "id_column.csv").read_bytes()).settle()
    note = page.view.locator(".note")
    note.get_by_text("Left out “Id”: row numbers.").wait_for()
    assert page.table()["Robust fit"]["Average"] == "75.0%"
    page.more()
    page.tick("Id")
    assert page.table()["Robust fit"]["Average"] == "97.5%"
    page.tick("mass")
    assert "3 features. Accuracy is on them. Left out “mass”: as you chose. The" in note.inner_text()
