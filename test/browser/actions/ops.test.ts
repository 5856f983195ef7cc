import { describe, expect, it } from "vitest"
import { button, click, fill, NOW, open, POST, read, useBrowser } from "../../support/browser.js"

const { on, across, task } = useBrowser()

const logged = async (html, ...ops) => {
  const { posts, code } = await on(POST + html, ...ops)
  return code ?? posts.map((post) => post.replace("/log ", "")).join()
}

describe("fill and type", () => {
  it("fill replaces, in fields and in editable content", async () => {
    const html = `<textarea>old</textarea><div contenteditable>old</div>`
    const { output } = await on(
      html,
      fill({ css: "textarea" }, "a\nb"),
      fill({ css: "div" }, "<b>c</b>"),
      read("textarea", { as: "area", type: "raw" }),
      read("div"),
    )
    expect(output).toEqual({ area: "a\nb", value: "<b>c</b>" })
  })

  it("fill refuses a value that the field would cut short", async () =>
    expect(await logged(`<input maxlength="3">`, fill({ css: "input" }, "1234"))).toBe("value_rejected"))

  it.each([
    `<input disabled>`,
    `<input readonly>`,
    `<input><dialog><input id="d" hidden></dialog><script>document.querySelector("dialog").showModal()</script>`,
  ])("fill does not pretend to have filled %s", async (html) =>
    expect(await logged(html, fill({ css: "input" }, "x", { timeout: 300 }))).toBe("not_actionable"),
  )

  const mask = (blanks) => `<input id=f value="${blanks}" onkeypress="
    const at = value.slice(selectionStart).search(/[${blanks.match(/[_#a-z]/g).join("")}]/) + selectionStart
    if (at >= selectionStart) setRangeText(event.key, at, at + 1, 'end')
    return false">`

  it.each([
    [mask("+1 (__) __"), "1234", "+1 (12) 34"],
    [mask("dd/mm/yy"), "010226", "01/02/26"],
    [mask("##-##"), "1234", "value_rejected"],
    [`<input id=f value="snake_">`, "case", "snake_case"],
    [`<input id=f type=date>`, "03152026", "2026-03-15"],
  ])("type enters its text or stops, in %s", async (html, value, expected) => {
    const typed = await on(html, { op: "type", target: { css: "#f" }, value }, read("#f"))
    expect(typed.code ?? typed.value).toBe(expected)
  })

  it.each([
    { op: "fill", value: "x" },
    { op: "type", value: "x" },
    { op: "press", key: "x" },
  ])("$op sends no key to a pop-up that traps the focus", async (op) => {
    const html = `${POST}<input id=mine><div role=dialog><input id=its oninput="post('its')"></div>
        <script>addEventListener("focusin", () => its.focus())</script>`
    const { code, posts } = await on(html, { ...op, target: { css: "#mine" }, timeout: 300 })
    expect([code, posts]).toEqual(["not_actionable", []])
  })

  it.each([
    `<input id="f" value="ab">`,
    `<input id="f" type="email" value="ab">`,
    `<textarea id="f">ab</textarea>`,
    `<div id="f" contenteditable>ab</div>`,
  ])("type goes on at the end of %s", async (html) =>
    expect((await on(html, { op: "type", target: { css: "#f" }, value: "cd" }, read("#f"))).value).toBe("abcd"),
  )

  it("type waits for what the focus sets up", async () => {
    const html = `<input id="f"><script>f.onfocus = () => setTimeout(() => { f.onkeydown = (event) => post(event.key) }, 200)</script>`
    expect(await logged(html, { op: "type", target: { css: "#f" }, value: "x" })).toBe("x")
  })

  it("press goes to its target, or to where the focus is", async () => {
    const html = `<input id="a"><input id="b"><script>onkeydown = (event) => post(event.target.id + event.key)</script>`
    expect(
      await logged(html, { op: "press", target: { css: "#b" }, key: "Escape" }, { op: "press", key: "Enter" }),
    ).toBe("bEscape,bEnter")
  })
})

