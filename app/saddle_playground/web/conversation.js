// Keeps one request in flight, and folds whatever happens meanwhile into the next, so no backlog can build.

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
  asides = new Map()
  count = 0
  newest = 0

  constructor({send, context, onReply, onChange}) {
    Object.assign(this, {send, context, onReply, onChange})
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
    return new Promise(resolve => this.asides.set(this.transmit(request), resolve))
  }

  transmit(request) {
    const id = ++this.count
    this.send(JSON.stringify({...this.context(request), ...request, id}))
    return id
  }

  advance() {
    if (!this.inFlight && this.queue.length) {
      this.inFlight = this.queue.shift()
      this.newest = this.transmit(this.inFlight)
    }
    this.onChange()
  }

  isEditing(name) {
    return this.queue.some(request => request.edits && name in request.edits)
  }

  receive(text) {
    const reply = decode(text)
    if (this.asides.has(reply.id)) {
      this.asides.get(reply.id)(reply.aside)
      this.asides.delete(reply.id)
      return
    }
    // Even an outdated frame is drawn: Python leaves out of later ones whatever it has sent already.
    const request = reply.id === this.newest ? this.inFlight : null
    if (request) this.inFlight = null
    this.onReply(reply, request)
    this.advance()
  }
}
