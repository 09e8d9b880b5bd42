// A lesson one section at a time, for a clicker. The address has the section, so a reload keeps it.
import {button, h, ifAllowed} from "playground/dom.js"

// A clicker's keys turn the page even while a slider has the focus.
const CLICKER = {PageDown: 1, PageUp: -1}
const ARROWS = {ArrowRight: 1, ArrowDown: 1, " ": 1, ArrowLeft: -1, ArrowUp: -1}

export function offerPresenting(root) {
  const sections = [...root.querySelectorAll(":scope > main > section")]
  const start = root.querySelector(".present")
  if (!start) return
  let shown = null
  const count = h("span", {role: "status"})
  const [back, next] = [button("Previous", () => show(shown - 1)), button("Next", () => show(shown + 1))]
  root.append(h("nav", {class: "turner", "aria-label": "Presentation"}, back, count, next, button("Leave", leave)))

  function show(index) {
    const last = sections.length - 1
    shown = index === null ? null : Math.max(0, Math.min(last, index))
    root.classList.toggle("presenting", shown !== null)
    sections.forEach((section, i) => (section.hidden = shown !== null && i !== shown))
    ifAllowed(() => history.replaceState(null, "", location.pathname + location.search + (shown === null ? "" : `#present=${shown + 1}`)))
    if (shown === null) return
    count.textContent = `${shown + 1} / ${sections.length}`
    ;[back.ariaDisabled, next.ariaDisabled] = [!shown, shown === last]
    if (!document.activeElement.matches(".turner :focus-visible")) sections[shown].focus({preventScroll: true})
    scrollTo(0, 0)
  }

  function leave() {
    const section = sections[shown]
    show(null)
    section.focus({preventScroll: true})
    section.scrollIntoView()
  }

  // A section that is taller than the screen is seen to its end first.
  function turn(by) {
    const left = by > 0 ? document.documentElement.scrollHeight - innerHeight - scrollY : scrollY
    if (left > 0.05 * innerHeight) scrollBy(0, 0.8 * by * innerHeight)
    else show(shown + by)
  }

  addEventListener("keydown", event => {
    if (shown === null || event.ctrlKey || event.metaKey || event.altKey) return
    const busy = event.target.closest?.(event.key === " " ? "input, button, select, textarea, .playground" : "input, select, textarea, .box, .scroller")
    const by = CLICKER[event.key] ?? (!busy && ARROWS[event.key])
    if (by) turn(by)
    else if (event.key === "Escape" && !root.querySelector("section:not([hidden]) :is(dialog, aside:not([hidden]), .filled)")) leave()
    else return
    event.preventDefault()
    event.stopPropagation()
  }, {capture: true})

  start.hidden = false
  start.onclick = () => show(sections.findIndex(section => section.getBoundingClientRect().bottom > innerHeight / 3 || !scrollY))
  const followAddress = () => {
    const asked = /^#present(?:=(\d+))?$/.exec(location.hash)
    if (asked) show((asked[1] ?? 1) - 1)
  }
  addEventListener("hashchange", followAddress)
  followAddress()
}
