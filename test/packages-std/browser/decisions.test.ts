import { describe, expect, it } from "vitest"
import { prepare, TEXT_KEYS } from "../../../packages-std/browser/authoring.js"
import { browser } from "../../../packages-std/browser/index.js"
import { parseYaml } from "../../../src/core/domain/Yaml.js"
import { showShape } from "../../../src/core/tool/Shape.js"
import { button, click, fill, open, POST, read, useBrowser } from "../../support/browser.js"

const { across, on, task } = useBrowser()

describe("typed inputs", () => {
  const FORM = `${POST}<form onsubmit="event.preventDefault(); post(new URLSearchParams(new FormData(this))).then(() => this.after('Saved'))">
    <input name=code aria-label=Code><input name=vip type=checkbox aria-label=VIP checked>
    <select name=company aria-label=Company><option>None<option>Acme</select>
    <select name=tags aria-label=Tags multiple><option selected>north<option>south<option>b2b</select><button>Save</button></form>`
  const ops = {
    inputs: {
      code: { type: "number" },
      company: { type: "string", default: "" },
      vip: { type: "boolean" },
      tags: { type: "list", separator: ";" },
    },
    ops: [
      open,
      fill({ label: "Code" }, "${{ 'C-' + string(input.code + 1) }}"),
      { op: "select", target: { label: "Company" }, value: "${{ input.company }}", when: "${{ input.company != '' }}" },
      { op: "select", target: { label: "Tags" }, value: "${{ input.tags }}" },
      { op: "check", target: { label: "VIP" }, checked: "${{ input.vip }}" },
      click(button("Save")),
    ],
  }
  const example = { code: "1", company: "Acme", vip: "yes", tags: "south; b2b" }

  it.each([
    [{ code: 7, vip: false, tags: [] }, "code=C-8&company=None"],
    [
      { code: 0, company: "Acme", vip: true, tags: ["b2b", "north"] },
      "code=C-1&vip=on&company=Acme&tags=north&tags=b2b",
    ],
  ])("set each control: %j", async (input, sent) => {
    const { posts, recording } = await task({ before: FORM, after: FORM, ops, typed: [example, input] })
    expect(posts).toEqual([`/log ${sent}`])
    expect(showShape(browser.tool(recording).contract.input)).toBe(
      "{ code: number; company?: string; vip: boolean; tags: Array<unknown> }",
    )
  })

  it("stay text in an XPath, also where the expression has quotes", async () => {
    const target = { xpath: `//p[@title="\${{ input.a + "'" }}"]` }
    const after = `<p title="x">No</p><p title='"]&apos;'>Yes</p>`
    expect((await task({ after, ops: [open, read(target)], inputs: { a: '"]' } })).value).toBe("Yes")
  })
})

describe("branch", () => {
  const branch = (more = {}) => ({
    op: "branch",
    as: "way",
    timeout: 1500,
    cases: [
      { name: "found", shows: { css: "li" }, do: [read("li")] },
      { name: "none", shows: { text: "No results" }, do: [click(button("Add")), read("output", { as: "added" })] },
    ],
    ...more,
  })
  const FOUND = "<ul><li>Acme</ul>"
  const NONE = `${POST}<p>No results</p><button onclick="post('new').then(() => (o.value = 'Added'))">Add</button><output id=o></output>`

  it("takes the case that shows, and the other's outputs are null", async () => {
    const { output, recording, commits } = await across(FOUND, FOUND, branch())
    expect([output, commits]).toEqual([{ way: "found", value: "Acme", added: null }, 0])
    expect(showShape(browser.tool(recording).contract.output)).toBe(
      "{ way: string; value: string | null; added: null | string }",
    )
  })

  it("runs a case that recording did not take as written, with its click a commit", async () => {
    const ran = await across(FOUND, NONE, branch())
    expect(ran).toMatchObject({ output: { way: "none", added: "Added" }, commits: 1, postsAtCommit: 0 })
    expect(ran.recording.ops[1].cases[1].do[0].recorded).toBeUndefined()
  })

  it.each([
    ["none", "<p>Try again later</p>", "case_missing"],
    ["several", FOUND + NONE, "case_ambiguous"],
  ])("stops where %s of the cases show", async (_, page, code) =>
    expect(await on(page, branch())).toMatchObject({ code, posts: [] }),
  )

  it("does not take for an answer what stands there before the search has ended", async () => {
    const late = (delay) =>
      `<main>${NONE}</main><script>setTimeout(() => (document.querySelector("main").innerHTML = "${FOUND}"), ${delay})</script>`
    const ran = await across(late(1200), late(2000), branch({ timeout: undefined }))
    expect([ran.output?.way, ran.posts]).toEqual(["found", []])
  })

  it("nor where the search has failed", async () => {
    const page = `<main>${NONE}</main><script>fetch("/find").then((reply) => reply.json()).then(() => (document.querySelector("main").innerHTML = "${FOUND}"))</script>`
    const ran = await across({ "/": page, "/find": { json: 1 } }, { "/": page, "/find": { status: 403 } }, branch())
    expect([ran.code, ran.posts]).toEqual(["http_status", []])
  })
})

