"""A plot saved as HTML, used with a mouse."""

from playwright.sync_api import expect

import saddle_engine as se
from saddle_playground import plots


def test_a_saved_plot_shows_its_values_on_hover_with_no_network(browser, tmp_path):
    still = se.simulate(se.QuadraticGame(0, 0), se.GDA(stepsize=0.1), start=[3, 4], steps=10)
    plots.save(plots.distances({"<b>Mine</b>": still}).redim.range(distance=(1, 25)), tmp_path / "plot.html")
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto((tmp_path / "plot.html").as_uri())
        page.wait_for_function("window.Bokeh?.documents[0]?.is_idle")
        frame = page.evaluate("Object.values(Bokeh.index)[0].frame.bbox.box")
        centre = {"x": frame["x"] + frame["width"] / 2, "y": frame["y"] + frame["height"] / 2}
        page.locator(".bk-events").hover(position=centre)
        tooltip = page.locator(".bk-tooltip-content").first
        expect(tooltip).to_contain_text("<b>Mine</b>")
        expect(tooltip).to_contain_text("Distance to saddle: 5")
