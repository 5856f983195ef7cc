import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import validVersion from "semver/functions/valid.js"
import { type Capability, type Requirements, type Services, TAGS } from "../capability/Capability.js"
import { decode } from "../domain/Decode.js"
import { attempt, Diagnostic } from "../domain/Diagnostic.js"
import { digestOf } from "../domain/Digest.js"
import { type Json, toJson } from "../domain/Json.js"
import { fromValue } from "../domain/Source.js"
import { suggest } from "../domain/Suggestion.js"
import type { Contract } from "./Contract.js"
import { parseRef } from "./Ref.js"
import { shapeOf } from "./Shape.js"
import type { Template } from "./Template.js"

/** A Tool with its contract and its code at hand. */
export interface Implementation {
  readonly contract: Contract
  /** What it was made from, if that is data. A Journal keeps it, so that the Run replays anywhere. */
  readonly source?: Json | undefined
  /** Whether it is known never to commit. */
  readonly readsOnly?: boolean | undefined
  readonly onlyShows?: boolean | undefined
  readonly run: (input: unknown, services: Services) => Effect.Effect<Json, unknown, Requirements>
}

/** A typed unit of work. Callers see its input and output in their JSON form. */
export interface Tool<Input = never, Output = unknown, C extends Capability = Capability> {
  readonly ref: string
  /** Absent where the Tool is only named, to be looked up when it is compiled or called. */
  readonly implementation?: Implementation
  /** Makes it a step of a Flow, with the input that the callback gives. */
  readonly with: <Scope>(input: (scope: Scope) => Template<Input>) => Use<Scope, Output, C>
}

export interface Use<Scope, Output, C extends Capability> {
  readonly tool: Tool<never, Output, C>
  readonly input: (scope: Scope) => unknown
  /** Never set: it carries the types. */
  readonly types?: { readonly output: Output; readonly capabilities: C }
}

export interface Defined<Input = never, Output = unknown, C extends Capability = Capability>
  extends Tool<Input, Output, C> {
  readonly contract: Contract
  readonly implementation: Implementation
}

export interface Definition<Input, InputJson, Output, OutputJson, C extends Capability> {
  /** With an exact version: `acme:fetch-text@1.0.0`. */
  readonly ref: string
  readonly description?: string
  readonly capabilities: ReadonlyArray<C>
  readonly input: Schema.Schema<Input, InputJson>
  readonly output: Schema.Schema<Output, OutputJson>
  /** The data that the Tool is made from, if any. Its digest is then the Tool's. */
  readonly source?: Json
  /** Its author's word that it never commits. One that has neither `browser` nor `net` needs none. */
  readonly readsOnly?: boolean
  /** It only shows its input to a person, who can see a secret's placeholder. So it may be given scrubbed text. */
  readonly onlyShows?: boolean
  readonly run: (
    input: Input,
    ctx: Services<NoInfer<C>>,
  ) => Effect.Effect<NoInfer<Output>, unknown, Requirements<NoInfer<C>>>
}

/** A Tool that is known only by its ref. Nothing is looked up until it is compiled or called. */
export const named = <Input, Output, C extends Capability>(
  ref: string,
  implementation?: Implementation,
): Tool<Input, Output, C> => {
  const tool: Tool<Input, Output, C> = {
    ref,
    ...(implementation && { implementation }),
    with: (input) => ({ tool, input }),
  }
  return tool
}

const checkDefinition = (ref: string, capabilities: ReadonlyArray<string>): void => {
  const code = "tool.definition_invalid"
  if (validVersion(parseRef(ref).range) === null) {
    throw new Diagnostic({ code, message: `the ref ${ref} needs an exact version, such as @1.0.0.` })
  }
  const unknown = capabilities.find((name) => !Object.hasOwn(TAGS, name))
  if (unknown !== undefined) {
    const hint = suggest(unknown, Object.keys(TAGS))
    throw new Diagnostic({ code, message: `${ref} declares "${unknown}", which is no capability.`, hint })
  }
}

export const make = <Input, InputJson, Output, OutputJson, const C extends Capability = never>(
  definition: Definition<Input, InputJson, Output, OutputJson, C>,
): Defined<InputJson, OutputJson, C> => {
  const { ref, source, description = "" } = definition
  checkDefinition(ref, definition.capabilities)
  const terms = {
    ref,
    capabilities: [...new Set(definition.capabilities)].sort(),
    input: shapeOf(definition.input),
    output: shapeOf(definition.output),
  }
  const contract: Contract = { ...terms, description, provenance: { source_digest: digestOf(source ?? terms) } }
  const decodeInput = (input: unknown): Input =>
    decode(definition.input, fromValue(input), { code: "tool.input_invalid", name: `the input of ${ref}` })
  const encodeOutput = (output: Output): Effect.Effect<Json, Diagnostic> =>
    Effect.mapBoth(Schema.encode(definition.output)(output), {
      onSuccess: toJson,
      onFailure: ({ message }) =>
        new Diagnostic({ code: "tool.output_invalid", message: `${ref} broke its contract:\n${message}` }),
    })
  const implementation: Implementation = {
    contract,
    source,
    readsOnly: definition.readsOnly ?? terms.capabilities.every((name) => name === "secrets"),
    onlyShows: definition.onlyShows,
    run: (input, services) =>
      attempt(() => decodeInput(input)).pipe(
        Effect.flatMap((decoded) => definition.run(decoded, services)),
        Effect.flatMap(encodeOutput),
      ),
  }
  return { ...named<InputJson, OutputJson, C>(ref, implementation), contract, implementation }
}
