import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { APPROVE, claims, eachClaim, OPEN_CLAIM, READ_OWNER } from "../support/claims.js"
import { serve } from "../support/site.js"
import { ROOT, workspace } from "../support/workspace.js"

const killedAt = (pattern, share = 1) => ({
  node: ["--import", join(ROOT, "test/support/kill.mjs")],
  env: { KILL_AT: pattern, KILL_AFTER: `${share}` },
})

const END_OF_M2 = '"round.end".*"id":"M2"'
const IDS = ["M1", "M2", "M3", "M4"]
const LIST = eachClaim([{ ...OPEN_CLAIM, commit: false }, READ_OWNER, APPROVE])

const desk = async (options, ops = [LIST], files = {}) => {
  const book = claims({ count: 4, ...options })
  const site = await serve(book.pages)
  const space = workspace({ "ops.json": [{ op: "navigate", url: site.origin }, ...ops], ...files })
  expect((await space.json("record approve --ops ops.json --offline")).exit).toBe(0)
  return { book, space, site }
}

const owners = ({ output }) => output.value.map(({ id, owner }) => `${id} ${owner}`)

describe("a loop with commits that is killed", () => {
  it("between two rounds goes on by itself, though its rows leave, and replays", async () => {
    const { book, space } = await desk({ move: "leaves" })
    await space.cli("run approve", killedAt(END_OF_M2))
    expect(book.approved).toEqual(["M1", "M2"])
    book.all.unshift({ id: "New", state: "open" })
    const resumed = await space.json("resume last")
    expect([book.approved, owners(resumed)]).toEqual([IDS, IDS.map((id) => `${id} Owner of ${id}`)])
    expect((await space.json("replay last")).output).toEqual(resumed.output)
  })

  it.each([
    ["done", END_OF_M2, "M2 null"],
    ["not-done", '"kind":"commit".*"call":(1[4-9]|2[0-9])', "M2 Owner of M2"],
  ])("in a round is in doubt about that alone, and --assume %s speaks of it", async (assumed, pattern, second) => {
    const { book, space } = await desk({ move: "turns the order round" })
    await space.cli("run approve", killedAt(pattern, assumed === "done" ? 0 : 1))
    const { diagnostic } = await space.json("resume last")
    expect(diagnostic).toMatchObject({ code: "run.step.in_doubt", round: "row M2" })
    expect(diagnostic.message).toMatch(/^for row M2, this step began a commit .* Its 1 finished round will not/)
    const resumed = await space.json(`resume last --assume ${assumed}`)
    expect([book.approved, owners(resumed)[1]]).toEqual([IDS, second])
    expect((await space.json("replay last")).output).toEqual(resumed.output)
  })

  it("keeps its once key, and goes on with the items that it had read at first", async () => {
    const ops = [
      { op: "extract", as: "ids", target: { css: ".id" }, all: true },
      {
        op: "forEach",
        items: "${{ output.ids }}",
        do: [{ op: "click", target: { css: "button[value='${{ item }}']" } }],
      },
    ]
    const flow = { name: "f", steps: [{ id: "all", use: "browser:approve", once: "today" }] }
    const { book, space } = await desk({ move: "leaves" }, ops, { "flow.json": flow })
    await space.cli("run flow.json", killedAt('"round.end".*"round":"3 1"'))
    const { runs } = await space.json("runs")
    expect((await space.json("run flow.json")).diagnostic.hint).toContain(`resume ${runs[0].runId}`)
    expect((await space.json(`resume ${runs[0].runId}`)).status).toBe("succeeded")
    expect((await space.json("run flow.json")).status).toBe("succeeded")
    expect(book.approved).toEqual(["M1", "M2"])
  })

  it("does not go on in another case's loop", async () => {
    const inner = [{ op: "click", target: { css: "button[value='${{ item }}']" } }]
    const caseOf = (name, css) => ({ name, shows: { css }, do: [{ op: "forEach", items: ["M1", "M2"], do: inner }] })
    const cases = [caseOf("first", "tr:first-child [value=M1]"), caseOf("later", "tr:first-child [value=M2]")]
    const { book, space } = await desk({ move: "leaves" }, [{ op: "branch", cases }])
    await space.cli("run approve", killedAt('"round.end".*"round":"2.1 1"'))
    expect((await space.json("resume last")).diagnostic.message).toContain('had begun the loop of the case "first"')
    expect(book.approved).toEqual(["M1"])
  })

  it("is in doubt as a whole where a later commit may build on it", async () => {
    const { space } = await desk({}, [LIST, { op: "click", target: { css: "h1" } }])
    await space.cli("run approve", killedAt('"intent".*"round":"row M3"'))
    const { diagnostic } = await space.json("resume last")
    expect([diagnostic.code, diagnostic.round]).toEqual(["run.step.in_doubt", undefined])
  })
})

