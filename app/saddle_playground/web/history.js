// The browser's history, with all that the user has set in each entry. A link could not hold it all.
import {ifAllowed, token} from "playground/dom.js"

const WRITE_DELAY_MS = 300 // browsers refuse rapid writes
const LAST_LEFT = `saddle-playground last left ${location.pathname}`

export class History {
  // `page` gives its `snapshot()` and `address()`, and can `travel` to an earlier snapshot.
  constructor(page) {
    this.page = page
    addEventListener("popstate", () => {
      if (this.timer || page.snapshot().pending.length) this.leave()
      page.travel(this.arrive())
    })
    addEventListener("pagehide", () => this.leave())
  }

  // A write that lands while the page reloads can leave the entry empty, so its name is also kept aside.
  start() {
    const reloads = window.top === window && performance.getEntriesByType("navigation")[0]?.type === "reload"
    return this.arrive(reloads ? ifAllowed(() => sessionStorage.getItem(LAST_LEFT)) : null)
  }

  // The snapshot in the present entry, if it has one.
  arrive(reloaded) {
    const {entry, snapshot} = history.state?.saddle ?? {}
    this.entry = entry ?? reloaded ?? token()
    if (!entry) ifAllowed(() => history.replaceState({saddle: {entry: this.entry}}, ""))
    return JSON.parse(ifAllowed(() => sessionStorage.getItem(this.key))) ?? snapshot
  }

  // By the time that an entry is left it can no longer be written, so its last moments go beside it.
  leave() {
    clearTimeout(this.timer)
    this.timer = null
    ifAllowed(() => {
      sessionStorage.setItem(LAST_LEFT, this.entry)
      sessionStorage.setItem(this.key, JSON.stringify(this.page.snapshot()))
    })
  }

  get key() {
    return `saddle-playground ${this.entry}`
  }

  changed() {
    this.timer ??= setTimeout(() => this.write(), WRITE_DELAY_MS)
  }

  write(snapshot = this.page.snapshot(), address = this.page.address(), method = "replaceState") {
    clearTimeout(this.timer)
    this.timer = null
    ifAllowed(() => {
      history[method]({saddle: {entry: this.entry, snapshot}}, "", address)
      sessionStorage.removeItem(this.key)
    })
  }

  // Makes a step that Back undoes. A frame shares its host's history, so it adds none.
  push(snapshot, address) {
    if (window.top !== window) return this.write()
    this.write(snapshot, address)
    this.entry = token()
    this.write(undefined, undefined, "pushState")
  }
}
