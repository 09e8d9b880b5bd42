import {h, put, swatch, whenChanged} from "playground/dom.js"

// Tables are rebuilt only when their shape changes. A drag just rewrites the cells' text.
export function tablesIn(element) {
  const build = whenChanged(tables => element.replaceChildren(...tables.map(skeleton)))
  return tables => {
    build(tables.map(({title, columns, rows}) => ({title, columns, rows: rows.map(({cells, ...style}) => style)})))
    const texts = tables.flatMap(({rows, note}) => [...rows.flatMap(row => row.cells), note])
    element.querySelectorAll("td, .note").forEach((cell, i) => put(cell, "textContent", texts[i]))
  }
}

function skeleton({title, columns, rows}) {
  const head = h("tr", {}, columns.map(([label, help]) => h("th", {scope: "col", title: help}, label)))
  const body = rows.map(row => h("tr", {}, h("th", {scope: "row"}, swatch(row)), columns.slice(1).map(([label]) => h("td", {"data-heading": label}))))
  return h(
    "div",
    {class: "table"},
    h("div", {class: "scroller", tabindex: 0, role: "region", "aria-label": title, style: `--rows: ${rows.length + 1}`},
      h("table", {"aria-label": title}, h("thead", {}, head), h("tbody", {}, body))),
    h("p", {class: "note"}),
  )
}
