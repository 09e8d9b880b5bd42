// Shows ready-made first pictures, and carries the requests of the playground, or of a lesson's figures, to Python.
import {decode} from "playground/conversation.js"
import {h} from "playground/dom.js"
import {openLesson} from "playground/lesson.js"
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

// A page's `send`. `loading` gives the words to show until Python first answers, if there are any.
// `advice` says what the host must allow, given the cause of a failure.
function carry(site, {getPage, mayDownload, loading, advice}) {
  let [news, answered] = [{}, false]
  function showNews() {
    const page = getPage()
    if (news.failure) {
      page.setHostNote({text: "Python is not running, so nothing is live.", stopped: true})
      page.notify([`Python could not start. ${news.failure}`, ...advice(news)])
    } else if (!answered && loading()) page.setHostNote({text: loading(), fraction: news.fraction ?? 0})
  }
  const send = connect(site, {
    mayDownload,
    onNews: latest => ((news = latest), queueMicrotask(showNews)),
    onRestart: () => askAgain(getPage()),
    onReply(reply) {
      answered = true
      getPage().hostNote = null
      getPage().receive(reply)
    },
  })
  return text => (send(text), answered || queueMicrotask(showNews))
}

// Bokeh is loaded, and the pack's files are given as text.
async function withBokeh(downloads) {
  const [bokeh, files] = await Promise.all((await downloads).map(unpack))
  await loadScript(bokeh.get("bokeh.min.js"))
  return name => new TextDecoder().decode(files.get(name))
}

const fetchWithBokeh = (site, pack) => Promise.all(["bokeh", pack].map(name => fetchPack(site.packs[name])))

export async function open(site, advice) {
  const asked = new URLSearchParams(location.search.toLowerCase())
  const dark = window.top === window && asked.get("embed") !== "1" && matchMedia("(prefers-color-scheme: dark)").matches
  const usual = {lab: site.choices.lab[0], theme: dark ? "dark" : "light"}
  const [lab, theme] = ["lab", "theme"].map(name => site.choices[name].find(each => each === asked.get(name)) ?? usual[name])
  const downloads = fetchWithBokeh(site, `preview-${lab}-${theme}`)
  let words
  const send = carry(site, {getPage: () => page, mayDownload: downloads, loading: () => words, advice})
  const page = new Page({send, standalone: true, lessons: site.lessons})

  const file = await withBokeh(downloads)
  document.querySelector("#waiting").replaceWith(page.root)
  words = showPreview(page, decode(file("reply.json")), asked)
  page.start(location.search + location.hash)
}

export async function openLessonOn(site, name, advice) {
  if (!site.packs[`lesson-${name}`]) return openLesson({}) // it has no figures
  const downloads = fetchWithBokeh(site, `lesson-${name}`)
  const previews = withBokeh(downloads).then(file =>
    JSON.parse(file("replies.json")).map(decode).map(reply => ({...reply, figures: file(`${reply.lab}-${reply.theme}`)})))
  // A figure shows its own picture, so it speaks of Python only once the student waits for it.
  const loading = getPage => () => getPage().conversation.pending.length && "Loading Python, so that the figure comes alive…"
  const lesson = openLesson({previews, connect: getPage => carry(site, {getPage, mayDownload: downloads, loading: loading(getPage), advice})})
  await lesson.ready
  document.querySelector("#waiting").hidden = true
  // Asking anything of a lab loads its code, which the first drag would otherwise wait for.
  for (const lab of new Set((await previews).map(reply => reply.lab))) await lesson.pages[0].conversation.aside({verb: "about", lab})
}
