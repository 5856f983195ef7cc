import { pathToFileURL } from "node:url"
import { gzipSync } from "node:zlib"
import { expect, it } from "vitest"
import { sha256 } from "../../src/core/domain/Digest.js"
import { useBrowser } from "../support/browser.js"
import { eachClaim, OPEN_CLAIM } from "../support/claims.js"
import { paste } from "../support/shell.js"
import { serve } from "../support/site.js"
import { workspace } from "../support/workspace.js"
import { css, HOSTILE, inspect, MISSING, openPage, PIXEL, shoot, writeRun } from "./support.js"

const { launcher } = useBrowser()

const open = (url, options) => openPage(launcher, url, options)

const exported = async (space, run = "last") => {
  expect(await space.json(["inspect", run, "--out", "run.html"])).toMatchObject({ exit: 0, path: "run.html" })
  return open(pathToFileURL(space.path("run.html")).href)
}

/** A workspace with a Run that failed at an effect with this snapshot. */
const withSnapshot = (snapshot) => {
  const space = workspace()
  const text = JSON.stringify(snapshot)
  const [call, diagnostic] = [
    { step: "a", attempt: 1, call: 1 },
    { code: "a.b", message: "no" },
  ]
  const between = [
    { kind: "step.start", step: "a", attempt: 1, input: {} },
    { kind: "intent", ...call, effect: "browser.act", request: {}, digest: "" },
    { kind: "outcome", ...call, diagnostic },
    { kind: "snapshot", ...call, digest: sha256(text) },
    { kind: "step.end", step: "a", attempt: 1, diagnostic },
  ]
  const { runId } = writeRun(space, { between, diagnostic })
  space.write(`.browserflow/runs/${runId}/snapshots/${sha256(text)}.gz`, gzipSync(text))
  return space
}

it("shows why a Run failed, steps through its trace by keyboard, and compares the mended Recording", async () => {
  const shop = (field, button) => `<label>${field} <input name=q></label><button>${button}</button><b>$5</b>`
  const site = await serve(shop("Product", "Search"))
  const ops = (name) => [
    { op: "navigate", url: site.origin },
    { op: "fill", target: { css: "input" }, value: "${{ input.query }}" },
    { op: "click", target: { role: "button", name }, timeout: 0 },
    { op: "extract", as: "price", target: { css: "b" } },
  ]
  const space = workspace({ "1.json": ops("Search"), "2.json": ops("Search now") })
  await space.cli("record shop --ops 1.json --input query=a")
  site.pages = shop("Article", "Search now")
  const { journal } = await space.json(["run", "browser:shop", "--input", `query=${HOSTILE}`, "--trace"])
  const { url } = await inspect(space, "last")

  const [served, file] = [await open(url), await exported(space)]
  for (const { page, shows, snapshot } of [served, file]) {
    await shows(".run > .notice", [/matched button "Search".*locator_missing.*browserflow repair shop --run/s])
    expect(await page.locator(".inputs").innerText()).toContain(HOSTILE)
    await shows(".tree a", [/Run/, /shop/, /navigate/, /fill/, /click/, /extract/])
    await shows(".marks li", [/Near miss 1 button "Search now"/])
    const [outline, button] = [
      await page.locator(".outline").boundingBox(),
      await snapshot.locator("button").boundingBox(),
    ]
    expect(Math.abs(outline.x - button.x) + Math.abs(outline.width - button.width)).toBeLessThan(2)
    expect(await snapshot.locator("input").inputValue()).toBe(HOSTILE)

    await page.keyboard.press("ArrowLeft")
    await shows(".locators li", [/textbox "Product".*abstained/s, /"q".*found it/s, /input.*found it/s])
    await shows(".marks li", [/Found textbox "Article"/])
    await page.reload()
    await shows(".tree [aria-current=true]", [/fill/])
    await page.locator(".tree [aria-current=true]").focus()
    for (const key of ["ArrowUp", "ArrowUp"]) await page.keyboard.press(key)
    await shows(".tree :focus", [/shop/])
    await page.getByRole("link", { name: "shop@1.0.0", exact: true }).press("Enter")
    await shows("[aria-label=Contract]", [/query: string.*sha256:/s])
    await page.getByRole("link", { name: "Journal" }).press("Enter")
    await page.getByRole("searchbox").fill("run.end")
    await shows(".entry b", [/run.end/])
    await page.getByRole("searchbox").fill('click button "Search"')
    await shows(".entry b", [/intent/, /snapshot/, /outcome/, /step.end/, /run.end/])
    expect(await page.evaluate("window.ran")).toBeUndefined()
  }
  expect(file.requests.filter((address) => !/^data:|run\.html/.test(address))).toEqual([])

  await space.cli("record shop --ops 2.json --input query=a")
  await served.shows(".remedies", [/since been mended.*browserflow run browser:shop/s])
  await served.page.context().grantPermissions(["clipboard-read", "clipboard-write"])
  await served.page.getByRole("button", { name: /^Copy browserflow run/ }).click()
  const copied = () => served.page.evaluate(() => navigator.clipboard.readText())
  await expect.poll(copied).toContain("browser:shop")
  const again = JSON.parse((await paste(space, `cd /; ${await copied()} --json`)).stdout)
  expect(again.status).toBe("succeeded")
  expect(space.read(again.journal)).toContain(JSON.stringify({ query: HOSTILE }))
  await served.page.goto(`${url.replace(/#.*/, "")}#/recordings/shop`)
  await served.shows(".change", [/Op 2.*Product.*Article/s, /Op 3.*"Search".*"Search now"/s, /Op 4.*caption/s])

  const elsewhere = await exported(workspace({ "j.jsonl": space.read(journal) }), "j.jsonl")
  await elsewhere.shows(".viewer .note", [/no snapshot in a Journal file/])
  await elsewhere.shows(".locators li", [/button "Search".*not found/s])
})

