// One bubble explains whatever has `data-help`: on hover, on keyboard focus, or on a tap.
import {h} from "playground/dom.js"

export const term = (help, ...content) => h("span", help ? {class: "term", tabindex: 0, "data-help": help} : {}, ...content)

export function helpBubble(root) {
  const bubble = h("div", {class: "bubble", role: "tooltip", id: "playground-help", hidden: true})
  let [owner, timer] = []

  function show(element) {
    clearTimeout(timer)
    owner?.removeAttribute("aria-describedby")
    bubble.hidden = !(owner = element)
    if (!owner) return
    owner.setAttribute("aria-describedby", bubble.id)
    bubble.textContent = owner.dataset.help
    const [page, at] = [root, owner].map(each => each.getBoundingClientRect())
    const {offsetWidth: width, offsetHeight: height} = bubble
    const left = Math.max(4, Math.min(at.left - page.left, page.width - width - 4))
    const top = at.top > height + 10 ? at.top - height - 6 : at.bottom + 6
    bubble.style.translate = `${left}px ${top - page.top}px`
  }

  root.addEventListener("pointerover", ({target, pointerType, buttons}) => {
    if (pointerType === "touch" || target === bubble) return clearTimeout(timer)
    const element = buttons ? null : target.closest("[data-help]:not(input, select)")
    clearTimeout(timer)
    if (element !== owner) timer = setTimeout(() => show(element), 150)
  })
  root.addEventListener("pointerleave", ({pointerType}) => pointerType === "touch" || show(null))
  root.addEventListener("pointerdown", ({target}) => show(target.closest(".term")))
  root.addEventListener("focusin", ({target}) => target.matches("[data-help]:focus-visible") && show(target))
  root.addEventListener("focusout", ({target}) => target === owner && show(null))
  for (const type of ["keydown", "input", "change"]) root.addEventListener(type, () => owner && show(null))
  return bubble
}
