// Shows a ready-made first picture, and carries the page's requests to Python.
import {decode} from "playground/conversation.js"
import {h} from "playground/dom.js"
import {fetchPack, scriptAddress, unpack} from "playground/packs.js"
import {Page} from "playground/page.js"
import {connect} from "playground/python.js"

function loadScript(bytes) {
  return new Promise((onload, reject) => {
    const onerror = () => reject(Object.assign(new Error("Its scripts may not run."), {forbidden: true}))
    document.head.append(h("script", {src: scriptAddress(bytes), onload, onerror}))
  })
}

// Python will check the link. Until then this only avoids a flash of the wrong look, or of a hidden answer.
function showPreview(page, preview, asked) {
  for (const name of ["embed", "paused"]) if (asked.get(name) === "1") preview.values[name] = "1"
  preview.hidden.push(...(asked.get("hide")?.split(",") ?? []))
  const differs = [...asked].some(([name, text]) => !["hide", "theme"].includes(name) && (preview.values[name] ?? text).toLowerCase() !== text)
  page.preview(preview)
  if (differs) page.screen.dim(["table", "caption", ...page.plots.keys()])
  return differs ? "Loading Python. The faded picture is not your link's yet…" : "Loading Python, so that the sliders come alive…"
}

// The page holds all the state, so a new Python can answer whatever the last one left open.
function askAgain(page) {
  const {conversation, work} = page
  const requests = [...conversation.unanswered.values()]
  conversation.unanswered.clear()
  requests.forEach(request => conversation.transmit(request))
  if (work && !work.stopped && !conversation.inFlight) page.edit({})
}

// `advice` says what the host must allow, given the cause of a failure.
export async function open(site, advice) {
  const asked = new URLSearchParams(location.search.toLowerCase())
  const dark = window.top === window && asked.get("embed") !== "1" && matchMedia("(prefers-color-scheme: dark)").matches
  const usual = {lab: site.choices.lab[0], theme: dark ? "dark" : "light"}
  const [lab, theme] = ["lab", "theme"].map(name => site.choices[name].find(each => each === asked.get(name)) ?? usual[name])
  const downloads = Promise.all(["bokeh", `preview-${lab}-${theme}`].map(name => fetchPack(site.packs[name])))

  let [news, text] = [{}, null]
  function showNews() {
    if (news.failure) {
      page.setHostNote({text: "The sliders are not live.", stopped: true})
      page.notify([`Python could not start. ${news.failure}`, ...advice(news)])
    } else if (text) page.setHostNote({text, fraction: news.fraction ?? 0})
  }
  const send = connect(site, {
    mayDownload: downloads,
    onNews: latest => ((news = latest), showNews()),
    onRestart: () => askAgain(page),
    onReply(reply) {
      text = page.hostNote = null
      page.receive(reply)
    },
  })
  const page = new Page({send, standalone: true})

  const [bokeh, preview] = await Promise.all((await downloads).map(unpack))
  await loadScript(bokeh.get("bokeh.min.js"))
  document.querySelector("#waiting").replaceWith(page.root)
  text = showPreview(page, decode(new TextDecoder().decode(preview.get("reply.json"))), asked)
  page.start(location.search + location.hash)
  showNews()
}
