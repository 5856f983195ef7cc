export const escapeCss = (text) =>
  text.replace(/^\d|[^\w\u0080-\uffff]/g, (char) => `\\${char.charCodeAt(0).toString(16)} `)

export const xpathValue = (text) => (/^\d+$/.test(text) ? text : xpathString(text))

/** A part of a text, in its own letter case. */
export const containing = (text) => new RegExp(escapeRegExp(text.trim()).replace(/\s+/g, "\\s+"))

export function byTestId(scope, id) {
  const attributes = ["data-testid", "data-test-id", "data-test", "data-cy", "data-qa"]
  return scope.locator(attributes.map((name) => `[${name}="${escapeCss(id)}"]`).join(", "))
}

/** What has this accessible name, whatever its role. */
export function named(scope, name) {
  const roles = "button link textbox searchbox combobox checkbox radio tab menuitem option heading img".split(" ")
  const labelled = scope.getByLabel(name, { exact: true })
  return roles.reduce((all, role) => all.or(scope.getByRole(role, { name, exact: true })), labelled)
}

/** What shows this text: as all that it holds, beside its children, or as a picture. */
export function saying(page, text) {
  const beforeChild = page.locator(`:text-is("${escapeCss(text)}")`)
  return page
    .getByText(text, { exact: true })
    .or(beforeChild)
    .or(page.getByAltText(text, { exact: true }))
}

/** The innermost table row, list item or article with all these texts. */
export function rowWith(scope, ...texts) {
  const ROW = "tr, li, article, [role=row], [role=listitem], [role=article]"
  const page = scope.locator(ROW).page()
  const rowsIn = (root) => texts.reduce((rows, text) => rows.filter({ has: saying(page, text) }), root.locator(ROW))
  return rowsIn(scope).filter({ hasNot: rowsIn(page) })
}

/** Among look-alikes, the one that shares its smallest box with these texts. */
export function beside(scope, element, ...texts) {
  const parts = [element, ...texts.map((text) => saying(element.page(), text))]
  const boxesIn = (root) => parts.reduce((boxes, has) => boxes.filter({ has }), root.locator("*"))
  return boxesIn(scope)
    .filter({ hasNot: boxesIn(element.page()) })
    .locator(element)
}

/** Among look-alikes, the first after this heading. */
export function under(scope, name, element) {
  return scope.getByRole("heading", { name, exact: true }).locator("xpath=following::*").and(element).first()
}

export function afterCaption(scope, caption, tag) {
  return scope.locator(`xpath=//text()[normalize-space()=${xpathString(caption)}]/following::${tag}[1]`)
}

export const inColumn = (scope, header) => scope.locator(`columnInPage=${JSON.stringify(header)}`)

/** Two stars are anything, one is anything but a slash, and {a,b} is either. A form sends a space as "+". */
export function urlLike(glob) {
  const PARTS = { "/**/": "/(?:.+/)?", "**": ".*", "*": "[^/]*", "{": "(?:", "}": ")", "%20": "(?:%20|\\+)" }
  const toSource = (token) => PARTS[token] ?? (token === "," && glob.includes("{") ? "|" : escapeRegExp(token))
  return new RegExp(
    `^${glob.startsWith("/") ? "https?://[^/]+" : ""}${glob.replace(/\/\*\*\/|\*\*|%20|./g, toSource)}$`,
  )
}

/** The first of these that matches. */
export async function firstOf(...locators) {
  for (const locator of locators) if ((await locator.count()) > 0) return locator
  return locators.reduce((all, locator) => all.or(locator))
}

export async function fromEnd(locator, nth) {
  const count = await locator.count()
  return locator.nth(count < nth ? count : count - nth)
}

export async function appears(locator, timeout = TIMEOUT) {
  for (const deadline = Date.now() + timeout; Date.now() < deadline && (await locator.count()) === 0; ) await sleep(50)
  return (await locator.count()) > 0
}
