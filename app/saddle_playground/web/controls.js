// Native inputs, built from the descriptions that Python gives. They send text; Python validates it.
import {button, h, put, whenChanged} from "playground/dom.js"
import {keep} from "playground/files.js"
import {term} from "playground/help.js"
import {formula, letters, payoffs} from "playground/games.js"

export function sliderText(position, {log, whole}) {
  const value = log ? Number((10 ** position).toPrecision(3)) : Number(position)
  return String(whole ? Math.round(value) : value)
}

// Its help shows on hover or a tap. The keyboard gets it from the input, which spares a stop.
export const caption = ({label, symbol, help}) => h("span", {class: help ? "name term" : "name", "data-help": help}, label, symbol && h("i", {}, symbol))

// Text that is on its way: it is sent on Enter or on leaving, and until then nothing writes over it.
function typedInto(element, edit) {
  const typing = {
    active: false,
    send: () => ((typing.active = false), edit(element.value)),
    show: (text, refused) => typing.active || refused || put(element, "value", text),
    element,
  }
  element.addEventListener("input", () => (typing.active = true))
  element.addEventListener("blur", () => typing.active && typing.send())
  return typing
}

export function number(field, {edit, takeOver}) {
  const box = h("input", {
    type: "text",
    "aria-label": field.slider ? `${field.label} value` : field.label,
    placeholder: field.blank,
    autocomplete: "off",
    spellcheck: "false",
    onfocus: takeOver,
    onkeydown: ({key}) => key === "Enter" && typing.send(),
  })
  const typing = typedInto(box, edit)
  const slider = field.slider && h("input", {
    type: "range",
    "aria-label": field.label,
    ...field.slider,
    onpointerdown: takeOver,
    oninput: () => ((box.value = sliderText(slider.value, field)), typing.send()),
  })
  return {
    parts: [h("div", {class: "line"}, caption(field), h("span", {class: "value"}, box)), slider],
    typing,
    show({text, position}, refused) {
      typing.show(text, refused)
      put(box.style, "minWidth", text.length > 7 ? `${text.length + 2}ch` : "")
      if (!slider) return
      if (sliderText(slider.value, field) !== text) slider.value = position
      slider.setAttribute("aria-valuetext", text)
    },
  }
}

export function line(field, {edit}) {
  const box = h("input", {type: "text", "aria-label": field.label, placeholder: field.placeholder, autocomplete: "off", autocapitalize: "off", spellcheck: "false", onkeydown: ({key}) => key === "Enter" && typing.send()})
  const typing = typedInto(box, edit)
  return {parts: [h("div", {class: "stack"}, caption(field), box)], typing, show: ({text}, refused) => typing.show(text, refused)}
}

function flag(field, {edit}) {
  const box = h("input", {type: "checkbox", onchange: () => edit(box.checked ? "1" : "0")})
  return {parts: [h("label", {class: "tick"}, box, field.label)], show: ({text}) => put(box, "checked", text === "1")}
}

function choice(field, {edit}) {
  const select = h("select", {"aria-label": field.label, onchange: () => edit(select.value)})
  const offer = whenChanged(options => select.replaceChildren(...options.map(([value, label]) => new Option(label, value))))
  return {
    parts: [h("div", {class: "stack"}, caption(field), select)],
    show: ({text, options}) => (offer(options ?? field.options), put(select, "value", text)),
  }
}

export function choices(field, {edit}) {
  const onchange = () => edit(boxes.filter(box => box.checked).map(box => box.value).join())
  const boxes = field.options.map(([value]) => h("input", {type: "checkbox", value, onchange}))
  const ticks = boxes.map((box, i) => h("label", {class: "tick"}, box, field.options[i][1]))
  return {
    parts: [h("div", {role: "group", class: "ticks", "aria-label": field.label}, ticks)],
    show: ({text}) => boxes.forEach(box => put(box, "checked", text.split(",").includes(box.value))),
  }
}

