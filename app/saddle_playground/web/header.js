// What stays across labs: the tabs, Share, About and the tour.
import {button, h, openDialog} from "playground/dom.js"
import {share} from "playground/share.js"

export function header(page, {labs, tour}) {
  const tabs = labs.map(([key, title]) =>
    button(title, () => (leave(), page.request({verb: "open", to: key})), {role: "tab", "data-lab": key}))
  const guide = h("section", {class: "tour", "aria-label": "Tour", hidden: true})
  const leave = () => (guide.hidden = true)

  function visit(index) {
    const {lab, preset, title, prompt} = tour[index]
    page.request({verb: "open", to: lab, preset})
    const last = index === tour.length - 1
    const next = button(last ? "Finish" : "Next", last ? leave : () => visit(index + 1), {class: "primary"})
    guide.replaceChildren(
      h("p", {role: "status"}, h("b", {}, `${index + 1}/${tour.length} · ${title}. `), prompt),
      button("Back", () => visit(index - 1), {disabled: !index}),
      next,
      button("End tour", leave, {class: "quiet"}),
    )
    guide.hidden = false
    next.focus()
  }

  async function about() {
    const text = h("div", {class: "prose"}, "Loading…")
    openDialog(page.root, "About", text)
    text.innerHTML = await page.conversation.aside({verb: "about"}) // the package's own about.md
  }

  const quiet = {class: "quiet"}
  const bar = h(
    "header",
    {},
    h("h1", {}, "Saddle Playground"),
    labs.length > 1 && h("div", {role: "tablist", "aria-label": "Labs"}, tabs),
    h("div", {class: "links"}, button("Tour", () => visit(0), quiet), button("Share", () => share(page), quiet), button("About", about, quiet)),
  )
  return {elements: [bar, guide], select: lab => tabs.forEach(tab => (tab.ariaSelected = tab.dataset.lab === lab))}
}
