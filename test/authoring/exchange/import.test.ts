import { expect, test } from "vitest"
import { importRecorder } from "../../../src/authoring/exchange/Import.js"
import { fromValue } from "../../../src/core/domain/Source.js"
import { paste } from "../../support/shell.js"
import { serve } from "../../support/site.js"
import { workspace } from "../../support/workspace.js"

const on = (type, selectors, more = {}) => ({ type, selectors, target: "main", ...more })
const down = (key) => ({ type: "keyDown", key })
const up = (key) => ({ type: "keyUp", key })
const imported = (...steps) => importRecorder(fromValue({ title: "t", steps }))
const A = { css: "#a" }

test("the imported ops record and run", async () => {
  const site = await serve({
    "/": `<form method="post" action="/save" id="f">
      <input id="user" name="user" aria-label="User"> <input id="f2" name="pw" type="password" aria-label="Password">
      <textarea name="note"></textarea> <input type="checkbox" name="ok" aria-label="Agree">
      <div><select name="size"><option value="s">Small<option value="l">Large</select></div>
      <select id="to" name="to"><option>DE<option value="FR">France</select> <input type="checkbox" id="gift" name="gift"> <input type="hidden" name="log"></form>
      <ul>${["a", "b"].map((id) => `<li>${id} <button>Edit</button><button aria-label="Add" onclick="log('${id}')">+</button>`).join("")}</ul>
      <p onclick="log('text')">Show all the offers</p> <x-box></x-box> <iframe src="/frame"></iframe>
      <button id="open" onclick="window.open('/popup')">Open</button> <b ondblclick="log('double' + event.shiftKey)">Twice</b>
      <button form="f">Save</button>
      <script>
        function log(what) { f.log.value += what + "." }
        document.querySelector("x-box").attachShadow({ mode: "open" }).innerHTML = "<i onclick=log('shadow')>In</i>"
      </script>`,
    "/frame": `<button onclick="parent.log('frame')">Inner</button>`,
    "/popup": `<button onclick="opener.log('popup')">Allow</button>`,
  })
  const password = [["aria/Password"], ["#f2"], ["text/Hunter2!x"]]
  const steps = [
    { type: "setViewport", width: 900, height: 700 },
    { type: "navigate", url: site.origin, assertedEvents: [{ type: "navigation", url: site.origin }] },
    on("change", [["aria/User"], ["#user"]], { value: "ann" }),
    ...[down("Tab"), up("Tab"), down("Shift"), down("H"), up("H"), up("Shift")],
    on("change", password, { value: "Hunt" }),
    down("Backspace"),
    on("change", password, { value: "Hunter2!x" }),
    on("change", ["textarea"], { value: "${{ input.x }}" }),
    on("change", ['aria/Agree[role="checkbox"]'], { value: "true" }),
    on("click", [["div > select"]]),
    on("change", [["div > select"]], { value: "l" }),
    on("click", ["#to"]),
    on("change", ["#to"], { value: "FR" }),
    on("click", ["#to"]),
    on("change", ["#gift"], { value: "true" }),
    on("click", [["aria/Add"], ["li:nth-of-type(2) > button:nth-of-type(2)"]]),
    on("click", [["text/all the off"]]),
    on("click", [["x-box", "i"], ["pierce/i"]]),
    on("click", [["xpath///button"]], { frame: [0] }),
    on("click", [["#open"]]),
    on("click", [["aria/Allow"]], { target: `${site.origin}/popup` }),
    ...[down("Shift"), on("doubleClick", ["b"]), up("Shift")],
    on("waitForElement", ["li"], { operator: "==", count: 2 }),
    on("waitForElement", ["#user"], { attributes: { name: "user" } }),
    on("click", [["aria/Save", 'aria/[role="generic"]'], ["body > button:last-of-type"]]),
  ]
  const space = workspace({ "my flow.json": { title: "Ann's order", steps } })
  const result = await space.json(["import", "my flow.json", "--out", "ops.yaml"])
  expect(result).toMatchObject({ exit: 0, warnings: [], secrets: ["password"] })
  expect(result.command).toContain("--viewport 900x700")
  expect(result.stdout + space.read("ops.yaml")).not.toContain("Hunt")

  const env = { BROWSERFLOW_SECRET_PASSWORD: "another-one" }
  expect(await paste(space, result.command, env)).toMatchObject({ exit: 0 })
  expect(await space.json("run ann-s-order", { env })).toMatchObject({ status: "succeeded" })
  const log = "b.text.shadow.frame.popup.doubletrue."
  const form = new URLSearchParams({
    user: "ann",
    pw: "another-one",
    note: "${{ input.x }}",
    ok: "on",
    size: "l",
    to: "FR",
    gift: "on",
    log,
  })
  expect(site.posts).toEqual([`/save ${form}`, `/save ${form}`])
})

