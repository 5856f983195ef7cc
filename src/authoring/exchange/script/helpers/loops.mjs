/** The name of the one case that shows once the page has come to rest. */
export async function choose(page, cases) {
  let showing
  await until(async () => {
    await idle(page)
    showing = []
    for (const [name, locator] of Object.entries(cases)) if ((await locator.count()) > 0) showing.push(name)
    if (showing.length > 1) return `several cases show: ${showing.join(", ")}`
    return showing.length === 0 && `none of these cases shows: ${Object.keys(cases).join(", ")}`
  })
  return showing[0]
}

export const failIn = (round) => (error) => {
  throw new Error(`For ${round}: ${error.message}`)
}

/** Each round sees what was read before the loop, and gives what it has read itself. */
export async function eachItem(items, output, round) {
  const results = []
  for (const [index, item] of items.entries())
    results.push(await round(item, { ...output }).catch(failIn(`item ${index + 1}`)))
  return results
}

/** Opens an address again, unless a commit or a form's POST has led straight to it. Says whether it did. */
export async function reopen(page, url) {
  const isOfPage = (request) => request.isPage && request.url.href.split("#")[0] === url.split("#")[0]
  const { method = "GET", action, isRedirected } = [...seen.requests.values()].findLast(isOfPage) ?? {}
  if (method !== "GET" || (seen.commits.has(action) && !isRedirected)) return false
  await (page.url() === url ? page.reload({ waitUntil: "commit" }) : page.goto(url, { waitUntil: "commit" }))
  // The last page of a list that has shrunk may be gone.
  await settle(page, { allow: [404] })
  return true
}

/**
 * Reads a whole list, and then finds each row again by its key, or without one by all its fields. `again` leads back to
 * the list's first page. `theRow` looks anew each time, since a row may move.
 */
export async function eachRow(rows, list, output, round) {
  const { key, keyOf, fields, next, end, needed = [], again, isLast } = list
  const page = rows.page()
  const [start, tabs] = [page.url(), page.context().pages()]
  const items = withMatches(await readList(rows, list), needed)
  const identities = items.map((item) => JSON.stringify(key ? item[key] : item))
  if (key && items.some((item) => item[key] === null || item[key] === "")) throw new Error(`A row has no ${key}.`)
  if (next && new Set(identities).size < items.length) throw new Error(`Two of ${rows} read the same.`)

  /** It is looked for from the place of the row before it, where it mostly is. */
  let from = 0
  const look = async (identity) => {
    const count = await rows.count()
    for (let step = 0; step < count; step++) {
      const index = (from + step) % count
      if (JSON.stringify(await (keyOf ?? fields)(rows.nth(index))) !== identity) continue
      from = index
      return rows.nth(index)
    }
  }
  const lookOnward = async (identity) => {
    for (let turns = 0; !(await look(identity)); turns++) {
      if (!next || turns > 2 * items.length || (await rows.count()) === 0 || (await next.turn(rows, end))) return false
      from = 0
    }
    return true
  }
  const startAgain = async () => {
    if (again) await again()
    else if (!(await reopen(page, start))) throw new Error(`There is no safe way back to the list at ${start}.`)
  }

  const results = []
  let isLost = false
  for (const [index, item] of items.entries()) {
    const [identity, value] = [identities[index], key ? item[key] : index + 1]
    const name = `row ${value.text ?? value}`
    const isNear = !isLost && (await (index === 0 ? look : lookOnward)(identity))
    if (!isNear) await startAgain()
    if (!isNear && !(await lookOnward(identity))) throw new Error(`The ${name} is no longer in the list.`)
    const url = page.url()
    const theRow = async () => {
      const row = await look(identity)
      if (!row) return rows.filter({ hasText: /(?!)/ })
      // A locator may be used after its op has moved the row, and must not find another then.
      const byKey = typeof value === "string" && row.filter({ hasText: containing(value) })
      return byKey && (await byKey.count()) > 0 ? byKey : row
    }
    results.push({ ...item, ...(await round(item, { ...output }, page, theRow).catch(failIn(name))) })
    if (isLast && index === items.length - 1) return results
    for (const tab of page.context().pages()) if (!tabs.includes(tab)) await tab.close()
    isLost = (page.url() !== url || (await rows.count()) === 0) && !(await reopen(page, url))
    if (!key) from++
  }
  if (isLost) await startAgain()
  return results
}
