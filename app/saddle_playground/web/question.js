// A question that stands in a figure's place until the student commits to an answer.

// `given` is an answer from before a reload. Python reads and marks a typed number, over the figure's `page`.
export function ask(form, {page, given, onCommit}) {
  const answer = JSON.parse(form.dataset.answer)
  const [fields, status, commit] = ["fieldset", "[role=status]", "button"].map(selector => form.querySelector(selector))
  const input = form.elements.given
  const mark = typed => (typeof answer === "number" ? {right: +typed === answer} : page.conversation.aside({verb: "mark", typed, expected: answer}))

  function close({typed, right}) {
    input.value = typed
    fields.disabled = true
    commit.hidden = true
    status.replaceChildren(form.querySelector("template").content.cloneNode(true))
    status.querySelector(right ? ".wrong" : ".right").remove()
    form.classList.add(right ? "right" : "wrong")
    onCommit({typed, right})
  }

  form.oninput = () => (commit.disabled = !input.value.trim())
  form.onsubmit = async event => {
    event.preventDefault()
    const typed = input.value
    const wait = () => (status.textContent = `Checking… ${page.hostNote?.text ?? ""}`)
    page.watchers.add(wait)
    wait()
    commit.disabled = true
    const {right, error} = await mark(typed)
    page.watchers.delete(wait)
    if (error) return (status.textContent = error)
    close({typed, right})
    status.tabIndex = -1
    status.focus({preventScroll: true})
  }
  if (given) close(given)
  else form.oninput()
}
