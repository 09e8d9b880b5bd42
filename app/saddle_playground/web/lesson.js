// A lesson's page: each figure is a playground of its own, and all talk to one Python.
import {ifAllowed} from "playground/dom.js"
import {Page} from "playground/page.js"
import {offerPresenting} from "playground/presenting.js"
import {ask} from "playground/question.js"

// A reload or Back finds each figure and answer as it was, unless the author has changed it.
const KEY = `saddle-playground lesson ${location.pathname}${location.search}`

class Figure {
  constructor(element, page, name, kept = {}) {
    Object.assign(this, {element, page, name, kept})
    this.query = element.dataset.query
    const form = element.parentElement.querySelector("form")
    if (form) ask(form, {page, given: kept.given, onCommit: given => this.reveal(given)})
    const whole = element.querySelector(".whole")
    const follow = () => (whole.href = standalone(`${whole.href.split("?")[0]}?${page.query ?? this.query}`))
    page.watchers.add(follow)
    follow()
  }

  // `preview` is its finished first reply, if the host has one.
  start(preview) {
    if (this.started) return
    this.started = true
    const {page, query, kept: {snapshot}} = this
    this.element.querySelector(".mount").replaceChildren(page.root)
    if (preview) page.takeUp(preview, query)
    this.untouched = preview && JSON.stringify(page.snapshot())
    if (snapshot && preview) page.screen.dim(["table", "caption", ...page.plots.keys()])
    if (snapshot || !preview) page.travel(snapshot, query)
  }

  // Resolves once it has a picture, or has nothing more to wait for.
  async drawn() {
    const {page} = this
    do await new Promise(requestAnimationFrame)
    while (!page.screen && page.conversation.pending.length)
    await Promise.all([...(page.screen?.plots.values() ?? [])].map(plot => plot.embedding))
  }

  reveal(given) {
    this.given = given
    this.element.hidden = false
    this.onWanted?.()
  }

  set(query) {
    this.onWanted?.()
    this.page.request({verb: "link", query})
    this.element.parentElement.scrollIntoView({block: "nearest", behavior: "smooth"})
  }

  get state() {
    const snapshot = this.started ? this.page.snapshot() : this.kept.snapshot
    return {given: this.given ?? this.kept.given, snapshot: JSON.stringify(snapshot) === this.untouched ? undefined : snapshot}
  }

  get distance() {
    const {top, bottom, height} = this.element.getBoundingClientRect()
    return height ? Math.max(0, top - innerHeight, -bottom) : Infinity
  }
}

const standalone = link => link.replace(/&hide=[^&#]*/, "&hide=").replace("&embed=1", "&embed=0")

// `connect` gives the `send` of a figure's page, given a way to get that page. `previews` promises a reply for each figure.
export function openLesson({connect, previews}) {
  const root = document.querySelector(".lesson")
  const kept = JSON.parse(ifAllowed(() => sessionStorage.getItem(KEY))) ?? {}
  const seen = []
  const figures = [...root.querySelectorAll("figure.live")].map((element, index) => {
    const form = element.parentElement.querySelector("form")
    const source = [element.dataset.query, form?.textContent, form?.dataset.answer].join()
    const name = `${seen.push(source) && seen.filter(each => each === source).length} ${source}`
    const page = new Page({send: connect(() => page, index), standalone: false})
    return new Figure(element, page, name, kept[name])
  })
  const keep = () => ifAllowed(() => sessionStorage.setItem(KEY, JSON.stringify(Object.fromEntries(figures.map(({name, state}) => [name, state])))))
  addEventListener("pagehide", keep)
  document.addEventListener("visibilitychange", keep) // a phone may drop a hidden tab without a word

  const linkOf = event => event.target.closest?.("a[data-sets]")
  // Set before it is followed, so that a link which is opened in a new tab gives the whole playground.
  root.addEventListener("pointerdown", event => linkOf(event) && (linkOf(event).href = standalone(linkOf(event).href)))
  root.addEventListener("click", event => {
    if (!linkOf(event) || event.ctrlKey || event.metaKey || event.shiftKey) return
    event.preventDefault()
    const {sets, query} = linkOf(event).dataset
    ready.then(() => figures[sets].set(query))
  })
  offerPresenting(root)
  const ready = Promise.resolve(previews).then(replies => void startInTurn(figures, replies))
  return {pages: figures.map(({page}) => page), ready}
}

// The nearest first, and one at a time, so that what is in view never waits for what is not.
async function startInTurn(figures, previews) {
  figures.forEach((figure, index) => (figure.onWanted = () => figure.start(previews?.[index])))
  for (;;) {
    const [next] = figures.filter(({started, element}) => !started && !element.hidden).sort((a, b) => a.distance - b.distance || 0)
    if (!next) return
    next.onWanted()
    await next.drawn()
  }
}