it("draws a snapshot as the page looked, without asking the site", async () => {
  const { snapshot: taken, site } = await shoot(
    launcher,
    {
      "/": `<link rel=stylesheet href="OTHER/a.css"><style id=s></style><h1 data-tone=loud>1</h1><h2>2</h2><x-card><i>3</i></x-card>
        <img src=/i><input type=checkbox><select><option>S<option>M</select><iframe src="OTHER/in"></iframe><a href=/out>Out</a>
        <div id=box style="height:20px;overflow:auto"><p style="height:99px"></div><dialog><button>Search again</button></dialog>
        <script>
          s.sheet.insertRule("h2 { order: 2 }")
          const sheet = new CSSStyleSheet()
          sheet.replaceSync("::slotted(i) { order: 3 }")
          Object.assign(document.querySelector("x-card").attachShadow({ mode: "open" }), { adoptedStyleSheets: [sheet], innerHTML: "<slot></slot>" })
          document.querySelector("input").checked = true
          document.querySelector("select").value = "M"
          box.scrollTop = 30
          document.querySelector("dialog").showModal()
        </script>`,
      "/in": "<p>Framed</p>",
      "/a.css": css(`@import "b.css" screen;`),
      "/b.css": css("[data-tone=loud] { order: 1 }"),
      "/i": PIXEL,
    },
    [MISSING],
  )
  site.requests = []
  const { snapshot, shows } = await exported(withSnapshot(taken))
  await shows(".marks li", [/Search again/])
  const seen = await snapshot.locator("body").evaluate((body) => ({
    orders: [...body.querySelectorAll("h1, h2, i")].map((element) => getComputedStyle(element).order),
    picture: body.querySelector("img").src.slice(0, 14),
    fields: [body.querySelector("input").checked, body.querySelector("select").value],
    framed: body.querySelector("iframe").contentDocument.body.textContent,
    scrolled: body.querySelector("#box").scrollTop,
    modal: body.querySelector("dialog").matches(":modal"),
  }))
  expect(seen).toEqual({
    orders: ["1", "2", "3"],
    picture: "data:image/png",
    fields: [true, "M"],
    framed: "Framed",
    scrolled: 30,
    modal: true,
  })
  expect(site.requests).toEqual([])
})

