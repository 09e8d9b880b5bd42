// The user's files. They stay in this browser, so that Python can ask for one again after a reload or a restart.
import {token} from "playground/dom.js"

const PART_BYTES = 3 * 2 ** 20
const KEPT_MS = 7 * 24 * 3600 * 1000
const held = new Map()

const outcome = request => new Promise((onsuccess, onerror) => Object.assign(request, {onsuccess, onerror})).then(() => request.result)

async function store() {
  const opening = indexedDB.open("saddle-playground")
  opening.onupgradeneeded = () => opening.result.createObjectStore("files")
  const files = (await outcome(opening)).transaction("files", "readwrite").objectStore("files")
  files.delete(IDBKeyRange.upperBound(String(Date.now() - KEPT_MS))) // a token begins with its time
  return files
}

// The file's token. Its bytes are copied, since the file itself may be edited or moved.
export function keep(file) {
  const key = token()
  const copy = file.arrayBuffer().then(bytes => ({name: file.name, bytes}))
  held.set(key, copy)
  copy.then(async content => (await store()).put(content, key)).catch(() => "without storage it lasts until a reload")
  return key
}

export async function* partsOf(file) {
  const found = await (held.get(file) ?? store().then(files => outcome(files.get(file)))).catch(() => null)
  if (!found) return yield {file, name: "", first: true, last: true, content: null}
  const {name, bytes} = found
  for (let start = 0; start === 0 || start < bytes.byteLength; start += PART_BYTES) {
    const reader = new FileReader()
    await new Promise(resolve => ((reader.onloadend = resolve), reader.readAsDataURL(new Blob([bytes.slice(start, start + PART_BYTES)]))))
    yield {file, name, first: !start, last: start + PART_BYTES >= bytes.byteLength, content: reader.result.split(",")[1] ?? ""}
  }
}
