import { describe, expect, it } from "vitest"
import { button, click, NOW, open, read, useBrowser } from "../../support/browser.js"

const { on, task } = useBrowser()

const idOf = (html, target) => on(html, read(target, { attribute: "id", ...NOW }))

const SHADOW = `<x-card><b slot="title" id="slotted">Hello</b></x-card><script>
  customElements.define("x-card", class extends HTMLElement { connectedCallback() {
    this.attachShadow({ mode: "open" }).innerHTML = '<h2 id="title"><slot name="title"></slot> there</h2><p class="note" id="note">Inside</p>' } })</script>`

describe("a target finds", () => {
  it.each([
    ["a role and a name", `<a href="/">Go</a><button id="it">Go</button>`, button("Go")],
    ["a name alone", `<table><tr><td><a id="it" href="/">Go</a></table>`, { name: "Go" }],
    [
      "a password field as a textbox",
      `<label>Key <input id="it" type="password"></label>`,
      { role: "textbox", name: "Key" },
    ],
    ["a label that wraps a select", `<label>Size <select id="it"><option>S</select></label>`, { label: "Size" }],
    ["an ARIA label", `<input id="it" aria-label="Find">`, { label: "Find" }],
    ["a placeholder", `<input placeholder="Name here"><input id="it" placeholder="Name">`, { placeholder: "Name" }],
    [
      "the innermost element with a whole text",
      `<p>Total due</p><div><b id="it"> Total\n</b></div>`,
      { text: "Total" },
    ],
    [
      "a text in the letter case of the screen",
      `<p id="it" style="text-transform:uppercase">Sale</p>`,
      { text: "SALE" },
    ],
    [
      "a name in the letter case of the screen",
      `<button id="it"><span style="text-transform:uppercase">Save</span></button>`,
      button("SAVE"),
    ],
    [
      "a name beside an icon font's glyph",
      `<style>button::before{content:"\\e901"}</style><button id="it">Save</button>`,
      button("Save"),
    ],
    ["a text with its accents composed another way", `<p id="it">Caf\u00e9</p>`, { text: "Cafe\u0301" }],
    ["a text with a soft hyphen", `<p id="it">Ship&shy;ping</p>`, { text: "Shipping" }],
    ["the text of an input that is a button", `<input id="it" type="submit" value="Send">`, { text: "Send" }],
    ["a test id", `<p id="it" data-testid="total">1</p>`, { testId: "total" }],
    ["an XPath inside another target", `<b>1</b><p><b id="it">2</b></p>`, { xpath: "//b", within: { css: "p" } }],
    [
      "the first alternative that matches",
      `<i>1</i><b id="it">2</b>`,
      { anyOf: [{ css: "u" }, { css: "b" }, { css: "i" }] },
    ],
    ["a part of a text with hasText", `<p>Red pen</p><p id="it">Blue pen</p>`, { css: "p", hasText: "Blue" }],
    [
      "an item by the text beside its button",
      `<li>Nut 1 <button>Drop</button><li id="it">Nut <button>Drop</button>`,
      { css: "li", has: { text: "Nut" } },
    ],
    ["the last match", `<p>1</p><p id="it">2</p>`, { css: "p", nth: -1 }],
    ["nth among all containers", `<ul><li>1</ul><ul><li id="it">2</ul>`, { css: "li", within: { css: "ul" }, nth: 1 }],
    [
      "only what is visible",
      `<p hidden>1</p><p style="visibility:hidden">1</p><details><p>1</p></details><p id="it">1</p>`,
      { css: "p" },
    ],
    ["a hidden element when told to", `<p id="it" hidden>1</p>`, { text: "1", hidden: true }],
    ["a container with no box of its own", `<div id="it" style="display:contents"><p>1</p></div>`, { css: "div" }],
    [
      "no role behind a dialog",
      `<div aria-hidden="true"><button>OK</button></div><button id="it">OK</button>`,
      button("OK"),
    ],
  ])("%s", async (_, html, target) => expect((await idOf(html, target)).value).toBe("it"))

  it.each([
    [{ text: "Hello there" }, "title"],
    [{ css: "x-card .note" }, "note"],
    [{ css: "b", within: { role: "heading" } }, "slotted"],
  ])("%j through a shadow root", async (target, id) => expect((await idOf(SHADOW, target)).value).toBe(id))

  it("an element in a frame of another origin, in a frame", async () => {
    const pages = {
      "/": `<iframe title="Outer" src="OTHER/outer"></iframe>`,
      "/outer": `<iframe name="inner" src="/inner"></iframe>`,
      "/inner": "<p>Deep</p>",
    }
    expect((await on(pages, read({ css: "p", frame: { css: "[name=inner]", frame: { name: "Outer" } } }))).value).toBe(
      "Deep",
    )
  })
})

