import { TOTP } from "otpauth"
import { expect, it } from "vitest"
import { button, useCapture } from "../../support/capture.js"

const { captured } = useCapture()

const PASSWORD = "c0rrect h&rse"

it("a password is a secret input, also when it is shown, corrected, put in an address or echoed", async () => {
  let shown = ""
  const { ops, recording, site, runWith } = await captured(
    {
      "/": `<form action=/in><label>User <input name=user></label><label>Your password <input name=pw id=pw type=password></label>
        <button type=button onclick="pw.type = 'text'">Show</button><button>Log in</button></form>`,
      "/in": ({ query }) => `<button id=out>Forget ${query.get("pw").replace("&", "&amp;")}</button>`,
    },
    async (page) => {
      await page.getByLabel("User").fill("ada")
      await page.locator("#pw").pressSequentially("c0rrect x")
      await button(page, "Show").click()
      await page.locator("#pw").press("End")
      await page.keyboard.press("Backspace")
      await page.keyboard.type("h&rse")
      await button(page, "Log in").click()
      await page.locator("#out").click()
      await page.reload()
      await expect.poll(() => page.getByRole("toolbar").innerText()).toContain("/in?")
      shown = await page.getByRole("toolbar").innerText()
    },
    { typed: { password: PASSWORD } },
  )
  expect(ops.map(({ op, value, url }) => value ?? url ?? op)).toEqual([
    "ada",
    "${{ input.password }}",
    "click",
    "click",
    "click",
    "/in?user=ada&pw=${{ input.password }}",
  ])
  expect(recording.inputs).toEqual({ password: { secret: true } })
  expect(recording.ops[2].recorded.origin).toBe(site.origin)
  expect(JSON.stringify(recording) + shown).not.toMatch(/c0rrect|rse/)
  await runWith()
  expect(site.requests.findLast(({ path }) => path === "/in").query.get("pw")).toBe(PASSWORD)
})

it("a named secret is known by its value, and a one-time code by its seed", async () => {
  const seed = "JBSWY3DPEHPK3PXP"
  const { ops } = await captured(
    `<input aria-label=Token><input aria-label=Code><input aria-label="New password" type=password><input aria-label=Again type=password>`,
    async (page) => {
      await page.getByLabel("Token").fill("Bearer tok-12345678")
      await page.getByLabel("Code").fill(new TOTP({ secret: seed }).generate())
      await page.getByLabel("New password").fill(PASSWORD)
      await page.getByLabel("Again").fill(PASSWORD)
    },
    { secrets: { token: "tok-12345678", seed }, typed: { newPassword: PASSWORD } },
  )
  expect(ops.map(({ value, totp }) => value ?? { totp })).toEqual([
    "Bearer ${{ input.token }}",
    { totp: "${{ input.seed }}" },
    "${{ input.newPassword }}",
    "${{ input.newPassword }}",
  ])
})

it("a one-time code in a row of boxes is one op, from its seed", async () => {
  const seed = "JBSWY3DPEHPK3PXP"
  const { ops } = await captured(
    "<input maxlength=1 oninput='nextSibling?.focus()'>".repeat(6),
    (page) =>
      page
        .locator("input")
        .first()
        .pressSequentially(new TOTP({ secret: seed }).generate()),
    { secrets: { seed }, isRepeatable: false },
  )
  expect(ops).toMatchObject([{ op: "fill", totp: "${{ input.seed }}" }])
})

it("a one-time code with no seed is not kept, nor a PIN in boxes, nor a file from outside the workspace", async () => {
  const box = "<input type=password maxlength=1 name=pin oninput='nextSibling.focus()'>"
  const { ops, warnings } = await captured(
    `<input aria-label=Code autocomplete=one-time-code>${box.repeat(4)}<input type=file>`,
    async (page) => {
      await page.getByLabel("Code").fill("123456")
      await page.locator("[name=pin]").first().pressSequentially("9876")
      await page
        .locator("[type=file]")
        .setInputFiles({ name: "id.png", mimeType: "image/png", buffer: Buffer.from("x") })
    },
    { isRepeatable: false },
  )
  expect(ops).toMatchObject([
    { op: "fill", totp: "${{ input.totp }}" },
    { op: "type", value: "${{ input.pin }}" },
    { op: "upload", files: "uploads/id.png" },
  ])
  expect(warnings).toEqual(expect.arrayContaining(["record.totp_assumed", "record.upload_outside"]))
})

it("a password that is a word of the page spoils no locator", async () => {
  const { runWith } = await captured(
    `<form method=post action=/in><input name=password type=password placeholder=Password></form>`,
    async (page) => {
      await page.getByPlaceholder("Password").pressSequentially("password\n")
      await page.waitForURL("**/in")
    },
    { typed: { password: "password" }, isRepeatable: false },
  )
  expect((await runWith()).posts).toEqual(["/in password=password"])
})

it("keys for a password in a closed shadow root are not kept, and those of a field that empties itself are", async () => {
  const { ops } = await captured(
    `<div id=box oninput="dataset.size++"></div><input aria-label=Tags oninput="if (value.endsWith(',')) value = ''">
    <script>box.attachShadow({ mode: "closed" }).innerHTML = "<input type=password>"</script>`,
    async (page) => {
      await page.keyboard.press("Tab")
      await page.keyboard.type(PASSWORD)
      await page.getByLabel("Tags").pressSequentially("red,blue,")
    },
    { typed: { password: PASSWORD } },
  )
  expect(ops).toMatchObject([
    { op: "fill", value: "${{ input.password }}" },
    { op: "type", target: { label: "Tags" }, value: "red,blue," },
  ])
})
