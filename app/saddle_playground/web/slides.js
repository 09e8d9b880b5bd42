// Plots for slides: a second copy of the page's own figure, under its title, legend and parameters.
import {button, h, put} from "playground/dom.js"
import {playingSeconds, stepAt} from "playground/playback.js"
import {Plot} from "playground/plot.js"
import {download} from "playground/share.js"

const [WIDTH, MARGIN, LINE] = [720, 16, 26]
const FONT = "18px system-ui, sans-serif"
const nextFrame = () => new Promise(requestAnimationFrame)

export function slideControls(page) {
  const select = h("select", {"aria-label": "Plot to save", onchange: () => update()})
  const titled = h("input", {type: "checkbox", checked: true})
  const save = (label, make) => button(label, async ({target}) => {
    target.disabled = true
    const plot = page.plots.get(select.value)
    try {
      const [extension, blob] = await make(page, plot, titled.checked, target)
      download(page, `${page.session.lab}-${select.value}.${extension}`, blob)
    } catch (error) {
      page.notify([`This browser could not make the file: ${error.message}`])
    }
    Object.assign(target, {disabled: false, textContent: label})
  })
  const animation = save("Save animation", record)
  const buttons = h("div", {class: "ticks"}, save("Save SVG", asSvg), save("Save PNG", asPng), animation)
  const element = h("section", {}, h("h2", {}, "For slides"), h("div", {class: "control"}, select), h("label", {class: "tick"}, titled, "With its title, legend and settings"), buttons)
  const offer = plots => select.replaceChildren(...plots.map(({description: {name, title}}) => new Option(title, name)))
  const update = () => put(animation, "hidden", !(page.playback.steps && page.plots.get(select.value)?.moves))
  return {element, offer, update}
}

// Text in rows: the title, then the legend, then the parameters, each wrapped to the width.
function lettering(page, plot, titled) {
  const {color: ink, backgroundColor: paper} = getComputedStyle(page.root)
  const ruler = Object.assign(h("canvas").getContext("2d"), {font: FONT})
  const hint = plot.hint.textContent.split(" · ").filter(part => !/^(drag|click)/.test(part)).join(" · ")
  const drawn = new Set([...plot.patches.values()].flatMap(({data}) => data?.colour ?? []))
  const groups = [
    [[plot.description.title, ink], [hint, ink]],
    page.slideLegend.filter(({colour, grey}) => grey || drawn.has(colour)).map(({glyph, label, colour}) => [`${glyph} ${label}`, colour]),
    page.parameters.map(text => [text, ink]),
  ]
  const words = []
  let y = MARGIN / 2
  for (const group of titled ? groups : []) {
    let x = Infinity
    for (const [text, colour] of group) {
      const {width} = ruler.measureText(text)
      if (x + width > WIDTH - MARGIN) [x, y] = [MARGIN, y + LINE]
      words.push({text, colour, x, y})
      x += width + 20
    }
  }
  const top = titled ? y + MARGIN : 0
  return {words, paper, top, height: top + (plot.description.square ? WIDTH : 480)}
}

async function withCopy(page, plot, titled, backend, use) {
  const sheet = lettering(page, plot, titled)
  const item = structuredClone(plot.item)
  item.doc.roots[0].attributes.output_backend = backend
  const copy = new Plot({...plot.description, points: false, hovers: false, fits: []}, item, page)
  copy.step = plot.step
  plot.patches.forEach((patch, name) => copy.patch(name, patch))
  copy.target.style.cssText = `position: fixed; left: -9999px; top: 0; font-size: 18px; width: ${WIDTH}px; height: ${sheet.height - sheet.top}px`
  page.root.append(copy.target)
  try {
    await copy.reveal()
    await nextFrame()
    await copy.view.ready
    await nextFrame()
    return await use(copy, sheet)
  } finally {
    await copy.remove()
    copy.target.remove()
  }
}

function asSvg(page, plot, titled) {
  return withCopy(page, plot, titled, "svg", (copy, {words, paper, top, height}) => {
    const node = (tag, attributes, ...children) => {
      const element = document.createElementNS("http://www.w3.org/2000/svg", tag)
      Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value))
      element.append(...children)
      return element
    }
    const svg = node(
      "svg",
      {width: WIDTH, height, viewBox: `0 0 ${WIDTH} ${height}`},
      node("rect", {width: WIDTH, height, fill: paper}),
      ...words.map(({text, colour, x, y}) => node("text", {x, y, fill: colour, "font-size": 18, "font-family": "sans-serif"}, text)),
      node("g", {transform: `translate(0 ${top})`}, ...copy.view.export("svg").ctx.get_svg().childNodes),
    )
    return ["svg", new Blob([new XMLSerializer().serializeToString(svg)], {type: "image/svg+xml"})]
  })
}

async function asPng(page, plot, titled) {
  const image = h("img", {src: URL.createObjectURL((await asSvg(page, plot, titled))[1])})
  await image.decode()
  const canvas = h("canvas", {width: 2 * image.width, height: 2 * image.height})
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height)
  URL.revokeObjectURL(image.src)
  return ["png", await new Promise(resolve => canvas.toBlob(resolve))]
}

function record(page, plot, titled, status) {
  return withCopy(page, plot, titled, "canvas", async (copy, {words, paper, top, height}) => {
    const canvas = h("canvas", {width: WIDTH, height: height + (height % 2)})
    const pen = Object.assign(canvas.getContext("2d"), {font: FONT})
    const mimeType = ["video/mp4;codecs=avc1", "video/webm", "video/mp4"].find(type => MediaRecorder.isTypeSupported(type))
    const recorder = new MediaRecorder(canvas.captureStream(30), {mimeType, videoBitsPerSecond: 4e6})
    const recorded = new Promise(resolve => (recorder.ondataavailable = event => resolve(event.data)))
    const {steps} = page.playback
    recorder.start()
    // It runs on a little past the end, so that the finished picture is seen.
    for (let began = performance.now(), fraction = 0; fraction < 1.1; ) {
      copy.seek(stepAt(fraction, steps))
      await nextFrame()
      Object.assign(pen, {fillStyle: paper}).fillRect(0, 0, canvas.width, canvas.height)
      words.forEach(({text, colour, x, y}) => Object.assign(pen, {fillStyle: colour}).fillText(text, x, y))
      pen.drawImage(copy.view.export("png").canvas, 0, top, WIDTH, height - top)
      fraction = (performance.now() - began) / 1000 / playingSeconds(steps)
      status.textContent = `Recording ${Math.round((100 * fraction) / 1.1)}%`
    }
    recorder.stop()
    return [mimeType.includes("mp4") ? "mp4" : "webm", await recorded]
  })
}
