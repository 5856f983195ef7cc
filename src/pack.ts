/* What a Pack is made with, beyond what a Flow needs. docs/packs.md describes each name. */

export type { Cell } from "./core/capability/Browser.js"
export {
  DEFAULT_PAGE_SETTINGS,
  type Known,
  type Learned,
  type ListFacts,
  type Login,
  type Observed,
  type Taken,
} from "./core/capability/Browser.js"
export { retryAfterOf } from "./core/capability/Net.js"
export { booleanOf } from "./core/domain/Booleans.js"
export { hasCode } from "./core/domain/Codes.js"
export { decode } from "./core/domain/Decode.js"
export { attempt } from "./core/domain/Diagnostic.js"
export { canonical, digestOf } from "./core/domain/Digest.js"
export { type Clue, Evidence } from "./core/domain/Evidence.js"
export { refuseNewerFormat } from "./core/domain/Format.js"
export { looksGenerated } from "./core/domain/Generated.js"
export { isList, type JsonObject, mapTexts, own, type Path, parseJson, toJson } from "./core/domain/Json.js"
export { type By, type Finder, Located, type Locator } from "./core/domain/Locator.js"
export { Confirmation, Proof } from "./core/domain/Proof.js"
export { placeholder, refuseScrubbed, scrubbedIn } from "./core/domain/Secret.js"
export { fromValue, problemIn, type Source } from "./core/domain/Source.js"
export { suggest } from "./core/domain/Suggestion.js"
export { frameOf, isPositional, partsOf, showTarget } from "./core/domain/Target.js"
export { TargetSchema } from "./core/domain/TargetSchema.js"
export { collapse, hasWords, plural, quote, uncounted } from "./core/domain/Text.js"
export { withinTimeLimit } from "./core/domain/TimeLimit.js"
export { isTimezone } from "./core/domain/Timezone.js"
export { check as checkExpressions } from "./core/flow/Check.js"
export { embed, mentionsOf, renderText, split } from "./core/flow/Expression.js"
export { InputSpec } from "./core/flow/FlowSpec.js"
export { checkInput, parseInput, typeOf } from "./core/flow/Inputs.js"
export { earlierRounds, round } from "./core/tool/Rounds.js"
export { CONVENTIONS, IsoDate, type Shape, shapeOf } from "./core/tool/Shape.js"
export { named } from "./core/tool/Tool.js"
