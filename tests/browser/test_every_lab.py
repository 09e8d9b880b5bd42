"""The quickest sign of life. CI also runs it with the lowest allowed version of every dependency."""

import pytest
from playwright.sync_api import expect

from saddle_playground.labs.catalogue import LABS


@pytest.mark.parametrize("lab", LABS)
def test_a_lab_opens_with_its_plots_and_its_mathematics(visit, lab):
    window = visit(f"lab={lab}")
    expect(window.view.get_by_role("tab", selected=True)).to_contain_text(LABS[lab])
    expect(window.view.locator("[data-plot] canvas:visible").first).to_be_visible()
    assert not any(window.alerts)
    window.button("About").click()
    expect(window.view.locator("dialog math").first).to_be_visible()
