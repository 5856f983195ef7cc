import { describe, expect, it } from "vitest"
import { readExported } from "../../../src/browser/logins/Exported.js"
import { renewed } from "../../../src/browser/logins/Renewal.js"
import { serve } from "../../support/site.js"
import { workspace } from "../../support/workspace.js"

const env = { BROWSERFLOW_SECRET_LOGIN_KEY: "a-long-login-key" }
const TOKEN = "f00dfeed1234abcd"
const COOKIE = { name: "sid", value: `${TOKEN}0`, domain: "127.0.0.1", path: "/", expires: -1, httpOnly: true }
const LINE = `#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t${TOKEN}0`

/** A site that takes each session's token once, and gives the next. */
const rotating = async (files) => {
  const state = { round: 0 }
  const site = await serve({
    "/login": "<input type=password>",
    "/": ({ headers }) =>
      headers.cookie !== `sid=${TOKEN}${state.round}`
        ? { status: 303, headers: { location: "/login", "set-cookie": "sid=nobody" } }
        : {
            headers: { "set-cookie": [`sid=${TOKEN}${++state.round}; HttpOnly`, "cart=1"] },
            body: `<p>Visit ${state.round} <script>document.write(localStorage.theme ?? "")</script>`,
          },
  })
  const ops = [
    { op: "navigate", url: site.origin },
    { op: "extract", as: "said", target: { css: "p" } },
  ]
  const space = workspace({ ...files(site), "task.json": ops })
  return { site, state, space, json: (line) => space.json(line, { env }) }
}

it.each([
  ["a cookies.txt", () => `# Netscape HTTP Cookie File\n\n${LINE}\n`, ""],
  [
    "a storageState",
    ({ origin }) => ({ cookies: [COOKIE], origins: [{ origin, localStorage: [{ name: "theme", value: "dark" }] }] }),
    " dark",
  ],
])("a login from %s serves Runs, keeps what the site renews, and says when it has expired", async (_, file, theme) => {
  const { site, state, space, json } = await rotating((site) => ({ export: file(site) }))
  const kept = await json(`login sso --from export --url ${site.origin}/`)
  expect(kept, kept.stderr).toMatchObject({ exit: 0, warnings: [] })
  expect((await json("record task --ops task.json --login sso")).exit).toBe(0)
  for (const round of [2, 3]) expect((await json("run task")).output).toEqual({ said: `Visit ${round}${theme}` })
  expect(space.list().filter((name) => space.read(name).includes(TOKEN))).toEqual(["export"])

  state.round++
  expect((await json("run task")).diagnostic.code).toBe("login.expired")
  // What the login page has set is no renewal.
  state.round--
  expect((await json("run task")).output).toEqual({ said: `Visit 4${theme}` })
})

it("without --url it warns, and a cookie that no browser takes is named", async () => {
  const { json } = await rotating(() => ({ good: LINE, bad: [COOKIE, { ...COOKIE, name: "odd", value: "a;hunter2" }] }))
  expect((await json("login sso --from good")).warnings).toMatchObject([{ code: "login.unwatched" }])
  const { diagnostic, exit } = await json("login sso --from bad")
  expect([exit, diagnostic.message]).toEqual([2, 'bad: the browser does not take the cookie "odd" of 127.0.0.1.'])
})

describe("a file", () => {
  const cookiesIn = (content) => readExported(Buffer.from(content), "f").cookies

  it.each([
    ["Windows' line ends", `\ufeff# Cookies\r\n${LINE}\r\n`],
    ["UTF-16", Buffer.from(`\ufeff${LINE}`, "utf16le")],
    ["spaces for its tabs", ` ${LINE.replaceAll("\t", "    ")} `],
    ["no date", LINE.replace("\t0\t", "\t\t")],
    ["an expired cookie too", `${LINE}\na.test\tTRUE\t/\tTRUE\t1000\told\t1`],
    ["only a list of cookies", JSON.stringify([COOKIE])],
  ])("may have %s", (_, content) => expect(cookiesIn(content)).toEqual([{ ...COOKIE, secure: false, sameSite: "Lax" }]))

  it("says which cookies are for subdomains, secure, empty or dated", () =>
    expect(cookiesIn("a.test\tTRUE\t/x\tTRUE\t99999999999\tn\t\n.b.test\tFALSE\t/\tFALSE\t0\tm\ta b")).toMatchObject([
      { domain: ".a.test", path: "/x", secure: true, expires: 99999999999, name: "n", value: "", httpOnly: false },
      { domain: "b.test", value: "a b" },
    ]))

  it.each([
    [`${LINE}\nsid=hunter2`, /^f:2: this line is no cookie(?!.*hunter2)/],
    ['{\n"cookies": hunter2 }', /^f(:2)?: this is not valid JSON\.$/],
    ['{ "cookies": [{ "name": "a", "value": "b" }] }', /cookies\[0\].*"domain" is missing/],
    ["a.test\tTRUE\t/\tTRUE\t1000\told\t1", /all its cookies have expired/],
    [LINE.replace("\t0\t", "\t4 102 444 800\t"), /^f:1: this line is no cookie/],
    ["", /holds no cookie/],
  ])("%j is refused", (content, message) => expect(() => cookiesIn(content)).toThrow(message))
})

describe("renewal", () => {
  const jar = (text) =>
    text?.split(" ").map((pair) => ({ ...COOKIE, name: pair.split("=")[0], value: pair.split("=")[1] }))
  it.each([
    ["takes a new value, and no new cookie", "a=1", "a=1", "a=2 cart=1", "a=2"],
    ["writes nothing where nothing has changed", "a=1", "a=1", "a=1 cart=1", undefined],
    ["takes the cookies that come in place of one", "a=1 b=1", "a=1 b=1", "b=1 a0=2 a1=3", "b=1 a0=2 a1=3"],
    ["leaves what another step has renewed since", "a=3 b=1", "a=1 b=1", "a=1 b=2", "a=3 b=2"],
  ])("%s", (_, kept, atStart, atEnd, wanted) =>
    expect(renewed(jar(kept), jar(atStart), jar(atEnd))).toEqual(jar(wanted)),
  )

  it("takes a later date", () =>
    expect(renewed([COOKIE], [COOKIE], [{ ...COOKIE, expires: 4e9 }])).toEqual([{ ...COOKIE, expires: 4e9 }]))
})
