import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { CurrentStep } from "../../core/capability/Step.js"
import { Diagnostic, type DiagnosticData } from "../../core/domain/Diagnostic.js"
import { own } from "../../core/domain/Json.js"
import * as Secret from "../../core/domain/Secret.js"
import { promised } from "../Promises.js"
import { Scrubber } from "./Scrubber.js"
import { MAX_SECRET_BYTES, missing, readSource } from "./Sources.js"
import { MIN_LENGTH } from "./Spellings.js"

export interface Options {
  readonly workspace: string
  /** By name: `env:VAR`, `file:PATH`, `cmd:COMMAND`, or the value itself as a Redacted. */
  readonly secrets?: Readonly<Record<string, string | Redacted.Redacted<string>>> | undefined
  /** Asks a person for a secret that has no source and no variable. */
  readonly prompt?: ((name: string) => Effect.Effect<string>) | undefined
}

/** Puts the bytes in place of the references. Only the live Layers ever hold one of these. */
export type Reveal = (text: Secret.Text, encode?: (secret: string) => string) => string

/** The one place that holds the bytes of secrets. Each is resolved once, and scrubbed from then on. */
export class Vault {
  readonly scrubber = new Scrubber()
  readonly warnings: Array<DiagnosticData> = []
  private readonly values = new Map<string, string>()
  private readonly typed: Record<string, Redacted.Redacted<string>> = {}
  private readonly inTurn = Effect.unsafeMakeSemaphore(1).withPermits(1)

  constructor(private readonly options: Options) {}

  /** A Vault that reads its sources again. It asks nobody, but has what a person has typed. */
  renewed(): Vault {
    return new Vault({ ...this.options, prompt: undefined, secrets: { ...this.options.secrets, ...this.typed } })
  }

  private fetch(name: string): Effect.Effect<string, Diagnostic> {
    const { secrets, prompt, workspace } = this.options
    const given = own(secrets, name)
    if (Redacted.isRedacted(given)) return Effect.succeed(Redacted.value(given))
    const variable = Secret.variableFor(name)
    if (given === undefined && !process.env[variable] && prompt) {
      return Effect.tap(prompt(name), (value) => Object.assign(this.typed, { [name]: Redacted.make(value) }))
    }
    return promised((signal) => readSource(name, given ?? `env:${variable}`, workspace, signal))
  }

  resolve(name: string): Effect.Effect<void, Diagnostic> {
    return this.inTurn(
      Effect.gen(this, function* () {
        if (this.values.has(name)) return
        const value = yield* this.fetch(name)
        if (value === "" || value.length > MAX_SECRET_BYTES)
          return yield* missing(name, value ? `it is longer than ${MAX_SECRET_BYTES} characters` : "it is empty")
        this.values.set(name, value)
        this.scrubber.add(name, value)
        if (value.length >= MIN_LENGTH) return
        const message = `the secret "${name}" has fewer than ${MIN_LENGTH} characters, so it is scrubbed only where it stands as a whole word.`
        this.warnings.push({ code: "secret.short", message })
      }),
    )
  }

  /** Whether it has a source, or a variable that is set. */
  has(name: string): boolean {
    return (
      this.values.has(name) ||
      own(this.options.secrets, name) !== undefined ||
      Boolean(process.env[Secret.variableFor(name)])
    )
  }

  /** A secret that the live Layers use themselves, and no step is given. */
  ownSecret(name: string): Effect.Effect<string, Diagnostic> {
    return Effect.map(this.resolve(name), () => this.values.get(name) ?? "")
  }

  /** Resolves the secrets of a request, provided that they were passed to the current step. */
  open(request: unknown): Effect.Effect<Reveal, Diagnostic> {
    return Effect.gen(this, function* () {
      const step = yield* CurrentStep
      const names = Secret.namesIn(request)
      const denied = names.find((name) => step.secrets && !step.secrets.has(name))
      if (denied !== undefined) {
        return yield* new Diagnostic({
          code: "secret.denied",
          message: `this step may not use the secret "${denied}".`,
          hint: "A Tool gets only the secrets that are passed in its input, and only if it declares the secrets capability.",
        })
      }
      yield* Effect.forEach(names, (name) => this.resolve(name))
      const bytesOf = ({ $secret: name }: Secret.SecretRef): string =>
        (names.includes(name) && this.values.get(name)) || ""
      const reveal: Reveal = (text, encode = (secret) => secret) =>
        typeof text === "string"
          ? text
          : text
              .map((part, index) => (Secret.isRef(part) ? (index === 0 ? bytesOf(part) : encode(bytesOf(part))) : part))
              .join("")
      return reveal
    })
  }

  /** Whatever the world gives, be it a result or an error, passes through here. */
  readonly guard = <A>(effect: Effect.Effect<A, Diagnostic>): Effect.Effect<A, Diagnostic> =>
    Effect.mapBoth(effect, {
      onSuccess: this.scrubber.value,
      onFailure: (failure) => new Diagnostic(this.scrubber.value(failure.toJSON())),
    })
}

/** A secret that starts an address is the address. One that stands later in it is percent-encoded. */
export const revealUrl = (reveal: Reveal, url: Secret.Text): string => reveal(url, encodeURIComponent).trim()
