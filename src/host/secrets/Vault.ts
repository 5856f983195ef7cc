import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import type * as Scope from "effect/Scope"
import { CurrentStep } from "../../core/capability/Step.js"
import { Diagnostic, type DiagnosticData, type Work } from "../../core/domain/Diagnostic.js"
import { own } from "../../core/domain/Json.js"
import * as Secret from "../../core/domain/Secret.js"
import { Workspace } from "../workspace/Workspace.js"
import { watchForLeaks } from "./Leaks.js"
import { Scrubber } from "./Scrubber.js"
import { MAX_SECRET_BYTES, missing, readSource } from "./Sources.js"
import { MIN_LENGTH } from "./Spellings.js"

/** Puts the bytes in place of the references. Only the live Layers ever hold one of these. */
export type Reveal = (text: Secret.Text, encode?: (secret: string) => string) => string

/** The one place that holds the bytes of secrets. Each is resolved once, and scrubbed from then on. */
export interface Vault {
  readonly scrubber: Scrubber
  readonly warnings: Array<DiagnosticData>
  /** Whether it has a source, or a variable that is set. */
  readonly has: (name: string) => boolean
  readonly resolve: (name: string) => Work<void>
  /** A secret that the live Layers use themselves, and no step is given. */
  readonly ownSecret: (name: string) => Work<string>
  /** Resolves the secrets of a request, provided that they were passed to the current step. */
  readonly open: (request: unknown) => Work<Reveal>
  /** Whatever the world gives, be it a result or an error, passes through here. */
  readonly guard: <A>(effect: Work<A>) => Work<A>
  /** A Vault that reads its sources again. It asks nobody, but has what a person has typed. */
  readonly renewed: Effect.Effect<Vault, never, Workspace | Scope.Scope>
}

export const Vault = Context.GenericTag<Vault>("browserflow/Vault")

export interface Options {
  /** By name: `env:VAR`, `file:PATH`, `cmd:COMMAND`, or the value itself as a Redacted. */
  readonly secrets?: Readonly<Record<string, string | Redacted.Redacted<string> | undefined>> | undefined
  /** Gives the same for a name that `secrets` lacks. Its answers may change while the process runs. */
  readonly keyring?: ((name: string) => string | Redacted.Redacted<string> | undefined) | undefined
  /** Asks a person for a secret that has no source and no variable. */
  readonly prompt?: ((name: string) => Effect.Effect<string>) | undefined
}

const denied = (name: string): Diagnostic =>
  new Diagnostic({
    code: "secret.denied",
    message: `this step may not use the secret "${name}".`,
    hint: "A Tool gets only the secrets that are passed in its input, and only if it declares the secrets capability.",
  })

const tooShort = (name: string): DiagnosticData => ({
  code: "secret.short",
  message: `the secret "${name}" has fewer than ${MIN_LENGTH} characters, so it is scrubbed only where it stands as a whole word.`,
})

const revealWith =
  (bytesOf: (ref: Secret.SecretRef) => string): Reveal =>
  (text, encode = (secret) => secret) =>
    typeof text === "string"
      ? text
      : text
          .map((part, index) => (Secret.isRef(part) ? (index === 0 ? bytesOf(part) : encode(bytesOf(part))) : part))
          .join("")

export const make = ({ secrets, keyring, prompt }: Options): Effect.Effect<Vault, never, Workspace | Scope.Scope> =>
  Effect.gen(function* () {
    const { folder } = yield* Workspace
    const scrubber = new Scrubber()
    const warnings: Array<DiagnosticData> = []
    const values = new Map<string, string>()
    const typed: Record<string, Redacted.Redacted<string>> = {}
    const inTurn = (yield* Effect.makeSemaphore(1)).withPermits(1)
    yield* watchForLeaks(scrubber)

    const givenFor = (name: string) => own(secrets, name) ?? keyring?.(name)

    const fetch = (name: string): Work<string> => {
      const given = givenFor(name)
      if (Redacted.isRedacted(given)) return Effect.succeed(Redacted.value(given))
      const variable = Secret.variableFor(name)
      if (given === undefined && !process.env[variable] && prompt)
        return Effect.tap(prompt(name), (value) => Object.assign(typed, { [name]: Redacted.make(value) }))
      return readSource(name, given ?? `env:${variable}`, folder)
    }

    const ownSecret = (name: string): Work<string> =>
      Effect.gen(function* () {
        const known = values.get(name)
        if (known !== undefined) return known
        const value = yield* fetch(name)
        if (value === "" || value.length > MAX_SECRET_BYTES)
          return yield* missing(name, value ? `it is longer than ${MAX_SECRET_BYTES} characters` : "it is empty")
        values.set(name, value)
        scrubber.add(name, value)
        if (value.length < MIN_LENGTH) warnings.push(tooShort(name))
        return value
      }).pipe(inTurn)

    return {
      scrubber,
      warnings,
      ownSecret,
      has: (name) => values.has(name) || givenFor(name) !== undefined || Boolean(process.env[Secret.variableFor(name)]),
      resolve: (name) => Effect.asVoid(ownSecret(name)),
      open: (request) =>
        Effect.gen(function* () {
          const step = yield* CurrentStep
          const names = Secret.namesIn(request)
          const foreign = names.find((name) => step.secrets && !step.secrets.has(name))
          if (foreign !== undefined) return yield* denied(foreign)
          yield* Effect.forEach(names, ownSecret)
          return revealWith(({ $secret: name }) => (names.includes(name) && values.get(name)) || "")
        }),
      guard: Effect.mapBoth({
        onSuccess: scrubber.value,
        onFailure: (failure: Diagnostic) => new Diagnostic(scrubber.value(failure.toJSON())),
      }),
      renewed: Effect.suspend(() => make({ secrets: { ...secrets, ...typed }, keyring })),
    }
  })

export const layer = (options: Options): Layer.Layer<Vault, never, Workspace> => Layer.scoped(Vault, make(options))

export const layerRenewed: Layer.Layer<Vault, never, Vault | Workspace> = Layer.scoped(
  Vault,
  Effect.flatMap(Vault, ({ renewed }) => renewed),
)

/** A secret that starts an address is the address. One that stands later in it is percent-encoded. */
export const revealUrl = (reveal: Reveal, url: Secret.Text): string => reveal(url, encodeURIComponent).trim()