it("lets even a snapshot that was never scrubbed run nothing, load nothing and lead nowhere", async () => {
  const site = await serve({})
  const to = `${site.origin}/x`
  const script = `top.ran = 1; fetch("${to}")`
  const element = (tag, attributes, more = {}) => ({ parent: 0, tag, attributes, ...more })
  const nodes = [
    { parent: -1, tag: "html" },
    element("script", { src: to }),
    { parent: 1, text: script },
    element("a", { href: to, target: "_top", ping: to, onclick: script, style: "padding: 9px" }),
    element("form", { action: to }),
    { parent: 4, tag: "button", attributes: { formaction: to } },
    element("meta", { "http-equiv": "refresh", content: `0;url=${to}` }),
    element("link", { rel: "preconnect stylesheet", href: to }),
    element("IMG", { SRC: to, srcset: to, onerror: script, style: `background: url(${to})` }),
    element("iframe", { src: to, srcdoc: `<script>${script}</script>`, sandbox: "allow-scripts" }),
    element("video", { poster: to }),
    element("image", { href: to }, { svg: true }),
    element("style", {}, { sheets: [0] }),
  ]
  const assets = [
    `@import "${to}"; @font-face { font-family: f; src: url(${to}) } * { font-family: f; cursor: url(${to}), auto }`,
  ]
  const document = { nodes, marks: [{ kind: "near", node: 3, label: HOSTILE }] }
  const space = withSnapshot({
    format: 1,
    url: to,
    viewport: { width: 500, height: 400 },
    pictures: true,
    document,
    assets,
  })
  for (const { page, snapshot, shows } of [await exported(space), await open((await inspect(space, "last")).url)]) {
    await shows(".marks li", [/onerror/])
    const address = page.url()
    await snapshot.locator("a").click()
    await snapshot.locator("button").click()
    await snapshot.locator("a").click({ button: "middle" })
    expect([await page.evaluate("window.ran"), page.url(), await snapshot.locator("a").count()]).toEqual([
      undefined,
      address,
      1,
    ])
  }
  expect(site.requests).toEqual([])
})

it("lists, filters and charts Runs, and shows what is left of a damaged one and a part of a huge one", async () => {
  const space = workspace()
  const { page, shows } = await open((await inspect(space)).url)
  await shows(".empty h2", [/No Runs yet/])
  const steps = Array.from({ length: 5000 }, (_, index) => ({ kind: "step.skip", step: `a[${index}]` }))
  const huge = writeRun(space, { flow: "huge", between: steps, output: Array(50_000).fill("row") })
  const prices = [3, 4, 5].map((amount) =>
    writeRun(space, { flow: HOSTILE, input: { query: amount % 2 }, output: { price: { amount } } }),
  )
  const { journal } = writeRun(space, { flow: "hurt", input: { query: "kept" } })
  space.write(journal, space.read(journal).replace("flow.end", "flow.enX"))
  await shows("tbody tr", [/damaged\s+hurt/, /onerror/, /onerror/, /onerror/, /succeeded\s+huge/])

  space.write(journal, space.read(journal).replace("run.end", "run.enX"))
  for (let count = 0; count < 120; count++) writeRun(space, {})
  await shows(".segments a, .more", [/all 125/, /succeeded 124/, /damaged 1/, /25 left/])

  await page.getByLabel("Flow").selectOption(HOSTILE)
  await shows(".chart figcaption", [/price.amount.*3 successful Runs.*query=0\s+4.*query=1\s+5/s])
  await page.locator(".plot a").focus()
  for (const key of ["ArrowLeft", "ArrowLeft"]) await page.keyboard.press(key)
  await shows(".tip b", [/^3$/])
  await page.keyboard.press("Enter")
  await shows(".meta .mono", [prices[0].runId])

  await page.evaluate(() => location.assign("#/runs?status=damaged"))
  await page.getByRole("link", { name: "hurt" }).press("Enter")
  await shows(".summary, .notice", [/damaged.*kept/s, /checksum.*line 3, 2 entries can still be read/s])

  await page.evaluate((runId) => location.assign(`#/runs/${runId}`), huge.runId)
  await shows(".shortened", [/Open all of it/])
  await page.locator(".tree [aria-current=true]").press("End")
  await shows(".tree :focus", [/a\[4999\]/])
  expect(await page.locator("*").count()).toBeLessThan(5000)
})

