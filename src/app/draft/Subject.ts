import * as Effect from "effect/Effect"
import {
  allOps,
  type Heading,
  headingOf,
  type Input,
  type RecordedOp,
  type Recording,
  traitsOf,
} from "../../../packages-std/browser/authoring.js"
import { isWebAddress, originOf } from "../../core/domain/Address.js"
import { attempt, Diagnostic, usage, type Work } from "../../core/domain/Diagnostic.js"
import { type Json, mapValues } from "../../core/domain/Json.js"
import * as Secret from "../../core/domain/Secret.js"
import { typeOf } from "../../core/flow/Inputs.js"
import { Vault } from "../../host/secrets/Vault.js"
import { checkSavable } from "../../host/workspace/Save.js"
import { Workspace } from "../../host/workspace/Workspace.js"
import type { Home } from "../Home.js"
import { continuationOf } from "../record/Continuation.js"
import { findLogin } from "../record/Login.js"
import { isOwnSecret } from "../World.js"
import type { Arguments } from "./Requests.js"

/** What a Draft starts from. */
export interface Subject extends Heading {
  /** The Recording that it goes on with, and that one's ops around the place where new ones go. */
  readonly recording?: Recording
  readonly before: ReadonlyArray<RecordedOp>
  readonly after: ReadonlyArray<RecordedOp>
}

export const ownOrigins = ({ recording, examples }: Subject, url: string | undefined): ReadonlyArray<string> => {
  const addresses = allOps(recording?.ops ?? []).flatMap((operation) => traitsOf(operation).address ?? [])
  const withExamples = (address: string): string =>
    address.replace(/^\$\{\{\s*input\.([\w-]+)\s*\}\}/, (_, name: string) => `${examples[name]}`)
  return [...new Set([url ?? "", ...addresses.map(withExamples)].filter(isWebAddress).map(originOf))]
}

const declaredBy = (example: Json): Input => {
  const type = typeOf(example)
  return type === "string" || type === "null" ? {} : { type }
}

const newSubject = ({ name, task, inputs = {}, secrets, login }: Arguments<"open">): Work<Subject, Home> =>
  Effect.gen(function* () {
    const found = login === undefined ? undefined : yield* findLogin(login, name)
    const declared = mapValues(inputs, declaredBy)
    const heading = yield* attempt(() => headingOf({ name, task, inputs, secrets }, declared, found))
    const lacking = Object.keys(heading.examples).find((key) => heading.examples[key] === undefined)
    if (lacking === undefined) return { ...heading, before: [], after: [] }
    const message = `the login needs the input "${lacking}".`
    return yield* new Diagnostic({ code: "input.missing", message, hint: "Give it among the inputs." })
  })

/** Each secret is resolved at once, so that no page can show it unscrubbed. */
export const subjectOf = (request: Arguments<"open">): Work<Subject, Home | Vault> =>
  Effect.gen(function* () {
    const { name, url, at, run, login, secrets = [] } = request
    const goesOn = at !== undefined || run !== undefined
    if (goesOn === (url !== undefined))
      return yield* usage(
        `a Draft ${goesOn ? "takes either" : "needs"} url, or at to go on with a Recording.`,
        'Give url for a new task. For one that is saved, give at: the number of an op, or "end".',
      )
    if (goesOn && login !== undefined) return yield* usage("a Recording that goes on keeps its login.", "Leave it out.")
    const own = secrets.find(isOwnSecret)
    if (own) return yield* new Diagnostic({ code: "secret.denied", message: `the secret "${own}" is for no site.` })
    const subject = yield* goesOn ? continuationOf(request) : newSubject(request)
    const { folder } = yield* Workspace
    yield* attempt(() => checkSavable(folder, name, undefined))
    yield* Effect.forEach(Secret.namesIn(subject.examples), (yield* Vault).resolve)
    return subject
  })
