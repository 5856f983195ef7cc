import { describe, expect, it } from "vitest"
import { button, click, fill, open, read, useBrowser } from "../../support/browser.js"
import { NEVER } from "../../support/site.js"

const { task } = useBrowser()

const SOON = { timeout: 1500 }
const FORM = `<h1>New customer</h1><form method="post" action="/save"><input name="name" aria-label="Name"><button>Save</button></form>`
const SAVED = ({ body }) =>
  `<h1>Customers</h1><p role="status">The customer “${body.slice(5)}” was added, as number ${body.length}.</p>`
const sends = (then = "out.textContent = 'Order placed'", options = "") =>
  `<input aria-label="Name" id="who"><button id="go">Save</button><p id="out"></p>
  <script>go.onclick = () => fetch("/save", { method: "POST", body: who.value, ${options} }).then(async (reply) => { ${then} })</script>`

const save = (before, after, more = {}, ...first) =>
  task({
    before,
    after,
    inputs: { name: ["Ada", "Grace Hopper"] },
    ops: [open, ...first, fill({ label: "Name" }, "${{ input.name }}"), click(button("Save"), { ...SOON, ...more })],
  })

describe("a form's commit", () => {
  const site = (reply) => ({ "/": FORM, "/save": reply })

  it("is confirmed by the same message, with other values in it", async () => {
    const { code, recording, recordAgain, posts } = await save(site(SAVED), site(SAVED))
    expect([code, posts]).toEqual([undefined, ["/save name=Grace+Hopper"]])
    expect(recording.ops[2].recorded.proof.confirmation).toEqual({
      writes: ["POST /save"],
      shows: ["the customer … was added as number …"],
      stays: true,
    })
    expect((await recordAgain()).output).toEqual(recording)
  })

  it.each([
    ["a 422", { status: 422, body: "<p role=alert>That name is taken.</p>" }, "rejected"],
    [
      "the form, back with an invalid field",
      `<p role="alert">That name is taken.</p>${FORM.replace("<input", `<input aria-invalid="true" value="Grace Hopper"`)}`,
      "rejected",
    ],
    ["a 500", { status: 500, body: "<p role=alert>That name is taken.</p>" }, "not_confirmed"],
    ["other words", "<h1>Customers</h1><p role=status>That name is taken.</p>", "not_confirmed"],
  ])("that ends in %s fails with the site's words", async (_, reply, expected) => {
    const { code, message, hint } = await save(site(SAVED), site(reply))
    expect(code).toBe(expected)
    expect(message).toContain("That name is taken.")
    expect(`${hint}`).not.toContain("repair")
  })

  it("is in doubt where a 400 comes only after a redirect", async () => {
    const after = { ...site({ status: 303, headers: { location: "/list" } }), "/list": { status: 400, body: "No" } }
    expect((await save(site(SAVED), after)).code).toBe("not_confirmed")
  })

  it("goes by expect in place of what was learned", async () => {
    const expecting = { expect: { role: "heading", name: "Customers" } }
    expect((await save(site(SAVED), site("<h1>Customers</h1>"), expecting)).code).toBeUndefined()
    expect((await save(undefined, site("<h1>Welcome</h1>"), expecting)).code).toBe("not_confirmed")
  })

  it("is rejected on the word of a failIf", async () => {
    const alarm = (rejected) => ({ op: "failIf", target: { text: "Closed today" }, rejected })
    expect((await save(site(SAVED), site("<p>Closed today</p>"), {}, alarm(true))).code).toBe("rejected")
    expect((await save(site(SAVED), site("<p>Closed today</p>"), {}, alarm())).code).toBe("page_error")
  })
})

