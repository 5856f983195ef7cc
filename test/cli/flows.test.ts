import { expect, it } from "vitest"
import { orderBook } from "../support/orders.js"
import { post } from "../support/runs.js"
import { serve } from "../support/site.js"
import { workspace } from "../support/workspace.js"

const using = (name, ...files) => ({ name, steps: files.map((use, index) => ({ id: `s${index}`, use })) })

it("a Flow's file is named from the folder of the one that uses it, and the FlowSpec needs neither", async () => {
  const space = workspace({
    "main.json": { ...using("main", "parts/middle.json"), output: "${{ steps.s0 }}" },
    "parts/middle.json": { ...using("middle", "./leaf.ts"), output: "${{ steps.s0.n + 1 }}" },
    "parts/leaf.ts": `import { Flow } from "browserflow"\nexport default Flow.make("leaf").output(() => ({ n: 41 }))`,
  })
  await space.cli("compile main.json --out spec.json")
  space.write("parts/leaf.ts", "broken(")
  const { output, stderr } = await space.json("run spec.json")
  expect([output, stderr]).toEqual([42, expect.stringMatching(/✓ s0\/s0 {2}flow:leaf.*\n✓ s0 {2}flow:middle/)])
  space.write("spec.json", space.read("spec.json").replace("41", "14"))
  expect((await space.json("run spec.json")).diagnostic.code).toBe("tool.digest_mismatch")
})

it.each([
  [
    "a circle",
    { "b.json": using("b", "c.json"), "c.json": using("c", "a.json") },
    /^c\.json:1:\d+: .*itself: a → b → c → a/,
  ],
  ["a missing file", {}, /^a\.json:1:\d+: .*b\.json/],
  ["a mistake in the used file", { "b.json": using("b", "http:gte") }, /^b\.json:1:\d+: there is no Tool/],
  ["previous", { "b.json": { name: "b", steps: [], output: "${{ previous }}" } }, /^b\.json.*no variable "previous"/],
  [
    "a tower",
    Object.fromEntries([..."bcdefghij"].map((name, at) => [`${name}.json`, using(name, `${"cdefghijk"[at]}.json`)])),
    /8 deep at most: a → b → c/,
  ],
])("%s is refused with its place", async (_, files, message) => {
  const { diagnostic } = await workspace({ "a.json": using("a", "b.json"), ...files }).json("run a.json")
  expect(diagnostic.message).toMatch(message)
})

it("a Flow that is reached in many ways is compiled and stored once", async () => {
  const layer = (name, next) => [`${name}.json`, using(name, ...(next ? Array(30).fill(`${next}.json`) : []))]
  const space = workspace(Object.fromEntries([..."abcdefgh"].map((name, at, all) => layer(name, all[at + 1]))))
  await space.cli("compile a.json --out spec.json")
  expect(Object.keys(JSON.parse(space.read("spec.json")).flows)).toHaveLength(7)
  expect((await space.cli("compile spec.json")).exit).toBe(0)
})

it("run --once does a Tool once for each value of an input", async () => {
  const site = await serve({})
  const space = workspace({ "rows.csv": "body\na\nb\n", "f.json": { name: "f", steps: [post("a", site.origin, "")] } })
  const tool = `run http:post --input url=${site.origin}`
  await space.cli(`${tool} --input body=a --once body`)
  const { results } = await space.json(`${tool} --rows rows.csv --once body`)
  expect([site.posts, results.map(({ skipped }) => skipped?.length)]).toEqual([
    ["/ a", "/ b"],
    [1, undefined],
  ])
  const refusals = [
    `${tool} --once bdy`,
    `${tool} --once body`,
    "run http:post --secret url --once url",
    "run f.json --once a",
  ]
  expect(await Promise.all(refusals.map(async (line) => (await space.json(line)).diagnostic.message))).toEqual([
    expect.stringContaining('has no "bdy"'),
    expect.stringContaining('needs the input "body"'),
    expect.stringContaining("is a secret"),
    expect.stringContaining("not with a Flow"),
  ])
})

it.each(["resume last", "run f.json --rows rows.csv"])(
  "after a kill in the middle of its commits, %s finishes a batch",
  async (line) => {
    const site = await orderBook()
    const inputs = { ref: { type: "string" }, item: { type: "string", default: "" } }
    const step = {
      ...site.step({ absentAfter: "200ms", output: { body: "${{ result.body[0] }}" } }),
      once: "${{ input.ref }}",
    }
    const flow = {
      name: "f",
      inputs,
      steps: [step],
      output: "${{ steps.order == null ? null : steps.order.body.ref }}",
    }
    const space = workspace({ "f.json": flow, "rows.csv": "ref\na\nb\nc\nd\ne\n" })
    site.fates = ["stored, with no reply", "dropped, with no reply", "stored, with no reply", "dropped, with no reply"]
    const { child, ended } = space.start("run f.json --rows rows.csv".split(" "))
    await expect.poll(() => site.posts.length).toBe(4)
    child.kill("SIGKILL")
    await ended
    const { results } = await space.json(line)
    expect([results.map(({ output }) => output), site.orders.map(({ ref }) => ref).sort()]).toEqual(
      Array(2).fill([..."abcde"]),
    )
  },
)
