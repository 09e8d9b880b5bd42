// The two things that move by themselves: the replay of a run, and a preset's sweeping slider.
import {sliderText} from "playground/controls.js"
import {SWEPT} from "playground/conversation.js"
import {button, h, put} from "playground/dom.js"

const SWEEP_SECONDS = 9
const SWEEP_ROUNDS = 5
const LONGEST_TICK_SECONDS = 0.25

// Slow at first, where the paths differ most. A short run still takes a few seconds.
export const playingSeconds = steps => Math.min(10, Math.max(3, steps / 4))
export const stepAt = (fraction, steps) => Math.floor(steps * Math.min(1, fraction) ** 1.5)

class Animation {
  running = false

  start(onTick) {
    this.stop()
    const began = performance.now()
    const tick = () => {
      this.request = requestAnimationFrame(tick)
      onTick((performance.now() - began) / 1000)
    }
    this.request = requestAnimationFrame(tick)
    this.running = true
    this.render()
  }

  stop() {
    cancelAnimationFrame(this.request)
    this.running = false
    this.render()
  }
}

export class Playback extends Animation {
  steps = 0
  step = Infinity

  constructor({onSeek, onRest}) {
    super()
    Object.assign(this, {onSeek, onRest})
    this.play = button("Play", () => this.toggle(), {class: "play"})
    this.scrubber = h("input", {type: "range", min: 0, "aria-label": "Iteration", oninput: () => this.jump(+this.scrubber.value)})
    this.count = h("span", {class: "count"})
    this.details = h("span", {class: "transport", hidden: true}, this.scrubber, this.count)
    this.buttons = h(
      "span",
      {class: "buttons"},
      this.play,
      button("‹", () => this.nudge(-1), {"aria-label": "Step back"}),
      button("Step ›", () => this.nudge(1), {"aria-label": "Step forward"}),
    )
    this.element = h("div", {class: "playback"}, this.buttons, this.details)
  }

  // The step at which it is paused, if it is.
  get resting() {
    return this.running || this.step === Infinity ? null : this.step
  }

  setLength(steps) {
    if (steps === this.steps) return
    this.steps = this.scrubber.max = steps
    this.seek(this.step)
  }

  toggle() {
    if (this.running || !this.steps) return this.stop()
    this.details.hidden = false
    const done = this.step === Infinity ? 0 : ((this.step + 0.5) / this.steps) ** (1 / 1.5)
    this.start(seconds => {
      const step = stepAt(done + seconds / playingSeconds(this.steps), this.steps)
      if (step !== this.step) this.seek(step)
      if (this.step === Infinity) this.stop()
    })
  }

  nudge(by) {
    this.jump(this.step === Infinity && by > 0 ? 1 : Math.max(0, Math.min(this.step, this.steps) + by))
  }

  jump(step) {
    this.details.hidden = false
    this.stop()
    this.seek(step)
  }

  // At a step of a run whose length may not be known yet or, given null, at rest.
  place(step) {
    if (step !== null) this.steps = 0
    this.details.hidden = step === null
    this.stop()
    if ((step ?? Infinity) !== this.step) this.seek(step ?? Infinity)
  }

  seek(step) {
    this.step = step < this.steps || !this.steps ? step : Infinity
    this.onSeek(this.step)
    this.render()
  }

  render() {
    const shown = Math.min(this.step, this.steps)
    put(this.play, "textContent", this.running ? "Pause" : "Play")
    put(this.buttons, "hidden", !this.steps)
    put(this.count, "textContent", `${shown} / ${this.steps}`)
    put(this.scrubber, "value", String(shown))
    this.play.classList.toggle("running", this.running)
    queueMicrotask(this.onRest)
  }
}

// It keeps Python busy, so it rests while its page is scrolled out of sight, and ends by itself.
export class Sweep extends Animation {
  inSight = true
  watcher = new IntersectionObserver(changes => (this.inSight = changes.at(-1).isIntersecting))
  element = button("Stop the sweep", () => this.stop(), {hidden: true, class: "quiet"})

  constructor(onChange) {
    super()
    this.onChange = onChange
  }

  run(field, from, to, edit) {
    this.resume = () => this.run(field, from, to, edit)
    let [swept, last] = [0, 0]
    this.start(seconds => {
      // A hidden tab gets no ticks, and that time does not count either.
      const passed = Math.min(seconds - last, LONGEST_TICK_SECONDS)
      last = seconds
      if (!this.inSight) return
      swept += passed
      if (swept >= SWEEP_ROUNDS * SWEEP_SECONDS) return this.stop()
      const there = (1 - Math.cos((2 * Math.PI * swept) / SWEEP_SECONDS)) / 2
      edit({[field.name]: sliderText(from + (to - from) * there, field), [SWEPT]: true})
    })
    this.watcher.observe(this.element.closest(".playground"))
  }

  stop() {
    this.watcher.disconnect()
    super.stop()
  }

  render() {
    if (this.element.hidden === this.running) this.onChange()
    put(this.element, "hidden", !this.running)
  }
}
