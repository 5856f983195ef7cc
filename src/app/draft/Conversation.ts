import { randomUUID } from "node:crypto"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Answer } from "../../authoring/draft/Warden.js"
import { attempt, Diagnostic, type Work } from "../../core/domain/Diagnostic.js"
import type { Home } from "../Home.js"
import type { Parts } from "../World.js"
import { type Content, makeDrafts, type Options } from "./Drafts.js"
import { requestOf, type Verb } from "./Requests.js"

export type { Answer, Content }

export const ANSWER_MINUTES = 10

export interface Question {
  readonly id: string
  readonly text: string
}

export type Turn = { readonly content: Content } | { readonly question: Question }

/** Drafts for a front end that cannot call back: a question to the person is a reply, and the answer is the next request. */
export interface Conversation {
  /** With `standing`, that is the answer to each question, and none is asked. */
  readonly begin: (verb: Verb, given: unknown, standing?: Answer) => Work<Turn>
  /** The same answer again gives the same turn. */
  readonly answer: (id: string, answer: Answer) => Work<Turn>
  readonly count: () => number
}

interface Asked {
  readonly draft: string | undefined
  readonly reply: (answer: Answer) => void
  readonly next: Work<Turn>
}

export const converse = (options: Options): Effect.Effect<Conversation, never, Home | Parts | Scope.Scope> =>
  Effect.gen(function* () {
    const { handle, count } = yield* makeDrafts(options)
    const scope = yield* Effect.scope
    const asked = new Map<string, Asked>()

    const begin: Conversation["begin"] = (verb, given, standing) =>
      Effect.gen(function* () {
        const request = yield* attempt(() => requestOf(verb, given))
        const draft = "draft" in request ? request.draft : undefined
        // An agent that goes on has not got its answer, and never will.
        for (const each of asked.values()) if (draft !== undefined && each.draft === draft) each.reply("no")
        let turn = yield* Deferred.make<Turn, Diagnostic>()
        const first = turn
        const ask = (text: string): Promise<Answer> =>
          new Promise((reply) => {
            const [id, current] = [randomUUID(), turn]
            turn = Effect.runSync(Deferred.make<Turn, Diagnostic>())
            asked.set(id, { draft, reply, next: Deferred.await(turn) })
            const expire = (): void => {
              reply("no")
              asked.delete(id)
            }
            setTimeout(expire, ANSWER_MINUTES * 60_000).unref()
            Effect.runSync(Deferred.succeed(current, { question: { id, text } }))
          })
        // An op is not cut off where its caller goes away, which could leave a commit half done.
        yield* handle(request, standing ? async () => standing : ask).pipe(
          Effect.map((content) => ({ content })),
          Effect.onExit((exit) => Deferred.done(turn, exit)),
          Effect.ignore,
          Effect.forkIn(scope),
        )
        return yield* Deferred.await(first)
      })

    const answer: Conversation["answer"] = (id, given) =>
      Effect.suspend(() => {
        const question = asked.get(id)
        question?.reply(given)
        return (
          question?.next ??
          new Diagnostic({
            code: "draft.commit_declined",
            message: `that question is no longer open, since one waits for ${ANSWER_MINUTES} minutes at most. Nothing was sent now.`,
            hint: "Look at the page and its ops before you go on.",
          })
        )
      })

    return { begin, answer, count }
  })
