// One Bokeh figure, filled by name from Python's patches, and cut short during playback.
import {embed} from "playground/bokeh.js"
import {button, h, put, whenChanged} from "playground/dom.js"
import {term} from "playground/help.js"
import {listenToPointer} from "playground/pointer.js"
import {restOutOfSight} from "playground/still.js"
import {Zoom} from "playground/zoom.js"

const SIZES = ["major_label_text_font_size", "axis_label_text_font_size", "text_font_size", "line_width", "size", "x_offset", "y_offset"]

export class Plot {
  patches = new Map()
  unpainted = new Set()
  step = Infinity
  holdsRanges = false

  constructor(description, item, page, controls = []) {
    Object.assign(this, {description, item})
    this.hint = h("span", {class: "hint"}, description.hint)
    this.target = h("div", {class: "bokeh", inert: true})
    this.box = h("div", {class: "box", role: "img", "aria-label": description.description}, this.target)
    this.zoom = description.fits?.length ? new Zoom(this, page) : null
    const fill = () => page.edit({focus: page.values.focus === description.name ? "" : description.name})
    this.filler = button("", fill, {class: "quiet fill", "aria-label": `${description.title}: fill the page`})
    this.readout = h("div", {class: "readout"})
    this.setReadout = whenChanged(lines => this.readout.replaceChildren(...lines.map(line => h("p", {}, line))))
    this.element = h(
      "figure",
      {class: `plot${description.square ? " square" : ""}${this.zoom ? " zooms" : ""}`, "data-plot": description.name},
      h("figcaption", {}, h("span", {class: "title"}, h("b", {}, term(description.description, description.title)), " ", this.hint), h("span", {class: "tools"}, this.zoom?.tools, this.filler)),
      h("div", {class: "body"}, h("div", {class: "room"}, this.box), controls.length > 0 && h("div", {class: "beside"}, controls, this.readout)),
    )
    listenToPointer(this, page)
  }

  setHint(text) {
    put(this.hint, "textContent", text)
  }

  get moves() {
    return [...this.patches.keys()].some(name => this.followsPlayback(name))
  }

  followsPlayback(name) {
    const {data} = this.patches.get(name)
    return Boolean(data?.at || data?.ks || this.models?.has(`${name}.head`))
  }

  // A canvas is not laid out again for paper, so a copy that can shrink is printed instead.
  copyForPrint() {
    this.printed?.remove()
    if (!this.view || this.element.hidden) return
    this.printed = this.view.export("png").canvas
    Object.assign(this.printed, {className: "printed", style: ""})
    this.box.append(this.printed)
  }

  patch(name, patch) {
    this.patches.set(name, patch)
    this.unpainted.add(name)
  }

  seek(step) {
    this.step = step
    for (const name of this.patches.keys()) if (this.followsPlayback(name)) this.unpainted.add(name)
    this.paint()
  }

  // A figure is built when it is first seen.
  async reveal() {
    if (this.embedding || this.element.hidden) return
    this.embedding = embed(this.item, this.target)
    this.view = await this.embedding
    const named = [...this.view.model.references()].filter(model => model.name)
    this.models = new Map(named.map(model => [model.name, model]))
    this.followFontSize()
    if (this.box.contains(this.target)) this.stopResting = restOutOfSight(this.view, this.box)
    this.view.repainted.connect(() => this.placeHandle?.())
    this.paint()
  }

  // The page's type grows with the window. A figure's text, lines and markers grow with it.
  followFontSize() {
    const sizes = [...this.view.model.references()].flatMap(model =>
      SIZES.filter(name => name in model.properties && !isHairline(name, model[name])).map(name => [model, name, model[name]]))
    const designed = parseFloat(this.models.get("x_axis").major_label_text_font_size)
    let applied = 1
    const follow = () => {
      const scale = Math.round((10 * parseFloat(getComputedStyle(this.target).fontSize)) / designed) / 10
      if (!scale || scale === applied) return
      for (const [model, name, size] of sizes) model[name] = scaled(size, scale)
      applied = scale
    }
    follow()
    new ResizeObserver(follow).observe(this.target)
  }

  paint() {
    if (!this.models || this.element.hidden || !this.unpainted.size) return
    for (const name of this.unpainted) {
      if (this.holdsRanges && name.endsWith("_range")) continue
      const patch = this.patches.get(name)
      const [head, approach] = ["head", "approach"].map(part => this.models.get(`${name}.${part}`))
      const data = head || patch.data?.ks ? trailsUntil(patch.data, this.step) : patch.data?.at ? rowsAt(patch.data, this.step) : patch.data
      this.models.get(name).setv(data ? {data} : withMaps(patch), {check_eq: !data})
      head?.setv({data: headsOf(data)}, {check_eq: false})
      approach?.setv({data: cut(data, i => data.arrival[i] + 1)}, {check_eq: false})
      if ("high" in patch) this.view.request_layout(true) // a colour bar does not make room for new labels itself
      this.unpainted.delete(name)
    }
    this.view.paintNow()
  }

  async remove() {
    await this.embedding
    if (!this.view) return
    const {document} = this.view.model
    this.stopResting?.()
    this.view.remove()
    Bokeh.documents.splice(Bokeh.documents.indexOf(document), 1)
  }
}

const isHairline = (name, size) => name === "line_width" && (size?.value ?? size) <= 1

function scaled(size, scale) {
  if (typeof size === "number") return size * scale
  if (typeof size === "string") return `${parseFloat(size) * scale}px`
  return size?.value === undefined ? size : {...size, value: scaled(size.value, scale)}
}

// JSON has no keys but text, and Bokeh looks its tick labels up by number.
const withMaps = patch => (patch.major_label_overrides ? {...patch, major_label_overrides: new Map(patch.major_label_overrides)} : patch)

function trailsUntil(data, step) {
  if (step === Infinity) return data
  return cut(data, i => (data.ks ? data.ks[i].findLastIndex(k => k <= step) : step) + 1)
}

function cut(data, length) {
  const shortened = trails => trails.map((trail, i) => trail.slice(0, length(i)))
  return {...data, xs: shortened(data.xs), ys: shortened(data.ys)}
}

function headsOf({xs, ys, colour, marker}) {
  const last = trails => trails.map(trail => trail.at(-1) ?? NaN)
  return {x: last(xs), y: last(ys), colour, marker}
}

function rowsAt(data, step) {
  const visible = (_, i) => data.at[i] <= step && !(step > data.until?.[i])
  return Object.fromEntries(Object.entries(data).map(([name, column]) => [name, Array.from(column).filter(visible)]))
}
