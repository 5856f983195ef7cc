/* The Pack's entry for the rest of browserflow, which makes, stores and shows Recordings. `index.ts` is the one for users. */
export { chromium } from "./ChromiumDriver.js"
export { Name, type Traits } from "./Definition.js"
export { recordElement } from "./Element.js"
export type { Field } from "./Field.js"
export { configurationOf } from "./Known.js"
export { doubtAbout } from "./ListEnd.js"
export { runsAsWritten, withoutFrame } from "./Locators.js"
export { logIn } from "./Login.js"
export { MAX_OPS, type Operation, type OperationOf, showOp, traitsOf } from "./Operation.js"
export { Pages } from "./Pages.js"
export { type Place, placeOf } from "./Player.js"
export { checkInputsUsed, type Prepared, prepare, recordPrepared } from "./Record.js"
export { type Plan, type RecordDriver, scripted, type Take } from "./RecordDriver.js"
export { toTool } from "./RecordedTool.js"
export {
  commits,
  decodeRecording,
  FORMAT,
  type RecordedElement,
  type RecordedLogin,
  type RecordedOp,
  Recording,
} from "./Recording.js"
export {
  hasPlaceholder,
  placeholdersIn,
  substitute,
  substituteUrl,
  type Values,
} from "./Substitution.js"
export { type Done, type Sighting, sight, takenOf, takeOf, textsIn } from "./Take.js"
export { TEXT_KEYS, validateOps } from "./Validate.js"
export { asDate, asMoney, asNumber, asUrl, type Parser, valueIn } from "./values/Cell.js"
export { plainDigits, Unreadable } from "./values/Digits.js"
export { amountOf, type Numeral, numeralsIn } from "./values/Numeral.js"
export { toValue } from "./values/Value.js"
export { type Hooks, Walker } from "./Walker.js"
