/** An element's text as shown, a control's value or an attribute, as a value of its type. */
export async function read(locator, field = {}) {
  const { attribute, type, optional } = field
  if (optional && (await locator.count()) === 0) return null
  let cell
  await until(async () => {
    cell = await locator.evaluate(cellInPage, { attribute, figure: type === "money" || type === "number" })
    return cell.isBusy && `${locator} is still aria-busy`
  })
  return TYPES[type ?? "text"](cell, field, `${locator}`)
}

/** The same of every match. An optional one that gives no value is left out. */
export async function readAll(locator, field) {
  const values = []
  for (const match of await locator.all()) values.push(await read(match, field))
  return values.filter((value) => value !== null)
}

export const valuesOf = (rows) => rows.flatMap((row) => Object.values(row)).filter((value) => value !== null)

/** Fails where one of these fields has no match in any row, since the page may have changed. */
export function withMatches(rows, names) {
  const lacking = names.find((name) => rows.length > 0 && rows.every((row) => row[name].length === 0))
  if (lacking !== undefined) throw new Error(`No row has a match for the field ${lacking}.`)
  return rows
}

/** Reads each row once, across the pages of a list. Fails where the list stops without proof of its end. */
export async function readList(rows, { fields, next, empty, limit = Infinity, key, end, total }) {
  await (empty ? rows.or(empty) : rows).first().waitFor({ state: "attached" })
  const pages = newPages(next?.scrolls ?? false)
  const items = []
  const keys = new Set()
  let [showing, progress, ending] = [[]]
  while (!ending) {
    const list = await rows.evaluateAll(listInPage)
    const before = list.rows.length > showing.length ? showing : []
    showing = []
    for (const [at, { index, markup }] of list.rows.slice(0, key ? Infinity : limit).entries())
      showing.push(before[at]?.markup === markup ? before[at] : { markup, item: await fields(rows.nth(index)) })
    const identities = showing.map(({ item }, at) => list.identities[at] + JSON.stringify(item))
    const fresh = pages.fresh({ rows: showing.map(({ item }) => item), list: { identities } })
    for (const item of fresh) {
      const identity = JSON.stringify((key && item[key]) ?? undefined)
      if (!identity || !keys.has(identity)) items.push(item)
      keys.add(identity)
    }
    if (items.length >= limit) return items.slice(0, limit)
    if (list.hasUndrawn && !next?.scrolls) throw new Error(`The page draws only some rows of ${rows}.`)
    if (!next || (!progress && showing.length === 0)) return items
    if (showing.length === 0) ending = (await empty?.count()) ? "empty" : "blank"
    else {
      const turns = (progress?.pages ?? 0) + Math.sign(fresh.length)
      const hasTwins = pages.hasTwins && !key
      progress = { rows: pages.count, pages: turns, first: progress?.first ?? list, last: list, hasTwins }
      ending = fresh.length > 0 ? await next.turn(rows, end) : next.scrolls ? "scrolled" : "repeat"
    }
  }
  const isRenamed = ending === "missing" && progress.last.leadsOn
  const doubt = isRenamed
    ? "something else on the page looks like its Next"
    : doubtAbout(ending, progress, { end, total })
  if (doubt) throw new Error(`The list stopped after ${items.length} rows, without proof of its end: ${doubt}.`)
  return items
}

/** Whether a list has other rows within some time of an action. Any of the site's requests that fails meanwhile is a stop. */
export async function changes(rows, act, patience, allow) {
  const look = async () => JSON.stringify((await rows.evaluateAll(listInPage)).rows)
  const rest = () =>
    idle(rows.page(), {
      allow,
      matters: ({ isNeeded, isBackground, type }) => isNeeded && !isBackground && type !== "script",
    })
  const before = await look()
  await act()
  await rest()
  for (const deadline = Date.now() + patience; (await look()) === before && Date.now() < deadline; ) await sleep(50)
  await rest()
  return (await look()) !== before
}

/** Turns a list by its Next, or says what has become of that. */
export const clickOn = (next, { allow } = {}) => ({
  async turn(rows, end) {
    const ending = await next.evaluateAll(nextInPage)
    if (ending || (await changes(rows, () => next.first().click(), end === "repeat" ? 2000 : TIMEOUT, allow)))
      return ending
    return (await next.count()) === 0 ? "missing" : "repeat"
  },
})

/** Turns a list by scrolling: first its last row to the top, since a jump to the end could skip rows. */
export const scrollOn = ({ allow } = {}) => ({
  scrolls: true,
  async turn(rows) {
    const scroll = (toEnd, patience) => changes(rows, () => rows.evaluateAll(scrollInPage, toEnd), patience, allow)
    return (await scroll(false, 200)) || (await scroll(true, 2000)) ? undefined : "scrolled"
  },
})
