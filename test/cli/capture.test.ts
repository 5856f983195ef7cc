import { expect, it } from "vitest"
import { button, readValue, startBrowser, useCapture, withoutEvidence } from "../support/capture.js"
import { deadOrigin, serve } from "../support/site.js"
import { workspace } from "../support/workspace.js"

const { shared } = useCapture()

const PAGES = {
  "/": `<form action=/find><input name=q aria-label=Search><input type=password aria-label=Password></form>`,
  "/find": ({ query }) => `<p>Length: <b id=length>${query.get("q").length}</b>`,
}

const begin = async (more = [], { endpoint, pageAt } = shared, space = workspace()) => {
  const site = await serve(PAGES)
  const args = ["record", "t", "--url", site.origin, "--browser", endpoint, "--json", ...more]
  const { child, ended } = space.start(args, { env: { DISPLAY: "" } })
  const page = await pageAt(site.origin)
  const result = ended.then((end) => ({ ...end, ...JSON.parse(end.stdout) }))
  return { space, child, page, result, saved: () => JSON.parse(space.read("recordings/t.json")) }
}

it("Finish saves a Tool that runs with other inputs, and whose ops record again to the same digest", async () => {
  const { space, page, result, saved } = await begin(["--input", "query=lamp"])
  await page.getByLabel("Search").pressSequentially("lamp")
  await page.goto(new URL("/find?q=lamp", page.url()).href)
  await readValue(page, page.locator("b"), "length", "number")
  await button(page, "Finish").click()
  const { exit, digest } = await result
  expect(exit).toBe(0)
  expect((await space.json("run browser:t --input query=keyboard")).output).toEqual({ length: 8 })
  space.write("ops.json", withoutEvidence(saved()))
  expect((await space.json("record t --ops ops.json --input query=lamp")).digest).toBe(digest)
})

it.each([
  ["closing the page", ({ page }) => page.close()],
  ["Ctrl-C", ({ child }) => child.kill("SIGINT")],
])("%s saves a password that is still being typed, as a secret", async (_, end) => {
  const sitting = await begin()
  await sitting.page.getByLabel("Password").pressSequentially("half-typ")
  await end(sitting)
  const { exit, stdout, stderr } = await sitting.result
  expect([exit, sitting.saved().ops[1].value]).toEqual([0, "${{ input.password }}"])
  expect([stdout, stderr, ...sitting.space.list().map(sitting.space.read)].join()).not.toContain("half-typ")
  expect(shared.person.isConnected()).toBe(true)
})

it("a browser that ends loses nothing, nor does a version that is taken, nor doing nothing", async () => {
  const own = await startBrowser()
  const first = await begin([], own)
  await first.page.getByLabel("Search").fill("a")
  await own.stop()
  expect((await first.result).warnings.map(({ code }) => code)).toEqual(["record.browser_lost"])
  const before = first.saved()
  expect(before.ops[1].value).toBe("a")

  const second = await begin(["--tool-version", "1.0.0"], shared, first.space)
  await second.page.getByLabel("Search").fill("b")
  await second.page.close()
  expect((await second.result).diagnostic.hint).toContain(".browserflow/t.ops.json")
  expect(first.space.read(".browserflow/t.ops.json")).toContain('"b"')

  const third = await begin([], shared, first.space)
  await button(third.page, "Finish").click()
  expect([(await third.result).diagnostic.code, third.saved()]).toEqual(["record.nothing_done", before])
})

it("says why it cannot start", async () => {
  const space = workspace()
  const record = (args) =>
    space.json(`record t ${args}`, { env: { DISPLAY: "", WAYLAND_DISPLAY: "", BROWSERFLOW_BROWSER: "" } })
  const url = `--url ${await deadOrigin()}`
  for (const [args, exit, words] of [
    ...(process.platform === "linux" ? [[url, 2, /no display.*--ops/s]] : []),
    [`${url} --ops ops.json`, 2, /only one of --url/],
    ["--url shop.example", 2, /http or https/],
    [`${url} --browser ${shared.endpoint} --input query`, 2, /no example/],
    [`${url} --browser ${shared.endpoint}`, 1, /refused/i],
  ]) {
    expect(await record(args), args).toMatchObject({ exit, stderr: expect.stringMatching(words) })
  }
})
