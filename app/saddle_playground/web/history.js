// The browser's history, with all that the user has set in each entry. A link could not hold it all.
import {ifAllowed, token} from "playground/dom.js"

const WRITE_DELAY_MS = 300 // browsers refuse rapid writes

export class History {
  // `page` gives its `snapshot()` and `address()`, and can `travel` to an earlier snapshot.
  constructor(page) {
    this.page = page
    addEventListener("popstate", () => (this.leave(), page.travel(this.arrive())))
    addEventListener("pagehide", () => this.leave())
  }

  // The snapshot in the present entry, if it has one.
  arrive() {
    const {entry, snapshot} = history.state?.saddle ?? {}
    this.entry = entry ?? token()
    if (!entry) ifAllowed(() => history.replaceState({saddle: {entry: this.entry}}, ""))
    this.written = JSON.stringify(snapshot)
    return JSON.parse(ifAllowed(() => sessionStorage.getItem(this.key))) ?? snapshot
  }

  // By the time that an entry is left it can no longer be written, so its last moments go beside it.
  leave() {
    clearTimeout(this.timer)
    this.timer = null
    const latest = JSON.stringify(this.page.snapshot())
    if (latest !== this.written) ifAllowed(() => sessionStorage.setItem(this.key, latest))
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
      this.written = JSON.stringify(snapshot)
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
