"""Our plainer views must put on the screen just what Bokeh's own would."""

import pytest
from playwright.sync_api import expect

from saddle_playground.labs.catalogue import Catalogue

# For each plot: the pixels that are inked, and those that differ from Bokeh's drawing of the same models.
COMPARE = """async boxes => {
  const pixels = (...canvases) => {
    const {width, height} = canvases[0]
    const pen = Object.assign(document.createElement("canvas"), {width, height}).getContext("2d")
    Object.assign(pen, {fillStyle: "white"}).fillRect(0, 0, width, height)
    canvases.forEach(canvas => pen.drawImage(canvas, 0, 0))
    return pen.getImageData(0, 0, width, height).data
  }
  const frame = () => new Promise(requestAnimationFrame)
  const found = {}
  for (const box of boxes) {
    const ours = [...Bokeh.index].find(view => box.contains(view.el))
    const target = document.body.appendChild(document.createElement("div"))
    const {width, height} = ours.bbox
    target.style.cssText = `position: fixed; top: 0; width: ${width}px; height: ${height}px`
    const copy = Bokeh.require("document").Document.from_json(ours.model.document.to_json(false))
    for (const each of copy.roots()[0].renderers) if (each.level === "overlay") each.level = "glyph"
    const [theirs] = await Bokeh.embed.add_document_standalone(copy, target)
    while (!copy.is_idle) await frame()
    const [a, b] = [ours, theirs].map(({canvas}) => pixels(canvas.primary.canvas, canvas.overlays.canvas))
    const count = test => a.filter((_, i) => i % 4 === 1 && test(i)).length
    const [inked, differing] = [count(i => b[i] < 250), count(i => !(Math.abs(a[i] - b[i]) < 64))]
    found[box.closest("figure").dataset.plot] = [inked, differing]
    theirs.remove()
    target.remove()
  }
  return found
}"""
EXAMPLES = [
    (key, [each.key for each in Catalogue().lab(key).presets if not each.sweep]) for key in Catalogue().titles
]


def assert_drawn_as_bokeh_would(window):
    found = window.settle().view.locator(".plot:not([hidden]) .box").evaluate_all(COMPARE)
    assert found and all(inked > 1000 and not differing for inked, differing in found.values()), found


@pytest.mark.parametrize(("lab", "presets"), EXAMPLES, ids=[lab for lab, _ in EXAMPLES])
def test_each_example_is_drawn_as_bokeh_draws_it(visit, lab, presets):
    window = visit(f"lab={lab}")
    for preset in presets:
        window.view.locator(f"[data-preset={preset}]").dispatch_event("click")
        assert_drawn_as_bokeh_would(window)


def test_a_plot_out_of_sight_is_a_picture_and_comes_back_up_to_date(visit):
    window = visit()
    window.page.add_style_tag(content="body::after { content: ''; display: block; height: 300vh }")
    stills, canvas = window.view.locator(".still"), window.plot("plane").locator("canvas").first
    window.page.evaluate("scrollTo(0, 2 * innerHeight)")
    expect(stills).to_have_count(3)
    expect(canvas).to_have_attribute("width", "0")

    before = stills.first.get_attribute("src")
    window.view.locator("[data-preset=coupling-dominates]").dispatch_event("click")
    expect(stills.first).not_to_have_attribute("src", before)

    window.page.evaluate("scrollTo(0, 0)")
    expect(stills).to_have_count(0)
    assert_drawn_as_bokeh_would(window)
