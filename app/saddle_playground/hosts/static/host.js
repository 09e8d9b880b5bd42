// Shows a ready-made first picture, and carries the page's requests to the worker.
import {decode} from "playground/conversation.js"
import {Page} from "playground/page.js"

const {worker, early, previews} = window.site
const page = new Page({send: text => worker.postMessage(text), standalone: true})
document.querySelector("#waiting").replaceWith(page.root)

// Python will check the link. Until then this only avoids a flash of the wrong look, or of a hidden answer.
const asked = new URLSearchParams(location.search.toLowerCase())
const preview = decode(previews[Object.hasOwn(previews, asked.get("theme")) ? asked.get("theme") : "light"])
for (const name of ["embed", "paused"]) if (asked.get(name) === "1") preview.values[name] = "1"
preview.hidden.push(...(asked.get("hide")?.split(",") ?? []))
const differs = [...asked].some(([name, text]) => name !== "hide" && (preview.values[name] ?? text) !== text)
page.preview(preview)
if (differs) page.screen.dim(["table", "caption", ...page.plots.keys()])
const text = differs ? "Loading Python. The faded picture is not your link's yet…" : "Loading Python, so that the sliders come alive…"
page.setHostNote({text, fraction: 0})

function onMessage({data: {fraction, failure, reply}}) {
  if (fraction && page.hostNote && !page.hostNote.stopped) page.setHostNote({text, fraction})
  if (failure) {
    const advice = origin === "null" ? "A sandboxed frame needs allow-same-origin." : "Check that the whole folder was uploaded."
    page.setHostNote({text: "The sliders are not live.", stopped: true})
    page.notify([`Python could not start: ${failure}. ${advice}`])
  }
  if (reply) {
    page.hostNote = null
    page.receive(reply)
  }
}
worker.onmessage = onMessage
early.forEach(onMessage)
page.start(location.search + location.hash)
