import { join } from "node:path"
import { FastCheck as fc } from "effect"
import { describe, expect, it } from "vitest"
import { get, post } from "../support/runs.js"
import { NEVER, serve } from "../support/site.js"
import { ROOT, workspace } from "../support/workspace.js"

const killedAt = (pattern, share) => ({
  node: ["--import", join(ROOT, "test/support/kill.mjs")],
  env: { KILL_AT: pattern, KILL_AFTER: `${share}` },
})

/** Resumes as a careful user would: where a step is in doubt, they look at the site. Gives what they had to assume. */
const finish = async (space, hasHappened) => {
  const first = await space.json("resume last")
  if (first.status === "succeeded") return "nothing"
  if (first.diagnostic.code === "journal.invalid")
    return (await space.json("run flow.json")).status === "succeeded" && "never began"
  expect(first).toMatchObject({ exit: 1, diagnostic: { code: "run.step.in_doubt" } })
  const assumed = hasHappened(first.diagnostic.step) ? "done" : "not-done"
  expect((await space.json(`resume last --assume ${assumed}`)).status).toBe("succeeded")
  return assumed
}

describe("a Run that places an order in the browser, killed", () => {
  const shop = async () => {
    const site = await serve({
      "/": `<form method="post" action="/order"><button>Place order</button></form>`,
      "/stock": { json: 1 },
    })
    const space = workspace({
      "ops.json": [
        { op: "navigate", url: site.origin },
        { op: "click", target: { role: "button", name: "Place order" } },
        { op: "extract", as: "receipt", target: { css: "p" } },
      ],
      "flow.json": {
        name: "f",
        steps: [
          get("stock", `${site.origin}/stock`),
          { id: "order", use: "browser:order" },
          get("after", `${site.origin}/stock?after`),
        ],
      },
    })
    await space.cli("record order --ops ops.json --offline")
    const check = async (wanted) => {
      expect((await space.json("runs")).runs[0].status).toBe("interrupted")
      expect(await finish(space, () => site.posts.length > 0)).toBe(wanted)
      expect([site.posts, site.requests.filter(({ path }) => path === "/stock").length]).toEqual([["/order"], 2])
    }
    return { site, space, check }
  }

  it.each([
    ["before its step", '"step.start","step":"order"', 0, "nothing"],
    ["after the intent to click", '"intent".*"op":"click"', 1, "nothing"],
    ["while the commit is written", '"kind":"commit"', 0.5, "nothing"],
    ["after the commit is written, before the click", '"kind":"commit"', 1, "not-done"],
    ["after the click, before its outcome", '"outcome".*/order"', 0, "done"],
    ["before the step's end", '"step.end","step":"order"', 0, "done"],
    ["after the step's end", '"step.end","step":"order"', 1, "nothing"],
    ["before the Run's end", '"run.end"', 0, "nothing"],
  ])("%s", async (_, pattern, share, assumed) => {
    const { space, check } = await shop()
    expect((await space.cli("run flow.json", killedAt(pattern, share))).signal).toBe("SIGKILL")
    await check(assumed)
  })

  it("while the site is taking the order", async () => {
    const { site, space, check } = await shop()
    const { child, ended } = space.start(["run", "flow.json"])
    site.pages["/order"] = () => child.kill("SIGKILL") && NEVER
    await ended
    await check("done")
  })
})

describe("killed at any entry of its Journal, and any byte of it, a Run is finished with nothing done twice", () => {
  const LINES = 24
  const shares = fc.sample(fc.oneof(fc.constant(1), fc.double({ min: 0, max: 0.99, noNaN: true })), {
    seed: 1,
    numRuns: LINES,
  })

  it.each(shares.map((share, index) => [index + 1, share]))("line %i, %f written", async (line, share) => {
    const site = await serve({ "/list": { json: ["a", "b"] } })
    const steps = [
      get("list", `${site.origin}/list`),
      post("order", `${site.origin}/order`, "${{ item }}", { each: "${{ steps.list.body }}", once: "${{ item }}" }),
      post("tell", `${site.origin}/tell`, ""),
    ]
    const space = workspace({ "flow.json": { name: "f", steps } })
    // The last line is one past the end, which shows that every entry was tried.
    expect((await space.cli("run flow.json", killedAt(`"line":${line},`, share))).signal).toBe(
      line < LINES ? "SIGKILL" : null,
    )
    const posts = { "order[0]": "/order a", "order[1]": "/order b", tell: "/tell" }
    await finish(space, (step) => site.posts.includes(posts[step]))
    expect(site.posts).toEqual(Object.values(posts))
    await space.cli("run flow.json")
    expect(site.posts.filter((sent) => sent.startsWith("/order"))).toHaveLength(2)
  })
})

it("of several processes that resume one Run, one does the work", async () => {
  const site = await serve({ "/order": { json: 1, delay: 1500 } })
  const space = workspace({ "flow.json": { name: "f", steps: [post("order", `${site.origin}/order`, "")] } })
  await space.cli("run flow.json", killedAt('"step.start"', 1))
  const results = await Promise.all([1, 2, 3].map(() => space.json("resume last")))
  expect(results.every(({ status, diagnostic }) => status === "succeeded" || diagnostic.code === "run.busy")).toBe(true)
  expect(site.posts).toEqual(["/order"])
})

it("of several processes that race for a once key, one does the work", async () => {
  const site = await serve({ "/order": { json: 1, delay: 1000 } })
  const space = workspace({
    "flow.json": { name: "f", steps: [post("order", `${site.origin}/order`, "", { once: "k" })] },
  })
  const results = await Promise.all([1, 2, 3].map(() => space.json("run flow.json")))
  expect([results.map(({ exit }) => exit), site.posts]).toEqual([[0, 0, 0], ["/order"]])
})
