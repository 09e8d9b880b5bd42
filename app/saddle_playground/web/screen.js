// One lab's screen: built from its layout, then only drawn into.
import {Control} from "playground/controls.js"
import {button, h, put, swatch, whenChanged} from "playground/dom.js"
import {Plot} from "playground/plot.js"
import {slideControls} from "playground/slides.js"
import {tablesIn} from "playground/tables.js"

export class Screen {
  controls = new Map()

  constructor(page, layout, figures) {
    this.page = page
    this.plots = new Map(layout.plots.map(plot => [plot.name, new Plot(plot, figures[plot.name], page)]))
    this.presets = layout.presets.map(({key, label}) =>
      button(label, () => page.request({verb: "preset", preset: key}), {"data-preset": key, class: "preset"}))
    const presets = main => this.presets.filter((_, i) => layout.presets[i].main === main)
    const control = field => this.controls.set(field.name, new Control(field, page)).get(field.name).element

    this.slides = slideControls(page)
    this.sections = layout.more.map(({title, controls}) => h("section", {}, h("h2", {}, title), controls.map(control)))
    this.morePresets = h("section", {}, h("h2", {}, "More presets"), h("div", {class: "ticks"}, presets(false)))
    this.drawer = h("aside", {"aria-label": "More settings", hidden: true}, this.morePresets, this.sections, this.slides.element)
    const legend = h("div", {class: "legend"})
    this.parts = {
      presets: h("div", {class: "presets"}, presets(true)),
      playback: page.playback.element,
      reset: button("Reset", () => page.reset(), {class: "quiet reset", title: "Puts this lab back as the page first showed it."}),
      more: button("More", () => this.openDrawer(this.drawer.hidden), {class: "more", "aria-expanded": "false"}),
      controls: h("div", {class: "controls"}, layout.controls.map(control)),
      caption: h("p", {class: "caption"}),
      table: h("div", {class: "tables"}),
    }
    const {parts} = this
    this.element = h(
      "div",
      {class: "screen"},
      h("main", {},
        h("div", {class: "toolbar"}, parts.presets, parts.playback, page.sweep.element, parts.reset, parts.more),
        parts.controls,
        h("div", {class: "story"}, parts.caption, legend),
        h("div", {class: "plots"}, [...this.plots.values()].map(plot => plot.element)),
        parts.table),
      this.drawer,
    )
    this.showTables = tablesIn(parts.table)
    this.showLegend = whenChanged(styles => legend.replaceChildren(...styles.map(swatch)))
    this.hide = whenChanged(names => this.hideOnly(new Set(names)))
  }

  openDrawer(open) {
    this.drawer.hidden = !open
    this.parts.more.ariaExpanded = open
  }

  hideOnly(names) {
    for (const [name, {element}] of [...this.controls, ...this.plots]) element.hidden = names.has(name)
    for (const [name, element] of Object.entries(this.parts)) element.hidden = names.has(name)
    for (const section of this.sections) section.hidden = !section.querySelector(".control:not([hidden])")
    this.morePresets.hidden = names.has("presets") || !this.morePresets.querySelector("button")
    if (names.has("more")) this.openDrawer(false)
    const shown = [...this.plots.values()].filter(plot => !plot.element.hidden)
    this.plots.forEach(plot => plot.element.classList.toggle("first", plot === shown[0]))
    this.slides.offer(shown.map(plot => plot.description))
    shown.forEach(plot => plot.reveal())
  }

  showState({controls, errors, hidden}, request, afresh) {
    for (const [name, control] of this.controls) {
      control.update(controls[name], errors[name], request.edits?.[name], afresh || name === request.load?.field)
      if (errors[name] && this.drawer.contains(control.element) && !this.parts.more.hidden) this.openDrawer(true)
    }
    this.hide(hidden)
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

  showFrame({patches, hints, caption, legend, tables, steps, stale, decided}, isEditing) {
    this.controls.forEach((control, name) => isEditing(name) || control.show(decided[name]))
    for (const [plot, name, patch] of patches) this.plots.get(plot).patch(name, patch)
    for (const [plot, hint] of Object.entries(hints)) this.plots.get(plot).setHint(hint)
    this.plots.forEach(plot => plot.paint())
    this.dim(stale)
    if (caption) {
      put(this.parts.caption, "textContent", caption.text)
      for (const preset of this.presets) put(preset, "ariaPressed", String(preset.dataset.preset === caption.preset))
    }
    if (legend) this.showLegend(legend)
    if (tables) this.showTables(tables)
    if (steps !== undefined) put(this.slides.animation, "hidden", !steps)
  }

  dim(stale) {
    for (const [name, {element}] of this.plots) element.classList.toggle("stale", stale.includes(name))
    for (const name of ["table", "caption"]) this.parts[name].classList.toggle("stale", stale.includes(name))
  }

  remove() {
    this.forgetTyping()
    this.plots.forEach(plot => plot.remove())
    this.element.remove()
  }
}
