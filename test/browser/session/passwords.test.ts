import { expect, it } from "vitest"
import { findExecutable } from "../../../src/browser/launch/Executable.js"
import { button, click, read, useBrowser } from "../../support/browser.js"
import { useCapture } from "../../support/capture.js"
import { serve } from "../../support/site.js"
import { workspace } from "../../support/workspace.js"

/** The headless shell has no prompt for a password, and a full Chrome must not be left waiting at one. */
const { task } = useBrowser({ browser: findExecutable(true) })
const { captured } = useCapture()

const PASSWORD = "p@ss: wörd/1234"
const CHALLENGE = { status: 401, headers: { "www-authenticate": 'Basic realm="Office"' }, body: "Who are you?" }
const guarded = (reply) => (request) =>
  request.headers.authorization === `Basic ${Buffer.from(`clerk:${PASSWORD}`).toString("base64")}` ? reply : CHALLENGE

const PAGES = {
  "/app/": guarded(`<b id=count>0</b> <a href=/files/a.txt target=_blank>File</a> <a href=/tab/ target=_blank>Tab</a>
    <button onclick="fetch('/api/save', { method: 'POST' }).then((reply) => (count.textContent = reply.ok && 'Saved'))">Save</button>
    <script>fetch("/api2/count").then((reply) => reply.json()).then((value) => (count.textContent = value))</script>`),
  "/api2/count": guarded({ json: 23 }),
  // Slow enough for a second sending to be told from the first.
  "/api/save": (request) => ({ ...guarded({ json: {} })(request), delay: 200 }),
  "/tab/": guarded("<p>In a tab</p>"),
  "/files/a.txt": guarded({ headers: { "content-type": "text/plain" }, body: "abc" }),
}
const enter = { op: "navigate", url: "http://clerk:${{ input.password }}@HOST/app/" }
const secrets = { password: PASSWORD }
const run = (...ops) => task({ before: PAGES, after: PAGES, secrets, ops: [enter, ...ops] })

it.each([
  ["the page's own requests", [read("#count")], "23"],
  ["a new tab", [click({ text: "Tab" }), read("p")], "In a tab"],
  ["a commit", [click(button("Save")), read("#count")], "Saved"],
  ["a download by a click", [{ op: "download", as: "value", target: { text: "File" } }], { size: 3 }],
  ["a download by its address", [{ op: "download", as: "value", url: "/files/a.txt" }], { size: 3 }],
])("a password in an address serves %s", async (_, ops, value) => {
  const ran = await run(...ops)
  expect(ran, ran.message).toMatchObject({ value })
})

it("a write takes it along, and so is sent once", async () => {
  expect(await run(click(button("Save")))).toMatchObject({ code: undefined, posts: ["/api/save"] })
})

it("it goes to no other origin, though a redirect, a frame or a picture leads there", async () => {
  const elsewhere = await serve({ "/": CHALLENGE })
  const after = {
    "/app/": guarded(`<iframe src=${elsewhere.origin}></iframe><img src=${elsewhere.origin}><a href=/away>Go</a>`),
    "/away": guarded({ status: 302, headers: { location: elsewhere.origin } }),
  }
  const { status, message } = await task({ after, secrets, ops: [enter, click({ text: "Go" })] })
  expect(status, message).toBe(401)
  expect(new Set(elsewhere.requests.map(({ headers }) => headers.authorization))).toEqual(new Set([undefined]))
})

it("a wrong one is tried once, and a missing one is explained", async () => {
  const refusal = { code: "http_status", status: 401, hint: expect.stringContaining("USER:${{ input.password }}@") }
  const wrong = await task({ after: PAGES, secrets: { password: "not-the-one" }, ops: [enter] })
  expect(wrong).toMatchObject(refusal)
  expect(wrong.site.requests.filter(({ path, headers }) => path === "/app/" && headers.authorization)).toHaveLength(1)
  expect(await task({ after: PAGES, ops: [{ op: "navigate", url: "/app/" }] })).toMatchObject(refusal)
})

it("recording by hand starts from such an address", async () => {
  const act = (page) => page.getByText("23").waitFor()
  const user = "clerk:${{ input.password }}@"
  const { recording, runWith } = await captured(PAGES, act, { secrets, user, path: "/app/" })
  expect(recording.ops).toMatchObject([{ op: "navigate", url: expect.stringContaining(user) }])
  expect((await runWith()).output).toEqual({})
})

it("a recorded login may be nothing more, and no file holds it", async () => {
  const site = await serve(PAGES)
  const space = workspace({
    "login.json": [{ ...enter, url: enter.url.replace("HOST", new URL(site.origin).host) }],
    "task.json": [{ op: "navigate", url: `${site.origin}/app/` }, read("#count")],
  })
  const json = (line) => space.json(line, { env: { BROWSERFLOW_SECRET_PASSWORD: PASSWORD } })
  await json("record office --ops login.json --secret password")
  await json("record task --ops task.json --login office")
  const { output, stderr } = await json("run task")
  expect(output, stderr).toEqual({ value: "23" })
  expect(space.list().map(space.read).join()).not.toMatch(/1234"|1234@|Y2xlcms6/)
})
