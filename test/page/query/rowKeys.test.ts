import { expect, test } from "vitest"
import { click, open, useBrowser } from "../../support/browser.js"

const { task } = useBrowser()

test.each([
  ["<th>Account", "<td>", "Alpha"],
  ["<th>Statement", "<td>", "Alpha"],
  ["<th>Kind", "<td class=country>", "Alpha"],
  ["<th>Order status", "<td>", "North"],
  ["<th>Kind", "<td class=orderState>", "North"],
  ["<th>Kind", "<td class=item_count>", "North"],
])("under %s, in %s, a row is known by %s", async (header, cell, key) => {
  const row = (first, second) => `<tr>${cell}${first}<td>${second}<td><button>Open</button>`
  const before = `<table><thead><tr>${header}<th>Area<th><tbody>${row("Alpha", "North")}${row("Beta", "South")}</table>`
  const { recording } = await task({ before, ops: [open, click({ css: "tbody tr:first-child button" })] })
  expect(recording.ops[1].recorded.target.evidence.row.texts).toEqual([key])
})
