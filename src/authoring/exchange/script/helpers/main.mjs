export async function main(...selectorEngines) {
  let browser
  try {
    const input = await readInput()
    const { chromium, selectors } = await import("playwright").catch(() => import("playwright-core"))
    for (const engine of selectorEngines) await selectors.register(engine.name, `({ queryAll: ${engine} })`)
    browser = await launch(chromium)
    const context = await browser.newContext(PAGE)
    context.setDefaultTimeout(TIMEOUT)
    await context.addInitScript(openShadowRoots)
    await watch(context)
    console.log(JSON.stringify(await run(await context.newPage(), input), null, 2))
  } catch (error) {
    // Playwright's messages quote what was filled in, and a long quotation is cut short.
    const secrets = Object.values(SECRETS).flatMap((variable) => process.env[variable] || [])
    const spellings = secrets.flatMap((secret) => [
      secret,
      encodeURIComponent(secret),
      JSON.stringify(secret).slice(1, -1),
      ...[...secret].map((_, cut) => `${secret.slice(0, secret.length - cut)}…`),
    ])
    const message = spellings.reduce((text, secret) => text.replaceAll(secret, "[secret]"), error.message)
    console.error((await import("node:util")).stripVTControlCharacters(message))
    process.exitCode = 1
  } finally {
    await browser?.close()
  }
}

/** Runs in each page, since Playwright finds nothing in a closed one. */
export function openShadowRoots() {
  const { attachShadow } = Element.prototype
  Element.prototype.attachShadow = function (options) {
    try {
      return attachShadow.call(this, { ...options, mode: "open" })
    } catch {
      return attachShadow.call(this, options) // The markup has declared a closed one.
    }
  }
}

export async function readInput() {
  const { parseArgs } = await import("node:util")
  const options = Object.fromEntries(Object.keys(INPUTS).map((name) => [name, { type: "string" }]))
  const given = parseArgs({ options }).values
  const input = {}
  for (const [name, spec] of Object.entries(INPUTS)) {
    input[name] = given[name] === undefined ? spec.default : valueOfText(spec, given[name])
    if (input[name] === undefined)
      throw new Error(`Give --${name} ${spec.type === "string" ? "TEXT" : spec.type.toUpperCase()}.`)
  }
  for (const [name, variable] of Object.entries(SECRETS)) {
    input[name] = process.env[variable]
    if (!input[name]) throw new Error(`Set ${variable}.`)
  }
  return input
}

/** The browser that BROWSERFLOW_BROWSER names, or Playwright's own, or one that is installed. */
export async function launch(chromium) {
  const [{ existsSync }, { delimiter, join }] = await Promise.all([import("node:fs"), import("node:path")])
  const chosen = process.env.BROWSERFLOW_BROWSER
  if (/^https?:|^wss?:.*\/devtools\//.test(chosen)) return chromium.connectOverCDP(chosen)
  if (/^wss?:/.test(chosen)) return chromium.connect(chosen)
  const names = chosen ? [chosen] : ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
  const onPath = names.flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name)))
  const executablePath = [chosen || chromium.executablePath(), ...onPath].find(existsSync) ?? (chosen || undefined)
  return chromium.launch(executablePath ? { executablePath } : { channel: "chrome" })
}
