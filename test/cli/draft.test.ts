import { expect, it, onTestFinished, vi } from "vitest"
import { CRM, PASSWORD, refTo } from "../support/drafts.js"
import { serve } from "../support/site.js"
import { workspace } from "../support/workspace.js"

const env = { BROWSERFLOW_SECRET_PASSWORD: PASSWORD }

const open = async (...more) => {
  const [site, space] = [await serve(CRM), workspace()]
  const opened = await space.json(["draft", "open", "add", "--url", site.origin, ...more], { env })
  const { pid } = JSON.parse(space.read(`.browserflow/drafts/${opened.draft}`))
  const isAlive = () => {
    try {
      return process.kill(pid, 0)
    } catch {
      return false
    }
  }
  onTestFinished(() => void (isAlive() && process.kill(pid)))
  return { ...opened, site, space }
}

it("a Draft outlasts each command, commits only where that is allowed, and ends once it is saved", async () => {
  const { draft, page, site, space } = await open("--secret", "password")
  const act = (op, ...more) => space.json(["draft", "do", draft, op, ...more])
  await act(JSON.stringify({ op: "fill", target: refTo(page, "Password"), value: "${{ input.password }}" }))
  const logIn = "{ op: click, target: { role: button, name: Log in } }"
  expect([await act(logIn), site.posts]).toMatchObject([{ exit: 1, diagnostic: { code: "draft.commit_declined" } }, []])
  expect((await act(logIn, "--allow-commits")).page).toContain("New customer")
  expect((await act("{ op: clik }")).diagnostic.message).toBe('op.op: "op" cannot be "clik".')
  expect((await act(`{ op: navigate, url: "${site.other}" }`)).diagnostic.code).toBe("draft.origin_denied")
  expect((await act("{ op: extract, as: title, target: { css: h1 } }")).value).toBe("New customer")
  expect((await space.cli(["draft", "look", draft, "--find", "you are"])).stdout).toContain("by [secret:password]")
  expect(await space.json(["draft", "save", draft])).toMatchObject({ exit: 0, ref: "browser:add@1.0.0", commits: [3] })
  await vi.waitUntil(() => !space.list().some((file) => file.includes("drafts")), { timeout: 60_000 })
  expect((await space.json("run add", { env })).output).toEqual({ title: "New customer" })
  expect((await space.json(["draft", "undo", draft])).diagnostic.code).toBe("draft.unknown")
})

it.each([
  ["draft", /takes one of open, look/],
  ["draft lok x", /Did you mean "look"/],
  ["draft do x", /draft do DRAFT OP/],
  ["draft look x --url http://127.0.0.1/", /--url goes with draft open/],
  ["draft open x", /needs url, or at/],
  ["draft open x --at 1", /no .*x/],
  ["draft open x --url http://127.0.0.1/ --author http://127.0.0.1/a", /with no path/],
  ["draft open x --url http://127.0.0.1/ --secret pin", /the secret "pin" is missing/],
  ["draft open x --url http://127.0.0.1/ --ca none.pem", /none.pem/],
  ["mcp --allow-commits", /goes with --author/],
])("%s says what is wrong", async (line, message) => {
  const { exit, stderr } = await workspace().cli(line)
  expect([exit, stderr]).toEqual([2, expect.stringMatching(message)])
})
