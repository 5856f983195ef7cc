import { mkdirSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { parse } from "yaml"
import { asText, evaluate } from "../../../packages-std/browser/Expressions.js"
import { expressionOf } from "../../../src/authoring/exchange/script/Expression.js"
import * as helpers from "../../../src/authoring/exchange/script/helpers/expressions.mjs"
import { button, click, fill, read } from "../../support/browser.js"
import { APPROVE, APPROVE_IN_ROW, claims, eachClaim, OPEN_CLAIM, READ_OWNER } from "../../support/claims.js"
import { paste } from "../../support/shell.js"
import { serve } from "../../support/site.js"
import { ROOT, workspace } from "../../support/workspace.js"

const recorded = async (file, ...flags) => {
  const space = workspace({ "ops.json": file })
  mkdirSync(space.path("node_modules"))
  symlinkSync(join(ROOT, "node_modules/playwright-core"), space.path("node_modules/playwright-core"))
  const { diagnostic, digest } = await space.json(["record", "task", "--ops", "ops.json", ...flags])
  expect(diagnostic).toBeUndefined()
  return { space, digest }
}

const INPUTS = {
  code: { type: "string", description: "Its code" },
  note: { type: "string", default: "" },
  vip: { type: "boolean", default: false },
  tags: { type: "list", separator: ";" },
  lines: { type: "list", default: [{ name: "lamp", count: 2 }] },
}

/** Updates the customer C1, and has only a message for any other. */
const customers = async (save = {}) => {
  const site = await serve({
    "/": ({ query }) => (query.get("q") === "C1" ? "<a href=/c>C1</a>" : "<p>No customers found.</p>"),
    "/c": `<form method=post action=/save><label>Note <input name=note></label><label>VIP <input type=checkbox name=vip></label>
      <select aria-label=Tags name=tags multiple><option>a<option>b<option>c</select>
      <label>Line <input oninput="echo.textContent = value.toUpperCase()"></label><p id=echo></p><button>Save</button></form>`,
  })
  const link = { role: "link", name: "${{ input.code }}" }
  const line = fill({ label: "Line" }, "${{ item.name + ' x' }}${{ item.count * 2 }}")
  const update = [
    click(link),
    fill({ label: "Note" }, "${{ input.note.trim() }}", { when: "${{ input.note != '' && size(input.tags) > 0 }}" }),
    { op: "check", target: { label: "VIP" }, checked: "${{ input.vip }}" },
    { op: "select", target: { label: "Tags" }, value: "${{ input.tags }}" },
    { op: "forEach", as: "echoes", items: "${{ input.lines }}", do: [line, read("#echo")] },
    click(button("Save"), save),
  ]
  const cases = [
    { name: "update", shows: link, do: update },
    { name: "none", shows: { text: "No customers found." }, do: [read("p", { as: "said" })] },
  ]
  const ops = [
    { op: "navigate", url: `${site.origin}/?q=\${{ input.code }}` },
    { op: "branch", as: "way", cases },
  ]
  return { site, file: { inputs: INPUTS, ops } }
}

const EXAMPLE = ["--input", "code=C1", "--input", "tags=a;b"]

describe("--format ops", () => {
  const again = async (space, command) => JSON.parse((await paste(space, `${command} --json`)).stdout)

  test("keeps declared inputs, and prints the last Run's as they are typed", async () => {
    const { file } = await customers()
    const { space, digest } = await recorded(file, ...EXAMPLE, "--input", "vip=yes")
    expect((await space.cli("tools")).stdout).toMatch(/vip: default false\n +tags: items separated by ";"/)
    await space.json(["run", "task", ...EXAMPLE, "--input", "vip=yes"])
    const { stdout } = await space.cli("export task --out again.yaml")
    expect(stdout).toContain("That really commits, at op 2.6")
    const command = stdout.trim().split("\n").at(-1)
    expect(command.trim()).toBe(
      `browserflow record task --ops again.yaml --input code=C1 --input vip=true --input 'tags=["a","b"]'`,
    )
    expect(parse(space.read("again.yaml")).inputs).toEqual(INPUTS)
    expect(await again(space, command)).toMatchObject({ digest })
  })

  test.each([
    ["that stopped in a case stays one", ["--dry-run", ...EXAMPLE], "C1"],
    ["is not read into a commit that no example came to", ["--input", "code=C2", "--input", "tags=a;b"], "C2"],
  ])("a dry run %s", async (_, flags, code) => {
    const { site, file } = await customers({ commit: true })
    const { space, digest } = await recorded(file, ...flags)
    const { command } = await space.json(`export task --out again.json --input code=${code} --input tags=a;b`)
    expect(command.includes("--dry-run")).toBe(flags.includes("--dry-run"))
    expect([(await again(space, command)).digest, site.posts]).toEqual([digest, []])
  })

  test("writes a row as row, and no evidence", async () => {
    const site = await serve(claims({ count: 2 }).pages)
    const ops = [
      { op: "navigate", url: site.origin },
      eachClaim([{ op: "hover", target: "row" }, OPEN_CLAIM, READ_OWNER]),
    ]
    const { space, digest } = await recorded(ops)
    const { command } = await space.json("export task --out again.json")
    expect(JSON.parse(space.read("again.json"))).toEqual(ops)
    expect(await again(space, command)).toMatchObject({ digest })
  })
})

describe("--format playwright", () => {
  const script = async (space, args = "") => {
    const { stdout, stderr } = await paste(space, `node task.mjs ${args}`)
    return stderr || JSON.parse(stdout)
  }

  test("takes typed inputs, decides and repeats", async () => {
    const { site, file } = await customers()
    const { space } = await recorded(file, ...EXAMPLE)
    await space.json("export task --out task.mjs")
    site.posts = []
    const lines = `--lines '[{"name":"a","count":1},{"name":"b","count":0.25}]'`
    expect(await script(space, `--code C1 --tags 'b; c' --vip ja --note ' hi ' ${lines}`)).toEqual({
      way: "update",
      echoes: [{ value: "A X2" }, { value: "B X0.5" }],
      said: null,
    })
    expect(await script(space, "--code C2 --tags ''")).toEqual({
      way: "none",
      echoes: null,
      said: "No customers found.",
    })
    expect(await script(space, `--code C1 --tags a --lines '[{"name":"a","count":"1"}]'`)).toMatch(
      /^For item 1: .*number/,
    )
    expect(await script(space, "--code C1 --tags a --vip maybe")).toContain("Give --vip BOOLEAN")
    expect(site.posts).toEqual(["/save note=hi&vip=on&tags=b&tags=c"])
  })

  test.each([
    ["links", "leaves", [OPEN_CLAIM, READ_OWNER, APPROVE]],
    ["script", "turns the order round", [APPROVE_IN_ROW]],
  ])("does each row once, with a pager of %s, where a row %s", async (pager, move, ops) => {
    const book = claims({ count: 3, pager, move })
    const site = await serve(book.pages)
    const { space } = await recorded([{ op: "navigate", url: site.origin }, eachClaim(ops)])
    await space.json("export task --out task.mjs")
    const fresh = claims({ count: 5, pager, move })
    site.pages = fresh.pages
    const ids = ["M1", "M2", "M3", "M4", "M5"]
    expect(await script(space)).toEqual({
      value: ids.map((id) => ({ id, state: "open", ...(ops.length > 1 && { owner: `Owner of ${id}` }) })),
    })
    expect(fresh.approved).toEqual(ids)
  })

  test("refuses an expression that it cannot write, by its op", async () => {
    const inner = [{ op: "navigate", url: "http://127.0.0.1/", when: "${{ item.matches('^a') }}" }]
    const { space } = await recorded([{ op: "forEach", items: ["a"], do: inner }], "--offline")
    expect(await space.json("export task --out task.mjs")).toMatchObject({
      exit: 2,
      diagnostic: { message: expect.stringMatching(/^a script cannot do op 1\.1, navigate .* uses matches\(\)\.$/) },
    })
  })

  const inputs = { s: {}, n: { type: "number" }, b: { type: "boolean" }, l: { type: "list" }, o: { type: "object" } }
  const input = { s: " Añ😀,b ", n: 7, b: true, l: ["x", "y"], o: { n: "3", z: null, "a-b": 1, l: [1, 2] } }
  const outcome = (work) => {
    try {
      return work()
    } catch {
      return "fails"
    }
  }
  test.each([
    "input.n / 2 - -1 + input.n % 4 * (1 - 3)",
    "input.n / 0",
    "input.o.n * 2",
    "input.o.n + 1",
    "input.o.n + '1'",
    "input.o.n == 3",
    "input.o.z == null ? 'none' : input.o.z",
    "input.o.z",
    "input.o.a-b",
    "input.o.missing",
    "input.o.missing == null",
    "has(input.o.missing) || !has(input.o.z)",
    "input.o['a-b'] >= 1 && input.s < 'b'",
    "input.o.n > 1",
    "!input.o.n",
    "size(input.s) + input.l.size() + size(input.o)",
    "input.s.trim().upperAscii().split(',')[1]",
    "(input.b ? input.s : 'x').contains('ñ')",
    "input.l[2]",
    "input.s[0]",
    "input.l.join('; ') + input.l.join()",
    "input.o.l.join()",
    "input.l.filter(input, input != 'x').map(each, each + '!').join()",
    "input.o.l.exists(n, n > 1) != input.o.l.all(n, n > 1)",
    "'x' in input.l && 'z' in input.o && input.o.n in ['3']",
    "string(input.n) + string(input.b)",
    "string(input.o)",
    "'}} ${`' + \"'\"",
  ])("${{ %s }} is what it is in a Run", (source) => {
    const { code } = expressionOf(source, { inputs, outputs: {} }, (part) => expect.fail(part))
    const written = new Function("input", ...Object.keys(helpers), `return asText(${code})`)
    expect(outcome(() => written(input, ...Object.values(helpers)))).toBe(
      outcome(() => asText(evaluate(source, { input, output: {} }), source)),
    )
  })
})
