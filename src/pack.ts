/* What a Pack is made with, beyond what a Flow needs. docs/packs.md describes each name. */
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
} from "./core/capability/Browser.js"
export { retryAfterOf } from "./core/capability/Net.js"
export { decode } from "./core/domain/Decode.js"
export { attempt, withHint } from "./core/domain/Diagnostic.js"
export { digestOf } from "./core/domain/Digest.js"
export { type Clue, Evidence } from "./core/domain/Evidence.js"
export { refuseNewerFormat } from "./core/domain/Format.js"
export { looksGenerated } from "./core/domain/Generated.js"
export {
  isList,
  isRecord,
  mapStrings,
  mapTexts,
  mapValues,
  own,
  type Path,
  parseJson,
  toJson,
} from "./core/domain/Json.js"
export { type By, type Finder, Located, type Locator, showFinder } from "./core/domain/Locator.js"
export { type Confirmation, type ListEnd, Proof } from "./core/domain/Proof.js"
export { placeholder, refuseScrubbed, scrubbedIn } from "./core/domain/Secret.js"
export { fromValue, problemIn, type Source } from "./core/domain/Source.js"
export { suggest } from "./core/domain/Suggestion.js"
export { frameOf, isPositional, partsOf } from "./core/domain/Target.js"
export { TargetSchema } from "./core/domain/TargetSchema.js"
export { collapse, escapeRegExp, hasWords, plural, quote, uncounted, xpathString } from "./core/domain/Text.js"
export { withinTimeLimit } from "./core/domain/TimeLimit.js"
export { isTimezone } from "./core/domain/Timezone.js"
export { PASSWORD_NAME } from "./core/domain/Tokens.js"
export { named } from "./core/tool/Tool.js"
