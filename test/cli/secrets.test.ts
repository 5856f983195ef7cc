import { spawn } from "node:child_process"
import { once } from "node:events"
import { existsSync, readFileSync } from "node:fs"
import { Effect, Redacted } from "effect"
import { describe, expect, it, onTestFinished, vi } from "vitest"
import { browser } from "../../packages-std/browser/index.js"
import { Scrubber } from "../../src/host/secrets/Scrubber.js"
import { Secret, Tool } from "../../src/index.js"
import { Live } from "../../src/node.js"
import { serve } from "../support/site.js"
import { spellings } from "../support/spellings.js"
import { CLI, workspace } from "../support/workspace.js"

const PASSWORD = `Tr0ub4dor &3/é"<x>+Zq9Kv7`
const env = { BROWSERFLOW_SECRET_PASSWORD: PASSWORD }

const asText = (text) => text.replace(/[&<"]/g, (char) => `&#${char.charCodeAt(0)};`)

/** A site that gives a password back in every spelling and every place. */
const echoing = async () => {
  const all = (query) => spellings(query.get("p"))
  const site = await serve({
    "/": `<form action="/in"><label>Password <input type="password" name="p"></label><button>Go</button></form>`,
    "/in": ({ query }) => `<title>${asText(query.get("p"))}</title><h1>${all(query).map(asText).join(" | ")}</h1>
      <input value="${asText(query.get("p"))}"><a href="/file?${query}">Get ${asText(query.get("p"))}</a>
      ${all(query)
        .map((text) => `<button>${"Sign out now ".repeat(4)}${asText(text)}</button>`)
        .join("")}
      <p onclick="confirm(document.title)">Ask</p><i>${"x".repeat(32)} ${asText(query.get("p"))}</i><b role="alert">${"x".repeat(480)} ${asText(query.get("p"))}</b>`,
    "/file": ({ query }) => ({
      body: "content",
      headers: {
        "content-disposition": `attachment; filename*=UTF-8''${encodeURIComponent(`${query.get("p")}.txt`)}`,
      },
    }),
    "/api": ({ headers, query }) => ({
      status: Number(query.get("status")),
      headers: { "x-echo": headers["x-key"] },
      json: spellings(headers["x-key"]),
    }),
  })
  const login = [
    { op: "navigate", url: site.origin },
    { op: "fill", target: { label: "Password" }, value: "${{ input.password }}" },
    { op: "click", target: { role: "button", name: "Go" } },
  ]
  const reads = [
    { op: "extract", as: "all", target: { css: "h1" } },
    { op: "extract", as: "control", target: { css: "input" } },
    { op: "extract", as: "link", target: { css: "a" }, attribute: "href", type: "url" },
    { op: "download", as: "file", target: { css: "a" } },
    { op: "click", target: { css: "i" } },
  ]
  return { site, login, space: workspace({ "ops.json": [...login, ...reads] }) }
}

/** Any twelve characters in a row of a spelling count, so that a secret cut short is found too. */
const leaksIn = (space, printed) => {
  const haystack = [...printed, ...space.list().flatMap((file) => [file, readFileSync(space.path(file), "utf8")])].join(
    "\n",
  )
  const fragments = spellings(PASSWORD).flatMap((spelling) => [
    spelling.slice(0, 12),
    spelling.slice(5, 17),
    spelling.slice(-16, -4),
  ])
  return fragments.filter((fragment) => haystack.includes(fragment))
}

describe("against a site that echoes a secret", () => {
  it("nothing that is written or printed holds it, on success and on failure, with Playwright's log on", async () => {
    const { site, login, space } = await echoing()
    const printed = []
    const cli = async (args) => {
      const result = await space.json(args, { env: { ...env, DEBUG: "pw:api" } })
      printed.push(result.stdout, result.stderr)
      return result
    }
    await cli("record in --ops ops.json --secret password")
    const { output, stderr } = await cli("run browser:in")
    expect(output).toMatchObject({ control: "[secret:password]", link: `${site.origin}/file?p=[secret:password]` })
    expect(output.file.name).toBe("[secret_password].txt")
    expect(stderr).toContain("[secret:password]")
    expect((await space.json("replay last")).output).toEqual(output)

    const failures = [
      { op: "click", target: { role: "button", name: "Sign out" }, timeout: 0 },
      { op: "click", target: { role: "button" }, timeout: 0 },
      { op: "click", target: { text: "Ask" } },
      { op: "failIf", target: { role: "alert" } },
      { op: "extract", as: "n", target: { css: "h1" }, type: "date" },
    ]
    const codes = []
    for (const op of failures) {
      space.write("ops.json", [...login, op])
      await cli("record in --ops ops.json --secret password --offline")
      codes.push((await cli("run browser:in")).diagnostic.code.replace("tool.browser.", ""))
    }
    expect(codes).toEqual([
      "locator_missing",
      "locator_ambiguous",
      "dialog_unexpected",
      "page_error",
      "extract_invalid",
    ])

    for (const status of [200, 401]) {
      const step = {
        id: "a",
        use: "http:get",
        with: { url: `${site.origin}/api?status=${status}`, headers: { "x-key": "${{ input.password }}" } },
      }
      space.write("flow.json", {
        name: "f",
        inputs: { password: { type: "string", secret: true } },
        steps: [step],
        output: "${{ steps.a }}",
      })
      expect((await cli("run flow.json")).stdout).toContain("[secret:password]")
    }
    expect(leaksIn(space, printed)).toEqual([])
  })

  it("the same search finds it when scrubbing is turned off", async () => {
    const { space } = await echoing()
    await space.cli("record in --ops ops.json --secret password --offline")
    const off = vi.spyOn(Scrubber.prototype, "add").mockImplementation(() => {})
    onTestFinished(() => off.mockRestore())
    const layer = Live.layer({ workspace: space.folder, secrets: { password: Redacted.make(PASSWORD) } })
    await Effect.runPromise(Effect.provide(Tool.call(browser.tool("in"), { password: Secret.ref("password") }), layer))
    expect(leaksIn(space, []).length).toBeGreaterThan(20)
  })
})

describe("a secret comes", () => {
  const sending = async () => {
    const site = await serve({ "/": "ok" })
    const flow = {
      name: "f",
      inputs: { apiToken: { type: "string", secret: true } },
      steps: [{ id: "a", use: "http:get", with: { url: site.origin, bearer: "${{ input.apiToken }}" } }],
    }
    return {
      sent: () => site.requests.map(({ headers }) => headers.authorization),
      space: workspace({ "f.json": flow, "token.txt": "from-the-file\r\n" }),
    }
  }

  it("afresh for every Run, from its variable or its source", async () => {
    const { space, sent } = await sending()
    const options = { env: { BROWSERFLOW_SECRET_API_TOKEN: "from-its-variable", MINE: "from-my-variable" } }
    await space.cli("run f.json", options)
    for (const source of ["env:MINE", "file:token.txt", "cmd:echo from-a-command"])
      await space.cli(["replay", "last", "--rerun", "--secret", `apiToken=${source}`], options)
    expect(sent()).toEqual(
      ["from-its-variable", "from-my-variable", "from-the-file", "from-a-command"].map((token) => `Bearer ${token}`),
    )
    expect((await space.json("replay last --rerun")).diagnostic.code).toBe("secret.missing")
  })

  it("with a warning where it is too short to scrub well", async () =>
    expect(
      (await (await sending()).space.json("run f.json", { env: { BROWSERFLOW_SECRET_API_TOKEN: "1234" } })).warnings,
    ).toMatchObject([{ code: "secret.short" }]))

  it.runIf(process.platform === "linux" && existsSync("/usr/bin/script"))("from the terminal, unechoed", async () => {
    const { space, sent } = await sending()
    const terminal = spawn("script", ["-qec", `"${process.execPath}" "${CLI}" run f.json`, "/dev/null"], {
      cwd: space.folder,
    })
    let screen = ""
    terminal.stdout.on("data", (chunk) => {
      screen += chunk
    })
    await vi.waitUntil(() => screen.includes('Secret "apiToken"'), { timeout: 60_000 })
    terminal.stdin.write("typed-by-hand\r")
    expect([(await once(terminal, "close"))[0], sent()]).toEqual([0, ["Bearer typed-by-hand"]])
    expect(screen).not.toContain("typed-by-hand")
  })
})