it("a row that the site rejects stops the loop, and resume goes on with it", async () => {
  let isLocked = true
  const { book, space } = await desk({ answer: (id) => id === "M3" && isLocked && { status: 409, body: "Locked" } })
  const { diagnostic } = await space.json("run approve")
  expect(diagnostic).toMatchObject({ code: "tool.browser.rejected", nested: "2.3", round: "row M3" })
  isLocked = false
  book.all = book.all.filter(({ id }) => id !== "M4")
  const { warnings } = await space.json("resume last")
  expect([book.approved, warnings.map(({ code }) => code)]).toEqual([IDS.slice(0, 3), ["tool.browser.row_gone"]])
})

describe("record --rows", () => {
  const ops = (origin) => ({
    inputs: { id: { type: "string" }, tags: { type: "list", separator: ";" } },
    ops: [
      { op: "navigate", url: `${origin}/?id=\${{ input.id }}` },
      {
        op: "branch",
        as: "way",
        cases: ["Update", "Create"].map((name) => ({
          name,
          shows: { role: "button", name },
          do: [
            { op: "fill", target: { label: "Tags" }, value: "${{ input.tags.join('+') }}" },
            { op: "click", target: { role: "button", name } },
          ],
        })),
      },
    ],
  })
  const crm = async () => {
    const site = await serve({
      "/": ({ query }) =>
        `<form method=post action=/save><input name=tags aria-label=Tags><button>${query.get("id") === "old" ? "Update" : "Create"}</button></form>`,
    })
    return { site, space: workspace({ "ops.json": ops(site.origin), "rows.csv": 'ID,Tags\nold,"a; b"\nnew,\n' }) }
  }

  it("gathers evidence for each case that an example takes, and a batch reads the cells alike", async () => {
    const { site, space } = await crm()
    const { stdout } = await space.cli("record save --ops ops.json --rows rows.csv")
    expect(stdout).toMatch(/commit {2}op 2\.2: .*\n.*POST \/save.*\n.*commit {2}op 2\.4: .*\n.*POST \/save/)
    expect((await space.json("run save --rows rows.csv --concurrency 1")).status).toBe("succeeded")
    expect(site.posts).toEqual(Array(2).fill(["/save tags=a%2Bb", "/save tags="]).flat())
  })

  it("keeps how a commit after the branch ends for each case, and guesses at none that it has not seen", async () => {
    const says = { old: "The customer was changed.", new: "The customer was added.", odd: "The customer is on hold." }
    const site = await serve({
      "/": ({ query }) =>
        `<p>${query.get("id") === "old" ? "Known" : "Unknown"}</p><form method=post action="/save?${query}"><button>Save</button></form>`,
      "/save": ({ query }) => `<p role=status>${says[query.get("id")]}</p>`,
    })
    const ops = [
      { op: "navigate", url: `${site.origin}/?id=\${{ input.id }}` },
      { op: "branch", cases: ["Known", "Unknown"].map((text) => ({ name: text, shows: { text }, do: [] })) },
      { op: "click", target: { text: "Save" }, timeout: 2000 },
    ]
    const space = workspace({ "ops.json": ops, "two.csv": "id\nold\nnew", "all.csv": "id\nold\nnew\nodd" })
    const statuses = async (name) => {
      await space.cli(`run ${name} --rows all.csv --out ${name}.jsonl`)
      return space
        .read(`${name}.jsonl`)
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line).status)
    }
    const { stdout } = await space.cli("record both --ops ops.json --input id --rows two.csv")
    expect(stdout).toMatch(/after op 2 Unknown: .*"the customer was added" shows/)
    expect(await statuses("both")).toEqual(["succeeded", "succeeded", "failed"])
    await space.cli("record one --ops ops.json --input id=old")
    expect(await statuses("one")).toEqual(["succeeded", "failed", "failed"])
    const either = { anyOf: [{ text: says.old }, { text: says.new }] }
    space.write("ops.json", JSON.stringify([...ops.slice(0, 2), { ...ops[2], expect: either }]))
    await space.cli("record expecting --ops ops.json --input id=old")
    expect(await statuses("expecting")).toEqual(["succeeded", "succeeded", "failed"])
    says.new = says.old
    expect((await space.json("run both --input id=new")).diagnostic.code).toBe("tool.browser.not_confirmed")
  })

  it("says which ops no example came to", async () => {
    const { space } = await crm()
    const { stdout } = await space.cli("record save --ops ops.json --input id=old --input tags=a")
    expect(stdout).toContain('untried op 2.4: click button "Create"')
  })

  it("does not take a whole batch for examples", async () => {
    const { site, space } = await crm()
    space.write("rows.csv", `id,tags\n${"new,a\n".repeat(21)}`)
    const { diagnostic } = await space.json("record save --ops ops.json --rows rows.csv")
    expect([diagnostic.message, site.requests]).toEqual([
      "rows.csv has 21 rows, and record takes 20 examples at most.",
      [],
    ])
  })
})
