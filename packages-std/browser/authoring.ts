/* The Pack's entry for the rest of browserflow. `index.ts` is the one for users. */

/* Ops, and the texts in them. */

export { Name, type Traits } from "./Definition.js"
export { fieldsOf, namesIn, piecesOf, placeholdersIn, type Values, wholeOf } from "./Expressions.js"
export type { Field } from "./Field.js"
export { type Input, plainTexts, specOf } from "./Inputs.js"
export { runsAsWritten, withoutFrame } from "./Locators.js"
export { MAX_OPS, type Operation, type OperationOf, showOp, traitsOf } from "./Operation.js"
export { outputsOf, outputsOfAll } from "./Outputs.js"
export { type Scope, scopeInside, shapeIn } from "./Scope.js"
export { hasPlaceholder, substitute, substituteUrl, xpathString } from "./Substitution.js"
export { allOps, type Block, blocksOf, mapOps, type Node, nodesOf, numberOf, type Place, placeOf } from "./Tree.js"
export { TEXT_KEYS, validateOps, withRowWords } from "./Validate.js"

/* Recordings, and playing them. */

export { boundNameOf, type Position } from "./Known.js"
export { logIn } from "./Login.js"
export { toTool } from "./RecordedTool.js"
export type { RecordedElement, RecordedLogin, RecordedOp } from "./Recording.js"
export {
  commits,
  decodeRecording,
  FORMAT,
  hasCommits,
  Page,
  Recording,
  recordingOf,
  withoutEvidence,
} from "./Recording.js"
export { type Hooks, Walker } from "./Walker.js"

/* Making one, and what a driver needs for that. */

export { chromium } from "./ChromiumDriver.js"
export { asWritten, recordElement } from "./Element.js"
export { observing, passOf } from "./Observer.js"
export { checkInputsUsed, type Heading, headingOf, type Prepared, prepare, recordPrepared } from "./Record.js"
export { inputOf, type Plan, type RecordDriver, scripted, type Take } from "./RecordDriver.js"
export { type Done, joinRequests, type Pass, type Sighting, sight, takenOf, takeOf, textsIn } from "./Take.js"

/* Reading typed values and lists. */

export { doubtAbout, totalAmong } from "./ListEnd.js"
export { Pages } from "./Pages.js"
export { asDate, asMoney, asNumber, asUrl, type Parser, valueIn } from "./values/Cell.js"
export { plainDigits, Unreadable } from "./values/Digits.js"
export { amountOf, type Numeral, numeralsIn } from "./values/Numeral.js"
export { toValue } from "./values/Value.js"
