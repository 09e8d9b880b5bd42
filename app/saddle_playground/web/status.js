// The note that floats over the page while Python starts, works or is out of reach.
import {button, h, put} from "playground/dom.js"

export class Status {
  constructor({stop, resume}) {
    this.text = h("span", {role: "status"})
    this.bar = h("progress", {"aria-label": "Progress"})
    this.stop = button("Stop", stop)
    this.resume = button("Resume", resume)
    this.element = h("div", {class: "status", hidden: true}, this.text, this.bar, this.stop, this.resume)
  }

  // CSS fades it in after a moment, so quick work never shows it.
  show(note) {
    put(this.element, "hidden", !note)
    if (!note) return
    put(this.text, "textContent", note.text)
    if (note.fraction == null) this.bar.removeAttribute("value")
    else this.bar.value = note.fraction
    put(this.bar, "hidden", Boolean(note.stopped))
    put(this.stop, "hidden", !note.stoppable || Boolean(note.stopped))
    put(this.resume, "hidden", !note.resumable)
    this.element.classList.toggle("resumable", Boolean(note.resumable))
  }
}
