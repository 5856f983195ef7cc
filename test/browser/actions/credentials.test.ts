import { Effect } from "effect"
import { Secret, TOTP } from "otpauth"
import { describe, expect, it, vi } from "vitest"
import { oneTimeCode } from "../../../src/browser/logins/Totp.js"
import { fileStore } from "../../../src/host/store/FileStore.js"
import { button, click, fill, open, read, useBrowser } from "../../support/browser.js"
import { workspace } from "../../support/workspace.js"

const { task } = useBrowser()

const TOKEN = "s3cr3t-t0ken-value"
const secrets = { token: TOKEN }
const set = (op, name, value = "${{ input.token }}") => ({ op, url: "/", name, value })
const redirect =
  (to) =>
  ({ query, url }) => ({ status: 302, headers: { location: query.get("to") ?? new URL(to, url).href } })

it("a cookie and a storage item are there from the first request on", async () => {
  const after = `<script>fetch("/log", { method: "POST", body: localStorage.jwt })</script>`
  const { site, posts } = await task({ after, secrets, ops: [set("setCookie", "sid"), set("setStorage", "jwt"), open] })
  expect([site.requests[0].headers.cookie, posts]).toEqual([`sid=${TOKEN}`, [`/log ${TOKEN}`]])
})

it("a header goes to its origin alone, through redirects, frames and downloads", async () => {
  const after = {
    "/": redirect("/home"),
    "/home": `<img src="OTHER/img"><img src="/hop?to=OTHER/led"><iframe src="OTHER/frame"></iframe><script>fetch("/api")</script>`,
    "/hop": redirect(),
    "/file": { json: 1 },
  }
  const ops = [
    set("setHeader", "Authorization", "Bearer ${{ input.token }}"),
    open,
    { op: "download", as: "file", url: "/hop?to=OTHER/file" },
  ]
  const { site } = await task({ after, secrets, ops })
  const sent = (origin) =>
    site.requests.filter(({ url }) => url.origin === origin).map(({ headers }) => headers.authorization)
  expect(sent(site.origin)).toEqual(Array(5).fill(`Bearer ${TOKEN}`))
  expect(sent(site.other)).toEqual(Array(4).fill(undefined))
})

it("text that was scrubbed is not entered", async () => {
  const after = `<input id=key oninput="voucher.textContent = value + '-10'"><p id=voucher></p>
    <input id=code oninput="fetch('/redeem', { method: 'POST', body: value })">`
  const ops = [
    open,
    fill({ css: "#key" }, "${{ input.token }}"),
    read("#voucher", { as: "voucher" }),
    fill({ css: "#code" }, "${{ output.voucher }}"),
  ]
  expect(await task({ after, secrets, ops })).toMatchObject({ code: "secret.scrubbed", posts: [] })
})

describe("a password", () => {
  const FORM = `<label>Password <input type="password" oninput="fetch('/log', { method: 'POST', body: value })"></label>`
  const enter = (target = {}) => fill({ label: "Password", ...target }, "${{ input.token }}")
  const moved = { "/": redirect("/x"), "/x": `<script>location = "OTHER/login"</script>`, "/login": FORM }
  const framed = (source) => ({ "/": `<iframe src="${source}"></iframe>`, "/login": FORM })
  const inFrame = enter({ frame: { css: "iframe" } })

  it.each([
    ["where it was recorded", FORM, FORM, enter()],
    ["to a sign-in service that it was recorded at", moved, moved, enter()],
    ["to the latest url, without evidence", undefined, FORM, enter()],
  ])("goes %s", async (_, before, after, op) =>
    expect((await task({ before, after, secrets, ops: [open, op] })).posts).toEqual([`/log ${TOKEN}`]),
  )

  it.each([
    ["the site now sends the user elsewhere", FORM, moved, enter()],
    ["it does so, and there is no evidence", undefined, moved, enter()],
    ["its frame is now another origin's", framed("/login"), framed("OTHER/login"), inFrame],
  ])("is not sent where %s", async (_, before, after, op) =>
    expect(await task({ before, after, secrets, ops: [open, op] })).toMatchObject({
      code: "secret.origin_denied",
      posts: [],
    }),
  )

  it("does not follow an address that a page supplies", async () => {
    const linking = (to) => ({ "/": `<a href="${to}">Sign in</a>`, "/login": FORM })
    const ops = [
      open,
      read("a", { attribute: "href", type: "url" }),
      { op: "navigate", url: "${{ output.value }}" },
      enter(),
    ]
    expect(await task({ before: linking("/login"), after: linking("OTHER/login"), secrets, ops })).toMatchObject({
      code: "secret.origin_denied",
      posts: [],
    })
  })

  it("follows an input that supplies the origin", async () => {
    const { recording, posts } = await task({
      before: FORM,
      after: FORM,
      secrets,
      inputs: { base: "SITE" },
      ops: [{ op: "navigate", url: "${{ input.base }}/" }, enter()],
    })
    expect([recording.ops[1].recorded.origin, posts.length]).toEqual([undefined, 1])
  })
})

