import {button, contained, h, put, swatch, whenChanged} from "playground/dom.js"
import {term} from "playground/help.js"

// Tables are rebuilt only when their shape changes. A drag just rewrites the cells' text.
export class Tables {
  element = h("div", {class: "tables"})
  // The key numbers again, for a phone to keep in view. A screen reader has the table itself.
  glance = h("div", {class: "glance", "aria-hidden": "true"})

  constructor(page) {
    this.toggle = button("All columns", () => page.edit({columns: String(+(page.values.columns !== "1"))}), {class: "quiet columns"})
    this.build = whenChanged(tables => {
      this.element.replaceChildren(...tables.map(skeleton), tables.some(({extra}) => extra.length) ? this.toggle : "")
      this.glance.replaceChildren(...tables.slice(0, 1).flatMap(glance))
    })
  }

  showAll(all) {
    put(this.toggle, "ariaPressed", String(all))
    this.element.classList.toggle("all", all)
  }

  show(tables) {
    this.build(tables.map(({note, rows, ...table}) => ({...table, rows: rows.map(({cells, ...style}) => style)})))
    const texts = tables.flatMap(({rows, note}) => [...rows.flatMap(row => row.cells), note])
    this.element.querySelectorAll("td, .note").forEach((cell, i) => {
      put(cell, "textContent", texts[i])
      cell.classList.toggle("long", texts[i].length > 24)
    })
    for (const {dataset} of this.glance.querySelectorAll("[data-row]")) put(dataset, "text", tables[0].rows[dataset.row].cells[dataset.cell])
  }
}

function skeleton({title, columns, rows, extra}) {
  const kind = label => ({class: extra.includes(label) && "extra"})
  const head = h("tr", {}, columns.map(([label, help]) => h("th", {scope: "col", ...kind(label)}, term(help, label))))
  const body = rows.map(row =>
    h("tr", {}, h("th", {scope: "row"}, term(row.help, swatch(row))), columns.slice(1).map(([label]) => h("td", {"data-heading": label, ...kind(label)}))))
  return h(
    "div",
    {class: "table"},
    contained({class: "scroller", tabindex: 0, role: "region", "aria-label": title}, h("table", {"aria-label": title}, h("thead", {}, head), h("tbody", {}, body))),
    contained({}, h("p", {class: "note"})),
  )
}

function glance({columns, rows, key}) {
  const cell = heading => columns.findIndex(([label]) => label === heading) - 1
  const numbers = row => Object.entries(key).map(([heading, name]) => h("span", {"data-name": name, "data-row": row, "data-cell": cell(heading)}))
  const name = ({label, colour}) => h("b", {"data-text": label, style: `--colour: ${colour}`})
  return Object.keys(key).length ? rows.map((style, row) => h("div", {}, name(style), numbers(row))) : []
}
