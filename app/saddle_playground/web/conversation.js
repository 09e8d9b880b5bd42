// Keeps one request in flight, and folds whatever happens meanwhile into the next, so no backlog can build.
import {partsOf} from "playground/files.js"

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
  inFlight = null
  unanswered = new Map()
  count = 0

  constructor({send, context, onReply, onChange}) {
    Object.assign(this, {send, context, onReply, onChange})
  }

  get pending() {
    return [this.inFlight, ...this.queue].filter(request => request && !request.outdated)
  }

  request(request) {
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
    if (this.inFlight) this.inFlight.outdated = true
    if (this.inFlight?.preparing) this.stop()
  }

  async stop() {
    await this.aside({verb: "stop"})
    if (this.inFlight?.preparing) this.inFlight = null
    this.advance()
  }

  transmit(request) {
    this.unanswered.set(++this.count, request)
    this.send(JSON.stringify({...this.context(request), ...request, id: this.count}))
  }

  advance() {
    if (!this.inFlight && this.queue.length) this.transmit((this.inFlight = this.queue.shift()))
    this.onChange()
  }

  isEditing(name) {
    return this.queue.some(request => request.edits && name in request.edits)
  }

  // One file at a time, as Python puts the parts together in order.
  async supply(file, request) {
    await (this.supplying = Promise.resolve(this.supplying).then(async () => {
      for await (const part of partsOf(file)) await this.aside({verb: "part", part})
    }))
    this.transmit(request)
  }

  receive(text) {
    const reply = decode(text)
    const request = this.unanswered.get(reply.id) // none for a later frame
    if (reply.preparing) request.preparing = true
    else this.unanswered.delete(reply.id)
    if (reply.needs) return this.supply(reply.needs, request)
    if (request?.resolve) return request.resolve(reply.aside)
    // Even an outdated frame is drawn: Python leaves out of later ones whatever it has sent already.
    if (request && !reply.preparing) this.inFlight = null
    this.onReply(reply, request)
    this.advance()
  }
}