function unticked(field, {edit}) {
  const group = h("div", {role: "group", class: "ticks list", "aria-label": field.label})
  let off = new Set()
  function onchange({target}) {
    off[target.checked ? "delete" : "add"](target.value)
    edit([...off].join("\n"))
  }
  const offer = whenChanged(options =>
    group.replaceChildren(...options.map(([value, label]) => h("label", {class: "tick"}, h("input", {type: "checkbox", value, onchange}), label))))
  return {
    parts: [h("div", {class: "stack"}, caption(field), group)],
    show({text, options}) {
      offer(options)
      off = new Set(text.split("\n").filter(Boolean))
      group.querySelectorAll("input").forEach(box => put(box, "checked", !off.has(box.value)))
    },
  }
}

function filePicker(field, label, load) {
  const input = h("input", {
    type: "file",
    accept: field.accept,
    "aria-label": `${field.label}: ${label}`,
    onchange() {
      const [file] = input.files
      // Python refuses an oversized file by its stated size, so none of it is read.
      if (file) load({field: field.name, file: file.size > field.largest ? "" : keep(file), size: file.size, options: {}})
      input.value = ""
    },
  })
  return h("label", {class: "file"}, input, label)
}

export function text(field, {edit, load}) {
  const area = h("textarea", {rows: 3, "aria-label": field.label, placeholder: field.placeholder, spellcheck: "false", wrap: "off"})
  const typing = typedInto(area, edit)
  const use = button("Use", typing.send, {"aria-label": `Use ${field.label}`})
  return {
    parts: [h("div", {class: "line"}, caption(field), filePicker(field, "Load a file", load), use), area],
    typing,
    show: ({text}, refused) => typing.show(text, refused),
  }
}

function file(field, {load}) {
  const name = h("span", {class: "filename"})
  const picker = field.unavailable ? term(field.unavailable, "Needs the server") : filePicker(field, "Choose a file", load)
  return {
    parts: [h("div", {class: "stack"}, caption(field), h("div", {class: "line"}, picker, name))],
    show: ({text}) => put(name, "textContent", text),
  }
}

const action = (field, {act}) => ({parts: [button(field.label, act)]})

const KINDS = {Number: number, Flag: flag, Choice: choice, Pick: choice, Choices: choices, Unticked: unticked, Text: text, Upload: file, Action: action, Numbers: line, Formula: formula, Letters: letters, Payoffs: payoffs}

export class Control {
  constructor(field, page) {
    const {name} = field
    this.field = field
    this.input = KINDS[field.kind](field, {
      edit: text => page.edit({[name]: text}),
      act: () => page.request({verb: "action", action: name}),
      load: load => page.request({verb: "load", load}),
      takeOver: () => page.sweep.stop(),
    })
    this.element = h("div", {class: `control ${field.kind.toLowerCase()}`}, this.input.parts)
    const explained = this.element.querySelectorAll("input:not([type=text]), select, button, .tick:only-child")
    for (const each of explained.length ? explained : this.element.querySelectorAll("input")) if (field.help) each.dataset.help = field.help
  }

  refuse(message) {
    this.alert?.remove()
    this.alert = message ? h("p", {role: "alert", class: "refusal"}, message) : null
    if (this.alert) this.element.append(this.alert)
    if (this.input.typing) put(this.input.typing.element, "ariaInvalid", message ? "true" : null)
  }

  // Refused text stays in its box, with the reason, until the field is set again. Any other refusal lasts one move.
  update(display, error, sent, afresh) {
    const {typing} = this.input
    const stays = this.holdsRefused && !afresh && sent === undefined && display?.text === this.display?.text
    if (!stays && (error || this.alert)) this.refuse(error)
    if (!stays) this.holdsRefused = Boolean(error && typing && sent !== undefined)
    if (this.holdsRefused && !stays && !typing.active) put(typing.element, "value", sent)
    this.display = display
  }

  // `decided` is the value that the lab has worked out for a dimmed control.
  show(decided) {
    if (!this.display) return
    this.input.show({...this.display, ...decided}, this.holdsRefused)
    this.element.classList.toggle("idle", this.display.idle)
  }
}
