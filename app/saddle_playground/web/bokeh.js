// The one place that reaches past BokehJS's public API, to spare a drag work that these figures never need.
// It changes only their own views, as a notebook has others. pyproject.toml bounds Bokeh's version.

const nothing = () => {}
const UNUSED_GLYPHS = ["decimated_glyph", "selection_glyph", "nonselection_glyph", "muted_glyph"]
const GLYPH_WORK = ["set_data", "set_visuals", "after_visuals", "after_lazy_visuals", "map_data"]

export function quicken(view) {
  liftGlyphs(view)
  for (const renderer of view.model.renderers.map(model => view.views.get_one(model))) {
    renderer.update_position = nothing // of an empty element, whose style it would write at every paint
    renderer.glyph._mask_data = null // Python sends next to nothing that is out of view
    for (const glyph of UNUSED_GLYPHS) for (const work of GLYPH_WORK) renderer[glyph][work] = nothing
  }
  // It would measure every tick label again, though new data moves no axis.
  const measure = view._invalidate_layout_if_needed.bind(view)
  const axesMayMove = () => view._needs_layout || view._invalidate_all || [...view._invalidated_painters].some(({model}) => model.level !== "overlay")
  view._invalidate_layout_if_needed = () => axesMayMove() && measure()
}

// On the overlay canvas, new data is drawn without the axes. Bokeh would not clip that canvas to the frame.
function liftGlyphs(view) {
  for (const renderer of view.model.renderers) if (renderer.glyph?.type !== "Image") renderer.level = "overlay"
  view._paint_overlays = pen => view._paint_levels(pen, "overlay", view.frame.bbox, true)
}
