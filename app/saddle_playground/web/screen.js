// One lab's screen: built from its layout, then only drawn into.
import {Control} from "playground/controls.js"
import {button, contained, h, put, swatch, whenChanged} from "playground/dom.js"
import {term} from "playground/help.js"
import {Plot} from "playground/plot.js"
import {slideControls} from "playground/slides.js"
import {Tables} from "playground/tables.js"

export class Screen {
  controls = new Map()

  constructor(page, layout, figures) {
    Object.assign(this, {page, layout})
    const control = field => this.controls.set(field.name, new Control(field, page)).get(field.name).element
    this.plots = new Map(layout.plots.map(plot => [plot.name, new Plot(plot, figures[plot.name], page, plot.controls.map(control))]))
    this.presets = layout.presets.map(({key, label}) =>
      button(label, () => page.request({verb: "preset", preset: key}), {"data-preset": key, class: "preset"}))
    const presets = main => this.presets.filter((_, i) => layout.presets[i].main === main)

    this.slides = slideControls(page)
    this.sections = layout.more.map(({title, controls}) => h("section", {}, h("h2", {}, title), controls.map(control)))
    this.morePresets = h("section", {}, h("h2", {}, "More examples"), h("div", {class: "ticks"}, presets(false)))
    const close = button("Close", () => (this.openDrawer(false), this.parts.more.focus()), {class: "close", "aria-label": "Close More"})
    this.drawer = h("aside", {"aria-label": "More settings", hidden: true}, close, this.morePresets, this.sections, this.slides.element)
    this.tables = new Tables(page)
    this.words = h("span", {class: "caption"})
    this.offer = button("", () => page.edit({...this.offered}), {class: "offer", hidden: true})
    const main = actions => layout.controls.filter(({kind}) => ["Action", "Flag"].includes(kind) === actions).map(control)
    const legend = h("div", {class: "legend"})
    const parts = (this.parts = {
      presets: h("div", {class: "presets", role: "group", "aria-label": "Examples"}, presets(true)),
      playback: page.playback.element,
      reset: button("Reset", () => page.reset(), {class: "quiet reset", "data-help": "Puts this lab back as the page first showed it."}),
      more: button("More", () => this.openDrawer(this.drawer.hidden), {class: "more", "aria-expanded": "false"}),
      controls: h("div", {class: "controls"}, main(false)),
      caption: h("div", {class: "story", tabindex: -1}, contained({}, h("p", {}, this.words, " ", this.offer))),
      table: this.tables.element,
    })
    this.reel = h("div", {class: "plots"}, [...this.plots.values()].map(plot => plot.element))
    this.main = h("main", {},
      h("div", {class: "toolbar"}, parts.presets, parts.more),
      h("div", {class: "player"}, parts.playback, page.sweep.element, (this.actions = h("div", {class: "buttons actions"}, main(true))), parts.reset),
      parts.caption,
      parts.controls,
      h("div", {class: "stage"}, this.reel, this.tables.glance, legend),
      parts.table)
    this.element = h("div", {class: "screen"}, h("div", {class: "lab"}, this.main), this.drawer)
    this.showLegend = whenChanged(styles => legend.replaceChildren(...styles.map(style => term(style.help, swatch(style)))))
    this.arrange = whenChanged(([names, focus]) => this.showOnly(new Set(names), focus))
  }

  openDrawer(open) {
    this.drawer.hidden = !open
    this.parts.more.ariaExpanded = open
  }

  showOnly(hidden, focus) {
    const filling = hidden.has(focus) ? null : this.plots.get(focus)
    const wasShown = [...this.plots.values()].filter(plot => !plot.element.hidden)
    for (const [name, {element}] of this.controls) element.hidden = hidden.has(name)
    for (const [name, element] of Object.entries(this.parts)) element.hidden = hidden.has(name)
    for (const [name, plot] of this.plots) plot.element.hidden = hidden.has(name) || Boolean(filling && plot !== filling)
    for (const section of this.sections) section.hidden = !section.querySelector(".control:not([hidden])")
    this.morePresets.hidden = hidden.has("presets") || !this.morePresets.querySelector("button")
    this.actions.hidden = hidden.has("controls")
    this.tables.glance.hidden = hidden.has("table")
    if (hidden.has("more")) this.openDrawer(false)
    const shown = [...this.plots.values()].filter(plot => !plot.element.hidden)
    this.main.classList.toggle("filled", Boolean(filling))
    this.main.dataset.plots = shown.length
    for (const plot of this.plots.values()) {
      plot.element.classList.toggle("first", plot === shown[0])
      plot.filler.ariaPressed = plot === filling
    }
    this.slides.offer(shown)
    for (const plot of shown) plot.reveal().then(() => (plot.paint(), this.slides.update()))
    this.turnTo(shown.find(plot => plot.description.followsStep && !wasShown.includes(plot)))
  }

