// Starts Python, and answers the page's requests. The first message says where the files are.
const download = fetch

// An address changes with its file's content, so a stored copy never needs checking. The browser's own cache
// drops files as large as these too readily, but it is all that a plain http site or a sandbox has.
async function cachedBytes(url) {
  const store = await (async () => caches.open("saddle-playground"))().catch(() => null)
  const stored = await store?.match(url)
  if (stored) return stored.arrayBuffer()
  const response = await download(url, {cache: "force-cache"})
  if (!response.ok) throw new Error(`${new URL(url).pathname} gave status ${response.status}`)
  const bytes = await response.arrayBuffer()
  const copy = new Response(bytes)
  store?.delete(url, {ignoreSearch: true}).then(() => store.put(url, copy)).catch(() => "a full disk only costs a download")
  return bytes
}

async function start({runtime, archive}) {
  let arrived = 0
  const total = Object.keys(runtime).length + 1
  const load = async url => {
    const bytes = await cachedBytes(url)
    postMessage({fraction: (0.6 * ++arrived) / total})
    return bytes
  }
  const files = Object.fromEntries(Object.entries(runtime).map(([name, url]) => [name, load(url)]))
  const code = load(archive)
  const everything = Promise.all([...Object.values(files), code])

  // The files are typed here, since many hosts give .mjs and .wasm the wrong type.
  const typed = async (name, type) => new Blob([await files[name]], {type})
  const module = async name => import(URL.createObjectURL(await typed(name, "text/javascript")))
  self.fetch = async url => new Response(await typed(String(url).split("/").pop(), "application/wasm"))

  async function boot() {
    const [{loadPyodide}, emscripten] = await Promise.all([module("pyodide.mjs"), module("pyodide.asm.mjs")])
    return loadPyodide({indexURL: new URL(".", runtime["pyodide.mjs"]).href, createPyodideModule: emscripten.default})
  }
  const [pyodide] = await Promise.all([boot(), everything])
  postMessage({fraction: 0.8})
  for (const zip of [await files["numpy.zip"], await code]) pyodide.unpackArchive(zip, "zip")
  return pyodide.runPython(`
import gc
gc.disable()  # importing makes many objects and no garbage
from saddle_playground.hosts.static.in_browser import Site
gc.freeze()
gc.enable()
Site(".").answer`)
}

onmessage = ({data: addresses}) => {
  const ready = start(addresses)
  ready.catch(error => postMessage({failure: error.message.trim().split("\n").pop()}))
  onmessage = async ({data: request}) => {
    const answer = await ready.catch(() => null)
    for (const reply of answer?.(request) ?? []) postMessage({reply})
  }
}
