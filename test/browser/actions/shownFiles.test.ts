import { describe, expect, it } from "vitest"
import { findExecutable } from "../../../src/browser/launch/Executable.js"
import { read, useBrowser } from "../../support/browser.js"
import { useCapture } from "../../support/capture.js"

/** The headless shell has no viewer, and saves every PDF by itself. */
const browser = findExecutable(true)
const { on } = useBrowser({ browser })
const { captured } = useCapture(browser)

const PDF = "%PDF-1.4 é"
const FILES = {
  "/bill": {
    headers: { "content-type": "application/pdf", "content-disposition": 'inline; filename="Bill 7.pdf"' },
    body: PDF,
  },
  "/go": { status: 302, headers: { location: "/bill" } },
  "/worker.js": {
    headers: { "content-type": "text/javascript" },
    body: "onactivate = (event) => event.waitUntil(clients.claim()); onfetch = (event) => event.respondWith(fetch(event.request))",
  },
}
const WORKER = `<script>navigator.serviceWorker.register("/worker.js")</script>`
const BLOB = `window.URL.createObjectURL(new Blob(['${PDF}'], { type: 'application/pdf' }))`
const get = { op: "download", as: "file", target: { text: "Get" } }

describe("a PDF that a full Chrome would show is saved, with one request, and the task goes on", () => {
  it.each([
    ["a link", "<a href=/bill>Get</a>"],
    ["a link that is redirected, in a new tab", "<a href=/go target=_blank>Get</a>"],
    ["a form, in a new tab", "<form method=post action=/bill target=_blank><button>Get</button></form>"],
    ["a script's window", `<button onclick="window.open('/bill')">Get</button>`],
    ["a frame", "<a href=/bill target=view>Get</a><iframe name=view></iframe>"],
    ["a link that a service worker passes on", `<a href=/bill>Get</a>${WORKER}`],
    ["a new tab that a service worker passes on", `<a href=/bill target=_blank>Get</a>${WORKER}`],
  ])("from %s", async (_, html) => {
    const { output, message, space, site } = await on({ ...FILES, "/": `<h1>Bills</h1>${html}` }, get, read("h1"))
    expect(output, message).toMatchObject({ file: { name: "Bill 7.pdf" }, value: "Bills" })
    expect(space.read(output.file.path)).toBe(PDF)
    expect(site.requests.filter(({ path }) => path === "/bill")).toHaveLength(1)
  })

  it.each([
    ["a new tab", `window.open(${BLOB})`],
    ["a tab that was opened blank", `const tab = window.open(); setTimeout(() => (tab.location = ${BLOB}), 300)`],
    ["its own place", `location = ${BLOB}`],
    ["a frame", `view.location = ${BLOB}`],
  ])("where the page makes it, and shows it in %s", async (_, script) => {
    const page = `<h1>Bills</h1><button onclick="${script}">Get</button><iframe name=view></iframe>`
    const { output, message, space } = await on(page, get, read("h1"))
    expect(output, message).toMatchObject({ file: { name: expect.stringMatching(/\.pdf$/) }, value: "Bills" })
    expect(space.read(output.file.path)).toBe(PDF)
  })

  it("from its address, behind a service worker", async () => {
    const { output, message } = await on({ ...FILES, "/": WORKER }, { op: "download", as: "file", url: "/bill" })
    expect(output?.file.name, message).toBe("Bill 7.pdf")
  })
})

it("a page is still shown on the way to a file, and so is a file after the op", async () => {
  const pages = {
    "/": "<a href=/wait>Get</a>",
    "/wait": `<a href=/note>Note</a><script>location = "/a.png"</script>`,
    "/a.png": { headers: { "content-type": "image/png" }, body: "PNG" },
    "/note": { headers: { "content-type": "text/plain" }, body: "Thanks" },
  }
  const { output, message } = await on(pages, get, { op: "click", target: { text: "Note" } }, read("pre"))
  expect(output, message).toMatchObject({ file: { name: "a.png", size: 3 }, value: "Thanks" })
})

it.each([
  ["a link", "<a href=/bill>Get</a>"],
  ["a new tab", "<a href=/bill target=_blank>Get</a>"],
  ["a file that the page makes", `<button onclick="window.open(${BLOB})">Get</button>`],
])("by hand, a click for a PDF is a download: %s", async (_, html) => {
  const act = async (page) => {
    await page.getByText("Get").click()
    await page
      .getByRole("toolbar", { name: "browserflow" })
      .getByText(/download/)
      .first()
      .waitFor({ state: "attached" })
  }
  const { ops, runWith } = await captured({ ...FILES, "/": html }, act, { isRepeatable: false })
  expect(ops).toMatchObject([{ op: "download" }])
  expect(Object.values((await runWith()).output)).toMatchObject([{ size: Buffer.byteLength(PDF) }])
})
