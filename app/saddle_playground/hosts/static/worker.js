// Starts Python, and answers any number of pages, each over a port of its own.
import {fetchPack, joined, keep, kept, scriptAddress, split, store, unpack} from "playground/packs.js"

const EMPTY_ZIP = new Uint8Array([80, 75, 5, 6, ...Array(18).fill(0)])
const EMPTY_MODULE = new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0])
const BYTECODE = "/bytecode"

async function start(site, mayDownload) {
  await WebAssembly.compile(EMPTY_MODULE) // where a policy forbids this, Pyodide would wait for ever
  await mayDownload
  // One after another, so that the interpreter starts while NumPy is still on its way.
  let line = Promise.resolve()
  const [interpreter, library, ...packages] = site.start.map((name, index) => {
    line = line.then(() => fetchPack(site.packs[name]))
    line.then(() => postMessage({fraction: (index + 1) / (site.start.length + 1)}), () => "reported below")
    return line.then(unpack)
  })
  const bytecode = kept(site.bytecode).then(content => (content ? split(content) : []))
  const [pyodide] = await Promise.all([boot(site, interpreter, Promise.all([library, bytecode])), ...packages])
  for (const files of packages) write(pyodide.FS, await files)
  const python = pyodide.runPython(`
import gc, sys
sys.path_importer_cache.clear()  # it listed the folders before the packages came
gc.disable()  # importing makes many objects and no garbage
from saddle_playground.hosts.static.on_demand import start
start`)(JSON.stringify(site), downloadNow)
  forgetOlderExports(site)
  return {python, keepBytecode: bytecodeKeeper(pyodide.FS, site.bytecode, (await bytecode).size)}
}

async function boot(site, interpreter, folders) {
  const files = await interpreter
  const [{loadPyodide}, emscripten] = await Promise.all(["pyodide.mjs", "pyodide.asm.mjs"].map(name => import(scriptAddress(files.get(name)))))
  // Pyodide fetches its WebAssembly, and a zip of the standard library, which is written unpacked instead.
  const [download, indexURL] = [fetch, "https://pyodide.invalid/"]
  const own = {[`${indexURL}pyodide.asm.wasm`]: files.get("pyodide.asm.wasm"), [`${indexURL}python_stdlib.zip`]: EMPTY_ZIP}
  self.fetch = async (url, options) =>
    url in own ? new Response(own[url], {headers: {"Content-Type": "application/wasm"}}) : download(url, options)
  try {
    return await loadPyodide({
      indexURL,
      createPyodideModule: emscripten.default,
      lockFileContents: {info: site.interpreter, packages: {}},
      env: {PYTHONPATH: site.path, PYTHONPYCACHEPREFIX: BYTECODE},
      async fsInit(FS) {
        FS.mkdir(BYTECODE)
        for (const each of await folders) write(FS, each)
      },
    })
  } finally {
    self.fetch = download
  }
}

// Bytecode counts only while its source keeps its date, so every file has the same one.
function write(FS, files) {
  const folders = new Set([...files].map(([name]) => `/${name}`.replace(/\/[^/]*$/, "")))
  folders.forEach(folder => FS.mkdirTree(folder))
  for (const [name, bytes] of files) {
    FS.writeFile(`/${name}`, bytes, {canOwn: true})
    FS.utime(`/${name}`, 0, 0)
  }
}

// An import cannot wait for a promise.
function downloadNow(url) {
  const request = new XMLHttpRequest()
  request.open("GET", url, false)
  request.responseType = "arraybuffer"
  try {
    request.send()
  } catch {
    // Python finds that the hash of nothing is wrong, and says so.
  }
  return new Uint8Array(request.response ?? 0)
}

// Compiling is half of the start. Shipped, bytecode would be a megabyte more, so each visitor keeps their own.
function bytecodeKeeper(FS, url, count) {
  const isFolder = path => FS.isDir(FS.stat(path).mode)
  const within = path => (isFolder(path) ? FS.readdir(path).filter(name => name[0] !== ".").flatMap(name => within(`${path}/${name}`)) : path)
  let imported = 0
  return modules => {
    if (modules === imported) return
    imported = modules
    const paths = within(BYTECODE)
    if (paths.length !== count) keep(url, joined(new Map(paths.map(path => [path.slice(1), FS.readFile(path)]))))
    count = paths.length
  }
}

async function forgetOlderExports({packs, bytecode}) {
  const current = [bytecode, ...Object.values(packs).map(pack => pack.url)]
  const folder = url => new URL(".", url).href
  for (const {url} of (await (await store)?.keys()) ?? []) {
    if (folder(url) === folder(bytecode) && !current.includes(url)) (await store).delete(url)
  }
}

function fail(error) {
  console.error(error)
  postMessage({failure: error.message.trim().split("\n").pop(), forbidden: error instanceof WebAssembly.CompileError})
}

// A page sends the text of each request, and null when it leaves.
function serve(port, {python, keepBytecode}) {
  const page = python.open(reply => port.postMessage(reply))
  port.onmessage = async ({data: request}) => {
    if (!request) return page.close(), port.close()
    await page.answer(request).catch(fail)
    keepBytecode(python.modules)
  }
}

let ready, allowDownloads
onmessage = ({data: {site, port}}) => {
  if (site) (ready = start(site, new Promise(resolve => (allowDownloads = resolve)))).catch(fail)
  else if (port) ready.then(started => serve(port, started), () => "reported already")
  else allowDownloads()
}