describe("a one-time code", () => {
  const SEED = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"

  const codeOf = (seed, store) =>
    Effect.runPromise(oneTimeCode({ name: "seed", seed, origin: "https://a.example" }, store))

  // The test vectors of its appendix B: the time, and the codes with SHA-1, SHA-256 and SHA-512.
  it.each([
    [59, "94287082", "46119246", "90693936"],
    [1111111109, "07081804", "68084774", "25091201"],
    [1111111111, "14050471", "67062674", "99943326"],
    [1234567890, "89005924", "91819424", "93441116"],
    [2000000000, "69279037", "90698825", "38618901"],
    [20000000000, "65353130", "77737706", "47863826"],
  ])("is that of RFC 6238 at %i s", async (time, ...expected) => {
    vi.useFakeTimers({ now: (time - (time % 30)) * 1000, toFake: ["Date"] })
    const codes = Object.entries({ SHA1: 20, SHA256: 32, SHA512: 64 }).map(([algorithm, length]) => {
      const { base32 } = Secret.fromLatin1("".padEnd(length, "1234567890"))
      return codeOf(`otpauth://totp/x?secret=${base32}&digits=8&algorithm=${algorithm}`, fileStore(workspace().folder))
    })
    expect(await Promise.all(codes).finally(vi.useRealTimers)).toEqual(expected)
  })

  it("is never given twice, not even by another process", async () => {
    const { folder } = workspace()
    const seed = `otpauth://totp/x?secret=${SEED}&period=3`
    const [first, second] = await Promise.all([codeOf(seed, fileStore(folder)), codeOf(seed, fileStore(folder))])
    expect(first).not.toBe(second)
  })

  it("is not given again on a machine whose clock is behind", async () => {
    const [seed, store] = [`otpauth://totp/x?secret=${SEED}&period=3`, fileStore(workspace().folder)]
    const codeAt = (now) => {
      vi.useFakeTimers({ now, toFake: ["Date"] })
      return codeOf(seed, store).finally(vi.useRealTimers)
    }
    expect(await codeAt(3000)).not.toBe(await codeAt(2900))
  })

  it("is the same however the seed is printed", async () => {
    vi.useFakeTimers({ now: 1_111_111_111_000, toFake: ["Date"] })
    const codes = await Promise.all(
      [SEED, SEED.toLowerCase().replace(/.{4}/g, "$& "), `otpauth://totp/x?secret=${SEED}&digits=8`].map((seed) =>
        codeOf(seed, fileStore(workspace().folder)),
      ),
    ).finally(vi.useRealTimers)
    expect(codes).toEqual(["050471", "050471", "14050471"])
  })

  it.each(["---", " ", "otpauth://totp/x?secret="])("is not made from the seed %j", (seed) =>
    expect(codeOf(seed, fileStore(workspace().folder))).rejects.toThrow(/seed/),
  )

  it("goes digit by digit into a row of boxes", async () => {
    const box = `<input maxlength=1 oninput="nextElementSibling.focus()" name=d>`
    const { posts } = await task({
      after: `<form method=post action=/in>${box.repeat(6)}<button>In</button></form>`,
      ops: [open, { op: "fill", target: { css: "input", nth: 0 }, totp: "${{ input.seed }}" }, click({ text: "In" })],
      secrets: { seed: SEED },
    })
    expect(posts[0]).toMatch(/^\/in d=\d(&d=\d){5}$/)
  })

  it("reaches the site, and is scrubbed from addresses and controls", async () => {
    const after = {
      "/": `<form action="/in"><input name="otp"><button>Go</button></form>`,
      "/in": ({ url }) => `<a href="${url}">Here</a>`,
    }
    const ops = [
      open,
      { op: "fill", target: { css: "input" }, totp: "${{ input.seed }}" },
      read("input", { as: "typed" }),
      click(button("Go")),
      read("a", { attribute: "href" }),
    ]
    const { site, output } = await task({ after, secrets: { seed: SEED }, ops })
    expect(
      new TOTP({ secret: SEED }).validate({ token: site.requests.find(({ path }) => path === "/in").query.get("otp") }),
    ).not.toBeNull()
    expect(output).toEqual({ typed: "[secret:seed]", value: `${site.origin}/in?otp=[secret:seed]` })
  })
})
