// What stays across labs: the tabs, Share, About and the tour.
import {button, h, openDialog} from "playground/dom.js"
import {share} from "playground/share.js"

export function header(page, {labs, tour}) {
  const tabs = labs.map(([key, title]) => button(title, () => page.leaveTour({verb: "open", to: key}), {role: "tab", "data-lab": key}))

  // The same buttons serve every stop, so that the focus stays where it is.
  const visit = stop => page.request({verb: "open", to: tour[stop].lab, preset: tour[stop].preset, stop})
  let shown
  const words = h("p", {role: "status"})
  const back = button("Back", () => shown && visit(shown - 1))
  const next = button("Next", () => (tour[shown + 1] ? visit(shown + 1) : page.leaveTour()), {class: "primary"})
  const guide = h("section", {class: "tour", "aria-label": "Tour", hidden: true}, words, back, next, button("End tour", () => page.leaveTour(), {class: "quiet"}))

  function showTour(stop) {
    if (stop === shown) return
    const begins = shown === undefined
    const hadFocus = guide.matches(":focus-within")
    shown = stop
    guide.hidden = stop === undefined
    if (guide.hidden) return hadFocus && start.focus()
    words.replaceChildren(h("b", {}, `${stop + 1}/${tour.length} · ${tour[stop].title}. `), tour[stop].prompt)
    back.ariaDisabled = !stop
    next.textContent = tour[stop + 1] ? "Next" : "Finish"
    if (begins) next.focus()
  }

  async function about() {
    const text = h("div", {class: "prose"}, "Loading…")
    openDialog(page.root, "About", text)
    text.innerHTML = await page.conversation.aside({verb: "about", lab: page.showing[0]}) // the package's own about.md
  }

  const quiet = {class: "quiet"}
  const start = button("Tour", () => visit(0), quiet)
  const menu = button("⋯", () => (menu.ariaExpanded = menu.ariaExpanded !== "true"), {class: "quiet menu", "aria-label": "Menu", "aria-expanded": "false"})
  const bar = h(
    "header",
    {},
    h("h1", {}, "Saddle Playground"),
    labs.length > 1 && h("div", {role: "tablist", "aria-label": "Labs"}, tabs),
    menu,
    h("div", {class: "links", onclick: () => (menu.ariaExpanded = false)}, start, button("Share", () => share(page), quiet), button("About", about, quiet)),
  )
  return {elements: [bar, guide], showTour, select: lab => tabs.forEach(tab => (tab.ariaSelected = tab.dataset.lab === lab))}
}
