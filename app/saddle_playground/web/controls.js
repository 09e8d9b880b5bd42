// Native inputs, built from the descriptions that Python gives. They send text; Python validates it.
import {button, h, put, whenChanged} from "playground/dom.js"

const UPLOAD_PART_BYTES = 3 * 2 ** 20

export function sliderText(position, {log, whole}) {
  const value = log ? Number((10 ** position).toPrecision(3)) : Number(position)
  return String(whole ? Math.round(value) : value)
}

const caption = ({label, symbol}) => h("span", {class: "name"}, label, symbol && h("i", {}, symbol))

function number(field, {edit, takeOver}) {
  let typing = false
  const box = h("input", {
    type: "text",
    "aria-label": field.slider ? `${field.label} value` : field.label,
    placeholder: field.blank,
    autocomplete: "off",
    spellcheck: "false",
    onfocus: takeOver,
    oninput: () => (typing = true),
    onblur: () => (typing = false),
    onchange: () => ((typing = false), edit(box.value)),
  })
  const slider = field.slider && h("input", {
    type: "range",
    "aria-label": field.label,
    ...field.slider,
    onpointerdown: takeOver,
    oninput: () => edit((box.value = sliderText(slider.value, field))),
  })
  return {
    parts: [h("div", {class: "line"}, caption(field), h("span", {class: "value"}, box)), slider],
    show({text, position}, refused) {
      if (!typing && !refused) put(box, "value", text)
      if (!slider) return
      if (sliderText(slider.value, field) !== text) slider.value = position
      slider.setAttribute("aria-valuetext", text)
    },
  }
}

function flag(field, {edit}) {
  const box = h("input", {type: "checkbox", onchange: () => edit(box.checked ? "1" : "0")})
  return {parts: [h("label", {class: "tick"}, box, field.label)], show: ({text}) => put(box, "checked", text === "1")}
}

function choice(field, {edit}) {
  const select = h("select", {"aria-label": field.label, onchange: () => edit(select.value)})
  const offer = whenChanged(options => select.replaceChildren(...options.map(([value, label]) => new Option(label, value))))
  return {
    parts: [h("label", {class: "stack"}, caption(field), select)],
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

function filePicker(field, label, upload) {
  const input = h("input", {
    type: "file",
    accept: field.accept,
    "aria-label": `${field.label}: ${label}`,
    async onchange() {
      if (input.files.length) upload(await inParts(field, input.files[0]))
      input.value = ""
    },
  })
  return h("label", {class: "file"}, input, label)
}

async function inParts(field, file) {
  // Python refuses an oversized file by its stated size, so none of it is read.
  const size = file.size > field.largest ? 0 : file.size
  const parts = []
  for (let start = 0; start === 0 || start < size; start += UPLOAD_PART_BYTES) {
    const end = Math.min(start + UPLOAD_PART_BYTES, size)
    const reader = new FileReader()
    await new Promise(resolve => ((reader.onloadend = resolve), reader.readAsDataURL(file.slice(start, end))))
    const content = reader.result?.split(",")[1] ?? ""
    parts.push({field: field.name, name: file.name, size: file.size, first: !start, last: end === size, content})
  }
  return parts
}

function text(field, {edit, upload}) {
  let typing = false
  const area = h("textarea", {
    rows: 3,
    "aria-label": field.label,
    placeholder: field.placeholder,
    spellcheck: "false",
    wrap: "off",
    oninput: () => (typing = true),
    onchange: () => apply(),
  })
  const apply = () => ((typing = false), edit(area.value))
  const use = button("Use", apply, {"aria-label": `Use ${field.label}`})
  return {
    parts: [h("div", {class: "line"}, caption(field), filePicker(field, "Load a file", upload), use), area],
    show: ({text}, refused) => typing || refused || put(area, "value", text),
  }
}

function file(field, {upload}) {
  const name = h("span", {class: "filename"})
  return {
    parts: [h("div", {class: "stack"}, caption(field), h("div", {class: "line"}, filePicker(field, "Choose a file", upload), name))],
    show: ({text}) => put(name, "textContent", text),
  }
}

const action = (field, {act}) => ({parts: [button(field.label, act)]})

const KINDS = {Number: number, Flag: flag, Choice: choice, Pick: choice, Choices: choices, Text: text, Upload: file, Action: action}

export class Control {
  constructor(field, page) {
    const {name} = field
    this.field = field
    this.input = KINDS[field.kind](field, {
      edit: text => page.edit({[name]: text}),
      act: () => page.request({verb: "action", action: name}),
      upload: parts => page.upload(parts),
      takeOver: () => page.sweep.stop(),
    })
    this.element = h("div", {class: `control ${field.kind.toLowerCase()}`, title: field.help}, this.input.parts)
  }

  // A refusal stays, beside what was typed, until the field is set again.
  refuse(message) {
    this.alert?.remove()
    this.alert = message ? h("p", {role: "alert", class: "refusal"}, message) : null
    if (this.alert) this.element.append(this.alert)
    const typed = this.element.querySelector("input[type=text], textarea")
    if (typed) put(typed, "ariaInvalid", message ? "true" : null)
  }

  show(display, error, wasEdited) {
    const changed = display?.text !== this.text
    if (error || (this.alert && (wasEdited || changed))) this.refuse(error)
    if (!display) return
    this.text = display.text
    this.input.show(display, Boolean(this.alert))
    this.element.classList.toggle("idle", display.idle)
  }
}
