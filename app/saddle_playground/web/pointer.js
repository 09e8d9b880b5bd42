// Clicks, drags and hovers on a plot, as data coordinates for Python to interpret.
import {h} from "playground/dom.js"

export function listenToPointer(plot, page) {
  const {name, points, hovers} = plot.description

  function locate({clientX, clientY}) {
    if (!plot.view) return null
    const {bbox, x_scale, y_scale} = plot.view.frame
    const corner = plot.box.getBoundingClientRect()
    const [sx, sy] = [clientX - corner.x, clientY - corner.y]
    const x = x_scale.invert(Math.min(Math.max(sx, bbox.left), bbox.right))
    const y = y_scale.invert(Math.min(Math.max(sy, bbox.top), bbox.bottom))
    return {at: {plot: name, x, y}, sx, sy, inside: bbox.contains(sx, sy)}
  }

  if (points) listenToDrags(plot, locate, at => page.request({verb: "point", ...at}))
  if (hovers) listenToHovers(plot, locate, at => page.conversation.aside({verb: "hover", ...at}))
}

function listenToDrags(plot, locate, send) {
  // A finger that lands elsewhere scrolls the page, or taps.
  const handles = []
  const {box} = plot
  box.classList.add("points")
  plot.placeHandle = () => {
    const {x = [], y} = plot.patches.get("handle")?.data ?? {}
    const {bbox, x_scale, y_scale} = plot.view.frame
    while (handles.length < x.length) handles.push(box.appendChild(h("div", {class: "handle"})))
    handles.forEach((handle, i) => {
      handle.hidden = i >= x.length
      if (!handle.hidden && bbox.width) handle.style.translate = `${x_scale.compute(x[i])}px ${y_scale.compute(y[i])}px`
    })
  }

  // Once the view has been moved by hand, a drag beside the handle moves it further.
  let [swiping, panning] = [false, null]
  box.addEventListener("pointerdown", event => {
    swiping = event.pointerType === "touch" && !handles.includes(event.target)
    if (swiping || event.button || !locate(event)?.inside) return
    box.setPointerCapture(event.pointerId)
    panning = plot.zoom && !handles.includes(event.target) && (event.shiftKey || plot.zoom.isFree) ? event : null
    if (panning) return
    plot.holdsRanges = true // or the view would slide under the pointer
    send(locate(event).at)
  })
  box.addEventListener("pointermove", event => {
    if (plot.holdsRanges) send(locate(event).at)
    else if (panning) plot.zoom.carry(panning, (panning = event))
  })
  box.addEventListener("lostpointercapture", event => {
    if (event.target !== box) return
    plot.holdsRanges = false
    panning = null
    plot.paint()
  })
  box.addEventListener("click", event => swiping && locate(event)?.inside && send(locate(event).at))
}

function listenToHovers(plot, locate, ask) {
  const tip = h("div", {class: "tip", hidden: true})
  plot.box.append(tip)
  let latest = null
  let asking = false

  async function follow(place) {
    latest = place?.inside ? place : null
    tip.hidden ||= !latest
    if (!latest || asking) return
    asking = true
    const text = await ask(place.at)
    asking = false
    if (!latest) return
    tip.textContent = text ?? ""
    tip.hidden = !text
    tip.style.left = `${Math.max(0, Math.min(place.sx - tip.offsetWidth / 2, plot.box.clientWidth - tip.offsetWidth))}px`
    tip.style.top = `${place.sy - tip.offsetHeight - 14}px`
    if (latest !== place) follow(latest)
  }

  plot.box.addEventListener("pointermove", event => follow(locate(event)))
  plot.box.addEventListener("pointerleave", () => follow(null))
}