describe("a script's commit", () => {
  const site = (reply, page = sends()) => ({ "/": page, "/save": reply })
  const OK = { json: { ok: true } }

  it("is awaited, however late its reply", async () =>
    expect((await save(site(OK), site({ ...OK, delay: 3500 }), { timeout: 20_000 })).code).toBeUndefined())

  it.each([
    ["gets no reply", site(NEVER), "not_confirmed"],
    ["is refused with status 200", site({ json: { errors: [{ message: "No credit" }] } }), "not_confirmed"],
    ["is not sent", site(OK, `<input aria-label="Name"><button>Save</button>`), "rejected"],
  ])("that %s does not pass", async (_, after, expected) => expect((await save(site(OK), after)).code).toBe(expected))

  it("is confirmed by a message that shows only for a moment", async () => {
    const page = sends("out.textContent = 'Order placed'; setTimeout(() => out.textContent = '', 150)")
    const { code, recording } = await save(site(OK, page), site(OK, page))
    expect([code, recording.ops[2].recorded.proof.confirmation.shows]).toEqual([undefined, ["order placed"]])
  })

  it("that is newly sent on to another page is in doubt", async () => {
    const silent = sends("reply.status")
    const after = { ...site({ status: 302, headers: { location: "/in" } }, silent), "/in": "Sign in" }
    expect((await save(site({ status: 204 }, silent), after)).code).toBe("not_confirmed")
  })

  it("passes while a counter beside it fails", async () => {
    const page = `${sends()}<script>go.addEventListener("click", () => { fetch("/tally", { method: "POST", body: "click" }) })</script>`
    expect((await save(site(OK, page), { ...site(OK, page), "/tally": { status: 500 } })).code).toBeUndefined()
  })

  it("that is refused while recording teaches nothing, and an allowed status allows no other", async () => {
    await expect(save(site({ status: 409 }))).rejects.toThrow(/recording failed: rejected.*409/)
    await expect(save(site(NEVER))).rejects.toThrow(/recording failed: not_confirmed.*no reply/)
    const allowing = { allowStatus: [409] }
    expect((await save(site({ status: 409 }), site({ status: 409 }), allowing)).code).toBeUndefined()
    expect((await save(site({ status: 409 }), site({ status: 500 }), allowing)).code).toBe("not_confirmed")
  })

  it("is not sent again when its connection is reset", async () => {
    const { code, posts } = await save(
      site(OK),
      site(({ response }) => void response.socket.resetAndDestroy()),
    )
    expect([code, posts]).toEqual(["not_confirmed", ["/save Grace Hopper"]])
  })

  it("needs its button's name, apart from figures", async () => {
    const named = (name) => site(OK, sends().replace(">Save<", `>${name}<`))
    const { code, message, posts } = await save(site(OK), named("Save all"))
    expect([code, posts]).toEqual(["locator_missing", []])
    expect(message).toContain('is now named "Save all"')
    expect((await save(site(OK), named("Save (3)"))).code).toBeUndefined()
  })
})

describe("with status 200", () => {
  const answering = (before, after) => save({ "/": FORM, "/save": before }, { "/": FORM, "/save": after })

  it.each([
    [
      "says so too soon",
      sends("if (!await reply.json()) out.textContent = 'That name is taken'").replace(
        "=> fetch",
        "=> (out.textContent = 'Saved') && fetch",
      ),
    ],
    [
      "begins a job",
      sends(
        "const isDone = await reply.json(); out.textContent = 'Sent'; setTimeout(() => out.textContent = isDone ? 'Import completed' : 'Import halted', 1100)",
      ),
    ],
    ["only empties its field", sends("if (await reply.json()) who.value = ''")],
    [
      "only removes a row",
      `<ul><li id="Ada">Ada<li id="Grace Hopper">Grace Hopper</ul>${sends("if (await reply.json()) document.getElementById(who.value).remove()")}`,
    ],
    ["only closes its form", sends("if (await reply.json()) who.remove()")],
  ])("a page that %s is confirmed only by its success", async (_, page) => {
    const ending = async (isTaken) =>
      (
        await save(
          { "/": page, "/save": { json: true, delay: 200 } },
          { "/": page, "/save": { json: isTaken, delay: 200 } },
          { timeout: 4000 },
        )
      ).code
    expect([await ending(true), await ending(false)]).toEqual([undefined, "not_confirmed"])
  })

  it.each([
    [
      "a message where there was none",
      "<h1>Customers</h1>",
      `<p class="flash">Your plan allows two.</p><h1>Customers</h1>`,
    ],
    ["thanks alone", "<h1>Thank you</h1><p>Your seat is booked.</p>", "<h1>Thank you</h1><p>The class is full.</p>"],
    ["a count of none", "<p>1 row imported</p>", "<p>0 rows imported</p>"],
  ])("%s is no confirmation", async (_, before, after) =>
    expect((await answering(before, after)).code).toBe("not_confirmed"),
  )

  it.each([
    ["another plural", "<p>Dodano 1 produkt</p>", "<p>Dodano 5 produktów</p>"],
    ["another code", "<p>Booked under the reference KQZPLM</p>", "<p>Booked under the reference TRWBNX</p>"],
  ])("%s is the same confirmation", async (_, before, after) =>
    expect((await answering(before, after)).code).toBeUndefined(),
  )

  it("a new record's own page confirms it, whatever its data and its address", async () => {
    const site = (slug, page) => ({
      "/": FORM,
      "/save": { status: 303, headers: { location: `/c/${slug}` } },
      [`/c/${slug}`]: page,
    })
    const before = site("heron", "<h1>Ada</h1><p>Gold customer</p>")
    expect((await save(before, site("otter", "<h1>Grace Hopper</h1><p>New lead</p>"))).code).toBeUndefined()
    expect((await save(before, site("limits", "<h1>Plans</h1>"))).code).toBe("not_confirmed")
  })
})

