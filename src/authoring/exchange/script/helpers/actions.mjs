/** Key by key, at the field's end or a mask's first blank. A mask sets itself up on focus, so that comes first. */
export async function typeInto(field, text) {
  await field.focus()
  await idle(field.page())
  await field.evaluate(placeCaretIn)
  await field.page().keyboard.type(text)
}

/** The real box is often hidden behind its label. */
export async function setChecked(boxes, checked) {
  const shown = boxes.filter({ visible: true })
  const box = (await shown.count()) > 0 ? shown : boxes
  if ((await box.isChecked()) === checked) return
  const isLabelled = await box.evaluate((element) => element.labels?.length > 0)
  await (isLabelled ? box.evaluate((element) => element.click()) : box.click())
}

/** As a cell of a spreadsheet says it. An empty one is no. */
export function isYes(text) {
  const answer = text.trim() !== "" && booleanOf(text)
  if (answer === undefined) throw new Error(`"${text}" is neither yes nor no.`)
  return answer
}

/** To a file input, or through the chooser that a button opens. */
export async function upload(element, files) {
  if (await element.evaluate((own) => (own.control ?? own).type === "file")) return element.setInputFiles(files)
  const [chooser] = await Promise.all([element.page().waitForEvent("filechooser"), element.click()])
  await chooser.setFiles(files)
}

export async function download(link, folder = "downloads") {
  const { buffer } = await import("node:stream/consumers")
  const session = await saveShownFiles(link.page())
  const [file] = await Promise.all([link.page().context().waitForEvent("download"), link.click()])
  await session.detach()
  return saveFile(folder, file.suggestedFilename(), await buffer(await file.createReadStream()))
}

/** Until the session is detached, the tabs beside this one save a file that they would show, as a full Chrome shows a PDF. */
export async function saveShownFiles(page) {
  const [session, own] = await Promise.all([
    page.context().browser().newBrowserCDPSession(),
    page.context().newCDPSession(page),
  ])
  const contextOf = async (asked, targetId) =>
    (await asked.send("Target.getTargetInfo", { targetId })).targetInfo.browserContextId
  const ours = await contextOf(own)
  session.on("Fetch.requestPaused", async ({ requestId, frameId, responseStatusCode, responseHeaders = [] }) => {
    const header = (wanted) => responseHeaders.find(({ name }) => name.toLowerCase() === wanted)
    const isFile = responseStatusCode === 200 && !/html/.test(header("content-type")?.value ?? "html")
    if (!isFile || (await contextOf(session, frameId).catch(ifPageHasGone)) !== ours)
      return session.send("Fetch.continueRequest", { requestId }).catch(ifPageHasGone)
    const disposition = header("content-disposition")
    const value = `attachment; ${disposition?.value.replace(/^\s*(inline|attachment)\s*;?/i, "") ?? ""}`
    const headers = [...responseHeaders.filter((each) => each !== disposition), { name: "content-disposition", value }]
    await session
      .send("Fetch.continueResponse", { requestId, responseCode: 200, responseHeaders: headers })
      .catch(ifPageHasGone)
  })
  await session.send("Fetch.enable", { patterns: [{ resourceType: "Document", requestStage: "Response" }] })
  return session
}

export const passwordsByOrigin = {}

/** Keeps an address's user and password for its origin, and gives it without them: a page that has them cannot fetch. */
export async function takePassword(page, address) {
  const url = new URL(address)
  const [username, password] = [url.username, url.password].map(decodeURIComponent)
  passwordsByOrigin[url.origin] = { origin: url.origin, username, password }
  await page.context().setHTTPCredentials(Object.values(passwordsByOrigin))
  return Object.assign(url, { username: "", password: "" }).href
}

export async function downloadFrom(page, url, folder = "downloads", redirects = 0) {
  const { origin, pathname } = new URL(url)
  const response = await page.request.get(url, { headers: headersByOrigin[origin], maxRedirects: 0 })
  const { location, "content-disposition": disposition = "" } = response.headers()
  if (location && redirects < 20) return downloadFrom(page, new URL(location, url).href, folder, redirects + 1)
  if (!response.ok()) throw new Error(`${url} answered ${response.status()}.`)
  const encoded = /filename\*=utf-8''([^;]+)/i.exec(disposition)?.[1]
  const plain = /filename="?([^";]+)/i.exec(disposition)?.[1]
  const name = !encoded && plain ? plain : decodeURIComponent(encoded ?? pathname.split("/").at(-1))
  return saveFile(folder, name, await response.body())
}

/** The page as a PDF, unless a secret is in the text, the fields, the links or the title of any of its frames. */
export async function printPage(page, name, folder = "downloads") {
  await idle(page)
  const content = await page.pdf({ format: "A4", preferCSSPageSize: true, printBackground: true })
  await page.emulateMedia({ media: "print" })
  const frames = page.frames().filter((frame) => frame.url() !== "")
  const texts = await Promise.all(frames.map(textsOnPaper))
  await page.emulateMedia({ media: null })
  const title = (await page.title()).trim()
  const plain = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "") || text
  const shown = [title || page.url(), ...texts.flat()].map(plain).join(" ")
  for (const [secret, variable] of Object.entries(SECRETS)) {
    const spellings = [process.env[variable], encodeURIComponent(process.env[variable])]
    if (spellings.some((spelling) => shown.includes(plain(spelling))))
      throw new Error(`The secret ${secret} shows on the page, so it was not printed.`)
  }
  return saveFile(folder, `${title.slice(0, 60) || name}.pdf`, content)
}

