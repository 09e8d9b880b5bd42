from playwright.sync_api import expect

from driving import PHONE


def test_the_first_lecture(visit):
    page = visit("lab=descent")
    assert "16 steps" in page.caption
    assert [row["Steps"] for row in page.table().values()] == ["16", "1"]
    assert [len(xs) for xs in page.data("plane", "paths")["xs"]] == [17, 2]
    assert page.scrolls() == (False, False)

    page.drag("Condition", 0.25, 0.6)
    assert int(page.table()["Gradient descent"]["Steps"]) > 100
    page.type("Stepsize", 1)
    assert page.table()["Gradient descent"]["Verdict"].startswith("diverges: stable below α")

    page.choose("Function", "Several minima")
    page.drag_on("plane", (0.7, 0.3), (0.3, 0.7))
    assert max(*page.data("plane", "handle")["x"], *page.data("plane", "handle")["y"]) < -1
    assert [row["Verdict"] for row in page.table().values()] == ["converged"] * 2

    page.more().tick("L-BFGS").type("Dimension", 1000)
    expect(page.plot("plane")).to_be_hidden()
    assert len(page.data("error", "paths")["xs"]) == 3
    assert page.table()["L-BFGS"]["Verdict"] == "converged"


def test_playback_shows_each_jump_in_turn(visit):
    page = visit("lab=descent&theme=projector").press("Projective jumps")
    assert page.scrolls() == (False, False)
    assert page.type("Stepsize", 0.02).table()["With jumps"]["Verdict"] == "converged; 2/4 jumps kept"
    assert page.data("fit", "labels")["text"] == ["jump 2: kept"]

    page.press("Play").view.get_by_role("slider", name="Iteration").fill("7")
    page.settle()
    assert page.data("fit", "labels")["text"] == ["jump 1: refused (no lower)"]
    assert len(page.data("fit", "iterates")["x"]) == 5
    assert len(page.data("plane", "subspaces")["xs"]) == len(page.data("plane", "jumps")["x"]) == 1

    page.type("Rank", 2)
    expect(page.box("Iterates")).to_have_value("6")


def test_a_typed_function_has_sliders_and_a_domain(visit):
    page = visit("lab=descent").choose("Function", "Typed formula").type("f(x, y)", "x² - b ln x + y²")
    assert page.type("b", 2).data("plane", "solutions")["x"] == [1]
    assert page.type("Stepsize", 0.9).table()["Gradient descent"]["Verdict"] == "left the domain"
    assert page.scrolls() == (False, False) and not page.alerts


def test_it_fits_a_phone(visit):
    page = visit("lab=descent&preset=momentum-and-noise&theme=dark", **PHONE)
    assert not page.scrolls()[0]
    assert len(page.data("frontier", "dots")["x"]) == 3