it("a link that is counted by a beacon is no commit", async () => {
  const site = (status) => ({
    "/": `<a href="/p" onclick="navigator.sendBeacon('/count')">On</a>`,
    "/count": { status },
    "/p": "",
  })
  const ops = [open, click({ role: "link", name: "On" })]
  expect(await task({ before: site(204), after: site(503), ops })).toMatchObject({ code: undefined, commits: 0 })
})

describe("a write that recording did not see is journaled before it leaves", () => {
  const page = (write) =>
    `<input aria-label="Name" id="who"><button onclick="if (who.value !== 'Ada') ${write}">Save</button>`

  it.each([
    ["to the site", "fetch('/save', { method: 'POST', body: 'x' })"],
    ["to another site", "fetch('OTHER/save', { method: 'POST', mode: 'no-cors', body: who.value })"],
    ["as a beacon with what was entered", "navigator.sendBeacon('/save', who.value)"],
  ])("%s", async (_, write) => {
    const { recording, commits, postsAtCommit, posts } = await save(page(write), page(write))
    expect([recording.ops[2].commit, commits, postsAtCommit, posts.length]).toEqual([undefined, 1, 0, 1])
  })

  it("but a heartbeat is not", async () => {
    const beating = `${page("0")}<script>const beat = () => { fetch("/beat", { method: "POST" }) }; beat(); setInterval(beat, 200)</script>`
    expect(await save(beating, beating)).toMatchObject({ code: undefined, commits: 0 })
  })
})

describe("what is entered", () => {
  const field = (more) => `<input aria-label="Name" ${more}>`
  const enter = (after, value, op = "fill") =>
    task({ after, ops: [open, { op, target: { label: "Name" }, value }, read({ label: "Name" })] })

  it.each([
    ["in capitals", `oninput="value = value.toUpperCase()"`, "ab 12", "AB 12"],
    ["with separators", `oninput="value = value.replace(/(\\d{3})(\\d)/, '$1-$2')"`, "5551234", "555-1234"],
  ])("may be tidied: %s", async (_, more, value, shown) => expect((await enter(field(more), value)).value).toBe(shown))

  it.each([
    ["cut", `oninput="value = value.slice(0, 3)"`, "Hopper"],
    ["another address", `oninput="value = value.replace('-', '')"`, "jo-ann@a.test"],
    ["made a hundred times as much", `oninput="value = value.replace('.', '')"`, "12.50"],
  ])("may not be %s", async (_, more, value) => expect((await enter(field(more), value)).code).toBe("value_rejected"))

  it("is a date in a date field, also when typed", async () =>
    expect((await enter(field(`type="date"`), "2027-11-05", "type")).value).toBe("2027-11-05"))

  it("is read again before the commit", async () => {
    const fickle = FORM.replace("<input", `<input onblur="value = 'Nobody'"`)
    const { code, message, posts } = await save({ "/": FORM, "/save": SAVED }, { "/": fickle, "/save": SAVED })
    expect([code, posts]).toEqual(["rejected", []])
    expect(message).toContain("Nobody")
  })

  it("must be among the options, even where the op is optional", async () => {
    const select = { op: "select", target: { label: "Firm" }, value: "Acne", optional: true, timeout: 0 }
    const after = `<select aria-label="Firm"><option></option><option>Acme</option></select>`
    expect((await task({ after, ops: [open, select] })).code).toBe("value_rejected")
  })

  it("goes into a password field only as a secret, or as read from the page", async () => {
    const before = `<b>4711</b>${field(`type="password"`)}`
    const recording = (value, inputs) =>
      task({ before, inputs, ops: [open, read("b"), fill({ label: "Name" }, value)] })
    await expect(recording("hunter22")).rejects.toThrow(/secret\.literal/)
    await expect(recording("${{ input.pin }}", { pin: "hunter22" })).rejects.toThrow(/secret\.literal/)
    expect((await recording("${{ output.value }}")).recording.ops).toHaveLength(3)
  })
})

it("record fails where no op uses an input", () =>
  expect(task({ before: "<p>Hi</p>", inputs: { city: "Oslo" }, ops: [open] })).rejects.toThrow(
    /record\.input_unused.*"city"/,
  ))

