// Strings always become text nodes, so nothing that a user or a link supplies can become markup.
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag)
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value)
    else if (value || value === 0) element.setAttribute(name, value === true ? "" : value)
  }
  element.append(...children.flat().filter(Boolean))
  return element
}

export const button = (label, onclick, attributes = {}) => h("button", {type: "button", onclick, ...attributes}, label)

export const swatch = ({label, colour, glyph}) =>
  h("span", {class: "swatch"}, h("span", {class: "glyph", "aria-hidden": "true", "data-glyph": glyph, style: `--colour: ${colour}`}), label)

// Writing only what changed spares the browser a layout during a drag.
export function put(element, property, value) {
  if (element[property] === value) return
  // A new text node would have every :has() rule above it tried again.
  const text = property === "textContent" && value && element.childNodes.length === 1 && element.firstChild
  if (text instanceof Text) text.data = value
  else element[property] = value
}

// A box that is told its content's height, so that new words in it do not lay the whole page out again.
export function contained(attributes, content) {
  const box = h("div", {...attributes, "data-contained": true}, content)
  const follow = () => content.offsetHeight && box.style.setProperty("--content", `${content.offsetHeight + box.offsetHeight - box.clientHeight}px`)
  new ResizeObserver(follow).observe(content)
  return box
}

export function whenChanged(render) {
  let last
  return value => {
    const key = JSON.stringify(value)
    if (key !== last) render(value)
    last = key
  }
}

export function openDialog(parent, title, ...content) {
  const close = () => dialog.close()
  const dialog = h(
    "dialog",
    {"aria-label": title, onclose: () => dialog.remove(), onmousedown: event => event.target === dialog && close()},
    h("div", {class: "sheet"}, h("div", {class: "sheet-head"}, h("h2", {}, title), button("Close", close)), ...content),
  )
  parent.append(dialog)
  dialog.showModal()
  return dialog
}

// A sandboxed frame denies some of the browser's features by throwing.
export function ifAllowed(use) {
  try {
    return use()
  } catch {
    return null
  }
}

export const token = () => `${Date.now()}-${Math.random().toString(36).slice(2)}`
