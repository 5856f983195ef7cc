import { Effect } from "effect"
import { describe, expect, it } from "vitest"
import { Diagnostic } from "../../src/core/domain/Diagnostic.js"
import { button, click, fill, read, useBrowser } from "../support/browser.js"
import { spellings } from "../support/spellings.js"
import { css, MISSING, PIXEL, shoot } from "./support.js"

const { launcher } = useBrowser()
const on = (pages, ops = [MISSING], options = {}) => shoot(launcher, pages, ops, options)
const marksOf = ({ marks, nodes }) => marks.map(({ kind, label, node }) => `${kind} <${nodes[node]?.tag}> ${label}`)
const shown = ({ document }) => document.nodes.map(({ text = "" }) => text.trim()).join("")

describe("when a snapshot is taken", () => {
  it("is at a failure, with the near misses marked", async () => {
    const { snapshots, snapshot } = await on("<button>Search the shop</button>")
    expect(snapshots).toMatchObject([{ format: 1, moment: "failure" }])
    expect(marksOf(snapshot.document)).toEqual(['near <button> button "Search the shop"'])
  })

  it("is where the Pack cannot parse what was read", async () => {
    const { code, snapshot } = await on("<b>Sold out</b>", [read("b", { type: "money" })])
    expect(code).toBe("tool.browser.extract_invalid")
    expect(marksOf(snapshot.document)).toEqual(['element <b> b "Sold out"'])
  })

  it("is never in a step that succeeds, even past a missing optional element", async () => {
    const { output, snapshots } = await on("<b>1</b>", [{ ...MISSING, optional: true }, read("b")])
    expect([output, snapshots]).toEqual([{ value: "1" }, []])
  })

  it("is before and after each op of a trace", async () => {
    const { snapshots } = await on(
      { "/": `<a href="/b">On</a>`, "/b": "<b>1</b>" },
      [click({ text: "On" }), read("b")],
      { trace: true },
    )
    expect(snapshots.map(({ moment, document }) => `${moment} ${marksOf(document)}`)).toEqual([
      "after ",
      'before element <a> link "On"',
      "after ",
      'after element <b> b "1"',
    ])
  })

  it("changes no result where it cannot be kept, or the page breaks it", async () => {
    const keep = () => new Diagnostic({ code: "file.unwritable", message: "full" })
    expect((await on("<b>1</b>", [read("b")], { trace: true, keep })).output).toEqual({ value: "1" })
    const broken = await on("<script>JSON.stringify = null</script>", [{ op: "waitFor", url: "/x", timeout: 0 }], {
      keep: () => Effect.void,
    })
    expect([broken.code, broken.snapshots]).toEqual(["tool.browser.wait_timeout", []])
  })
})

describe("what is marked", () => {
  it("is each of several matches, also in another origin's frame", async () => {
    const { snapshot } = await on(
      { "/": `<iframe src="OTHER/in"></iframe>`, "/in": "<button>Go</button><button>Go</button>" },
      [click({ ...button("Go"), frame: { css: "iframe" } }, { timeout: 300 })],
    )
    const { frame } = snapshot.document.nodes.find(({ tag }) => tag === "iframe")
    expect(marksOf(frame)).toEqual(Array(2).fill('match <button> button "Go"'))
  })

  it("is the row that lacks a field, and the error that the site shows", async () => {
    const list = { op: "extract", as: "all", each: { css: "li" }, fields: { b: { target: { css: "b" } } }, timeout: 0 }
    expect(marksOf((await on("<li><b>1</b><li>2", [list])).snapshot.document)).toEqual([
      expect.stringMatching(/^near <li>.*"2" \(the row\)/),
    ])
    const { snapshot } = await on("<p role=alert>Closed</p>", [{ op: "failIf", target: { role: "alert" } }, MISSING])
    expect(marksOf(snapshot.document)).toEqual(['element <p> alert "Closed"'])
  })
})