describe("a mistake in a nested op has its line and column", () => {
  const faultIn = (
    inner,
    inputs = "{ n: { type: number }, lines: { type: list }, key: { type: string, secret: true } }",
  ) => {
    const text = `inputs: ${inputs}\nops:\n  - op: forEach\n    items: \${{ input.lines }}\n    do:\n      - ${inner}`
    try {
      prepare({ name: "task" }, parseYaml(text, { file: "ops.yaml", code: "ops.invalid", textKeys: TEXT_KEYS }))
    } catch ({ message }) {
      return message
    }
  }
  const nested = (depth) => (depth === 0 ? "{ op: close }" : `{ op: forEach, items: [1], do: [${nested(depth - 1)}] }`)

  it.each([
    ["{ op: clik }", '6:15: "op" cannot be "clik".'],
    ["{ op: click, target: { nmae: a } }", '6:32: unknown key "nmae".'],
    ['{ op: press, key: "${{ input.m }}" }', '6:32: there is no input "m".'],
    ['{ op: press, key: "${{ row.a }}" }', "6:32: row is seen only inside the do of a list."],
    ["{ op: click, target: { css: a, within: row } }", "6:9: row is seen only inside the do of a list."],
    ['{ op: press, key: "${{ input.lines }}" }', "6:32: input.lines is a list, which cannot stand in a text."],
    ['{ op: close, when: "${{ input.n }}" }', "6:33: input.n is a number, and here it must be true or false."],
    ["{ op: close, when: sometimes }", "6:28: when must be true or false."],
    ['{ op: press, key: "${{ 1 + }}" }', "6:32: ${{ 1 + }} is not valid"],
    ['{ op: press, key: "${{ now() }}" }', "6:32: ops have no now()."],
    ['{ op: fill, target: { css: a }, value: "${{ input.key + item }}" }', '6:53: the secret "key" may stand only'],
    ['{ op: close, when: "${{ size(input) > 0 }}" }', '6:33: the secret input "key"'],
    ["{ op: forEach, items: [1], commit: true, do: [] }", "6:44: commit belongs on an op inside the forEach."],
    [
      "{ op: extract, as: a, each: { css: a }, fields: { b: {} }, do: [{ op: close, commit: true }] }",
      '6:9: the list "a" needs a key',
    ],
    [
      '{ op: extract, as: a, each: { css: a }, fields: { b: {} }, do: [{ op: press, key: "${{ row.c }}" }] }',
      '6:96: row has no field "c".',
    ],
    [nested(5), "ops may be nested 5 deep at most."],
  ])("%s", (inner, message) => expect(faultIn(inner)).toContain(message))

  it("and so has one in the inputs", () => {
    expect(faultIn("{ op: close }", "{ lines: { type: list, default: a } }")).toContain(
      '1:41: the default of "lines" must be of type list',
    )
    expect(faultIn(nested(4))).toBeUndefined()
  })
})