describe("the pointer", () => {
  it("clicks with a button, a count and modifiers", async () => {
    const html = `<p ondblclick="post('twice ' + event.shiftKey)" oncontextmenu="post('right')">Go</p>`
    expect(
      await logged(
        html,
        click({ text: "Go" }, { count: 2, modifiers: ["Shift"] }),
        click({ text: "Go" }, { button: "right" }),
      ),
    ).toBe("twice true,right")
  })

  it("names what covers an element, and begins no commit", async () => {
    const result = await on(
      `<button>Go</button><aside style="position:fixed;inset:0"></aside>`,
      click(button("Go"), { timeout: 1000 }),
    )
    expect(result).toMatchObject({
      code: "not_actionable",
      message: expect.stringContaining("<aside> covers it"),
      commits: 0,
    })
  })

  it("hovers to open a menu", async () => {
    const html = `<style>nav button { display: none } nav:hover button { display: block }</style><nav><b>Menu</b><button onclick="post('in')">Item</button></nav>`
    expect(await logged(html, { op: "hover", target: { text: "Menu" } }, click(button("Item")))).toBe("in")
  })

  it.each([undefined, { css: "#end" }])("scrolls to %j, and waits for what that loads", async (target) => {
    const html = `<div style="height:5000px"></div><p id="end">End</p><script>new IntersectionObserver(([seen]) => seen.isIntersecting && post("seen")).observe(end)</script>`
    expect(await logged(html, { op: "scroll", target })).toBe("seen")
  })

  it.each([
    [
      "HTML5",
      `card.draggable = true; card.ondragstart = (event) => event.dataTransfer.setData("text", "card"); bin.ondragover = (event) => event.preventDefault(); bin.ondrop = () => post("dropped")`,
    ],
    [
      "pointer",
      `let moves = 0; onpointermove = (event) => { moves += event.buttons }; bin.onpointerup = () => moves > 3 && post("dropped")`,
    ],
  ])("drags the %s way, also to a place far down", async (_, code) => {
    const html = `<p id="card" style="user-select:none">Card</p><div id="bin" style="margin-top:2000px;height:80px">Bin</div><script>${code}</script>`
    expect(await logged(html, { op: "drag", target: { text: "Card" }, to: { text: "Bin" } })).toBe("dropped")
  })
})

describe("check", () => {
  const check = (more = {}) => ({ op: "check", target: { label: "Agree" }, ...more })
  const box = (attributes) =>
    `<label><input type="checkbox" onchange="post(this.checked)" ${attributes}><span>Agree</span></label>`
  it.each([
    ["sets a box", box(""), check(), "true"],
    ["leaves one that is set", box("checked"), check(), ""],
    ["clears one", box("checked"), check({ checked: false }), "false"],
    ["reaches one hidden behind its label", box("hidden"), check(), "true"],
    [
      "sets a switch",
      `<div role="switch" aria-checked="false" aria-label="Agree" onclick="post(this.ariaChecked = true)">o</div>`,
      check(),
      "true",
    ],
    ["fails where the page undoes it", box(`onclick="return false"`), check(), "value_rejected"],
  ])("%s", async (_, html, op, wanted) => expect(await logged(html, op)).toBe(wanted))
})

describe("select", () => {
  const html = `<select multiple onchange="post([...this.selectedOptions].map((o) => o.value).join('+'))"><option value="2">1<option value="1">One<option value="a">Same<option value="b">Same</select>`
  it.each([
    ["One", "1"],
    ["1", "2"],
    [["a", "One"], "1+a"],
    ["Same", "locator_ambiguous"],
    ["Two", "locator_missing"],
  ])("%j gives %s", async (value, wanted) =>
    expect(await logged(html, { op: "select", target: { css: "select" }, value, ...NOW })).toBe(wanted),
  )
})

describe("a dialog", () => {
  const asks = (call) => `<button onclick="post(${call})">Go</button>`
  it.each([
    ["confirm('Sure?')", "accept", "true"],
    ["confirm('Sure?')", "dismiss", "false"],
    ["prompt('Name?')", { text: "Ada" }, "Ada"],
    ["alert('Hi') || 'on'", undefined, "on"],
    ["confirm('Sure?')", undefined, "dialog_unexpected"],
  ])("%s with %j gives %s", async (call, dialog, wanted) =>
    expect(await logged(asks(call), click(button("Go"), { dialog }))).toBe(wanted),
  )
})

