import * as Effect from "effect/Effect"
import type { Place, Values } from "../../../packages-std/browser/authoring.js"
import type { Work } from "../../core/domain/Diagnostic.js"
import * as Secret from "../../core/domain/Secret.js"
import type { Vault } from "../../host/secrets/Vault.js"
import type { PastUse } from "./PastUse.js"

/** A commit that a repair would have to do, really, to check the ops after it. */
export interface CommitView {
  /** Its number, such as `3` or `3.2`, and the op in words. */
  readonly op: string
  readonly at: string
  /** The inputs that it would be done with, without the secrets. */
  readonly input: Readonly<Record<string, unknown>>
  /** The Run that the inputs are from, if that has begun a commit with them already. */
  readonly begunBy: string | undefined
}

export interface Consent {
  /** Each commit may be done, once. */
  readonly allowsCommits?: boolean | undefined
  /** Otherwise, asks a person each time. Without either, none is done. */
  readonly agree?: ((commit: CommitView) => Effect.Effect<boolean>) | undefined
}

/** Decides on each commit, and keeps the numbers of those that were to be done. */
export const committer = (
  { allowsCommits, agree }: Consent,
  input: Values["input"],
  run: PastUse | undefined,
  vault: Vault,
): { readonly committed: ReadonlyArray<string>; readonly mayCommit: (place: Place) => Work<boolean> } => {
  const committed: Array<string> = []
  const plain = Object.fromEntries(Object.entries(input).filter(([, value]) => !Secret.isRef(value)))
  const mayCommit = ({ op: outer, nested, at = "" }: Place): Work<boolean> =>
    Effect.gen(function* () {
      const op = nested ?? `${outer}`
      const begunBy = run?.hasCommitted ? run.runId : undefined
      const isAgreed = allowsCommits
        ? !committed.includes(op)
        : agree !== undefined && (yield* agree({ op, at, input: plain, begunBy }))
      if (!isAgreed) return false
      // A missing secret must not stop the job once a part of it is done.
      yield* Effect.forEach(Secret.namesIn(input), vault.resolve)
      committed.push(op)
      return true
    })
  return { committed, mayCommit }
}
