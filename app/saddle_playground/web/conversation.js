// Keeps one move in flight, and folds whatever happens meanwhile into the next, so no backlog can build.
// Only a drag may have several on their way, so that a slow network delays it without making it jerky.
import {partsOf} from "playground/files.js"

const SPACING_MS = 40
const MOST_IN_FLIGHT = 8

// Marks the edits of a sweep. Nobody made them, so they need not be kept, and Python may take its time.
export const SWEPT = Symbol()

// Whether the second move sets just what the first did, and so can stand for both.
function carriesOn(first, second) {
  const target = ({verb, edits, plot}) => ({edit: () => Object.keys(edits).join(), point: () => plot})[verb]?.()
  return first.verb === second.verb && Boolean(target(first)) && target(first) === target(second)
}

export function decode(text) {
  const reply = JSON.parse(text)
  for (const [, , patch] of reply.patches) {
    for (const [name, column] of Object.entries(patch.data ?? {})) patch.data[name] = unpacked(column)
  }
  return reply
}

function unpacked(value) {
  if (Array.isArray(value)) return value.map(unpacked)
  if (value?.float32 === undefined) return value
  const text = atob(value.float32)
  const bytes = new Uint8Array(text.length)
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i)
  if (value.shape.length === 1) return new Float32Array(bytes.buffer)
  return Bokeh.require("core/util/ndarray").ndarray(bytes.buffer, {dtype: "float32", shape: value.shape})
}

export class Conversation {
  queue = []
  flying = []
  unanswered = new Map()
  count = 0
  filesOwed = 0
  restsUntil = 0
  sentAt = new WeakMap()
  roundTrips = []

  constructor({send, context, onReply, onChange}) {
    Object.assign(this, {send, context, onReply, onChange})
  }

  // The user's oldest move that Python has not answered.
  get inFlight() {
    return this.moves[0] ?? null
  }

  get moves() {
    return [...this.flying, ...this.queue].filter(request => !request.edits?.[SWEPT])
  }

  get pending() {
    return this.moves.filter(request => !request.outdated)
  }

  request(request) {
    if (request.edits?.[SWEPT] && (this.flying.length || performance.now() < this.restsUntil)) return
    const last = this.queue.at(-1)
    if (last?.verb === "edit" && request.verb === "edit") Object.assign(last.edits, request.edits)
    else if (last?.verb === "point" && request.verb === "point") Object.assign(last, request)
    else this.queue.push(request)
    this.advance()
  }

  // A question that changes nothing, and so need not wait its turn.
  aside(request) {
    return new Promise(resolve => this.transmit({...request, resolve}))
  }

  // What was asked so far belongs to a state that the user has left.
  abandon() {
    this.queue = []
    for (const request of this.flying) request.outdated = true
    if (this.flying.some(request => request.preparing)) this.stop()
  }

  async stop() {
    const asked = [...this.flying]
    await this.aside({verb: "stop"})
    this.land(asked.findLast(request => request.preparing))
    this.advance()
  }

  transmit(request, follows) {
    this.unanswered.set(++this.count, request)
    this.send(JSON.stringify({...this.context(request), ...request, follows, swept: request.edits?.[SWEPT], id: this.count}))
  }

  advance() {
    clearTimeout(this.timer)
    const wait = this.waitBefore(this.queue[0])
    if (wait <= 0) {
      this.sentAt.set(this.queue[0], performance.now())
      this.flying.push(this.queue.shift())
      this.transmit(this.flying.at(-1), this.flying.length > 1)
    } else if (wait < Infinity) this.timer = setTimeout(() => this.advance(), wait)
    this.onChange()
  }

  waitBefore(next) {
    if (!next) return Infinity
    const joins = request => carriesOn(request, next) && !request.outdated && !request.preparing
    if (!this.flying.length) return 0
    // As many as the line holds. More would only queue up, here or there.
    const room = Math.min(Math.floor(Math.min(...this.roundTrips) / SPACING_MS), MOST_IN_FLIGHT)
    if (this.filesOwed || this.flying.length >= room || !this.flying.every(joins)) return Infinity
    return this.sentAt.get(this.flying.at(-1)) + SPACING_MS - performance.now()
  }

  // A move is over, and with it any of its drag that Python has passed over.
  land(request) {
    const over = this.flying.splice(0, this.flying.indexOf(request) + 1)
    for (const [id, each] of this.unanswered) if (over.includes(each)) this.unanswered.delete(id)
  }

  isEditing(name) {
    return this.pending.some(request => request.edits && name in request.edits)
  }

  // One file at a time, as Python puts the parts together in order.
  async supply(file, request) {
    if (!request.resolve && request !== this.flying.at(-1)) return // a later move of its drag will ask too
    this.filesOwed++
    await (this.supplying = Promise.resolve(this.supplying).then(async () => {
      for await (const part of partsOf(file)) await this.aside({verb: "part", part})
    }))
    this.filesOwed--
    if (request.resolve || this.flying.includes(request)) this.transmit(request)
  }

  // A frame that others follow waits for any that are here already, so that a slow device draws only the newest.
  receive(text) {
    let reply = decode(text)
    const request = this.unanswered.get(reply.id)
    if (this.sentAt.has(request)) this.roundTrips = [performance.now() - this.sentAt.get(request), ...this.roundTrips.slice(0, 30)]
    const held = this.held
    this.held = null
    if (held && reply.values && !reply.page) {
      reply = {...held, ...reply, shared: {...held.shared, ...reply.shared}, patches: [...held.patches, ...reply.patches]}
    } else if (held) this.take(held)
    if (!reply.values || !this.flying.slice(0, -1).includes(request)) return this.take(reply)
    this.held = reply
    setTimeout(() => this.held === reply && ((this.held = null), this.take(reply)))
  }

  take(reply) {
    const request = this.unanswered.get(reply.id) // none for a later frame
    if (reply.preparing) request.preparing = true
    else this.unanswered.delete(reply.id)
    if (reply.rest) this.restsUntil = performance.now() + 1000 * reply.rest
    if (reply.needs) return this.supply(reply.needs, request)
    if (request?.resolve) return request.resolve(reply.aside)
    // Even an outdated frame is drawn: Python leaves out of later ones whatever it has sent already.
    if (!reply.preparing) this.land(request)
    this.onReply(reply, request)
    this.advance()
  }
}
