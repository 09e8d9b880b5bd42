// One Python for all the pages of a site in a window: its own, and those of the frames around it.
import {ifAllowed} from "playground/dom.js"
import {scriptAddress} from "playground/packs.js"

// Frames of one origin reach each other even through a page of another, whose own contents stay closed to them.
function* windowsIn(parent) {
  yield parent
  for (let i = 0; i < parent.length; i++) yield* windowsIn(parent[i])
}

function findOrStart(site, mayDownload) {
  const key = Symbol.for(site.bytecode) // which names this export, at this address
  for (const other of [window, ...windowsIn(top)]) {
    const python = ifAllowed(() => other[key])
    if (python) return python
  }
  const source = document.querySelector("#worker").text
  // A sandbox with no origin of its own may start a worker only from a data address.
  const address = origin === "null" ? `data:text/javascript,${encodeURIComponent(source)}` : scriptAddress(source)
  const python = {worker: new Worker(address, {type: "module"}), listeners: new Set(), news: {}}
  const tell = news => [...python.listeners].forEach(listener => listener((python.news = news)))
  python.worker.onmessage = ({data}) => python.news.failure || tell(data)
  python.worker.onerror = () => tell({failure: "Its worker did not load.", forbidden: true})
  python.worker.postMessage({site})
  mayDownload.finally(() => python.worker.postMessage({})).catch(() => "the page reports that")
  onLeaving(() => (delete window[key], tell({lost: true})))
  return (window[key] = python)
}

// A page that is only put away for the Back button keeps its frames and their worker.
const onLeaving = act => addEventListener("pagehide", event => event.persisted || act())

// Returns a page's `send`. `onNews` hears {fraction} while Python starts, and {failure, forbidden}.
// Python's downloads wait for the promise `mayDownload`, so that they do not hold up a first picture.
// It goes with the frame that started it. Another then takes over, and `onRestart` must ask again what was lost.
export function connect(site, {onReply, onNews, onRestart, mayDownload}) {
  let python, port
  const listener = news => (news.lost ? setTimeout(() => (join(), onRestart())) : onNews(news))
  function join() {
    port?.close()
    python = findOrStart(site, mayDownload)
    python.listeners.add(listener)
    onNews(python.news)
    const channel = new MessageChannel()
    port = channel.port1
    port.onmessage = ({data}) => onReply(data)
    python.worker.postMessage({port: channel.port2}, [channel.port2])
  }
  join()
  onLeaving(() => (python.listeners.delete(listener), port.postMessage(null)))
  return text => port.postMessage(text)
}