test.each(["Control", "Meta", "MetaLeft"])("keys become presses, with %s held as any system needs it", (held) => {
  const { ops } = imported(down(held), down("k"), up("k"), up(held), down(" "), up("x"))
  expect(ops.map(({ key }) => key)).toEqual(["ControlOrMeta+k", "Space"])
})

test.each([
  [{}, [{ target: A }]],
  [{ visible: false }, [{ target: A, state: "hidden" }]],
  [{ count: 3, timeout: 500 }, [{ target: { ...A, nth: 2 }, timeout: 500 }]],
  [{ operator: "<=", count: 2 }, [{ target: { ...A, nth: 2 }, state: "hidden" }]],
  [{ operator: "<=", count: 2, visible: false }, [{ target: { ...A, nth: 2 } }]],
  [{ operator: "==", count: 0 }, [{ target: A, state: "hidden" }]],
  [{ properties: { innerText: "Done" } }, [{ target: { ...A, hasText: "Done" } }]],
])("waitForElement %j", (fields, waits) => {
  expect(imported(on("waitForElement", ["#a"], fields)).ops).toEqual(waits.map((wait) => ({ op: "waitFor", ...wait })))
})

test.each([
  { type: "waitForExpression", expression: "1" },
  { type: "emulateNetworkConditions" },
  { type: "customStep", name: "x" },
  { type: "somethingNew" },
  { type: "navigate", url: "chrome://newtab" },
  on("click", ["#a"], { button: "back" }),
])("%j is left out with a warning", (step) => {
  const { ops, warnings } = imported(on("hover", ["#a"]), step)
  expect(ops).toEqual([{ op: "hover", target: A }])
  expect(warnings).toMatchObject([{ message: expect.stringContaining(`step 2 (${step.type})`) }])
})

test("only fields that take a secret become one, and it stays out of addresses", () => {
  const fill = (selector, value) => on("change", [selector], { value })
  const { ops } = imported(
    fill("#passenger", "Ann"),
    fill("#user", "second"),
    fill("#oldPassword", "first one"),
    fill("input[type='password']", "second"),
    fill("#again", "second"),
    { type: "navigate", url: "https://a.example/?p=first+one" },
  )
  expect(ops.map(({ value, url }) => value ?? url)).toEqual([
    "Ann",
    "second",
    "${{ input.password }}",
    "${{ input.password2 }}",
    "${{ input.password2 }}",
    "https://a.example/?p=${{ input.password }}",
  ])
})

test("standard output is the ops, and a wrong file or --out is refused", async () => {
  const space = workspace({ "a.json": { steps: [on("hover", ["#a"])] }, "b.json": { steps: [{ type: "click" }] } })
  const { stdout, stderr } = await space.cli("import a.json")
  expect(JSON.parse(stdout)).toEqual([{ op: "hover", target: A }])
  expect(stderr).toContain("browserflow record a --ops a.ops.json")
  expect(await space.json("import a.json --out ./a.json")).toMatchObject({ exit: 2 })
  expect((await space.json("import b.json")).diagnostic.message).toBe('b.json:1:11: step 1 (click) has no "selectors".')
})
