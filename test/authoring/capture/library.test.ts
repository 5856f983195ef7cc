import { readFileSync } from "node:fs"
import { createRequire } from "node:module"
import { expect, it } from "vitest"
import { button, useCapture } from "../../support/capture.js"
import { form } from "../../support/controls.js"

/* The rules for controls, on a library that we did not write. */

const { captured } = useCapture()

const source = (file) => readFileSync(createRequire(import.meta.url).resolve(`flatpickr/dist/${file}`), "utf8")

const picker = (language, options) =>
  form(`<html lang=${language}><meta charset=utf-8><label>Due <input id=due></label>
    <style>${source("flatpickr.css")}</style><script>${source("flatpickr.js")};${source("l10n/de.js")}</script>
    <script>
      const onChange = ([day]) => { state = day.toLocaleDateString("sv") }
      flatpickr(due, { defaultDate: new Date(2026, 2, 1), animate: false, onChange, ...${JSON.stringify(options)} })
    </script>`)

it.each([
  ["that takes no typing", "en", {}],
  ["in German, with its month in words", "de", { locale: "de", dateFormat: "j. F Y" }],
  ["that takes typing in a layout of its own", "en", { allowInput: true, dateFormat: "d/m/Y" }],
])("a click in the calendar of a field %s becomes its day", async (_, language, options) => {
  const byHand = async (page) => {
    await page.getByLabel("Due").click()
    await page.getByText("17", { exact: true }).click()
    await button(page, "Save").click()
  }
  const { ops, runWith } = await captured(picker(language, options), byHand, { inputs: { due: "2026-03-17" } })
  expect(ops.map(({ op }) => op)).toEqual(["fill", "click"])
  expect((await runWith({ due: "2025-12-04" })).posts).toEqual(["/log 2025-12-04"])
})
