// The one place that reaches past BokehJS's public API. Our figures have no tools, selections or automatic ranges,
// so they get plainer views, which spare each drag that work and each plot most of its memory.
// Other figures, such as a notebook's, are left alone. pyproject.toml bounds Bokeh's version.

const nothing = () => {}
let views

// Resolves to the view of a figure from `json_item`, drawn inside the element.
export async function embed(item, element) {
  views ??= {figure: figureView(), glyphs: glyphsView()} // Bokeh may load after this module
  await new Promise(resolve => setTimeout(resolve)) // the page around it comes first
  const document = Bokeh.require("document").Document.from_json(item.doc)
  const [figure] = document.roots()
  document.config.notifications = null
  figure.default_view = views.figure
  for (const renderer of figure.renderers) {
    renderer.default_view = views.glyphs
    // On the overlay canvas, new data is drawn without the axes.
    if (renderer.glyph.type !== "Image") renderer.level = "overlay"
  }
  const [view] = await Bokeh.embed.add_document_standalone(document, element)
  return view
}

const figureView = () => class extends Bokeh.require("models/plots/plot").PlotView {
  // Only its canvas needs to be in the page. Each other part would bring six style sheets, and rewrite one at every paint.
  render() {
    const parts = [...this.element_views, ...this.renderer_views.values()].filter(part => part !== this.canvas_view)
    for (const part of parts) part.render_to = part.reposition = part.update_position = nothing
    const icons = Bokeh.require("styles/icons.css").default
    const sheets = this.canvas_view.stylesheets().filter(sheet => sheet !== icons)
    this.canvas_view.stylesheets = () => sheets
    super.render()
  }

  get axesMayMove() {
    return this._needs_layout || this._invalidate_all || [...this._invalidated_painters].some(({model}) => model.level !== "overlay")
  }

  // Bokeh would wait for the next frame to start drawing. Drawn now, it is ready when that frame comes.
  // Axes must wait, as their labels are not ready yet.
  async paintNow() {
    await Promise.all(this.computed_renderer_views.map(view => view.takingData))
    if (!this.is_destroyed && !this.axesMayMove) this.paint()
  }

  releaseCanvases() {
    for (const layer of [this.canvas.primary, this.canvas.overlays]) layer.resize(0, 0)
  }

  restoreCanvases() {
    this.canvas.resize()
    this.invalidate_painters()
    this.paint()
  }

  // It would measure every tick label again, though new data moves no axis.
  _invalidate_layout_if_needed() {
    if (this.axesMayMove) super._invalidate_layout_if_needed()
  }

  // Bokeh would not clip this canvas to the frame.
  _paint_overlays(pen) {
    this._paint_levels(pen, "overlay", this.frame.bbox, true)
  }
}

// Bokeh's own keeps four more copies of the glyph, and a spatial index that it builds anew for all new data.
const glyphsView = () => class extends Bokeh.require("models/renderers/renderer").RendererView {
  get data_source() {
    return this.model.properties.data_source
  }

  get xscale() {
    return this.coordinates.x_scale
  }

  get yscale() {
    return this.coordinates.y_scale
  }

  children_views() {
    return [this.glyph]
  }

  async lazy_initialize() {
    this.glyph = await Bokeh.require("core/build_views").build_view(this.model.glyph, {parent: this})
    this.glyph.index_data = nothing
    await (this.takingData = this.takeData())
  }

  connect_signals() {
    super.connect_signals()
    const {glyph, data_source: source} = this.model
    const take = () => this.takeData().then(() => this.request_paint())
    const update = () => (this.takingData = this.takingData.then(take, take))
    for (const signal of [source.change, glyph.change, glyph.transformchange]) this.connect(signal, update)
  }

  // The source is read at one go, as it may change again during any wait.
  async takeData() {
    const {glyph, model: {data_source: source}} = this
    const rows = Bokeh.require("core/types").Indices.all_set(source.get_length() ?? 1)
    this.rows = []
    const lazyData = glyph.set_data(source, rows)
    glyph.set_visuals(source, rows)
    await lazyData
    glyph.after_visuals()
    await glyph.after_lazy_visuals()
    this.rows = rows.ones()
  }

  _paint(pen) {
    if (!this.rows.length) return
    this.glyph.map_data()
    this.glyph.paint(pen, this.rows)
  }

  remove() {
    this.glyph.remove()
    super.remove()
  }
}
