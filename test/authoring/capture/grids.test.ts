import { expect, it } from "vitest"
import { button, useCapture } from "../../support/capture.js"
import { grid } from "../../support/grids.js"

const { captured } = useCapture()

it("a cell in a far column is known by its row's code, which has been scrolled out of view", async () => {
  const byHand = async (page) => {
    await page.getByText("R3", { exact: true }).hover()
    await page.mouse.wheel(2000, 0)
    await page.getByText("n3", { exact: true }).click()
  }
  const { runWith } = await captured(grid({ columns: 9 }), byHand, { inputs: { code: "R3" } })
  expect((await runWith({ code: "R48" })).posts).toEqual(["/log R48 Note"])
})

it("turning pages on the way to an input's row is left to the Run", async () => {
  const byHand = async (page) => {
    await button(page, "Next").click()
    await page.getByText("n22", { exact: true }).click()
  }
  const { ops, runWith } = await captured(grid({ perPage: 20 }), byHand, { inputs: { code: "R22" } })
  expect(ops).toHaveLength(1)
  expect((await runWith({ code: "R58" })).posts).toEqual(["/log R58 Note"])
})
