// Carries the page's requests over Panel's connection.
import {h} from "playground/dom.js"
import {openLesson} from "playground/lesson.js"
import {Page} from "playground/page.js"

const RETRY_MS = 1500

export function render({model}) {
  if (model.is_lesson) return renderLesson(model)
  const {standalone, public_address: publicAddress, lessons} = model
  const page = new Page({send: text => page.hostNote || model.send_msg(text), standalone, publicAddress, lessons})
  model.on("msg:custom", message => (typeof message === "string" ? page.receive(message) : follow(page, message)))
  model.on("remove", () => (page.sweep.stop(), page.playback.stop(), page.screen?.remove()))
  model.document.on_event("connection_lost", () => recover([page], standalone))
  page.start(standalone ? location.search + location.hash : model.query)
  return page.root
}

function renderLesson(model) {
  const {pages} = openLesson({connect: (getPage, index) => text => getPage().hostNote || model.send_msg([index, text])})
  model.on("msg:custom", ([index, text]) => pages[index].receive(text))
  model.document.on_event("connection_lost", () => pages.length && recover(pages, true))
  return h("div", {style: "height: 1px"}) // page.html takes a height for the sign that it has started
}

// Python has set some controls of its lab, which a hand-over may have left.
function follow(page, {lab, edits}) {
  if (page.showing && page.showing[0] !== lab) page.request({verb: "open", to: lab})
  page.edit(edits)
}

// A lost session cannot be resumed, but the browser holds the whole state, so a new one is as good.
async function recover(pages, ownsWindow) {
  const advice = ownsWindow ? "The page will come back as it is, with whatever you set meanwhile." : "Reload the page."
  for (const page of pages) page.setHostNote({text: `The server is out of reach. ${advice}`})
  while (ownsWindow) {
    await new Promise(resolve => setTimeout(resolve, RETRY_MS))
    const options = {cache: "no-store", method: "HEAD", signal: AbortSignal.timeout(5000)}
    const answer = await fetch(new URL("static/js/bokeh.min.js", location.href), options).catch(() => null)
    if (answer?.ok) return location.reload()
  }
}
