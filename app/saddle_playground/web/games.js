// The controls that state a game: a formula, the sliders of its letters, and a grid of payoffs.
import {caption, line, number, text} from "playground/controls.js"
import {button, h, put, whenChanged} from "playground/dom.js"

// From Python's tree of a tag and its content. Strings become text nodes.
function typeset([tag, ...content]) {
  const element = document.createElementNS("http://www.w3.org/1998/Math/MathML", tag)
  element.append(...content.map(each => (typeof each === "string" ? each : typeset(each))))
  return element
}

export function formula(field, actions) {
  const {typing, show} = line(field, actions)
  const reading = h("div", {class: "reading", role: "math", tabindex: 0})
  const read = whenChanged(([tree, words]) => (reading.replaceChildren(typeset(tree)), (reading.ariaLabel = `Read as ${words}`)))
  return {
    parts: [h("div", {class: "typed"}, h("div", {class: "line"}, caption(field), typing.element), reading)],
    typing,
    show: (display, refused) => (show(display, refused), read([display.typeset, display.reading])),
  }
}

export function letters(field, {edit, takeOver}) {
  const group = h("div", {class: "each", role: "group", "aria-label": field.label})
  let sliders = []
  const written = () => sliders.map(({label, typing}) => `${label}:${typing.element.value}`).join()

  function slider(letter) {
    const made = number({...letter, help: field.help}, {edit: () => edit(written()), takeOver})
    const element = h("div", {class: "control number"}, made.parts)
    element.querySelector("[type=range]").dataset.help = field.help
    return {...made, label: letter.label, range: letter.slider, element}
  }

  // A slider keeps its range while its value is inside, so that it never changes under the pointer.
  const serves = ({label, range}, letter) => label === letter.label && range.min <= letter.position && letter.position <= range.max
  return {
    parts: [group],
    typing: {
      get active() { return sliders.some(({typing}) => typing.active) },
      set active(active) { sliders.forEach(({typing}) => (typing.active = active)) },
      element: {
        get value() { return written() },
        set value(text) {
          const parts = new Map(text.split(/,(?=\p{L}:)/u).map(part => [part[0], part.slice(2)]))
          sliders.forEach(({label, typing}) => parts.has(label) && put(typing.element, "value", parts.get(label)))
        },
      },
    },
    show({letters}, refused) {
      const next = letters.map(letter => sliders.find(each => serves(each, letter)) ?? slider(letter))
      if (next.length !== sliders.length || next.some((each, i) => each !== sliders[i])) group.replaceChildren(...next.map(each => each.element))
      sliders = next
      sliders.forEach((each, i) => each.show(letters[i], refused))
    },
  }
}

// The grid writes into the box for pasting, so there is one text, and Python reads it.
export function payoffs(field, actions) {
  const {parts: [head, area], typing, show} = text(field, actions)
  const use = head.lastChild
  const grid = h("div", {class: "grid", role: "group", "aria-label": `${field.label} grid`})
  let boxes = []
  const cells = () => boxes.map(row => row.map(box => box.value.trim()))
  const write = rows => (area.value = rows.map(row => row.join("\t")).join("\n"))
  const send = rows => (write(rows), typing.send())

  function showText(shown) {
    area.hidden = use.hidden = !shown
    grid.hidden = sizes.hidden = shown
    toggle.ariaPressed = shown
  }

  function onpaste(event) {
    const pasted = event.clipboardData.getData("text")
    if (!/\S[\s;]+\S|\[/.test(pasted)) return
    event.preventDefault()
    area.value = pasted
    typing.send()
  }

  const resize = (label, name, change) => button(label, () => send(change(cells())), {"aria-label": name})
  const sizes = h("div", {class: "sizes"},
    h("span", {}, "Rows"),
    resize("−", "Remove the last row", rows => rows.slice(0, Math.max(1, rows.length - 1))),
    resize("+", "Add a row", rows => [...rows, rows[0].map(() => "0")]),
    h("span", {}, "Columns"),
    resize("−", "Remove the last column", rows => rows.map(row => row.slice(0, Math.max(1, row.length - 1)))),
    resize("+", "Add a column", rows => rows.map(row => [...row, "0"])))
  const toggle = button("Paste", () => showText(area.hidden))
  head.append(toggle)
  showText(false)

  const build = whenChanged(([rows, columns]) => {
    boxes = rows.map(row => columns.map(column => h("input", {
      type: "text",
      "aria-label": `Row ${row}, column ${column}`,
      autocomplete: "off",
      oninput: () => (write(cells()), (typing.active = true)),
      onblur: () => typing.active && typing.send(),
      onkeydown: ({key}) => key === "Enter" && typing.active && typing.send(),
      onpaste,
    })))
    grid.style.setProperty("--columns", columns.length)
    grid.replaceChildren(h("i", {}, "y \\ x"), ...columns.map(name => h("span", {class: "column"}, name)), ...boxes.flatMap((row, i) => [h("span", {class: "row"}, rows[i]), ...row]))
  })
  return {
    parts: [head, h("div", {class: "editor"}, grid, sizes), area],
    typing,
    show(display, refused) {
      show(display, refused)
      build(display.names)
      if (!typing.active && !refused) boxes.forEach((row, i) => row.forEach((box, j) => put(box, "value", display.cells[i][j])))
    },
  }
}