describe("what a snapshot leaves out", () => {
  it("is scripts, addresses, hidden inputs and tokens", async () => {
    const T = "LEAK0123456789abcdef"
    const { text, site } = await on({
      "/": `<meta name=csrf content=${T}><meta http-equiv=refresh content="999;url=/${T}"><title>${T}</title>
        <link rel=stylesheet href="OTHER/a.css?v=${T}"><script type=application/json>"${T}"</script><!-- ${T} -->
        <style>/* ${T} */ :root { --csrf-token: "${T}" } [data-token] { background: image-set("/i?${T}" 1x) }</style>
        <body data-token=${T} data-page='{"k":"${T}"}' onclick="'${T}'" style="background: url(/i?${T})">
        <form action="/?${T}"><input type=hidden value=${T}><input type=password value=${T}><input name=authenticity_token value=${T}>
        <input hidden value=${T}><textarea style="display:none">${T}</textarea><input type=checkbox value=${T}><input value=Kept></form>
        <div hidden>${T}</div><p style="visibility:hidden">${T}</p><noscript>${T}</noscript><template>${T}</template>
        <a href="/out?${T}" ping="/${T}">Out</a><img srcset="/i?${T} 1x"><iframe srcdoc="<input type=hidden value=${T}>"></iframe>
        <svg><image href="/i?${T}"/><use href="/s.svg?${T}#a"/></svg><object data="/i?${T}"></object>
        <pre>{"access_token": "${T}"} https://example.test/reset?k=${T}</pre>`,
      "/a.css": css(`@import "b.css?${T}"; @font-face { font-family: f; src: url(/f?${T}) }`),
      "/b.css": css("p { color: teal }"),
      "/i": PIXEL,
    })
    expect(text).not.toMatch(/LEAK|"script"|"meta"|onclick/)
    expect(text).toMatch(/Kept.*color: teal/s)
    expect(text).toContain("data:image/png")
    expect(site.requests.filter(({ path }) => path.endsWith(".css"))).toHaveLength(2)
  })

  it("is what a marked field holds", async () => {
    const { text, snapshot } = await on(
      "<input type=password><textarea name=token>LEAK</textarea><p hidden>LEAK</p>",
      [fill({ css: "input" }, "LEAK"), read("textarea", { as: "held" }), read("p", { timeout: 0 })],
      { trace: true },
    )
    expect([text.includes("LEAK"), marksOf(snapshot.document)]).toEqual([false, ["near <p> paragraph (hidden)"]])
  })

  const PASSWORD = `Tr0ub4dor &3/é"<x>+Zq9Kv7`
  const typing = [fill({ label: "Word" }, "${{ input.password }}"), MISSING]
  const spread = (script) => `<label>Word <input></label><div id=o></div><script>
    const add = (tag, fields) => o.append(Object.assign(document.createElement(tag), fields), "\\n")
    document.querySelector("input").oninput = ({ target: { value } }) => { ${script} }</script>`

  it("is a secret in any spelling and any place, and then every picture", async () => {
    const script = `for (const text of ${JSON.stringify(spellings(PASSWORD)).replaceAll("<", "\\u003c")})
      add("button", { textContent: "Search ".repeat(7) + text, className: text, id: text })
      add("style", { textContent: "p::after { content: " + JSON.stringify(value) + "}" })`
    const pictures = `<img src=/i><canvas></canvas><p style="background:url(/i)">.</p><svg width=99 height=99><path d="M7 7"/></svg>`
    const { text, snapshot } = await on({ "/": pictures + spread(script), "/i": PIXEL }, typing, {
      secrets: { password: PASSWORD },
      trace: false,
    })
    for (const spelling of [...spellings(PASSWORD), "Tr0ub"])
      expect(text).not.toContain(JSON.stringify(spelling).slice(1, -1))
    expect(text).not.toMatch(/data:image|M7 7/)
    expect([snapshot.pictures, shown(snapshot)]).toEqual([false, expect.stringContaining("[secret:password]")])
  })

  it.each([
    ["elements", "Zq9Kv7Tr0ub4dor", `for (const part of value.match(/.{1,6}/g)) add("button", { textContent: part })`],
    [
      "boxes",
      "Zq9Kv7Tr0ub4dor",
      `for (const part of value.match(/.{1,4}/g)) { add("input", { value: part }); add("i", { textContent: "and" }) }`,
    ],
    [
      "boxes, and short",
      "Zq9K",
      `add("b", { textContent: "Code" }); for (const part of value) add("div", { textContent: part })`,
    ],
  ])("is a secret that is split across %s", async (_, password, script) => {
    const { snapshot, text } = await on(spread(script), typing, { secrets: { password } })
    expect(shown(snapshot).replaceAll("and", "")).toMatch(/^Word•{8}(Code)?\[secret:password\]$/)
    expect(text).not.toMatch(/Zq9|Tr0u/)
  })

  it.each([
    ["fill", "<input id=card>", "value"],
    ["type", "<input id=card>", "value"],
    ["fill", "<div id=card contenteditable></div>", "textContent"],
  ])("is what a secret was entered into, by %s in %s, and its regrouped echo", async (op, field, property) => {
    const page = `${field}<input id=note><p id=echo></p><script>card.oninput = () => {
      const digits = card.${property}.replace(/\\D/g, "")
      echo.textContent = digits.replace(/\\d{4}(?=.)/g, "$&-")
      if (digits.length === 16) card.${property} = digits.slice(0, 12).replace(/\\d{4}/g, "$&|")
    }</script>`
    const ops = [
      { op, target: { css: "#card" }, value: "${{ input.password }}", expect: { css: "#echo" } },
      fill({ css: "#note" }, "Kept"),
      MISSING,
    ]
    const { snapshot } = await on(page, ops, { secrets: { password: "4929173652840917" } })
    expect(shown(snapshot)).toBe("••••••••Kept[secret:password]")
  })

  it("is a huge attribute, and the end of a huge page", async () => {
    const { snapshot } = await on(
      `<p data-state="${"x".repeat(9e6)}">${`<i class="${"x".repeat(1e5)}">a</i>`.repeat(90)}`,
      [{ op: "waitFor", url: "/x", timeout: 0 }],
    )
    expect([snapshot.cut, snapshot.document.nodes.filter(({ tag }) => tag === "i").length]).toEqual([true, 83])
  })
})