describe("an input stays text", () => {
  const title = `it's "5" ] \\ * $& </a>`
  const html = `<p title="other">no</p><p>yes</p><script>document.querySelectorAll("p")[1].title = ${JSON.stringify(title).replace("</", "<\\/")}</script>`
  it.each([
    { css: `p[title="\${{ input.t }}"]` },
    { css: "p[title=${{ input.t }}]" },
    { xpath: "//p[@title='${{ input.t }}']" },
    { xpath: "//p[@title=${{ input.t }}]" },
  ])("in %j", async (target) =>
    expect((await task({ after: html, ops: [open, read(target, NOW)], inputs: { t: title } })).value).toBe("yes"),
  )

  it("in a URL, and in a pattern", async () => {
    const after = { "/find": ({ query }) => `<p>axb&amp;c=1 7, ${query.get("q").replace("&", "&amp;")} 9</p>` }
    const ops = [{ op: "navigate", url: "/find?q=${{ input.q }}" }, read("p", { pattern: "${{ input.q }} (\\d)" })]
    expect((await task({ after, ops, inputs: { q: "a.b&c=1" } })).value).toBe("9")
  })

  it.each([
    ["/a/${{ input.u }}/b", ".."],
    ["${{ input.u }}", "file:///etc/hostname"],
    ["${{ input.u }}", "javascript:1"],
  ])("and cannot turn %s into another place with %s", async (url, u) =>
    expect((await task({ after: "", ops: [{ op: "navigate", url }], inputs: { u } })).code).toBe("url_invalid"),
  )

  it("as does what an earlier op read", async () => {
    const ops = [
      read("h1", { as: "wanted" }),
      read({ css: "b", within: { css: "p", has: { text: "${{ output.wanted }}" } } }),
    ]
    expect((await on("<h1>B</h1><p><i>A</i><b>1</b><p><i>B</i><b>2</b>", ...ops)).value).toBe("2")
  })
})

describe("a target that fails says", () => {
  it.each([
    ["a name that is close", `<button>Search the shop</button>`, button("Search"), 'button "Search the shop"'],
    ["another role with that name", `<a href="/">Search</a>`, button("Search"), 'link "Search"'],
    ["another letter case", `<label>E-Mail <input></label>`, { label: "email" }, 'textbox "E-Mail"'],
    ["that the match is hidden", `<button hidden>Go</button>`, button("Go"), "(hidden)"],
    [
      "how far a selector got",
      `<div class="result"><b class="cost">1</b></div>`,
      { css: ".result .price" },
      "matches only .result",
    ],
    [
      "that it is outside its container",
      `<form></form><button>Go</button>`,
      { ...button("Go"), within: { css: "form" } },
      'not in css "form"',
    ],
    [
      "that it is in a frame",
      { "/": `<iframe src="/in"></iframe>`, "/in": "<button>Go</button>" },
      button("Go"),
      "a match in the iframe",
    ],
  ])("%s", async (_, html, target, near) => {
    expect(await on(html, click(target, NOW))).toMatchObject({
      code: "locator_missing",
      op: 2,
      message: expect.stringContaining(near),
    })
  })

  it("which elements match, where several do", async () => {
    const { code, message } = await on(
      `<li>Pen <button>Drop</button><li>Ink <button>Drop</button>`,
      click(button("Drop"), NOW),
    )
    expect(code).toBe("locator_ambiguous")
    expect(message).toMatch(/beside "Pen"\n.*beside "Ink"/)
  })

  it("that its selector is not valid", async () =>
    expect((await on("<p>1</p>", read("p:oops(", NOW))).code).toBe("target_invalid"))

  it("nothing where the op is optional", async () =>
    expect((await on("<p>1</p>", read("b", { optional: true, ...NOW }))).output).toEqual({ value: null }))
})

it("matches that read the same are told apart by where they are", async () =>
  expect((await on(`<div id="top"><input></div><div id="end"><input></div>`, read("input", NOW))).message).toMatch(
    /nth 0, in div#top.*\n.*nth 1, in div#end/,
  ))
