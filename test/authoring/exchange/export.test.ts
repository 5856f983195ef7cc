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
    const page = ["--locale", "de-DE", "--timezone", "Europe/Berlin", "--viewport", "800x600"]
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
  /** Exports a Recording, and gives the script with what it and the Tool put out. */
  const compare = async (space, inputs = {}, file = "task.mjs") => {
    mkdirSync(space.path("node_modules"))
    symlinkSync(join(ROOT, "node_modules/playwright-core"), space.path("node_modules/playwright-core"))
    const given = Object.entries(inputs).flatMap(([name, value]) => ["--input", `${name}=${value}`])
    const { output, diagnostic } = await space.json(["run", "task", ...given], { env })
    expect(diagnostic).toBeUndefined()
    const { command } = await space.json(["export", "task", "--format", "playwright", "--out", file, ...given])
    const { stdout, stderr } = await paste(space, command, env)
    expect(stderr).toBe("")
    expect(JSON.parse(stdout)).toEqual(output)
    return { output, command, script: space.read(file) }
  }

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
    expect(script).not.toMatch(/oneTimeCode|readList|asDate/)
    expect(await paste(space, "node task.mjs --my-query bad")).toMatchObject({
      exit: 1,
      stderr: "The page says: Bad query\n",
    })
    expect(await paste(space, "node task.mjs")).toMatchObject({ exit: 1, stderr: "Give --my-query TEXT.\n" })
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
