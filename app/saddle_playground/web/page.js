// The playground. It owns the state, as text, and a host gives it `send` and calls `receive`.
import {Conversation} from "playground/conversation.js"
import {button, h, ifAllowed, put} from "playground/dom.js"
import {header} from "playground/header.js"
import {Playback, Sweep} from "playground/playback.js"
import {Screen} from "playground/screen.js"
import {deliver} from "playground/share.js"
import {Status} from "playground/status.js"

const ADDRESS_DELAY_MS = 300 // browsers throttle rapid history writes
const STORED_UPLOAD_BYTES = 5e6
const PATIENCE_MS = 70

export class Page {
  lab = "race"
  values = {}
  visited = {}
  touched = []
  uploads = {}
  hostNote = null

  // A standalone page owns the window: its address, its keys and its height.
  constructor({send, standalone, publicAddress = ""}) {
    Object.assign(this, {standalone, publicAddress})
    this.playback = new Playback(step => this.screen?.plots.forEach(plot => plot.seek(step)))
    this.sweep = new Sweep()
    this.status = new Status({stop: () => this.stopWork(), resume: () => this.edit({})})
    this.notices = h("div", {class: "notices"})
    this.root = h("div", {class: standalone ? "playground standalone" : "playground", tabindex: -1}, this.notices, this.status.element)
    this.conversation = new Conversation({
      send,
      context: request => this.context(request),
      onReply: (reply, request) => this.show(reply, request),
      onChange: () => this.showStatus(),
    })
    ;(standalone ? document : this.root).addEventListener("keydown", event => this.onKey(event))
    this.root.addEventListener("click", event => this.afterClick(event))
  }

  get plots() {
    return this.screen.plots
  }

  start(query) {
    const saved = this.standalone && history.state?.playground
    if (!saved) return this.request({verb: "link", query})
    Object.assign(this, {lab: saved.lab, touched: saved.touched})
    this.visited = {...saved.visited}
    for (const [lab, parts] of Object.entries(saved.uploads ?? {})) {
      this.uploads[lab] = parts
      for (const part of parts) this.request({verb: "upload", part, lab, values: {}})
    }
    this.request({verb: "restore", to: saved.lab, visited: saved.visited})
  }

  context({verb}) {
    const {lab, values, showing, visited, touched} = this
    return ["open", "action"].includes(verb) ? {lab, values, showing, visited, touched} : {lab, values, showing}
  }

  receive(text) {
    this.conversation.receive(text)
  }

  request(request) {
    this.sweep.stop()
    this.conversation.request(request)
  }

  edit(edits) {
    this.request({verb: "edit", edits})
  }

  upload(parts) {
    this.uploading = parts
    for (const part of parts) this.request({verb: "upload", part})
  }

  stopWork() {
    this.conversation.aside({verb: "stop"})
    this.work = {text: "Stopped.", stopped: true, resumable: true}
    this.showStatus()
  }

  show(reply, request) {
    if (reply.failure) {
      this.work = null
      if (!this.screen && request?.query !== "") this.request({verb: "link", query: ""}) // anything but a blank page
      return this.notify([reply.failure])
    }
    if (reply.page) this.build(reply)
    if (reply.values) this.showState(reply, request)
    this.screen.showFrame(reply)
    this.slideLegend = reply.slideLegend ?? this.slideLegend
    if (reply.steps !== undefined) this.playback.setLength(reply.steps)
    if (reply.values?.paused === "1" && ["link", undefined].includes(request?.verb)) this.playback.jump(0)
    if (!this.work?.stopped || reply.values || !reply.progress) this.work = reply.progress && {...reply.progress, stoppable: true}
  }

  build({page: layout, figures, lab, values}) {
    const drawerWasOpen = lab === this.lab && this.screen?.drawer.hidden === false
    this.screen?.remove()
    this.playback.reset()
    if (!this.header) this.root.prepend(...(this.header = header(this, layout)).elements)
    this.header.select(lab)
    this.layout = layout
    this.showing = [lab, values.theme]
    this.root.dataset.theme = values.theme
    this.screen = new Screen(this, layout, JSON.parse(figures))
    this.screen.openDrawer(drawerWasOpen)
    this.root.append(this.screen.element)
  }

