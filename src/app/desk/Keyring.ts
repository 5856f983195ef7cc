import { join, resolve } from "node:path"
import * as Redacted from "effect/Redacted"
import { Diagnostic, usage } from "../../core/domain/Diagnostic.js"
import { variableFor } from "../../core/domain/Secret.js"
import { plural } from "../../core/domain/Text.js"
import { isWithin } from "../../host/Files.js"
import { MAX_SECRET_BYTES } from "../../host/secrets/Sources.js"
import type { NamedSecrets } from "../Secrets.js"
import type { SecretView } from "./Views.js"

const MAX_SECRETS = 1000

/** As the variables that browserflow reads anyway. */
const PREFIX = variableFor("")
const FOLDER = "secrets"

const refused = (name: string, message: string, source: string): Diagnostic =>
  new Diagnostic({
    code: "ui.source_denied",
    message,
    hint: `Name it at the start: browserflow ui --secret ${name}=${source}`,
  })

/**
 * Whoever may use a secret can send it to a site of their own. So from outside only such a source can be named as the
 * machine's owner has set aside for browserflow, and never a command.
 */
const checkReach = (name: string, source: string, workspace: string): void => {
  const [, kind, rest = ""] = /^(env|file|cmd):(.+)$/s.exec(source) ?? []
  // It may be the secret itself, so it is not repeated.
  if (!kind) throw usage("a source is env:VARIABLE or file:PATH.", "To give the secret itself, enter it as a value.")
  if (kind === "cmd") throw refused(name, "a command cannot be named from the page.", "cmd:COMMAND")
  if (kind === "env" && !rest.startsWith(PREFIX))
    throw refused(name, `the page can name only a variable that starts with ${PREFIX}.`, "env:VARIABLE")
  if (kind === "file" && !isWithin(join(workspace, FOLDER), resolve(workspace, rest)))
    throw refused(name, `the page can name only a file in the workspace's ${FOLDER}/.`, "file:PATH")
}

/** The secrets of one process: those from its command line, and those entered since. Nothing here is ever written. */
export class Keyring {
  private readonly entered = new Map<string, string | Redacted.Redacted<string>>()
  private readonly atStart: ReadonlyMap<string, string | undefined>

  constructor(
    private readonly workspace: string,
    atStart: NamedSecrets,
  ) {
    this.atStart = new Map(Object.entries(atStart))
  }

  /** For the Vault. */
  readonly get = (name: string): string | Redacted.Redacted<string> | undefined =>
    this.entered.get(name) ?? this.atStart.get(name)

  get names(): ReadonlyArray<string> {
    return [...new Set([...this.atStart.keys(), ...this.entered.keys()])]
  }

  enter(name: string, secret: { readonly value: string } | { readonly source: string }): void {
    if (!this.entered.has(name) && this.entered.size >= MAX_SECRETS)
      throw usage(`this process holds ${plural(MAX_SECRETS, "secret")} already.`)
    if ("source" in secret) checkReach(name, secret.source, this.workspace)
    else if (secret.value === "" || secret.value.length > MAX_SECRET_BYTES)
      throw usage(`a secret has 1 to ${MAX_SECRET_BYTES} characters.`)
    this.entered.set(name, "source" in secret ? secret.source : Redacted.make(secret.value))
  }

  forget(name: string): void {
    this.entered.delete(name)
  }

  /** Where it comes from. A command may hold the secret, so it is not shown. */
  viewOf(name: string): SecretView {
    const [given, variable] = [this.get(name), variableFor(name)]
    const view = { name, variable, isEntered: this.entered.has(name) }
    if (Redacted.isRedacted(given)) return { ...view, from: "value" }
    if (given !== undefined) return { ...view, from: given.startsWith("cmd:") ? "cmd:…" : given }
    return { ...view, from: process.env[variable] ? `env:${variable}` : undefined }
  }

  lacking(names: ReadonlyArray<string>): ReadonlyArray<string> {
    return names.filter((name) => this.viewOf(name).from === undefined)
  }
}
