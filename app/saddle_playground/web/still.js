// Canvases are most of a long page's memory. While a playground is out of sight, compressed pictures stand in for them.
import {h} from "playground/dom.js"

const QUIET_MS = 150

// Returns what ends it.
export function restOutOfSight(view, box) {
  const still = h("img", {class: "still", alt: true})
  let [inSight, timer] = [true, null]
  function rest() {
    if (!view.is_displayed) return
    const {canvas} = view.export("png")
    still.src = canvas.toDataURL()
    canvas.width = 0 // or its memory would wait for the garbage collector
    box.prepend(still)
    view.releaseCanvases()
  }
  function follow() {
    clearTimeout(timer)
    if (!inSight) timer = setTimeout(rest, QUIET_MS)
    else if (still.parentNode) still.remove(), view.restoreCanvases()
  }
  const watcher = new IntersectionObserver(changes => ((inSight = changes.at(-1).isIntersecting), follow()))
  watcher.observe(box.closest(".playground"))
  view.repainted.connect(follow)
  return () => (watcher.disconnect(), clearTimeout(timer))
}