  showState(reply, request) {
    const {lab, values, query, parameters} = reply
    Object.assign(this, {lab, values, query, parameters})
    this.visited[lab] = values
    if (reply.touched) this.touched = [...this.touched.filter(other => other !== lab), lab]
    if (request?.part?.last && request.part === this.uploading?.at(-1) && !reply.errors[request.part.field]) {
      this.uploads[lab] = this.uploading
    }
    this.root.classList.toggle("embed", values.embed === "1")
    this.screen.showState(reply, request, name => this.conversation.isEditing(name))
    const afresh = ["preset", "open"].includes(request?.verb)
    if (reply.notices.length || afresh) this.notify(reply.notices)
    if (afresh) this.playback.reset()
    if (reply.output) deliver(this, reply.output)
    if (reply.sweep && !this.conversation.queue.length) {
      const [name, from, to] = reply.sweep
      this.sweep.run(this.screen.controls.get(name).field, from, to, edits => {
        if (!this.conversation.inFlight) this.conversation.request({verb: "edit", edits})
      })
    }
    if (request) this.addressTimer ??= setTimeout(() => this.writeAddress(), ADDRESS_DELAY_MS)
  }

  // History's own state carries what a link cannot over a reload: other labs, long texts and uploads.
  writeAddress(uploads = this.smallUpload()) {
    clearTimeout(this.addressTimer)
    this.addressTimer = null
    const playground = {lab: this.lab, visited: this.visited, touched: this.touched, uploads}
    if (this.standalone && this.query) ifAllowed(() => history.replaceState({playground}, "", `?${this.query}`))
  }

  // Only this much can be stored after every move without slowing a drag.
  smallUpload() {
    const parts = this.uploads[this.lab]
    return parts?.[0].size < STORED_UPLOAD_BYTES ? {[this.lab]: parts} : {}
  }

  reload() {
    this.writeAddress()
    this.writeAddress(this.uploads) // which a browser may find too large
    location.reload()
  }

  notify(texts) {
    const dismiss = button("Dismiss", () => this.notify([]), {class: "quiet"})
    const list = h("div", {}, texts.map(text => h("p", {role: "alert"}, text)))
    this.notices.replaceChildren(texts.length ? h("div", {class: "notice"}, list, dismiss) : "")
  }

  setHostNote(note) {
    this.hostNote = note
    this.showStatus()
  }

  showStatus() {
    const {inFlight} = this.conversation
    put(this.root, "ariaBusy", String(Boolean(inFlight || (this.work && !this.work.stopped))))
    this.status.show(this.hostNote ?? this.work)
    clearTimeout(this.patienceTimer)
    if (!inFlight || this.hostNote || this.work) return
    // Timed from when the request left, however many moves have queued behind it.
    inFlight.since ??= performance.now()
    const text = inFlight.verb === "upload" ? "Reading the file…" : inFlight.verb === "open" ? "Opening the lab…" : "Working…"
    const left = inFlight.since + PATIENCE_MS - performance.now()
    if (left > 0) this.patienceTimer = setTimeout(() => this.showStatus(), left + 1)
    else this.status.show({text})
  }

  // A button that was clicked must not keep the space bar, which should then play.
  afterClick({detail: clicks}) {
    const focused = this.root.getRootNode().activeElement
    if (clicks && focused?.matches("button:not(dialog *)")) this.root.focus({preventScroll: true})
  }

  onKey(event) {
    if (!this.standalone) event.stopPropagation() // a notebook has its own uses for these keys
    const target = event.composedPath()[0]
    const typing = target.matches?.("input[type=text], textarea, select, dialog *")
    if (typing || event.ctrlKey || event.metaKey || event.altKey || !this.screen) return
    const ownsSpace = target.matches?.("button, input:not([type=range])")
    const ownsArrows = target.matches?.("input, .scroller")
    const {playback, screen} = this
    const key = {" ": ownsSpace || "k", ArrowRight: ownsArrows || ".", ArrowLeft: ownsArrows || ","}[event.key] ?? event.key.toLowerCase()
    const plays = !screen.parts.playback.hidden && playback.steps
    if (key === "k" && plays) playback.toggle()
    else if ((key === "." || key === ",") && plays) playback.nudge(key === "." ? 1 : -1)
    else if (/^[1-9]$/.test(key) && !screen.parts.presets.hidden) screen.presets[key - 1]?.click()
    else if (key === "escape") screen.openDrawer(false)
    else return
    event.preventDefault()
  }
}
