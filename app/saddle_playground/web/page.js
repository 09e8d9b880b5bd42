// The playground. It owns all that the user has set, as text. A host gives it `send` and calls `receive`.
import {Conversation} from "playground/conversation.js"
import {button, h, put} from "playground/dom.js"
import {header} from "playground/header.js"
import {helpBubble} from "playground/help.js"
import {History} from "playground/history.js"
import {listenToKeys} from "playground/keys.js"
import {Playback, Sweep} from "playground/playback.js"
import {Screen} from "playground/screen.js"
import {deliver} from "playground/share.js"
import {Status} from "playground/status.js"

const PATIENCE_MS = 70
const WAITING_FOR = {load: "Reading the file…", open: "Opening the lab…"}

// Back undoes a step. A drag or a typed value only changes the present one.
const isStep = ({verb, arrival}) => !arrival && !["edit", "point", "link"].includes(verb)

// `link` opened the page, `labs` has each lab's values, and `shared` the game that they share.
const newSession = link => ({link, lab: "race", labs: {}, shared: {}})

export class Page {
  session = newSession("")
  decided = {}
  hostNote = null
  watchers = new Set()

  // A standalone page owns the window: its address, its keys and its height.
  // `lessons` has the title and address of each link to them.
  constructor({send, standalone, publicAddress = "", lessons = []}) {
    Object.assign(this, {standalone, publicAddress, lessons})
    this.history = standalone ? new History(this) : null
    this.playback = new Playback({
      onSeek: step => (this.screen?.plots.forEach(plot => plot.seek(step)), this.history?.changed()),
      onRest: () => this.followStep(),
    })
    this.sweep = new Sweep(() => this.history?.changed())
    this.status = new Status({stop: () => this.stopWork(), resume: () => this.edit({})})
    this.notices = h("div", {class: "notices"})
    const messages = h("div", {class: "messages"}, this.status.element, this.notices)
    this.root = h("div", {class: standalone ? "playground standalone" : "playground", tabindex: -1}, messages)
    this.conversation = new Conversation({
      send,
      context: request => this.context(request),
      onReply: (reply, request) => this.show(reply, request),
      onChange: () => (this.followStep(), this.showStatus(), this.watchers.forEach(watch => watch())),
    })
    this.root.append(helpBubble(this.root))
    listenToKeys(this)
    // An embed keeps to the light of its host's page.
    this.darkness = standalone && window.top === window ? matchMedia("(prefers-color-scheme: dark)") : null
    this.darkness?.addEventListener("change", () => this.conversation.request({verb: "edit", edits: {}}))
    addEventListener("beforeprint", () => this.screen?.plots.forEach(plot => plot.copyForPrint()))
  }

  get plots() {
    return this.screen.plots
  }

  get values() {
    return this.session.labs[this.session.lab] ?? {}
  }

  start(query) {
    this.travel(this.history?.start(), query)
  }

  // Everything, down to what Python has not answered yet and what is still being typed.
  snapshot() {
    const pending = this.conversation.pending.filter(request => !request.arrival).map(({since, preparing, ...request}) => request)
    const typed = this.screen?.typed() ?? {}
    if (Object.keys(typed).length) pending.push({verb: "edit", edits: typed})
    return {session: this.session, view: this.view(), pending}
  }

  view() {
    const {step} = this.playback
    return this.conversation.pending.find(request => request.view)?.view ?? {step: step === Infinity ? null : step, sweeping: this.sweep.running}
  }

  address() {
    if (!this.query || this.conversation.pending.some(request => request.arrival)) return null
    const {step, sweeping} = this.view()
    return `?${this.query.replace(/&paused=.&at_step=\d+&sweep=./, `&paused=${+(step !== null)}&at_step=${step ?? 0}&sweep=${+sweeping}`)}`
  }

  travel({session, view, pending = []} = {}, query = location.search + location.hash) {
    this.conversation.abandon()
    this.screen?.forgetTyping()
    this.session = session ?? newSession(query)
    const known = Object.keys(this.values).length
    this.request(known ? {verb: "restore", arrival: true, view, sweeping: view.sweeping} : {verb: "link", arrival: true, query: this.session.link})
    pending.forEach(request => this.request(request))
  }

  context({verb}) {
    const {lab, labs, shared} = this.session
    if (verb === "part") return {}
    const decided = Object.fromEntries(Object.entries(this.decided).flatMap(([name, {exact}]) => (exact === undefined ? [] : [[name, exact]])))
    const here = {lab, values: labs[lab] ?? {}, showing: this.showing, dark: this.darkness?.matches, decided, waiting: this.waiting}
    return ["open", "action"].includes(verb) ? {...here, labs, shared} : here
  }

  receive(text) {
    this.conversation.receive(text)
  }

  // A notice speaks of the move that brought it, so the next one takes it away.
  request(request) {
    if (!isStep(request)) this.sweep.stop()
    if (!this.hostNote) this.notify([])
    this.conversation.request(request)
  }

  edit(edits) {
    this.request({verb: "edit", edits})
  }

