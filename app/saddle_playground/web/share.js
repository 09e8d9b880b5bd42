// The Share dialog, and ways to hand text and files over that survive a sandbox.
import {choices} from "playground/controls.js"
import {button, h, ifAllowed, openDialog, whenChanged} from "playground/dom.js"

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
  const copier = button("Copy", copy, {"aria-label": `Copy ${label}`})
  const head = h("div", {class: "line"}, h("b", {}, label), status, copier)
  return {area, copy, element: h("div", {class: "stack"}, head, area), set: text => ((area.value = text), (copier.disabled = !text), (status.textContent = ""))}
}

// The link follows the page: it is blank while Python has something to answer, and made again afterwards.
export function share(page) {
  const {playback, sweep, conversation} = page
  const here = location.origin + location.pathname
  // Sites under one origin share their storage, so each remembers under its own path.
  const key = `${ADDRESS_KEY} ${location.pathname}`
  const remembered = ifAllowed(() => localStorage.getItem(key))
  const address = h("input", {type: "text", value: remembered || page.publicAddress || here, oninput: () => refresh(true)})
  const chosen = {}
  const choose = edits => (Object.assign(chosen, edits), refresh())
  const flags = Object.fromEntries(["embed", "paused", "sweep"].map(name => {
    const box = h("input", {type: "checkbox", onchange: () => choose({[name]: String(+box.checked)})})
    const words = h("span")
    return [name, {box, words, element: h("label", {class: "tick"}, box, words)}]
  }))
  const hideable = h("div")
  let ticks
  const offer = whenChanged(options => hideable.replaceChildren(...(ticks = choices({label: "Hide", options}, {edit: hide => choose({hide})})).parts))
  const boxes = {link: copyable("Link", 2), snippet: copyable("Embed snippet", 2), figure: copyable("Figure for a lesson", 4)}
  const warning = h("div")

  let [newest, wasSweeping] = [0, false]
  async function refresh(typed = false) {
    const asked = ++newest
    wasSweeping ||= sweep.running
    sweep.stop()
    playback.stop()
    const step = playback.step === Infinity ? null : playback.step
    const {hide = "", embed} = page.values
    const edits = {hide, embed, paused: String(+(step !== null)), at_step: String(step ?? 0), sweep: String(+wasSweeping), ...chosen}
    offer(page.layout.hideable)
    ticks.show({text: edits.hide})
    const words = {
      embed: "Drop the page's frame, for embedding",
      paused: playback.steps && `Open at step ${edits.at_step}, ready to play`,
      sweep: wasSweeping && "Keep the slider sweeping",
    }
    for (const [name, flag] of Object.entries(flags)) {
      flag.box.checked = edits[name] === "1"
      flag.words.textContent = words[name] || ""
      flag.element.hidden = !words[name]
    }
    for (const box of Object.values(boxes)) box.set("")
    const made = !conversation.pending.length && (await conversation.aside({verb: "share", address: address.value || here, edits}))
    if (!made || asked !== newest) return
    for (const [name, box] of Object.entries(boxes)) box.set(made[name])
    warning.replaceChildren(made.warning && h("p", {role: "alert", class: "notice"}, made.warning))
    if (typed && made.link) ifAllowed(() => localStorage.setItem(key, address.value))
  }

  const dialog = openDialog(
    page.root,
    "Share",
    h("label", {class: "stack"}, h("b", {}, "Public address of this site"), address),
    warning,
    h("div", {class: "stack"}, h("b", {}, "Hide for a lesson"), hideable),
    ...Object.values(flags).map(flag => flag.element),
    ...Object.values(boxes).map(box => box.element),
  )
  const follow = whenChanged(() => refresh())
  const watch = () => follow([page.query, conversation.pending.length, playback.steps])
  page.watchers.add(watch)
  dialog.addEventListener("close", () => (page.watchers.delete(watch), wasSweeping && sweep.resume()))
  watch()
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
