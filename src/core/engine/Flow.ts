import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { Capability, Requirements } from "../capability/Capability.js"
import { Secrets } from "../capability/Secrets.js"
import { attempt, type Diagnostic } from "../domain/Diagnostic.js"
import { isRecord } from "../domain/Json.js"
import * as Secret from "../domain/Secret.js"
import { draftOf, type Flow } from "../flow/Builder.js"
import { type Compiled, compile as compileDraft } from "../flow/Compile.js"
import { type FlowSpec, secretsOf } from "../flow/FlowSpec.js"
import { resolveInputs } from "../flow/Inputs.js"
import { CurrentCatalog } from "../tool/Catalog.js"
import { interpret } from "./Interpreter.js"

export { type Builder, type Flow, fromYaml, make } from "../flow/Builder.js"

const compileHere = (flow: Flow): Effect.Effect<Compiled, Diagnostic> =>
  Effect.flatMap(CurrentCatalog, (catalog) => attempt(() => compileDraft(draftOf(flow), catalog)))

/** Checks a Flow and pins its refs, among the Tools of the Layer's workspace or Journal. */
export const compile = (flow: Flow): Effect.Effect<FlowSpec, Diagnostic> =>
  Effect.map(compileHere(flow), ({ spec }) => spec)

/** Runs a Flow. The Effect requires the capabilities that its Tools declare. */
export const run = <Input, Output, C extends Capability>(
  flow: Flow<Input, Output, C>,
  input: NoInfer<Input>,
): Effect.Effect<Output, Diagnostic, Requirements<C>> =>
  Effect.gen(function* () {
    const compiled = yield* compileHere(flow)
    const resolved = yield* attempt(() => resolveInputs(compiled.spec, isRecord(input) ? input : {}))
    // A secret that is missing must stop the Flow before its first commit, not after.
    for (const secrets of Option.toArray(yield* Effect.serviceOption(Secrets))) {
      yield* Effect.forEach(secretsOf(compiled.spec), (name) => secrets.require(Secret.ref(name)))
    }
    // The builder derived this type from the same `output`.
    return (yield* interpret(compiled, resolved)) as Output
  })
