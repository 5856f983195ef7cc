import { cpSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { chromium } from "playwright-core"
import { describe, expect, it, onTestFinished, vi } from "vitest"
import { PORT, SECRETS, startPortal } from "../../../examples/portal.mjs"
import { cdpBrowser } from "../../support/browsers.js"
import { serve } from "../../support/site.js"
import { ROOT, workspace } from "../../support/workspace.js"

const everythingIn = (space) =>
  space
    .list()
    .map((file) => readFileSync(space.path(file), "latin1"))
    .join()

it("a batch behind a login that expires half way logs in twice, saves each row once, and leaves no cookie", async () => {
  const portal = await startPortal(0)
  onTestFinished(portal.close)
  const space = workspace()
  cpSync(join(ROOT, "examples"), space.folder, { recursive: true, filter: (path) => !/recordings|config/.test(path) })
  for (const name of ["portal-login", "add-article"])
    space.write(`${name}.yaml`, space.read(`ops/${name}.ops.yaml`).replaceAll(PORT, new URL(portal.origin).port))
  const json = (line) => space.json(line, { env: SECRETS })
  await json("record portal-login --ops portal-login.yaml --secret password --secret seed --offline")
  const inputs = "--input sku=1 --input name=a --input price=1"
  expect(
    await json(`record add-article --ops add-article.yaml --login portal-login ${inputs} --dry-run`),
  ).toMatchObject({ exit: 0, warnings: [] })

  const cookies = new Set()
  const { has } = portal.sessions
  portal.sessions.has = (session) => {
    if (portal.articles.length === 3 && session === [...cookies][0]) portal.sessions.delete(session)
    return has.call(portal.sessions, session) && cookies.add(session)
  }
  portal.attempts = 0
  const batch = await json("run add-articles.yaml --rows articles.csv --concurrency 1")
  expect({ exit: batch.exit, logins: portal.attempts }, batch.stderr).toEqual({ exit: 0, logins: 2 })
  expect(portal.articles.map(({ sku, price }) => `${sku} ${price}`)).toEqual([
    "007 61",
    "012 42.5",
    "013 89",
    "020 24.99",
    "031 1249",
    "044 7.9",
  ])
  expect(everythingIn(space)).not.toMatch(new RegExp([...cookies].join("|")))
  expect((await space.json(`replay ${batch.results[3].runId}`)).output).toEqual({ number: 4 })

  const again = await space.cli("run add-articles.yaml --rows articles.csv", { env: SECRETS })
  expect(again).toMatchObject({ exit: 0, stderr: expect.stringContaining("used before: 6 steps") })
  expect([portal.articles.length, portal.attempts]).toEqual([6, 2])
})

const FORM = `<form method=post action=/login><label>Email <input name=email></label><label>Password <input type=password name=password></label><button>Sign in</button></form>`
const TOKEN = "f00dfeed1234abcd5678"
const PASSWORD = { BROWSERFLOW_SECRET_PASSWORD: "right-password" }

/** A site whose page behind the login has an Email and a Password too, echoes the session's token, and needs sessionStorage. */
const intranet = async () => {
  const state = { logins: 0, valid: 0, form: FORM }
  const isIn = ({ headers }) => headers.cookie === `sid=${TOKEN}${state.valid}`
  const toLogin = { status: 303, headers: { location: "/login" } }
  const site = await serve({
    "/login": ({ method, body }) => {
      if (method === "GET") return state.form
      state.logins++
      if (!body.includes("right-password")) return state.refusal ?? state.form
      const headers = { "set-cookie": `sid=${TOKEN}${++state.valid}; HttpOnly` }
      return { headers, body: `<script>sessionStorage.tab = "kept"; location = "/welcome"</script>` }
    },
    "/": (request) =>
      isIn(request)
        ? `<form method=post action=/save><label>Email <input name=email></label>
           <label>Password <input type=password name=password></label><button>Save</button></form>
           <p>${request.headers.cookie} <script>document.write(sessionStorage.tab)</script>`
        : toLogin,
    "/welcome": "Welcome",
    "/save": toLogin,
    "/record": (request) => (`${request.url}`.endsWith("secret") ? { status: 401, body: "No" } : "<p>Yes"),
  })
  const task = [
    { op: "navigate", url: site.origin },
    { op: "extract", as: "said", target: { css: "p" } },
  ]
  const space = workspace({
    "rows.csv": "email\na\na\na\na\nb",
    "task.json": task,
    "entry.json": [{ op: "navigate", url: `${site.origin}/record?id=\${{ input.id }}` }, task[1]],
    "save.json": [task[0], { op: "click", target: { text: "Save" } }],
    "login.json": [
      { op: "navigate", url: `${site.origin}/login` },
      { op: "fill", target: { label: "Email" }, value: "${{ input.email }}" },
      { op: "fill", target: { label: "Password" }, value: "${{ input.password }}" },
      { op: "click", target: { role: "button", name: "Sign in" } },
    ],
  })
  const json = (line, env) => space.json(line, { env: { ...PASSWORD, ...env } })
  const recordOffline = async (name, ...flags) => {
    await json("record login --ops login.json --input email --secret password")
    await json([`record ${name} --ops ${name}.json --login login`, ...flags].join(" "))
  }
  return { site, state, space, json, recordOffline }
}

const SAID = { said: "sid=[secret:login] kept" }

describe("a recorded login", () => {
  it("is made once for each set of credentials, and a wrong password is tried once", async () => {
    const { json, state, recordOffline, space } = await intranet()
    await recordOffline("task")
    space.write("rows.csv", "email\na\na\na\na\na")
    const { results } = await json("run task --rows rows.csv")
    expect([state.logins, ...results.map(({ output }) => output)]).toEqual([1, ...Array(5).fill(SAID)])
    const refused = await json("run task --rows rows.csv", { BROWSERFLOW_SECRET_PASSWORD: "wrong-password" })
    expect([state.logins, ...refused.results.map(({ diagnostic }) => diagnostic.code)]).toEqual([
      2,
      ...Array(5).fill("login.failed"),
    ])
    space.write("rows.csv", "email\na\na\nb")
    expect((await json("run task --rows rows.csv --concurrency 1")).exit).toBe(0)
    expect(state.logins).toBe(4)
  })

  it("outlives the process under loginKey, encrypted, and is made again when it has expired", async () => {
    const { json, state, space, recordOffline } = await intranet()
    await recordOffline("task")
    const run = async (key = "a-long-login-key") => {
      const { output } = await json("run task --input email=a", { BROWSERFLOW_SECRET_LOGIN_KEY: key })
      return [output, state.logins]
    }
    expect(await Promise.all([run(), run()])).toEqual([
      [SAID, 1],
      [SAID, 1],
    ])
    expect(everythingIn(space)).not.toContain(TOKEN)
    state.valid++
    expect(await run()).toEqual([SAID, 2])
    expect(await run("another-long-key")).toEqual([SAID, 3])
  })

  it("is tried twice at most where a wrong password gets an error page", async () => {
    const { json, state, recordOffline, space } = await intranet()
    await recordOffline("task")
    space.write("rows.csv", "email\na\na\na\na")
    state.refusal = { status: 500, body: "Oops" }
    const { failed } = await json("run task --rows rows.csv", { BROWSERFLOW_SECRET_PASSWORD: "wrong-password" })
    expect([failed, state.logins]).toEqual([4, 2])
    state.refusal.status = 403
    const { diagnostic } = await json("run task --input email=a", { BROWSERFLOW_SECRET_PASSWORD: "wrong-password" })
    expect(diagnostic).toMatchObject({ code: "login.failed", hint: expect.stringContaining("credentials") })
  })

  it("is not given up over records that the account may not see", async () => {
    const { json, state, recordOffline, space } = await intranet()
    await recordOffline("entry", "--input id")
    space.write("rows.csv", "email,id\na,secret\na,secret\na,secret\na,open")
    const { results } = await json("run entry --rows rows.csv --concurrency 1")
    expect(results.map(({ output, diagnostic }) => output?.said ?? diagnostic.code)).toEqual([
      ...Array(3).fill("tool.browser.http_status"),
      "Yes",
    ])
    expect(state.logins).toBe(2)
  })

  it("is made again by a Rider whose own has expired, as has the one that another process kept", async () => {
    const { json, state, recordOffline, space } = await intranet()
    await recordOffline("task")
    const env = { ...PASSWORD, BROWSERFLOW_SECRET_LOGIN_KEY: "a-long-login-key" }
    const rider = space.start(["rider"], { env })
    onTestFinished(() => rider.child.kill("SIGTERM"))
    const ride = async () => {
      await json("run task --input email=a --queue")
      const statusOfLast = async () => (await json("runs")).runs[0].status.match(/succeeded|failed/)?.[0]
      return vi.waitUntil(statusOfLast, { timeout: 60_000 })
    }
    await ride()
    state.valid++
    await json("run task --input email=a", env)
    state.valid++
    expect([await ride(), state.logins]).toEqual(["succeeded", 3])
  })

  it("that expires at a commit stops the step, which is then in doubt", async () => {
    const { json, site, recordOffline } = await intranet()
    await recordOffline("save")
    expect((await json("run save --input email=a")).diagnostic).toMatchObject({ code: "login.expired", op: 2 })
    expect((await json("resume last")).diagnostic.code).toBe("run.step.in_doubt")
    expect(site.posts.filter((post) => post.startsWith("/save"))).toHaveLength(1)
  })

  it("that another step has found expired begins no commit, and is made again first", async () => {
    const { json, site, space, state, recordOffline } = await intranet()
    const [home, saved] = [site.pages["/"], []]
    let hasExpired = false
    // The first form to be served reaches its row only after the other row has logged in again.
    site.pages["/"] = async (request) => {
      const page = home(request)
      if (!request.query.has("id") || hasExpired) return page
      hasExpired = true
      state.valid++
      await vi.waitUntil(() => state.logins === 2, { timeout: 60_000 })
      return page
    }
    site.pages["/save"] = ({ headers }) => `<p>${saved.push(headers.cookie)}`
    const ops = JSON.parse(space.read("save.json"))
    space.write("save.json", [{ op: "navigate", url: `${site.origin}/?id=\${{ input.id }}`, timeout: 60_000 }, ops[1]])
    space.write("rows.csv", "email,id\na,1\na,2")
    await recordOffline("save", "--input id")
    expect((await json("run save --rows rows.csv")).exit).toBe(0)
    expect(saved).toEqual(Array(2).fill(`sid=${TOKEN}3`))
  })

  it("is repaired once, and then pinned anew in the Tools behind it", async () => {
    const { json, state, space } = await intranet()
    await json("record login --ops login.json --input email=a --secret password")
    await json("record task --ops task.json --login login --input email=a")
    state.form = FORM.replace("Sign in", "Sign in now")
    expect((await json("run task --input email=a")).diagnostic).toMatchObject({ step: "task/browser:login", op: 4 })
    expect((await space.cli("repair login --yes", { env: PASSWORD })).stdout).toMatch(
      /login@1\.1\.0.*browserflow repair task/s,
    )
    expect((await json("repair task --yes")).ref).toBe("browser:task@1.1.0")
    expect((await json("run task --input email=a")).output).toEqual(SAID)
  })
})

it("a login made by hand needs loginKey, serves Runs, and says so when it has expired", async () => {
  const { json, state, space, site } = await intranet()
  const { http } = await cdpBrowser()
  const key = { BROWSERFLOW_SECRET_LOGIN_KEY: "a-long-login-key" }
  const line = `login sso --url ${site.origin}/ --browser ${http}`
  expect(await json(line)).toMatchObject({ exit: 2, diagnostic: { code: "secret.missing" } })

  const person = await chromium.connectOverCDP(http)
  onTestFinished(() => person.close())
  const { child, ended } = space.start(line.split(" "), { env: key })
  await new Promise((resolve) => child.stderr.once("data", resolve))
  const page = await vi.waitUntil(
    () =>
      person
        .contexts()[0]
        .pages()
        .find((each) => each.url().endsWith("/login")),
    { timeout: 60_000 },
  )
  await page.getByLabel("Password").fill("right-password")
  await page.getByRole("button").click()
  await page.getByText("Welcome").waitFor()
  child.kill("SIGINT")
  expect((await ended).exit).toBe(0)

  expect((await json("record task --ops task.json --login sso", key)).exit).toBe(0)
  expect((await json("run task", key)).output).toEqual(SAID)
  expect(everythingIn(space)).not.toContain(TOKEN)
  expect((await json("run task", { BROWSERFLOW_SECRET_LOGIN_KEY: "another-long-key" })).diagnostic.code).toBe(
    "login.key_wrong",
  )
  state.valid++
  expect((await json("run task", key)).diagnostic).toMatchObject({
    code: "login.expired",
    hint: expect.stringContaining("browserflow login sso"),
  })
  expect(state.logins).toBe(1)
})