  // On a phone the plots are side by side, to be swiped through.
  turnTo(plot) {
    if (plot) requestAnimationFrame(() => (this.reel.scrollLeft = plot.element.offsetLeft))
  }

  showState({controls, errors, hidden, values}, request, afresh) {
    for (const [name, control] of this.controls) {
      control.update(controls[name], errors[name], request.edits?.[name], afresh || name === request.load?.field)
      if (errors[name] && this.drawer.contains(control.element) && !this.parts.more.hidden) this.openDrawer(true)
    }
    this.arrange([hidden, values.focus])
    this.tables.showAll(values.columns === "1")
    this.plots.forEach(plot => plot.zoom?.show(values.zoom))
    const wanted = this.layout.presets.find(({key}) => key === values.preset)?.plot
    if (afresh) this.turnTo([this.plots.get(wanted), ...this.plots.values()].find(plot => plot && !plot.element.hidden))
  }

  // The controls show the values that are in use again.
  revert() {
    this.controls.forEach((control, name) => control.show(this.page.decided[name]))
  }

  typed() {
    const active = [...this.controls].filter(([, {input}]) => input.typing?.active)
    return Object.fromEntries(active.map(([name, {input}]) => [name, input.typing.element.value]))
  }

  forgetTyping() {
    for (const {input} of this.controls.values()) if (input.typing) input.typing.active = false
  }

  showFrame({patches, hints, readouts, caption, legend, tables, stale, decided}, isEditing) {
    this.controls.forEach((control, name) => isEditing(name) || control.show(decided[name]))
    for (const [plot, name, patch] of patches) this.plots.get(plot).patch(name, patch)
    for (const [plot, hint] of Object.entries(hints)) this.plots.get(plot).setHint(hint)
    for (const [plot, lines] of Object.entries(readouts)) this.plots.get(plot).setReadout(lines)
    this.plots.forEach(plot => plot.paint())
    this.dim(stale)
    if (caption) this.showCaption(caption)
    if (tables) this.tables.show(tables)
    // The table is the legend of its own rows.
    const tabled = this.parts.table.hidden || this.main.matches(".filled") ? [] : tables?.flatMap(({rows}) => rows.map(row => row.label))
    if (legend) this.showLegend(legend.filter(({label}) => !tabled?.includes(label)))
    this.slides.update()
  }

  showCaption({text, preset, offer}) {
    put(this.words, "textContent", text)
    put(this.offer, "hidden", !offer)
    put(this.offer, "textContent", offer?.label ?? "")
    this.offered = offer?.edits
    for (const each of this.presets) put(each, "ariaPressed", String(each.dataset.preset === preset))
  }

  dim(stale) {
    for (const [name, {element}] of this.plots) element.classList.toggle("stale", stale.includes(name))
    for (const name of ["table", "caption"]) this.parts[name].classList.toggle("stale", stale.includes(name))
    this.tables.glance.classList.toggle("stale", stale.includes("table"))
  }

  // Where the user is, so that a screen in another theme can put them back there.
  get place() {
    const {activeElement} = this.element.getRootNode()
    const label = this.element.contains(activeElement) && activeElement.getAttribute("aria-label")
    return {open: !this.drawer.hidden, scrolled: this.drawer.scrollTop, label}
  }

  set place({open, scrolled, label}) {
    this.openDrawer(open)
    this.drawer.scrollTop = scrolled
    if (label) this.element.querySelector(`[aria-label="${CSS.escape(label)}"]`)?.focus({preventScroll: true})
  }

  remove() {
    this.forgetTyping()
    this.plots.forEach(plot => plot.remove())
    this.element.remove()
  }
}
