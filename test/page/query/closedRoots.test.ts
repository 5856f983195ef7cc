import { describe, expect, it } from "vitest"
import { button, click, fill, open, POST, read, useBrowser } from "../../support/browser.js"
import { useCapture } from "../../support/capture.js"

const { task, on } = useBrowser()
const { captured } = useCapture()

const FORM = `<form method=post action=/readings><label>Reading <input name=reading></label> <button><slot></slot></button></form>`
const declared = (inner, light = "") => `<x-meter><template shadowrootmode=closed>${inner}</template>${light}</x-meter>`

const PAGES = {
  "a script attaches": `<x-meter><b>Send</b></x-meter>
    <script>document.querySelector("x-meter").attachShadow({ mode: "closed" }).innerHTML = "${FORM}"</script>`,
  "the markup declares": declared(FORM, "<b>Send</b>"),
  "the markup declares inside another": declared(declared(FORM, "<b>Send</b>")),
  "a script takes over from the markup": `${declared("", "<b>Send</b>")}
    <script>document.querySelector("x-meter").attachShadow({ mode: "closed" }).innerHTML = "${FORM}"</script>`,
}

describe.each(Object.entries(PAGES))("a closed shadow root that %s", (_, page) => {
  const ops = [fill({ label: "Reading" }, "${{ input.reading }}"), click(button("Send"))]

  it("is filled and clicked, with evidence and without", async () => {
    for (const before of [page, undefined]) {
      const ran = await task({ before, after: page, ops: [open, ...ops], inputs: { reading: ["5120", "5188"] } })
      expect(ran, ran.message).toMatchObject({ code: undefined, posts: ["/readings reading=5188"], postsAtCommit: 0 })
    }
  })

  it("is recorded by hand", async () => {
    const act = async (tab) => {
      await tab.waitForFunction(() => document.querySelector("x-meter").shadowRoot)
      await tab.keyboard.press("Tab")
      await tab.keyboard.type("5120")
      const { x, y } = await tab.evaluate(() => {
        const outer = document.querySelector("x-meter")
        return (outer.querySelector("b") ?? outer.shadowRoot.querySelector("b")).getBoundingClientRect().toJSON()
      })
      await tab.mouse.click(x + 3, y + 3)
      await tab.waitForURL("**/readings")
    }
    const { ops: taken, runWith } = await captured(page, act, { inputs: { reading: "5120" }, isRepeatable: false })
    expect(taken).toMatchObject([{ op: "fill", value: "${{ input.reading }}" }, click(button("Send"))])
    expect((await runWith({ reading: "7" })).posts).toEqual(["/readings reading=7"])
  })
})

it("a list has its rows in declared roots too, though others show at once", async () => {
  const page = `<p>a</p>${declared("<p>b</p>")}<p>c</p>`
  const list = { op: "extract", as: "value", each: { css: "p" }, fields: { name: {} } }
  const { value } = await task({ before: page, after: page, ops: [open, list] })
  expect(value.map(({ name }) => name)).toEqual(["a", "b", "c"])
})

it("attachShadow keeps its other options, and its errors", async () => {
  const page = `${POST}<div id=a></div><p></p><script>
    const { delegatesFocus } = a.attachShadow({ mode: "closed", delegatesFocus: true })
    try { a.attachShadow({ mode: "closed" }) } catch ({ name }) { document.querySelector("p").append(delegatesFocus, " ", name) }
  </script>`
  expect((await on(page, read("p"))).value).toBe("true NotSupportedError")
})