export async function textsOnPaper(frame) {
  await frame.evaluate(() => dispatchEvent(new Event("beforeprint")))
  const shown = frame.locator("body, body :not([type=password])").filter({ visible: true })
  const held = await shown.evaluateAll((all) => all.flatMap(({ value, href }) => [value, href]))
  const texts = [...held, ...(await shown.allInnerTexts())]
  await frame.evaluate(() => dispatchEvent(new Event("afterprint")))
  return texts.filter((text) => typeof text === "string")
}

/** Never overwrites: the same content keeps its file, and other content gets a number. */
export async function saveFile(folder, suggested, content) {
  const [fs, { posix }, { createHash }] = await Promise.all([
    import("node:fs"),
    import("node:path"),
    import("node:crypto"),
  ])
  const name = suggested.replace(/[\p{Cc}<>:"/\\|?*]/gu, "_").replace(/^[.\s]+|[.\s]+$/g, "") || "download"
  fs.mkdirSync(folder, { recursive: true })
  for (let number = 1; ; number++) {
    const path = posix.join(folder, number === 1 ? name : name.replace(/(\.[^.]*)?$/, ` (${number})$1`))
    if (!fs.existsSync(path)) fs.writeFileSync(path, content)
    else if (!fs.readFileSync(path).equals(content)) continue
    return { name, path, size: content.length, sha256: createHash("sha256").update(content).digest("hex") }
  }
}

/** Fails where a site has sent, say, its sign-in page in place of the kind of file that was recorded. */
export async function checkFile({ name, path }, recorded) {
  const { readFileSync } = await import("node:fs")
  const fault = faultOfFile(name, kindOfFile(readFileSync(path).subarray(0, 512)), recorded, false)
  if (fault) throw new Error(`The download ${path} ${fault}.`)
}

export async function popup(page, open) {
  const [opened] = await Promise.all([page.context().waitForEvent("page"), open()])
  return opened
}

export const newestPage = (page) => page.context().pages().at(-1) ?? page

export async function closePage(page) {
  const opener = await page.opener()
  await page.close()
  return opener ?? newestPage(page)
}

/** From here on, clicks this whenever it shows. */
export async function dismiss(button) {
  const click = () => button.evaluateAll(([element]) => element?.click())
  seen.guards.push(click)
  await button.page().addLocatorHandler(button, click, { noWaitAfter: true })
}

/** From here on, fails as soon as this shows. */
export function failIf(message) {
  seen.guards.push(async () => {
    const [text] = await message.allInnerTexts()
    if (text !== undefined) seen.problem = `The page says: ${text}`
  })
}

/** Storage is set from a made-up page of its origin, so the site gets no request. */
export async function setStorage(page, url, name, value) {
  const blank = await page.context().newPage()
  await blank.route("**", (route) => route.fulfill({ contentType: "text/html", body: "" }))
  await blank.goto(new URL(url).origin)
  await blank.evaluate((item) => localStorage.setItem(...item), [name, value])
  await blank.close()
}

export const headersByOrigin = {}

/** For that origin alone. Playwright's own extra headers would go to every site, or follow a redirect to one. */
export async function setHeader(page, url, name, value) {
  const isFirst = Object.keys(headersByOrigin).length === 0
  const { origin } = new URL(url)
  headersByOrigin[origin] = { ...headersByOrigin[origin], [name]: value }
  if (!isFirst) return
  const intercept = async (tab) => {
    const session = await tab.context().newCDPSession(tab)
    session.on("Fetch.requestPaused", ({ requestId, request }) => {
      const all = { ...request.headers, ...headersByOrigin[new URL(request.url).origin] }
      const headers = Object.entries(all).map(([name, value]) => ({ name, value }))
      session.send("Fetch.continueRequest", { requestId, headers }).catch(ifPageHasGone)
    })
    await session.send("Fetch.enable")
  }
  page.context().on("page", (tab) => intercept(tab).catch(ifPageHasGone))
  await intercept(page)
}

/** The RFC 6238 code for a seed in base32, or in an otpauth:// address. */
export async function oneTimeCode(seed) {
  const { createHmac } = await import("node:crypto")
  const options = /^otpauth:/i.test(seed) ? Object.fromEntries(new URL(seed).searchParams) : { secret: seed }
  const { secret, algorithm = "SHA1", digits = 6, period = 30 } = options
  const bitsOf = (char) => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".indexOf(char).toString(2).padStart(5, "0")
  const bits = [...secret.toUpperCase().replace(/[\s=-]/g, "")].map(bitsOf).join("")
  const key = Buffer.from(bits.match(/.{8}/g).map((byte) => Number.parseInt(byte, 2)))
  // A code that is about to lapse would do so on its way.
  if (period * 1000 - (Date.now() % (period * 1000)) < 2000) await sleep(2000)
  const counter = Buffer.alloc(8)
  counter.writeUInt32BE(Math.floor(Date.now() / 1000 / period), 4)
  const hash = createHmac(algorithm, key).update(counter).digest()
  return `${(hash.readUInt32BE(hash.at(-1) & 15) & 0x7fffffff) % 10 ** digits}`.padStart(digits, "0")
}
