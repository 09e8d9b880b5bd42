// Moves a plane's view by wheel, pinch, keys and buttons. Python draws the new view.
import {button, h, put} from "playground/dom.js"

const KEYS = {"+": [0.8], "=": [0.8], "-": [1.25], ArrowLeft: [1, -0.2, 0], ArrowRight: [1, 0.2, 0], ArrowUp: [1, 0, 0.2], ArrowDown: [1, 0, -0.2]}

export class Zoom {
  constructor(plot, page) {
    Object.assign(this, {plot, page})
    const options = [["", "Usual view"], ...plot.description.fits].map(([value, label]) => new Option(label, value))
    this.select = h("select", {"aria-label": "View", onchange: () => page.edit({zoom: this.select.value})}, options, h("option", {value: "zoomed", hidden: true}, "Zoomed"))
    const tool = (text, label, factor) => button(text, () => this.move(factor), {class: "quiet", "aria-label": label, "data-help": `${label}. Ctrl and the wheel, or a pinch, zoom too, and Shift and a drag pans.`})
    this.tools = [this.select, tool("−", "Zoom out", 1.5), tool("+", "Zoom in", 1 / 1.5)]

    const {box} = plot
    box.tabIndex = 0
    box.addEventListener("mousedown", event => (event.preventDefault(), page.root.focus({preventScroll: true}))) // the arrows should still step
    box.addEventListener("keydown", event => this.onKey(event))
    box.addEventListener("wheel", event => this.onWheel(event), {passive: false})
    for (const type of ["touchstart", "touchmove"]) box.addEventListener(type, event => this.onTouch(event), {passive: false})
  }

  show(text) {
    this.isFree = text.includes(",")
    put(this.select, "value", this.isFree ? "zoomed" : text)
  }

  // Scales the view by a factor, and shifts it by so many of its half-widths.
  move(factor, right = 0, up = 0) {
    const [x, y] = ["x_range", "y_range"].map(name => this.plot.patches.get(name))
    const drawn = [(x.start + x.end) / 2, (y.start + y.end) / 2, (x.end - x.start) / 2]
    const [cx, cy, reach] = (this.page.conversation.pending.some(({edits}) => edits?.zoom?.includes(",")) && this.asked) || drawn
    this.asked = [cx + right * reach, cy + up * reach, factor * reach]
    this.page.edit({zoom: this.asked.join()})
  }

  // What was under the pointer at `from` ends up under it at `to`.
  carry(from, to, factor = 1) {
    const {left, top, width, height} = this.plot.view.frame.bbox
    const corner = this.plot.box.getBoundingClientRect()
    const place = ({clientX, clientY}) => [(2 * (clientX - corner.x - left)) / width - 1, 1 - (2 * (clientY - corner.y - top)) / height]
    const [[x, y], [u, v]] = [from, to].map(place)
    this.move(factor, x - factor * u, y - factor * v)
  }

  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return
    if (event.key === "0") this.page.edit({zoom: ""})
    else if (KEYS[event.key]) this.move(...KEYS[event.key])
    else return
    event.preventDefault()
    event.stopPropagation()
  }

  // A plain wheel belongs to the page, wherever there is a page to scroll.
  onWheel(event) {
    const scrolls = window.top !== window || !this.page.standalone || document.documentElement.scrollHeight > innerHeight
    if (!this.plot.view || (scrolls && !event.ctrlKey && !event.metaKey && !event.shiftKey)) return
    event.preventDefault()
    const [across, down] = [event.deltaX, event.deltaY].map(delta => delta * (event.deltaMode ? 30 : 1))
    if (event.shiftKey || Math.abs(across) > Math.abs(down)) this.move(1, across / 500, -down / 500)
    else this.carry(event, event, Math.exp(Math.max(-30, Math.min(down, 30)) / 130))
  }

  onTouch(event) {
    if (event.touches.length !== 2 || !this.plot.view) return
    event.preventDefault()
    const [a, b] = event.touches
    const pinch = {clientX: (a.clientX + b.clientX) / 2, clientY: (a.clientY + b.clientY) / 2, gap: Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY)}
    if (event.type === "touchmove" && this.pinch && pinch.gap) this.carry(this.pinch, pinch, this.pinch.gap / pinch.gap)
    this.pinch = pinch
  }
}
