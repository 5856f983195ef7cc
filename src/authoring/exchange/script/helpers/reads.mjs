/** An element's text as shown, a control's value or an attribute, as the type that `as` makes of it. */
export async function read(locator, { attribute, pattern, as, locale, optional } = {}) {
  if (optional && (await locator.count()) === 0) return null
  const found = await locator.evaluate(readInPage, { attribute, isFigure: /Money|Number/.test(as?.name) })
  const isRaw = as?.name === "asRaw"
  const whole = isRaw
    ? found.text
    : found.text
        ?.normalize()
        .replace(/[\u200b\u00ad]/g, "")
        .replace(/\s+/g, " ")
        .trim()
  const match = typeof whole === "string" ? (pattern ? pattern.exec(whole) : [whole]) : null
  const text = match?.[match.length > 1 ? 1 : 0]
  if (optional && (text === undefined || (as && !isRaw && /^\s*[-–—]?\s*$/.test(text)))) return null
  if (text === undefined)
    throw new Error(`${locator} has no ${whole ? `match for ${pattern}` : (attribute ?? "text")}.`)
  return as ? as(isRaw ? text : text.trim(), { ...found, locale }) : text.trim()
}

/** Runs in the page. A figure is read without what is struck through, and with raised cents as its fraction. */
export function readInPage(element, { attribute, isFigure }) {
  let before = ""
  const walk = (node) => {
    if (node.nodeType === Node.TEXT_NODE) before += node.data
    if (node.nodeType !== Node.ELEMENT_NODE) return
    const { display, visibility, textDecorationLine, verticalAlign } = getComputedStyle(node)
    if (display === "none" || visibility !== "visible" || (isFigure && textDecorationLine.includes("line-through")))
      return
    const isCents = isFigure && /super|top/.test(verticalAlign) && /^\d\d$/.test(node.textContent) && /\d$/.test(before)
    const edge = /^(inline|contents)/.test(display) && node.localName !== "br" ? "" : " "
    before += isCents ? (/\.\d+$/.test(before) ? "," : ".") : edge
    const assigned = node.assignedNodes?.() ?? []
    for (const child of assigned.length > 0 ? assigned : (node.shadowRoot ?? node).childNodes) walk(child)
    before += edge
  }
  const textOf = () => {
    const isControl = element.matches("input, select, textarea")
    if (attribute) return attribute === "value" && isControl ? element.value : element.getAttribute(attribute)
    if (element.matches("select")) return [...element.selectedOptions].map(({ label }) => label).join(", ")
    if (isControl) return /checkbox|radio/.test(element.type) ? `${element.checked}` : element.value
    if (!element.checkVisibility()) return element.textContent
    const isPlain = ![element, ...element.querySelectorAll("*")].some((part) => part.shadowRoot || part.assignedNodes)
    // biome-ignore lint/performance/useDomNodeTextContent: the text as shown is what is wanted
    if (isPlain && !isFigure) return element.innerText ?? element.textContent
    walk(element)
    return before
  }
  return {
    text: textOf(),
    language: element.closest("[lang]")?.lang ?? document.documentElement.lang,
    base: document.baseURI,
  }
}

/** Reads each row once, turning until there is no next page or it brings nothing new. */
export async function readList({ rows, fields, next, empty, limit = Infinity, key }) {
  const page = rows.page()
  await (empty ? rows.or(empty) : rows).first().waitFor({ state: "attached" })
  const look = () => rows.evaluateAll((all) => all.map((row) => row.textContent.trim() || row.innerHTML))
  const items = []
  const keys = new Set()
  const pages = new Set()
  let before = []
  for (let now = await look(); now.length > 0 && !pages.has(JSON.stringify(now)); ) {
    pages.add(JSON.stringify(now))
    // A list that grows starts with all the old rows; one that scrolls, with the last of them.
    const continues = (_, start) =>
      (start === 0 || next.slides) && before.slice(start).every((row, at) => row === now[at])
    const start = before.findIndex(continues)
    for (let index = start < 0 ? 0 : before.length - start; index < now.length && items.length < limit; index++) {
      const item = await fields(rows.nth(index))
      const identity = JSON.stringify((key && item[key]) ?? undefined)
      if (!identity || !keys.has(identity)) items.push(item)
      keys.add(identity)
    }
    if (!next || items.length === limit || !(await next.turn(rows))) break
    await settle(page)
    before = now
    // Rows may still come late, by a long timer or a socket.
    for (let tries = 0; tries < 40 && `${now}` === `${before}`; tries++) now = await sleep(tries && 50).then(look)
  }
  return items
}

/** Turns a list by its Next, unless that is missing or disabled. */
export const clickOn = (next) => ({
  async turn() {
    const DISABLED = ":disabled, [disabled], [aria-disabled=true], .disabled, [class*=-disabled], [class*=_disabled]"
    const isUsable = await next.evaluateAll(([first], selector) => first && !first.closest(selector), DISABLED)
    if (isUsable) await next.first().click()
    return isUsable
  },
})

/** Turns a list by scrolling its last row to the top. */
export const scrollOn = {
  slides: true,
  async turn(rows) {
    await rows.last().evaluate((row) => row.scrollIntoView({ block: "start", behavior: "instant" }))
    await sleep(100)
    return true
  },
}
