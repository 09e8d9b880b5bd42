// The page's keyboard.
export function listenToKeys(page) {
  ;(page.standalone ? document : page.root).addEventListener("keydown", event => onKey(page, event))
  // A button that was clicked must not keep the space bar, which should then play.
  page.root.addEventListener("click", ({detail: clicks}) => {
    const focused = page.root.getRootNode().activeElement
    if (clicks && focused?.matches("button:not(dialog *)")) page.root.focus({preventScroll: true})
  })
}

function onKey(page, event) {
  const {standalone, playback, screen} = page
  if (!standalone) event.stopPropagation() // a notebook has its own uses for these keys
  const target = event.composedPath()[0]
  const typing = target.matches?.("input[type=text], textarea, select, dialog *")
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !screen) return
  const box = target.closest?.(".control.number")?.querySelector("input[type=text]")
  if (box && /^[\d.,-]$/.test(event.key)) return box.focus(), box.select() // the key lands there
  const ownsSpace = target.matches?.("button, input:not([type=range])")
  const ownsArrows = target.matches?.("input, .scroller")
  const key = {" ": ownsSpace || "k", ArrowRight: ownsArrows || ".", ArrowLeft: ownsArrows || ","}[event.key] ?? event.key.toLowerCase()
  const plays = !screen.parts.playback.hidden && playback.steps
  if (key === "k" && plays) playback.toggle()
  else if ((key === "." || key === ",") && plays) playback.nudge(key === "." ? 1 : -1)
  else if (/^[1-9]$/.test(key) && !screen.parts.presets.hidden) screen.presets[key - 1]?.click()
  else if (key === "escape" && !screen.drawer.hidden) screen.openDrawer(false)
  else if (key === "escape" && page.values.focus) page.edit({focus: ""})
  else return
  event.preventDefault()
}