it("a long loop opens at the round that failed, with the others folded and its row's element outlined", async () => {
  const rows = Array.from(
    { length: 12 },
    (_, at) => `<tr><td class=id>M${at + 1}<td class=state>open<td><button>Go</button>`,
  )
  const site = await serve(`<table>${rows.join("")}</table>`)
  const hover = { op: "hover", target: { role: "button", within: "row" } }
  const never = { ...OPEN_CLAIM, when: false, commit: false }
  const unreadable = { op: "extract", as: "n", type: "money", target: { css: ".state", within: "row" } }
  const inner = [hover, never, never, never, { ...unreadable, when: "${{ row.id == 'M11' }}" }]
  const space = workspace({ "ops.json": [{ op: "navigate", url: site.origin }, eachClaim(inner, { next: undefined })] })
  await space.cli("record task --ops ops.json --offline")
  expect((await space.json("run task")).diagnostic).toMatchObject({ nested: "2.5", round: "row M11" })
  const { page, shows, snapshot } = await exported(space)
  await shows(".details header p", [/op 2\.5 · row M11/])
  await shows(".tree a.skipped", [/click/, /click/, /click/])
  await shows(".marks li", [/Found.*open/s])
  expect(await snapshot.locator("tr").count()).toBe(12)
  await page.locator(".tree").getByText("row M2", { exact: true }).click()
  await shows(".details .effect .name", [/find the row: css "tr" that reads "M2"/, /return to the list/])
  await shows(".tree a.skipped", [/click/, /click/, /click/, /extract/])
})

it("scrolls to an element far to the right, covers no text beside it, and never shows another op's page", async () => {
  const far = "position: absolute; left: 3000px; top: 900px; white-space: nowrap"
  const site = await serve(`<a href=#>First</a><p style="${far}">Before<button>Search</button>after</p>`)
  const ops = [{ op: "navigate", url: site.origin }, { op: "hover", target: { role: "link", name: "First" } }, MISSING]
  const space = workspace({ "ops.json": ops })
  await space.cli("record task --ops ops.json")
  site.pages = site.pages.replace("Search", "Search now")
  await space.cli("run task --trace")
  const { page, shows, snapshot } = await open((await inspect(space, "last")).url)
  await shows(".outline span", [/1/])
  const isWithin = async (inner, outer) => {
    const [a, b] = [await page.locator(inner).boundingBox(), await page.locator(outer).boundingBox()]
    return Math.max(b.x - a.x, b.y - a.y, a.x + a.width - b.x - b.width, a.y + a.height - b.y - b.height) < 1
  }
  await expect.poll(() => isWithin(".outline", ".sheet")).toBe(true)
  const [badge, text] = [await page.locator(".outline span").boundingBox(), await snapshot.locator("p").boundingBox()]
  expect(badge.y + badge.height <= text.y || badge.y >= text.y + text.height).toBe(true)
  await page.getByRole("button", { name: "Actual size" }).click()
  await expect.poll(() => page.locator(".stage").evaluate((stage) => stage.scrollLeft)).toBeGreaterThan(0)
  expect(await isWithin(".outline", ".stage")).toBe(true)

  const held = []
  await page.route("**/snapshots/*", (route) => held.push(route))
  await page.keyboard.press("ArrowLeft")
  await shows(".sheet .loading, .outline, .marks li", [/Loading/])
  expect(await page.locator(".sheet iframe").evaluate((frame) => getComputedStyle(frame).opacity)).toBe("0")
  await expect.poll(() => held.length).toBe(1)
  await held[0].continue()
  await shows(".sheet .loading, .marks li", [/Found link "First"/])
})

it("compares versions from the older to the newer, and tells an inserted op from a changed one", async () => {
  const site = await serve(["Menu", "Search"].map((name) => `<button>${name}</button>`).join(""))
  const ops = (...names) => [
    { op: "navigate", url: site.origin },
    ...names.map((name) => ({ op: "hover", target: { role: "button", name } })),
  ]
  const space = workspace({ "1.json": ops("Search"), "2.json": ops("Menu", "Search") })
  for (const file of ["1.json", "2.json"]) await space.cli(`record task --ops ${file}`)
  const { page, shows } = await open(`${(await inspect(space)).url}#/recordings/task`)
  await shows(".change p", [/added Op 2: hover button "Menu"/])
  await page.getByLabel("Version", { exact: true }).selectOption("1.0.0")
  await shows(".ops li, .change p", [/added Op 2: hover button "Menu"/, /navigate/, /Search/])
})
