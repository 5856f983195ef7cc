import { expect, it } from "vitest"
import { useCapture } from "../../support/capture.js"

const { captured } = useCapture()

it("a field is not anchored to a text that does not show", async () => {
  const field = (caption) =>
    `<div><b>${caption}</b><div><p style="position:absolute;clip:rect(0 0 0 0)">Type ${caption}</p><input></div></div>`
  const { recording, ops } = await captured(field("City") + field("Land"), (page) =>
    page.locator("input").last().pressSequentially("Peru\t"),
  )
  expect(ops[0].target).toEqual({ xpath: `//b[normalize-space()="Land"]/following::input[1]` })
  expect(JSON.stringify(recording)).not.toContain("Type Land")
})

it("a dialog's button with a twin behind it is said to be in the dialog", async () => {
  const html = `<button onclick="this.nextSibling.showModal()">Delete</button><dialog><button onclick="this.parentNode.close()">Delete</button></dialog>`
  const { ops } = await captured(html, async (page) => {
    await page.locator("body > button").click()
    await page.locator("dialog > button").click()
  })
  const target = { role: "button", name: "Delete" }
  expect(ops.map((operation) => operation.target)).toEqual([target, { ...target, within: { role: "dialog" } }])
})
