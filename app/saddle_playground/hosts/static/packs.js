// Fetches the packs that packs.py writes, for the page and for its worker. A pack is {url, integrity}.

// The browser's own cache drops files as large as these too readily, but it is all that plain http has.
export const store = (async () => caches.open("saddle-playground"))().catch(() => null)

// Nothing is used or stored unless its hash is right: a host may answer for a missing file with its home page.
async function download({url, integrity}) {
  const get = async cache => (await fetch(url, {integrity, cache})).arrayBuffer()
  return get("force-cache").catch(() => get("reload")).catch(() => {
    throw new Error(`${new URL(url).pathname} is missing or damaged. Check the connection, and that the whole folder was uploaded.`)
  })
}

export const keep = async (url, content) => (await store)?.put(url, new Response(content)).catch(() => "a full disk only costs time")
export const kept = async url => (await (await store)?.match(url))?.arrayBuffer()

export async function fetchPack(pack) {
  async function get() {
    const stored = await kept(pack.url)
    if (stored) return stored
    const content = await download(pack)
    await keep(pack.url, content)
    return content
  }
  // Embeds that start together take turns, so that only the first downloads.
  return (await store) ? navigator.locks.request(pack.url, get) : get()
}

// Each file's bytes by its name.
export async function unpack(content) {
  const stream = new Response(content).body.pipeThrough(new DecompressionStream("gzip"))
  return split(await new Response(stream).arrayBuffer())
}

export function split(buffer) {
  const bytes = new Uint8Array(buffer)
  let end = bytes.indexOf(10) + 1
  const listing = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)))
  return new Map(listing.map(([name, size]) => [name, bytes.subarray(end, (end += size))]))
}

export const joined = files =>
  new Blob([JSON.stringify([...files].map(([name, bytes]) => [name, bytes.length])), "\n", ...files.values()])

// Typed here, since many hosts give scripts and WebAssembly the wrong type.
export const scriptAddress = bytes => URL.createObjectURL(new Blob([bytes], {type: "text/javascript"}))