describe("pages", () => {
  const site = (opener) => ({
    "/": `<h1>Main</h1>${opener}`,
    "/pop": { body: `<h1>Pop</h1><button onclick="window.close()">Done</button>`, delay: 300 },
  })
  const LINK = `<a href="/pop" target="_blank">Open</a>`
  it("a page that an op opens is the active one until it is closed", async () => {
    const { output } = await on(
      site(LINK),
      click({ text: "Open" }),
      read("h1", { as: "first" }),
      { op: "close" },
      read("h1"),
    )
    expect(output).toEqual({ first: "Pop", value: "Main" })
  })

  it("one that closes itself hands back to its opener", async () =>
    expect(
      (await across(site(LINK), site(LINK), click({ text: "Open" }), click(button("Done")), read("h1"))).value,
    ).toBe("Main"))

  it("one that did not open while recording is ignored", async () =>
    expect(
      (
        await across(
          site("<a href='#'>Open</a>"),
          site(`<a href="#" onclick="window.open('/pop')">Open</a>`),
          click({ text: "Open" }),
          read("h1"),
        )
      ).value,
    ).toBe("Main"))

  it("one that opened while recording must open", async () =>
    expect(
      (await across(site(LINK), site("<a href='#'>Open</a>"), click({ text: "Open" }, { timeout: 2500 }), read("h1")))
        .code,
    ).toBe("page_missing"))

  it("see the locale, the time zone and the viewport of their Recording", async () => {
    const after = `<p id="p"></p><script>p.textContent = [navigator.language, Intl.DateTimeFormat().resolvedOptions().timeZone, innerWidth]</script>`
    expect((await on(after, read("p"))).value).toBe("en-US,UTC,1280")
    const page = { locale: "de-DE", timezone: "asia/tokyo", viewport: { width: 400, height: 700 } }
    expect((await task({ after, page, ops: [open, read("p")] })).value).toBe("de-DE,Asia/Tokyo,400")
  })
})

describe("conditions", () => {
  it("waitFor sees an element come and go, and an address", async () => {
    const html = `<p id="busy">Busy</p><script>setTimeout(() => { busy.outerHTML = "<b>Ready</b>"; history.pushState(0, "", "/orders/7?ok") }, 1300)</script>`
    const ops = [
      { op: "waitFor", target: { text: "Busy" }, state: "hidden" },
      { op: "waitFor", target: { text: "Ready" }, ...NOW },
      { op: "waitFor", url: "**/{orders,carts}/*", ...NOW },
    ]
    expect((await on(html, ...ops)).output).toEqual({})
  })

  it.each([{ target: { text: "Busy" }, state: "hidden" }, { url: "**/done" }])("waitFor %j times out", async (wait) =>
    expect((await on("<p>Busy</p>", { op: "waitFor", ...wait, ...NOW })).code).toBe("wait_timeout"),
  )

  it("dismiss clears a banner that took the focus, before a bare key press", async () => {
    const html = `<input id="f" onkeydown="post(event.key)" oninput="bar.hidden = false; ok.focus()"><div id="bar" hidden><button id="ok" onclick="bar.hidden = true">OK</button></div>`
    expect(
      await logged(html, { op: "dismiss", target: button("OK") }, fill({ css: "#f" }, "x"), {
        op: "press",
        key: "Enter",
      }),
    ).toBe("Enter")
  })

  it("dismiss clears one that comes while a click is waiting", async () => {
    const html = `<button id="go" disabled onclick="post('go')">Go</button><div id="bar" hidden style="position:fixed;inset:0"><button onclick="bar.hidden = true">OK</button></div>
      <script>setTimeout(() => { bar.hidden = go.disabled = false }, 1500)</script>`
    expect(await logged(html, { op: "dismiss", target: button("OK") }, click(button("Go")))).toBe("go")
  })

  it("failIf fails with the site's words, even where they pass", async () => {
    const html = `<button onclick="e.hidden = false; setTimeout(() => { e.hidden = true }, 900)">Go</button><p id="e" role="alert" hidden>Card declined.</p>`
    expect(await on(html, { op: "failIf", target: { role: "alert" } }, click(button("Go")))).toMatchObject({
      code: "page_error",
      message: "Card declined.",
    })
  })
})