  // Tells Python the step at which the playback rests, if a plot is drawn from it.
  followStep() {
    if (this.conversation.pending.length || !this.layout?.plots.some(plot => plot.followsStep)) return
    const step = this.playback.resting
    const edits = step === null ? {paused: "0"} : {paused: "1", at_step: String(step)}
    const attempt = JSON.stringify([edits, this.query])
    if (Object.entries(edits).every(([name, text]) => this.values[name] === text)) this.attempt = null
    else if (attempt !== this.attempt) (this.attempt = attempt), this.conversation.request({verb: "edit", edits})
  }

  reset() {
    this.request({verb: "reset", query: this.session.link})
  }

  stopWork() {
    this.conversation.stop()
    this.work = {text: "Stopped.", stopped: true, resumable: true}
    this.showStatus()
  }

  // A picture made beforehand, to look at until Python answers.
  preview(reply) {
    this.show(reply, {verb: "link", outdated: true})
  }

  // The reply to `query` itself, made beforehand. Python need not be asked until something changes.
  takeUp(reply, query) {
    this.session = newSession(query)
    this.show(reply, {verb: "link", arrival: true})
    this.conversation.advance()
  }

  show(reply, request) {
    if (reply.failure) return this.showFailure(reply.failure, request)
    if (reply.values) this.adopt(reply, request)
    if (!reply.preparing) {
      this.decided = reply.decided
      this.slideLegend = reply.slideLegend ?? this.slideLegend
      if (reply.steps !== undefined) this.playback.setLength(reply.steps)
      this.screen.showFrame(reply, name => this.conversation.isEditing(name))
    }
    if (!this.work?.stopped || reply.values || !reply.progress) this.work = reply.progress && {...reply.progress, stoppable: true}
  }

  showFailure(cause, request) {
    this.work = null
    this.sweep.stop()
    if (this.screen) this.screen.revert()
    else if (request?.query !== "") this.conversation.request({verb: "link", query: ""}) // anything but a blank page
    this.notify([`That did not work, so ${request ? "nothing has changed" : "the faded parts are out of date"}: ${cause}`])
  }

  adopt(reply, request) {
    const {lab, values, shared, query, parameters, waiting} = reply
    const before = {session: this.session, view: this.view(), pending: []}
    const address = this.address()
    const afresh = lab !== this.showing?.[0] || !["edit", "point", "action", "load"].includes(request.verb)
    if (isStep(request)) this.sweep.stop()
    const place = reply.page && lab === this.showing?.[0] && this.screen.place
    if (reply.page) this.build(reply)
    this.root.classList.toggle("embed", values.embed === "1")
    this.screen.showState(reply, request, afresh)
    if (place) this.screen.place = place
    const linked = ["link", "reset"].includes(request.verb) && values.paused === "1"
    if (afresh) this.playback.place(linked ? Number(values.at_step) : (request.view?.step ?? null))
    if (request.outdated) return

    const from = this.session
    this.session = {...from, lab, labs: {...from.labs, [lab]: values}, shared: {...from.shared, ...shared}}
    Object.assign(this, {query, parameters, waiting})
    if (reply.notices.length) this.notify(reply.notices)
    if (reply.output) deliver(this, reply.output)
    if (reply.sweep && !this.conversation.queue.length) this.startSweep(...reply.sweep)
    if (isStep(request) && JSON.stringify(this.session) !== JSON.stringify(before.session)) this.history?.push(before, address)
    else this.history?.changed()
  }

  startSweep(name, from, to) {
    this.sweep.run(this.screen.controls.get(name).field, from, to, edits => this.conversation.request({verb: "edit", edits}))
  }

  build({page: layout, figures, lab, theme}) {
    this.screen?.remove()
    if (!this.header) this.root.prepend((this.header = header(this, layout)).element)
    this.header.select(lab)
    this.layout = layout
    this.showing = [lab, theme]
    this.root.dataset.theme = theme
    this.screen = new Screen(this, layout, JSON.parse(figures))
    this.plots.forEach(plot => plot.seek(this.playback.step))
    this.root.append(this.screen.element)
  }

  notify(texts) {
    if (!texts.length && !this.notices.firstChild) return
    const dismiss = button("Dismiss", () => this.notify([]), {class: "quiet"})
    const list = h("div", {}, texts.map(text => h("p", {role: "alert"}, text)))
    this.notices.replaceChildren(...(texts.length ? [h("div", {class: "notice"}, list, dismiss)] : []))
  }

  setHostNote(note) {
    this.hostNote = note
    this.showStatus()
    this.watchers.forEach(watch => watch())
  }

  showStatus() {
    const {inFlight} = this.conversation
    put(this.root, "ariaBusy", String(Boolean(inFlight || (this.work && !this.work.stopped))))
    put(this.root.dataset, "answered", String(!inFlight))
    this.status.show(this.hostNote ?? this.work)
    clearTimeout(this.patienceTimer)
    if (!inFlight || this.hostNote || this.work) return
    // Timed from when the request left, however many moves have queued behind it.
    inFlight.since ??= performance.now()
    const left = inFlight.since + PATIENCE_MS - performance.now()
    if (left > 0) this.patienceTimer = setTimeout(() => this.showStatus(), left + 1)
    else this.status.show({text: WAITING_FOR[inFlight.verb] ?? "Working…"})
  }
}