describe("a guess lets no commit pass", () => {
  const site = (page) => ({ "/": page, "/save": { json: {} } })

  it("without evidence, a word such as saved does not outweigh an invalid field", async () => {
    const page = sends(`out.textContent = "Draft saved"; who.setAttribute("aria-invalid", "true")`)
    expect((await save(undefined, site(page))).code).toBe("not_confirmed")
    expect((await save(site(page), site(page))).code).toBeUndefined()
  })

  it("a word of failure that came with a success excuses no other", async () => {
    const saying = (more) => site(sends(`out.innerHTML = "<p>Order placed. 0 errors found.${more}"`))
    expect((await save(saying(""), saying(""))).code).toBeUndefined()
    expect((await save(saying(""), saying(" The payment was declined."))).code).toBe("not_confirmed")
  })

  it("a dialog is agreed to only where it asks what it asked while recording", async () => {
    const asking = (question) => site(sends().replace("() => fetch", `() => confirm(${question}) && fetch`))
    const usual = asking("`Save ${who.value} and ${who.value.length} notes?`")
    expect((await save(usual, usual, { dialog: "accept" })).code).toBeUndefined()
    const other = await save(usual, asking("`${who.value} exists. Overwrite it?`"), { dialog: "accept" })
    expect([other.code, other.posts]).toEqual(["dialog_unexpected", []])
  })

  it("a dialog is known again where a later op enters one of its words", async () => {
    const pages = {
      "/": `<button onclick="confirm('Discard this draft?')">Discard</button><input aria-label="Folder">`,
    }
    const ops = [open, click(button("Discard"), { ...SOON, dialog: "accept" }), fill({ label: "Folder" }, "draft")]
    expect((await task({ before: pages, after: pages, ops })).code).toBeUndefined()
  })

  const thenList = (before, after) =>
    task({
      before: site(before),
      after: site(after),
      ops: [
        open,
        click(button("Save"), SOON),
        { op: "extract", as: "value", each: { css: "li" }, fields: { name: {} }, empty: { text: "Nothing was found" } },
      ],
    })

  it("a search may find nothing, but a list that was empty before confirms nothing", async () => {
    const finds = `out.innerHTML = "<h2>Your results</h2><li>Ada</li>"`
    const none = `out.textContent = "Nothing was found"`
    expect(await thenList(sends(finds), sends(none))).toMatchObject({ code: undefined, value: [] })
    const empty = (then) => `${sends(then)}<script>${none}</script>`
    expect((await thenList(empty(finds), empty(""))).code).toBe("not_confirmed")
  })

  it.each([
    ["a followed link", `<a href="/next" role="button" onclick="navigator.sendBeacon('/save')">Save</a>`, false],
    ["a button", `<button onclick="navigator.sendBeacon('/save'); location = '/next'">Save</button>`, true],
    [
      "a frame",
      `<button onclick="navigator.sendBeacon('/save'); ad.src = '/next'">Save</button><iframe id="ad"></iframe>`,
      true,
    ],
  ])("a beacon beside %s", async (_, page, commits) => {
    const { recording } = await task({ before: { ...site(page), "/next": "Next" }, ops: [open, click(button("Save"))] })
    expect(recording.ops[1].recorded.proof?.confirmation !== undefined).toBe(commits)
  })
})

it("an error that shows for a moment in a new shadow root stops the commit", async () => {
  const site = (text) => ({
    "/list": { delay: 2500 },
    "/": `<input aria-label=Name><button id=go>Save</button><div id=host></div><script>
      const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms))
      go.onclick = async () => {
        await fetch("/save", { method: "POST" }).then((reply) => reply.text())
        const list = fetch("/list").then((reply) => reply.text())
        await wait(200)
        host.attachShadow({ mode: "open" }).innerHTML = "<p role=alert>${text}</p>"
        await wait(1000)
        host.shadowRoot.innerHTML = ""
        await list
      }</script>`,
  })
  expect((await save(site("Saved"), site("Error: could not save"), { timeout: 5000 })).code).toBe("not_confirmed")
})

it("a write that the browser has sent again, as a kept connection broke, is in doubt", async () => {
  let arrivals = 0
  const breaksOnce = ({ response }) => (++arrivals === 1 ? void setTimeout(() => response.destroy(), 500) : "Done")
  const before = "<input aria-label=Name><button>Save</button>"
  const result = await save(before, { "/": sends(""), "/save": breaksOnce }, { timeout: 5000 })
  expect({ ...result, arrivals }).toMatchObject({
    code: "not_confirmed",
    message: expect.stringContaining("arrived twice"),
    arrivals: 2,
  })
})
