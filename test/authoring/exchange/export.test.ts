import { mkdirSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { TOTP } from "otpauth"
import { describe, expect, test } from "vitest"
import { paste } from "../../support/shell.js"
import { serve } from "../../support/site.js"
import { ROOT, workspace } from "../../support/workspace.js"

const NASTY = '-it\'s "$(touch x)" `a` ${b} \\ */\nprocess.exit(9)\u2028\x1b!'
const env = { BROWSERFLOW_SECRET_TOKEN: "a-long-token", BROWSERFLOW_SECRET_SEED: "JBSWY3DPEHPK3PXP" }
const button = (name) => ({ role: "button", name })
const click = (name, more) => ({ op: "click", target: button(name), ...more })
const read = (as, css, more) => ({ op: "extract", as, target: { css }, ...more })

const recorded = async (ops, ...flags) => {
  const space = workspace({ "ops.json": ops })
  const result = await space.json(["record", "task", "--ops", "ops.json", ...flags], { env })
  expect(result.diagnostic).toBeUndefined()
  return { space, digest: result.digest }
}

describe("--format ops", () => {
  const shop = async () => {
    const site = await serve({
      "/": `<form method="post" action="/in"><input aria-label="Key"><input aria-label="Note"><button>In</button></form>`,
      "/in": `<form method="post" action="/buy"><button>Buy</button></form>`,
      "/buy": { status: 409, body: "<h1>Taken</h1>" },
    })
    const ops = (commit) => [
      { op: "navigate", url: site.origin },
      { op: "fill", target: { label: "Key" }, value: "${{ input.token }}" },
      { op: "fill", target: { label: "Note" }, value: "${{ input.note }} 007" },
      click("In"),
      click("Buy", { commit, allowStatus: [409] }),
      read("title", "h1"),
    ]
    return { site, ops, flags: ["--secret", "token", "--input", "note=a b"] }
  }
  const again = async (space, command, more) =>
    JSON.parse((await paste(space, `${command} --json`, { ...env, ...more })).stdout)

  test("the printed command gives the same digest, with the inputs of the last Run", async () => {
    const { ops, flags } = await shop()
    const page = [
      "--locale",
      "de-DE",
      "--timezone",
      "Europe/Berlin",
      "--viewport",
      "800x600",
      "--user-agent",
      "A/1 (b; c)",
    ]
    const { space, digest } = await recorded(ops(), ...flags, ...page, `--task=${NASTY}`)
    await space.json(["run", "task", "--input", "note=it's $HOME"], { env })
    const { command } = await space.json(["export", "task", "--out", "my ops.yaml"])
    expect(command).toContain("$HOME")
    expect(await again(space, command)).toMatchObject({ digest, ref: "browser:task@1.0.0" })
  })

  test("a dry run stays one, and the shell asks for an example that no Run has", async () => {
    const { site, ops, flags } = await shop()
    const { space, digest } = await recorded(ops(true), ...flags, "--dry-run")
    const { command } = await space.json("export task --out again.json")
    expect((await paste(space, command, env)).stderr).toContain("EXAMPLE_NOTE")
    expect(await again(space, command, { EXAMPLE_NOTE: "x" })).toMatchObject({ digest })
    expect(site.posts).toEqual(["/in", "/in"])
  })

  test("an older version, made offline, goes to standard output", async () => {
    const { ops, flags } = await shop()
    const { space, digest } = await recorded(ops(), ...flags, "--offline")
    await space.cli(["record", "task", "--ops", "ops.json", ...flags, "--offline", "--task", "newer"])
    const { stdout, stderr } = await space.cli("export task@1.0.0")
    space.write("task.ops.json", stdout)
    expect(await again(space, stderr.trim().split("\n").at(-1))).toMatchObject({ digest })
    expect(await space.json("export task --out recordings/task.json")).toMatchObject({ exit: 2 })
  })
})

describe("--format playwright", () => {
  const installPlaywright = (space) => {
    mkdirSync(space.path("node_modules"))
    symlinkSync(join(ROOT, "node_modules/playwright-core"), space.path("node_modules/playwright-core"))
  }

  /** Records ops and exports them. Gives a function that runs the script. */
  const exported = async (ops, ...flags) => {
    const { space } = await recorded(ops, ...flags)
    installPlaywright(space)
    await space.json("export task --out task.mjs")
    return (args = "") => paste(space, `node task.mjs ${args}`, env)
  }

  const stop = (words) => ({ exit: 1, stdout: "", stderr: expect.stringContaining(words) })

  /** Exports a Recording, and gives the script with what it and the Tool put out. */
  const compare = async (space, inputs = {}, file = "task.mjs") => {
    installPlaywright(space)
    const given = Object.entries(inputs).flatMap(([name, value]) => ["--input", `${name}=${value}`])
    const { output, diagnostic } = await space.json(["run", "task", ...given], { env })
    expect(diagnostic).toBeUndefined()
    const { command } = await space.json(["export", "task", "--format", "playwright", "--out", file, ...given])
    const { stdout, stderr } = await paste(space, command, env)
    expect(stderr).toBe("")
    expect(JSON.parse(stdout)).toEqual(output)
    return { output, command, script: space.read(file) }
  }

  test("a site behind a password, with a service worker, a closed shadow root and a file that would be shown", async () => {
    const guarded = (reply) => (request) =>
      request.headers.authorization === `Basic ${btoa("ada:a-long-token")}`
        ? reply(request)
        : { status: 401, headers: { "www-authenticate": "Basic" } }
    const site = await serve({
      "/": guarded(
        () => `<div id=box></div><a href=/note.txt target=_blank>Note</a><script>
        const root = box.attachShadow({ mode: "closed" })
        root.innerHTML = "<p>nobody</p>"
        navigator.serviceWorker.register("/worker.js")
        navigator.serviceWorker.ready.then(async () => (root.firstChild.textContent = await (await fetch("/who")).text()))</script>`,
      ),
      "/worker.js": {
        headers: { "content-type": "text/javascript" },
        body: "oninstall = (event) => event.waitUntil(new Promise((go) => setTimeout(go, 300)))",
      },
      "/who": guarded(({ headers }) => ({ body: headers["user-agent"] })),
      "/note.txt": guarded(() => ({ headers: { "content-type": "text/plain" }, body: "abc" })),
    })
    const ops = [
      { op: "navigate", url: site.origin.replace("//", "//ada:${{ input.token }}@") },
      read("who", "p"),
      { op: "download", as: "note", target: { text: "Note" }, to: "notes" },
    ]
    const { space } = await recorded(ops, "--secret", "token", "--user-agent", "Clerk/1.0 (office)")
    expect((await compare(space)).output).toMatchObject({
      who: "Clerk/1.0 (office)",
      note: { name: "note.txt", size: 3 },
    })
  })

  test("a search whose results come late, with text that stays text", async () => {
    const site = await serve({
      "/": `<html lang="en-US"><label>Search <input id="q"></label><button id="go">Go \`\${now}\` "*/</button>
        <p class="price">$1.00</p><p id="echo"></p><p role="alert" hidden>Bad query</p><script>
        go.onclick = () => setTimeout(async () => {
          const { price } = await (await fetch("/api?q=" + q.value.length)).json()
          document.querySelector(".price").innerHTML = price
          echo.textContent = echo.title = q.value
          document.querySelector("[role=alert]").hidden = q.value !== "bad"
        }, 200)
        const tick = () => setTimeout(tick, 100); tick()</script>`,
      "/api": ({ query }) => ({
        json: { price: `<s>$99</s> $1,2${query.get("q").padStart(2, 0)}<sup>50</sup>` },
        delay: 400,
      }),
    })
    const ops = [
      { op: "navigate", url: `${site.origin}/?from=\${{ input.my-query }}` },
      { op: "failIf", target: { role: "alert" } },
      { op: "fill", target: { css: "#q" }, value: "${{ input.my-query }}" },
      { op: "click", target: { css: "#go" } },
      read("price", ".price", { type: "money" }),
      read("echo", '[title="${{ input.my-query }}"]', { pattern: "^(${{ input.my-query }})$" }),
      { op: "extract", as: "same", target: { xpath: "//p[@title='${{ output.echo }}']" } },
    ]
    const { space } = await recorded(ops, "--input", "my-query=lamp", `--task=${NASTY}`)
    const { output, script } = await compare(space, { "my-query": `-a "b" 'c' (` })
    expect(output.price).toEqual({ amount: 1212.5, currency: "USD", text: "$1,212.50" })
    expect(script).toContain('page.getByRole("textbox", { name: "Search", exact: true }).fill(input["my-query"])')
    expect(script).not.toMatch(/oneTimeCode|readList|toDate|effect\//)
    expect(await paste(space, "node task.mjs --my-query bad")).toMatchObject({
      exit: 1,
      stderr: "The page says: Bad query\n",
    })
    expect(await paste(space, "node task.mjs")).toMatchObject({ exit: 1, stderr: "Give --my-query TEXT.\n" })
  })

  test("every match, of an op and of a field", async () => {
    const site = await serve({ "/": "<ul><li><i>1</i> <i>2</i><li>none<li><i>2</i></ul>" })
    const fields = { tags: { target: { css: "i" }, all: true } }
    const { space } = await recorded([
      { op: "navigate", url: site.origin },
      read("figures", "i", { all: true, type: "number" }),
      { op: "extract", as: "rows", each: { css: "li" }, fields },
    ])
    const { output } = await compare(space)
    expect(output).toEqual({ figures: [1, 2, 2], rows: [{ tags: ["1", "2"] }, { tags: [] }, { tags: ["2"] }] })
    expect(space.read("recordings/tools.d.ts")).toContain(
      "figures: Array<number>; rows: Array<{ tags: Array<string> }>",
    )
    site.pages = { "/": "<i>1</i><ul><li><b>1</b></ul>" }
    expect(await paste(space, "node task.mjs", env)).toMatchObject(stop("No row has a match"))
  })

  test("a page is printed, unless a secret shows on it", async () => {
    const site = await serve({ "/": "<title>Bill</title><input aria-label=Key type=password>" })
    const ops = [
      { op: "navigate", url: site.origin },
      { op: "fill", target: { label: "Key" }, value: "${{ input.token }}" },
      { op: "print", as: "bill", to: "pdf" },
    ]
    const run = await exported(ops, "--secret", "token")
    expect(JSON.parse((await run()).stdout).bill).toMatchObject({ name: "Bill.pdf", size: expect.any(Number) })
    site.pages = { "/": "<input aria-label=Key>" }
    expect(await run()).toMatchObject(stop("The secret token shows"))
  })

  test("a part of a text, and a dialog's button with a twin behind it", async () => {
    const site = await serve({
      "/": `<button onclick="this.nextSibling.showModal()">Drop 3 rows</button><dialog><button
        onclick="this.parentNode.close(); document.querySelector('h1').append('Dropped')">Sure</button></dialog>
        <button>Sure</button><h1></h1>`,
    })
    const { space } = await recorded([
      { op: "navigate", url: site.origin },
      { op: "click", target: { role: "button", hasText: "Drop" } },
      click("Sure"),
      read("title", "h1"),
    ])
    expect((await compare(space)).output).toEqual({ title: "Dropped" })
  })

  const orderDesk = async () => {
    const site = await serve({
      "/": `<input aria-label="Item"><button>Order</button><p role="status"></p><script>
        document.querySelector("button").onclick = async () => {
          const item = document.querySelector("input").value
          if (item === "unsent") return
          const reply = await fetch("/orders", { method: "POST", body: item })
          document.querySelector("p").textContent = await reply.text()
        }</script>`,
      "/orders": ({ body }) => ({
        status: body === "refused" ? 422 : 200,
        body: body === "late" ? "You are on the waiting list." : `Your order of ${body} was placed.`,
      }),
    })
    const ops = (more) => [
      { op: "navigate", url: site.origin },
      { op: "fill", target: { label: "Item" }, value: "${{ input.item }}" },
      click("Order", more),
    ]
    return { site, ops }
  }

  test("a commit must be sent, accepted and confirmed as it was while recording", async () => {
    const { site, ops } = await orderDesk()
    const run = await exported(ops(), "--input", "item=lamp")
    expect(await run("--item 'oak desk'")).toMatchObject({ exit: 0, stdout: "{}\n" })
    expect(await run("--item refused")).toMatchObject(stop(`POST ${site.origin}/orders was answered with 422`))
    expect(await run("--item late")).toMatchObject(stop('"your order of … was placed" did not show'))
    expect(await run("--item unsent")).toMatchObject(stop("POST /orders has not been sent"))
    expect(site.posts).toEqual(["lamp", "oak desk", "refused", "late"].map((item) => `/orders ${item}`))
  })

  test("a commit without evidence is held to its writes' status and to its expect", async () => {
    const { ops } = await orderDesk()
    const run = await exported(
      ops({ expect: { role: "status", hasText: "placed" } }),
      "--input",
      "item=lamp",
      "--offline",
    )
    expect(await run("--item desk")).toMatchObject({ exit: 0 })
    expect(await run("--item refused")).toMatchObject(stop("was answered with 422"))
    expect(await run("--item late")).toMatchObject(stop("has not shown"))
  })

  test("a commit in a pop-up is confirmed as in a Run", async () => {
    const site = await serve({
      "/": `<button onclick="window.open('/vote')">Open</button>`,
      "/vote": `<button onclick="fetch('/votes', { method: 'POST' })">Vote</button>`,
    })
    const run = await exported([{ op: "navigate", url: site.origin }, click("Open"), click("Vote")])
    expect(await run()).toMatchObject({ exit: 0, stderr: "" })
    expect(site.posts).toEqual(["/votes", "/votes"])
  })

  test("a value is read once its request has been answered, and not where that has failed", async () => {
    const site = await serve({
      "/": `<p id="stock">0</p><script>
        setTimeout(async () => {
          const reply = await fetch("/stock" + location.search)
          if (reply.ok) stock.textContent = await reply.text()
        }, location.search === "?slow" ? 2500 : 0)</script>`,
      "/stock": ({ query }) => ({ status: query.has("shut") ? 403 : 200, body: "7" }),
    })
    const ops = [
      { op: "navigate", url: `${site.origin}/?\${{ input.how }}` },
      read("stock", "#stock", { type: "number" }),
    ]
    const run = await exported(ops, "--input", "how=quick")
    expect(JSON.parse((await run("--how slow")).stdout)).toEqual({ stock: 7 })
    expect(await run("--how shut")).toMatchObject(stop("/stock was answered with 403"))
  })

  test("a list does not end early", async () => {
    const site = await serve({
      "/": ({ query }) => {
        const [how, page] = [query.get("how"), Number(query.get("p") ?? 1)]
        const link = `<a href="?how=${how}&p=${page + 1}">${how === "renamed" ? "Older" : "Next"}</a>`
        if (how === "blank" && page === 2) return "<p>Signed out</p>"
        const caption = how === "short" ? `<p>Page ${page} of 5</p>` : ""
        return `<ul><li>Row ${page}</ul>${caption}${page < 3 ? link : ""}`
      },
    })
    const ops = [
      { op: "navigate", url: `${site.origin}/?how=\${{ input.how }}` },
      { op: "extract", as: "rows", each: { css: "li" }, fields: { name: {} }, next: { text: "Next" } },
    ]
    const run = await exported(ops, "--input", "how=whole")
    expect(JSON.parse((await run("--how whole")).stdout).rows).toHaveLength(3)
    expect(await run("--how short")).toMatchObject(stop('the page says "Page 3 of 5"'))
    expect(await run("--how blank")).toMatchObject(stop("Next led to a page without rows"))
    expect(await run("--how renamed")).toMatchObject(stop("looks like its Next"))
  })

  test("a field keeps to its column, and a download must be the kind of file that it was", async () => {
    const site = await serve({
      "/": ({ query }) => {
        const line = (tag, ...cells) =>
          `<tr>${(query.has("swapped") ? cells.reverse() : cells).map((cell) => `<${tag}>${cell}`).join("")}`
        return `<table><thead>${line("th", "Sold", 'In "stock"')}<tbody>${line("td", 1, 2)}${line("td", 3, 4)}</table>`
      },
      "/a.pdf": ({ query }) =>
        query.has("out")
          ? { headers: { "content-type": "application/pdf" }, body: "<h1>Sign in</h1>" }
          : { headers: { "content-type": "application/pdf" }, body: "%PDF-1.7" },
    })
    const fields = { stock: { target: { css: "td:nth-child(2)" } } }
    const ops = [
      { op: "navigate", url: `${site.origin}/?\${{ input.how }}` },
      { op: "extract", as: "rows", each: { css: "tbody tr" }, fields },
      { op: "download", as: "file", url: `${site.origin}/a.pdf?\${{ input.how }}` },
    ]
    const run = await exported(ops, "--input", "how=plain")
    expect(JSON.parse((await run("--how swapped")).stdout).rows).toEqual([{ stock: "2" }, { stock: "4" }])
    expect(await run("--how out")).toMatchObject(stop("is a web page"))
  })

  test("an op that a script cannot wait for is refused by name, unless it has an expect", async () => {
    const site = await serve(`<p id="sum">-</p><script>
      const worker = new Worker(URL.createObjectURL(new Blob(["setTimeout(() => postMessage(42), 200)"])))
      worker.onmessage = ({ data }) => { sum.textContent = data; sum.className = "done" }</script>`)
    const ops = (more) => [{ op: "navigate", url: site.origin }, read("sum", "#sum", more)]
    const { space } = await recorded(ops())
    expect(await space.json("export task --out task.mjs")).toMatchObject({
      exit: 2,
      diagnostic: { message: expect.stringContaining('extract sum from css "#sum"') },
    })
    const run = await exported(ops({ expect: { css: ".done" } }))
    expect(JSON.parse((await run()).stdout)).toEqual({ sum: "42" })
  })

  test("a Tool behind a login logs in, and its ops are recorded again behind the same one", async () => {
    const site = await serve({
      "/login": ({ body }) =>
        body.includes(env.BROWSERFLOW_SECRET_TOKEN)
          ? { headers: { "set-cookie": "in=yes" }, body: "Welcome" }
          : `<form method="post"><input name="key" aria-label="Key"><button>In</button></form>`,
      "/": ({ headers }) => `<h1>${headers.cookie}</h1>`,
    })
    const space = workspace({
      "login.json": [
        { op: "navigate", url: `${site.origin}/login` },
        { op: "fill", target: { label: "Key" }, value: "${{ input.token }}" },
        click("In"),
      ],
      "ops.json": [{ op: "navigate", url: site.origin }, read("cookie", "h1")],
    })
    await space.json("record door --ops login.json --secret token", { env })
    const { digest } = await space.json("record task --ops ops.json --login door", { env })
    expect((await compare(space)).output).toEqual({ cookie: "in=yes" })
    const { command } = await space.json("export task --out again.json")
    expect(JSON.parse((await paste(space, `${command} --json`, env)).stdout)).toMatchObject({ digest })
  })

  test("a pop-up that closes itself, headings, a chooser and a list that grows", async () => {
    const site = await serve({
      "/": `<button onclick="window.open('/popup')">Log in</button><output></output><input type="file" hidden id="f" onchange="log(this.files[0].name)">
        ${["Home", "Work"].map((name) => `<h2>${name}</h2><button onclick="log('${name}')">Edit</button>`).join("")}
        <button onclick="f.click()">Attach</button><ul><li>0</ul><button id="more">More</button><script>
        function log(what) { document.querySelector("output").append(what + " ") }
        more.onclick = async () => {
          await fetch("/", { method: "POST" })
          const list = document.querySelector("ul")
          list.insertAdjacentHTML("beforeend", "<li>" + list.children.length)
          more.disabled = list.children.length === 3
        }</script>`,
      "/popup": `<button onclick="opener.log('in'); setTimeout(() => window.close(), 100)">Allow</button>`,
    })
    const { space } = await recorded([
      { op: "navigate", url: site.origin },
      click("Log in"),
      click("Allow"),
      { op: "click", target: { css: "button:nth-of-type(3)" } },
      { op: "upload", target: button("Attach"), files: ["ops.json"] },
      { op: "extract", as: "rows", each: { css: "li" }, fields: { n: {} }, next: button("More"), key: "n" },
      { op: "extract", as: "penultimate", target: { css: "li", nth: -2 } },
      read("log", "output"),
    ])
    const { output } = await compare(space)
    expect(output).toMatchObject({ rows: { length: 3 }, penultimate: "1", log: "in Work ops.json" })
  })

  const everything = async () => {
    const rows = (page) =>
      `<div class="r"><a href="/p${page}">Item ${page}</a> <b>${page}.299,50 €</b>${page === 1 ? "<i>3. März 2024</i>" : ""}</div>`
    const site = await serve({
      "/": ({ headers }) => `<html lang="de"><div id="banner"><button onclick="banner.remove()">Fine</button></div>
        <input aria-label="Code" onchange="log(this.value.length)"><input placeholder="City" value="Ro" onkeyup="log(event.key)">
        <label><input type="checkbox" hidden onchange="log('box')">Agree</label>
        <select aria-label="Size" onchange="log(this.value)"><option>S<option value="l">Large</select>
        <input type="file" hidden onchange="log(this.files[0].name)"><a href="/file">Invoice</a>
        <table><tr><th>Name<th><a>Stock</a><i hidden>sort</i><th></tr>${["Nut", "Bolt"].map((name) => `<tr><td>${name}<td>${name.length}<td><button onclick="log('${name}')">Add</button>`).join("")}</table>
        ${["Red", "Blue"].map((name) => `<div><span>${name}</span> <button onclick="log('${name}')">Pick</button></div>`).join("")}
        <dl><dt>Due<dd>03.04.2025 14:30<dt>Count<dd>1.234</dl><iframe title="Pay" src="OTHER/frame"></iframe>
        <button onclick="log(prompt('Name?'))">Ask</button><button onclick="window.open('/popup')">Open</button>
        <p draggable="true" onmouseenter="log('over')">Card</p><p ondragover="return false" ondrop="log('drop')">Bin</p>
        <pre data-qa="log"> ${headers.cookie} ${headers["x-key"]?.length}</pre>
        <script>function log(what) { document.querySelector("pre").append(what + "\\n") }; log(localStorage.k)</script>`,
      "/frame": `<button onclick="this.nextSibling.textContent = 'paid'">Pay</button><output>due</output>`,
      "/popup": `<h1>Hello</h1><button onclick="opener.log('allowed'); window.close()">Allow</button>`,
      "/file": { headers: { "content-disposition": 'attachment; filename="a b.txt"' }, body: "text" },
      "/list": ({ query }) => {
        const page = Number(query.get("p") ?? 1)
        return `<html lang="de">${rows(page)}<a ${page < 3 ? `href="?p=${page + 1}"` : 'href="#" class="disabled"'}>Next</a><p>None</p>`
      },
      "/feed": `<script>let n = 0; const more = () => { for (let i = 0; i < 3 && n < 9; i++) document.body.insertAdjacentHTML("beforeend", "<p style='height:50vh'>" + n++) }; onload = more; onscroll = () => setTimeout(more, 50)</script><body>`,
      "/otp": `<input aria-label="Code" oninput="fetch('/code', { method: 'POST', body: this.value })">`,
    })
    const url = site.origin
    const ops = [
      { op: "setCookie", url, name: "c", value: "1" },
      { op: "setHeader", url, name: "X-Key", value: "${{ input.token }}" },
      { op: "setStorage", url, name: "k", value: "stored" },
      { op: "navigate", url },
      { op: "dismiss", target: button("Fine") },
      { op: "waitFor", target: { css: "#banner" }, state: "hidden" },
      { op: "type", target: { placeholder: "City" }, value: "me" },
      { op: "press", key: "Escape" },
      { op: "check", target: { label: "Agree" } },
      { op: "waitFor", target: { css: "select > option", nth: 1 } },
      { op: "select", target: { name: "Size" }, value: "Large" },
      { op: "upload", target: { css: "[type=file]" }, files: "ops.json" },
      { op: "download", as: "file", target: { text: "Invoice" }, to: "saved" },
      { op: "download", as: "direct", url: `${url}/file`, to: "saved" },
      { op: "click", target: { css: "tr:nth-child(3) button" } },
      { op: "click", target: { anyOf: [{ css: "#gone" }, { css: "div:nth-of-type(2) > button" }] } },
      { op: "click", target: { ...button("Add"), within: { role: "row", has: { text: "Nut" } } } },
      read("stock", "tr:nth-child(3) td:nth-child(2)", { type: "number" }),
      read("due", "dd:nth-of-type(1)", { type: "date" }),
      read("count", "dd:nth-of-type(2)", { type: "number" }),
      { op: "click", target: { ...button("Pay"), frame: { css: "iframe" } } },
      { op: "extract", as: "paid", target: { css: "output", frame: { css: "iframe" } } },
      click("Ask", { dialog: { text: "${{ output.paid }}" } }),
      click("Open"),
      read("greeting", "h1"),
      { op: "close" },
      { op: "drag", target: { text: "Card" }, to: { text: "Bin" } },
      read("none", "#none", { optional: true, timeout: 0 }),
      click("${{ output.none }}", { optional: true }),
      { op: "extract", as: "log", target: { testId: "log" }, type: "raw" },
      read("city", "[placeholder]"),
      { op: "navigate", url: `${url}/list` },
      { op: "waitFor", url: "/list" },
      {
        op: "extract",
        as: "items",
        each: { css: ".r", hasText: "Item" },
        fields: {
          link: { target: { role: "link" }, attribute: "href", type: "url" },
          price: { target: { css: "b" }, type: "money" },
          since: { target: { css: "i" }, type: "date", optional: true },
        },
        next: { text: "Next" },
      },
      { op: "extract", as: "nothing", each: { css: ".x" }, fields: { a: {} }, empty: { text: "None" } },
      { op: "navigate", url: `${url}/feed` },
      { op: "extract", as: "feed", each: { css: "p" }, fields: { n: { type: "number" } }, next: "scroll", limit: 7 },
      { op: "navigate", url: `${url}/otp` },
      { op: "fill", target: { label: "Code" }, totp: "${{ input.seed }}" },
    ]
    return { site, ops }
  }

  test.each([
    ["with evidence", [], "task.mjs"],
    ["as written, as CommonJS", ["--offline"], "task.cjs"],
  ])("every op, %s", async (_, flags, file) => {
    const { site, ops } = await everything()
    const { space } = await recorded(ops, "--secret", "token", "--secret", "seed", ...flags)
    const { output, script } = await compare(space, {}, file)
    expect(output).toMatchObject({
      stock: 4,
      count: 1234,
      due: "2025-04-03T14:30:00",
      city: "Rome",
      items: { length: 3 },
    })
    expect(output.log).toMatch(/c=1 12stored.*Bolt.Blue.Nut.paid.*drop/s)
    const token = site.posts.at(-1).split(" ")[1]
    expect(new TOTP({ secret: env.BROWSERFLOW_SECRET_SEED }).validate({ token })).not.toBeNull()
    expect(script).not.toContain(env.BROWSERFLOW_SECRET_TOKEN)
  })
})
