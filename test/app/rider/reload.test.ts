import { rmSync } from "node:fs"
import { expect, it, onTestFinished, vi } from "vitest"
import { post } from "../../support/runs.js"
import { serve } from "../../support/site.js"
import { workspace } from "../../support/workspace.js"

const schedule = { cron: "* * * * * *" }

const riding = async (pages = {}) => {
  const [site, space] = [await serve(pages), workspace()]
  let said = ""
  const until = (condition) => vi.waitUntil(condition, { timeout: 60_000 })
  return {
    site,
    space,
    start: (...files) => {
      const { child } = space.start(["rider", ...files])
      child.stderr.on("data", (chunk) => {
        said += chunk
      })
      onTestFinished(() => child.kill("SIGKILL"))
    },
    says: (text) => until(() => said.includes(text)),
    posts: (text) => until(() => site.posts.includes(`/ ${text}`)),
    flow: (name, text, more) => ({ name, schedule, steps: [post("a", `${site.origin}/`, text)], ...more }),
  }
}

it("a Rider follows its Flow's file, the Flow that it uses, and the watches, through a mistake", async () => {
  const { space, start, says, posts, flow, site } = await riding()
  space.write("f.json", flow("f", "first"))
  space.write("watches/w.yaml", "steps: [")
  start("f.json")
  await Promise.all([says("w is not run for now"), posts("first")])
  space.write("f.json", { name: "f", schedule, steps: [{ id: "a", use: "inner.json" }] })
  space.write("watches/w.yaml", flow("w", "watch"))
  await Promise.all([says("f.json is not run for now"), posts("watch")])
  space.write("inner.json", flow("inner", "second"))
  await posts("second")
  space.write("watches/w.yaml", flow("w", "while paused", { schedule: { ...schedule, paused: true } }))
  await says("w: paused.")
  space.write("inner.json", flow("inner", "third"))
  await posts("third")
  rmSync(space.path("watches/w.yaml"))
  await says("w: removed.")
  expect(site.posts).not.toContain("/ while paused")
})

it.each(["f.ts", "f.mjs"])("a Rider reads %s again", async (file) => {
  const { space, start, posts, site } = await riding()
  const write = (body) =>
    space.write(
      file,
      `import { Flow } from "browserflow"
      import { http } from "browserflow/http"
      export default Flow.make("f", { schedule: ${JSON.stringify(schedule)} })
        .step("a", http.post.with(() => ({ url: "${site.origin}/", body: "${body}" })))`,
    )
  write("first")
  start(file)
  await posts("first")
  write("second")
  await posts("second")
  expect(site.posts.at(-1)).toBe("/ second")
})

it("a Rider takes up a Recording's new version", async () => {
  const { space, start, posts, flow, site } = await riding({ "/page": "<h1>old</h1><h2>new</h2>" })
  const record = async (css) => {
    space.write("ops.json", [
      { op: "navigate", url: `${site.origin}/page` },
      { op: "extract", as: "text", target: { css } },
    ])
    expect((await space.cli("record read --ops ops.json")).exit).toBe(0)
  }
  await record("h1")
  const { steps, ...rest } = flow("w", "${{ steps.read.text }}")
  space.write("watches/w.yaml", { ...rest, steps: [{ id: "read", use: "browser:read@^1" }, ...steps] })
  start()
  await posts("old")
  await record("h2")
  await posts("new")
})