describe("extract", () => {
  it.each([
    [
      "text as it is shown",
      `<div id="v"><p>One <i hidden>x</i>\n two</p><p style="text-transform:uppercase">three</p><script>1</script></div>`,
      {},
      "One two THREE",
    ],
    ["raw text", `<pre id="v">a  b\n c</pre>`, { type: "raw" }, "a  b\n c"],
    ["a control's current value", `<input id="v" value="old"><script>v.value = "new"</script>`, {}, "new"],
    ["a box's state", `<input id="v" type="checkbox">`, {}, "false"],
    ["an option's label", `<select id="v"><option value="s">Small</select>`, {}, "Small"],
    [
      "an address, from the page's base",
      `<base href="https://shop.test/a/"><a id="v" href="b?c">x</a>`,
      { attribute: "href", type: "url" },
      "https://shop.test/a/b?c",
    ],
    ["a pattern's first group", `<p id="v">Order A-17 sent</p>`, { pattern: "A-(\\d+)", type: "number" }, 17],
    ["a number in the page's language", `<html lang="de"><p id="v">1.250</p>`, { type: "number" }, 1250],
    ["a date in the page's language", `<html lang="en-GB"><p id="v">03/04/2026</p>`, { type: "date" }, "2026-04-03"],
  ])("reads %s", async (_, html, more, wanted) => expect((await on(html, read("#v", more))).value).toEqual(wanted))

  it.each([
    [`<s>$80</s> $59`, 59],
    [`<span style="text-decoration:line-through">$80</span> $59`, 59],
    [`$1,299<sup>95</sup>`, 1299.95],
    [`1.299<small>95</small> €`, 1299.95],
    [`<span style="display:flex"><b>$</b><b>19</b><b style="font-size:9px">99</b></span>`, 19.99],
    [`€19<sup>1</sup>`, 19],
    [`<del>$80</del>`, undefined],
  ])("reads the money %s as %s", async (html, amount) =>
    expect((await on(`<p id="v">${html}</p>`, read("#v", { type: "money" }))).value?.amount).toBe(amount),
  )

  it.each([{ attribute: "title" }, { type: "number" }, { type: "url" }, { pattern: "\\d" }, { pattern: "^(a+)+$" }])(
    "gives no value for %j, but stops",
    async (more) => expect((await on(`<p>${"a".repeat(40)}!</p>`, read("p", more))).code).toBe("extract_invalid"),
  )
})

it.each([
  [
    "typing is cut short",
    `<input maxlength="3">`,
    { op: "type", target: { css: "input" }, value: "12345" },
    "value_rejected",
  ],
  [
    "the page undoes a choice",
    `<select onchange="value = 'S'"><option>S<option>M</select>`,
    { op: "select", target: { css: "select" }, value: "M" },
    "value_rejected",
  ],
  [
    "the browser will not send a form",
    `<form><input required name="n"><button>Go</button></form>`,
    click(button("Go")),
    "form_invalid",
  ],
])("an op fails where %s", async (_, html, op, code) => expect(await logged(html, op)).toBe(code))

it("a pop-up that has closed itself hides no later failure", async () => {
  const pages = {
    "/": `<a href="/pop" target="_blank">Open</a><input type="checkbox" onclick="return false">`,
    "/pop": `<button onclick="window.close()">Done</button>`,
  }
  expect(
    (await on(pages, click({ text: "Open" }), click(button("Done")), { op: "check", target: { css: "input" } })).code,
  ).toBe("value_rejected")
})

it("a click that the page moves from under the pointer lands on nothing else, and is made again", async () => {
  const html = `${POST}<button id=a onclick="post('wanted')">Save</button><button id=b onclick="post('other')">Drop</button>
    <script>a.addEventListener("pointerover", () => a.before(b), { once: true })</script>`
  expect((await on(html, click(button("Save"), { commit: false }))).posts).toEqual(["/log wanted"])
})

it("a selector that is not valid is said to be so, whatever words it has", async () => {
  expect((await on("<p>", click({ css: "#navigation >" }))).code).toBe("target_invalid")
})

it("a glob's /**/ may stand for no segment, and a waitFor may be marked as a commit", async () => {
  const ops = [
    { op: "navigate", url: "/done" },
    { op: "waitFor", url: "/**/done", commit: true },
  ]
  expect(await task({ after: { "/done": "<p>" }, ops })).toMatchObject({ output: {}, commits: 1 })
})

it("a form is read whole, whatever its fields are called", async () => {
  const html = "<div><form>Ann <input name=firstChild><input name=nextSibling> Bob</form><p>Cy</p></div>"
  expect((await on(html, read("div"))).value).toBe("Ann Bob Cy")
})
