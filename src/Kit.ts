/* What the standard Packs, which ship with the core, need of it beyond what users do. Any release may change it. */
export {
  type ActionOf,
  type ActionOptions,
  DEFAULT_PAGE_SETTINGS,
  isCommit,
  type Known,
  type KnownRequests,
  type Learned,
  type Lesson,
  type ListFacts,
  type Login,
  type Observed,
  type Outcome,
  type PageSettings,
  type Taken,
} from "./capability/Browser.js"
export { retryAfterOf } from "./capability/Net.js"
export { decode } from "./domain/Decode.js"
export { attempt, withHint } from "./domain/Diagnostic.js"
export { digestOf } from "./domain/Digest.js"
export { type Clue, Evidence } from "./domain/Evidence.js"
export { refuseNewerFormat } from "./domain/Format.js"
export { looksGenerated } from "./domain/Generated.js"
export { isList, isRecord, mapStrings, mapTexts, mapValues, own, type Path, parseJson, toJson } from "./domain/Json.js"
export { type By, type Finder, Located, type Locator, showFinder } from "./domain/Locator.js"
export { type Confirmation, type ListEnd, Proof } from "./domain/Proof.js"
export { placeholder, refuseScrubbed, scrubbedIn } from "./domain/Secret.js"
export { fromValue, problemIn, type Source } from "./domain/Source.js"
export { suggest } from "./domain/Suggestion.js"
export { frameOf, isPositional, partsOf } from "./domain/Target.js"
export { TargetSchema } from "./domain/TargetSchema.js"
export { collapse, escapeRegExp, hasWords, plural, quote, uncounted, xpathString } from "./domain/Text.js"
export { withinTimeLimit } from "./domain/TimeLimit.js"
export { isTimezone } from "./domain/Timezone.js"
export { PASSWORD_NAME } from "./domain/Tokens.js"
export { named } from "./tool/Tool.js"
