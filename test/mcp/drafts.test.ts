import { setTimeout as sleep } from "node:timers/promises"
import { describe, expect, it, vi } from "vitest"
import { CRM, PASSWORD, refTo } from "../support/drafts.js"
import { connect, errorOf, REVISIONS } from "../support/mcp.js"
import { serve } from "../support/site.js"
import { workspace } from "../support/workspace.js"

const env = { BROWSERFLOW_SECRET_PASSWORD: PASSWORD }

describe.each(REVISIONS)("an agent with a client of %s", (revision) => {
  const agentOf = async (site, space, args = [], person = undefined) => {
    const connection = await connect(revision, space, ["--author", site.origin, ...args], { env, person })
    const told = []
    const ask = async (verb, given) => {
      const reply = await connection.call(`draft_${verb}`, given)
      told.push(JSON.stringify(reply))
      return errorOf(reply) ?? reply.structuredContent
    }
    return { ...connection, ask, told }
  }

  it("writes a task behind a login, whose commits wait for the person, and then calls it", async () => {
    const [site, space] = [await serve(CRM), workspace()]
    const questions = []
    const answers = ["accept", "decline", "accept"]
    const person = async (question) => {
      // Longer than the op's timeout.
      await sleep(answers.length === 1 ? 4000 : 0)
      questions.push([question, site.posts.filter((post) => post.startsWith("/add")).length])
      return answers.shift()
    }
    const { ask, call, told, changes } = await agentOf(site, space, [], person)
    const opening = { name: "add", url: site.origin, inputs: { name: "Ada" }, secrets: ["password"], task: "Adds one" }
    const { draft, page: login } = await ask("open", opening)
    const act = (op) => ask("do", { draft, op })
    await act({ op: "fill", target: refTo(login, 'textbox "Password"'), value: "${{ input.password }}" })
    const { page: form } = await act({ op: "click", target: refTo(login, 'button "Log in"'), commit: false })
    expect(form).toContain('"You are sid=[secret:login], by [secret:password]"')

    const filled = await act({ op: "fill", target: refTo(form, 'textbox "Name"'), value: "Ada" })
    expect(filled.op).toEqual({ op: "fill", target: { label: "Name" }, value: "${{ input.name }}" })
    expect(filled.page).toMatch(/textbox "Name" value="Ada"/)
    expect(filled.page).not.toContain("New customer")

    const declined = await act({ op: "click", target: refTo(form, 'button "Save"') })
    expect(declined.error.code).toBe("draft.commit_declined")
    expect((await act({ op: "click", target: refTo(form, 'button "Save"') })).error.code).toBe("draft.ref_stale")
    const { page: done } = await act({ op: "click", target: refTo(declined.page, 'button "Save"'), timeout: 3000 })
    const read = await act({ op: "extract", as: "number", type: "number", target: refTo(done, 'text "8"') })
    expect(read.value).toBe(8)
    expect(questions.slice(1)).toEqual(Array(2).fill([expect.stringContaining(`POST ${site.origin}/add`), 0]))

    expect(await ask("save", { draft })).toMatchObject({ ref: "browser:add@1.0.0", commits: [5] })
    const { ops } = JSON.parse(space.read("recordings/add.json"))
    expect(ops[4].recorded.target.finder.locators[0]).toMatchObject({ by: "name", value: "Save" })
    expect(ops[4].recorded.proof.confirmation.shows).toEqual(["the customer was added"])
    expect((await ask("look", { draft })).error.code).toBe("draft.unknown")

    await vi.waitUntil(() => changes.at(-1)?.includes("add"), { timeout: 60_000 })
    expect((await call("add", { name: "Grace", idempotencyKey: "1" })).structuredContent).toEqual({ number: 10 })
    const again = await ask("open", { name: "add", at: 5 })
    expect([again.page, again.note]).toEqual([expect.stringContaining('value="Grace"'), undefined])
    expect(site.posts.filter((post) => post.startsWith("/add"))).toEqual(["/add name=Ada", "/add name=Grace"])
    expect([...told, ...space.list().map(space.read)].join()).not.toContain(PASSWORD)
  })

  it("commits nothing where the person cannot be asked, unless the owner has allowed it, and then only once", async () => {
    const site = await serve(CRM)
    for (const args of [[], ["--allow-commits"]]) {
      const { ask } = await agentOf(site, workspace(), args)
      const { draft } = await ask("open", { name: "add", url: `${site.origin}/new` })
      const op = { op: "click", target: { text: "Save" } }
      const replies = [await ask("do", { draft, op }), await ask("do", { draft, op })]
      expect([replies.map(({ error }) => error?.code), site.posts]).toEqual(
        args[0] ? [[undefined, "usage.invalid"], ["/add name="]] : [Array(2).fill("draft.commit_declined"), []],
      )
    }
  })

  it("mends a Run that has failed, at the op that broke", async () => {
    const search = (button) => `<form action=/find><input name=q aria-label=Query><${button}</form>`
    const site = await serve({ "/": search("button>Search</button>"), "/find": ({ query }) => `<h1>${query}</h1>` })
    const space = workspace({
      "ops.json": [
        { op: "navigate", url: site.origin },
        { op: "fill", target: { label: "Query" }, value: "${{ input.q }}" },
        { op: "click", target: { text: "Search" }, timeout: 3000 },
        { op: "extract", as: "title", target: { css: "h1" } },
      ],
    })
    await space.cli("record find --ops ops.json --input q=lamp")
    const before = JSON.parse(space.read("recordings/find.json"))
    site.pages["/"] = search("input type=submit value=Go>")
    const { ask, call } = await agentOf(site, space)
    const { runId, next } = errorOf(await call("find", { q: "desk" }))
    expect(next).toContain("draft_open")

    const { draft, page, ops, note } = await ask("open", { name: "find", run: runId })
    expect([ops[2], note]).toEqual(['3 (later) click text "Search"', expect.stringContaining("Op 3")])
    expect(page).toContain('value="desk"')
    expect((await ask("save", { draft })).error.message).toContain("still does not find")
    await ask("do", { draft, op: { op: "click", target: refTo(page, 'button "Go"') } })
    expect(await ask("save", { draft })).toMatchObject({ ref: "browser:find@1.1.0" })
    const after = JSON.parse(space.read("recordings/find.json"))
    expect(after.ops.toSpliced(2, 1)).toEqual(before.ops.toSpliced(2, 1))
    expect((await call("find", { q: "sofa" })).structuredContent).toEqual({ title: "q=sofa" })
  })

  it("has the six tools only with --author, in 6,000 characters", async () => {
    const space = workspace()
    const toolsOf = async (args) => (await (await connect(revision, space, args)).client.listTools()).tools
    expect(await toolsOf([])).toEqual([])
    const tools = await toolsOf(["--author", "https://crm.example"])
    expect(tools.map(({ name }) => name.slice("draft_".length))).toEqual("open look do undo save discard".split(" "))
    expect(JSON.stringify(tools).length).toBeLessThanOrEqual(6000)
  })
})
