import { expect, it } from "vitest"
import { tidy } from "../../../src/authoring/capture/Tidy.js"

const click = (page, more) => ({ intent: { op: "click" }, page, pageUrl: `/${page}`, numbers: [], ...more })
const close = (page, isByItself) => ({ intent: { op: "close", isByItself }, page, numbers: [] })
const idleKey = (page) => ({ intent: { op: "press", key: "ControlOrMeta+2", doubt: "idle" }, page, numbers: [] })
const opening = click(0, { opens: 1 })

it.each([
  ["a key for the browser closes no pop-up", [opening, idleKey(0), click(1)], "click click"],
  ["going back to the opener closes it", [opening, click(0), close(1)], "click close click"],
  ["coming to it again goes by its address", [opening, click(0), click(1)], "click close click /1 click"],
  ["one that closes itself needs no op", [opening, click(1), close(1, true), click(0)], "click click click"],
  ["closing its opener is no op", [opening, close(0), click(1)], "click click"],
])("%s", (_, moves, ops) => {
  expect(
    tidy(moves, [])
      .map(({ intent }) => intent.url ?? intent.op)
      .join(" "),
  ).toBe(ops)
})
