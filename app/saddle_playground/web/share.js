// The Share dialog, and ways to hand text and files over that survive a sandbox.
import {choices} from "playground/controls.js"
import {button, h, ifAllowed, openDialog} from "playground/dom.js"

const ADDRESS_KEY = "saddle-playground public address"

function copyable(label, rows) {
  const area = h("textarea", {readonly: true, rows, "aria-label": label, onfocus: () => area.select()})
  const status = h("span", {role: "status", class: "hint"})
  async function copy() {
    try {
      await navigator.clipboard.writeText(area.value)
      status.textContent = "Copied."
    } catch {
      area.focus()
      status.textContent = "This page may not copy for you. The text is selected: press Ctrl+C or ⌘C."
    }
  }
  const head = h("div", {class: "line"}, h("b", {}, label), status, button("Copy", copy, {"aria-label": `Copy ${label}`}))
  return {area, copy, element: h("div", {class: "stack"}, head, area), set: text => ((area.value = text), (status.textContent = ""))}
}

export function share(page) {
  const here = location.origin + location.pathname
  // Sites under one origin share their storage, so each remembers under its own path.
  const key = `${ADDRESS_KEY} ${location.pathname}`
  const remembered = ifAllowed(() => localStorage.getItem(key))
  const address = h("input", {type: "text", value: remembered || page.publicAddress || here, oninput: () => refresh(true)})
  const [embed, paused] = ["embed", "paused"].map(name => h("input", {type: "checkbox", checked: page.values[name] === "1", onchange: () => refresh()}))
  let hide = page.values.hide
  const ticks = choices({label: "Hide", options: page.layout.hideable}, {edit: text => ((hide = text), refresh())})
  ticks.show({text: hide})
  const [link, snippet] = [copyable("Link", 3), copyable("Embed snippet", 3)]
  const warning = h("div")

  let newest = 0
  async function refresh(typed = false) {
    const asked = ++newest
    const request = {verb: "share", address: address.value || here, hide, embed: String(embed.checked), paused: String(paused.checked)}
    const made = await page.conversation.aside(request)
    if (asked !== newest) return
    link.set(made.link)
    snippet.set(made.snippet)
    warning.replaceChildren(made.warning && h("p", {role: "alert", class: "notice"}, made.warning))
    if (typed && made.link) ifAllowed(() => localStorage.setItem(key, address.value))
  }

  openDialog(
    page.root,
    "Share",
    h("label", {class: "stack"}, h("b", {}, "Public address of this site"), address),
    warning,
    h("div", {class: "stack"}, h("b", {}, "Hide for a lesson"), ticks.parts),
    h("label", {class: "tick"}, embed, "Drop the page's frame, for embedding"),
    page.playback.steps > 0 && h("label", {class: "tick"}, paused, "Open at step 0, ready to play"),
    link.element,
    snippet.element,
  )
  refresh()
}

function showText(page, title, text, note) {
  const box = copyable(title, 14)
  box.set(text)
  openDialog(page.root, title, note && h("p", {}, note), box.element)
  return box
}

export async function download(page, filename, blob) {
  const url = URL.createObjectURL(blob)
  h("a", {href: url, download: filename}).click()
  if (window.top === window) return setTimeout(() => URL.revokeObjectURL(url), 60000)
  // A frame cannot tell whether its download was denied.
  const note = "If no download began, the page that holds this one forbids it."
  if (/text|svg/.test(blob.type)) return showText(page, filename, await blob.text(), `${note} Copy the text instead.`)
  const media = blob.type.startsWith("video") ? h("video", {src: url, controls: true}) : h("img", {src: url, alt: filename})
  openDialog(page.root, filename, h("p", {}, `${note} Right-click to save or copy it.`), media)
}

export function deliver(page, {text, filename}) {
  if (filename) download(page, filename, new Blob([text], {type: "text/plain;charset=utf-8"}))
  else showText(page, "Text to copy", text).copy()
}
