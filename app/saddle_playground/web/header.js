// What stays across labs: the tabs, the way to the lessons, Share and About.
import {button, h, openDialog} from "playground/dom.js"
import {share} from "playground/share.js"

export function header(page, {labs}) {
  const tabs = labs.map(([key, title]) => button(title, () => page.request({verb: "open", to: key}), {role: "tab", "data-lab": key}))

  async function about() {
    const text = h("div", {class: "prose"}, "Loading…")
    openDialog(page.root, "About", text)
    text.innerHTML = await page.conversation.aside({verb: "about", lab: page.showing[0]}) // the package's own about.md
  }

  const quiet = {class: "quiet"}
  const lessons = page.lessons.map(([title, href]) => h("a", {href}, title))
  const menu = button("⋯", () => (menu.ariaExpanded = menu.ariaExpanded !== "true"), {class: "quiet menu", "aria-label": "Menu", "aria-expanded": "false"})
  const bar = h(
    "header",
    {},
    h("h1", {}, "Saddle Playground"),
    labs.length > 1 && h("div", {role: "tablist", "aria-label": "Labs"}, tabs),
    menu,
    h("div", {class: "links", onclick: () => (menu.ariaExpanded = false)}, lessons, button("Share", () => share(page), quiet), button("About", about, quiet)),
  )
  return {element: bar, select: lab => tabs.forEach(tab => (tab.ariaSelected = tab.dataset.lab === lab))}
}
