/*
 * What a script gets of browserflow's own code. The build makes a function that stands alone of each export, and fails
 * where one would need a package.
 */
import {
  asDate,
  asMoney,
  asNumber,
  asUrl,
  type Field,
  Pages,
  type Parser,
  valueIn,
} from "../../../../../packages-std/browser/authoring.js"
import type { Json } from "../../../../core/domain/Json.js"
import type { Cell } from "./InPage.js"

export { doubtAbout, xpathString } from "../../../../../packages-std/browser/authoring.js"
export { faultOfFile, kindOfFile } from "../../../../browser/actions/FileKind.js"
export { booleanOf } from "../../../../core/domain/Booleans.js"
export { escapeRegExp } from "../../../../core/domain/Text.js"
export { valueOfText } from "../../../../core/flow/Inputs.js"
export { placeCaretIn } from "../../../../page/controls/Focus.js"
export { doubtAboutAnswer, newAnswers } from "./Answer.js"
export { cellInPage, columnInPage, listInPage, nextInPage, sceneInPage, scrollInPage } from "./InPage.js"

type Conversion = (cell: Cell, field: Field, name: string) => Json

const conversion =
  (parse?: Parser): Conversion =>
  (cell, field, name) =>
    valueIn(cell.text, field, cell, { name, parse })

export const toText = /* @__PURE__ */ conversion()
export const toNumber = /* @__PURE__ */ conversion(asNumber)
export const toMoney = /* @__PURE__ */ conversion(asMoney)
export const toDate = /* @__PURE__ */ conversion(asDate)
export const toUrl = /* @__PURE__ */ conversion(asUrl)

export const newPages = (scrolls: boolean): Pages => new Pages(scrolls)
