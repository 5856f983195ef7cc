import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { Content, Turn } from "../../app/draft/Conversation.js"
import { type Address, findHost, host, isHost, startHost, tell } from "../../app/draft/Host.js"
import { VERBS, type Verb } from "../../app/draft/Requests.js"
import { opFromText } from "../../app/draft/Written.js"
import { isOwnSecret } from "../../app/World.js"
import { attempt, usage, type Work } from "../../core/domain/Diagnostic.js"
import { mapValues, parseJson } from "../../core/domain/Json.js"
import { suggest } from "../../core/domain/Suggestion.js"
import { quote } from "../../core/domain/Text.js"
import { AUTHORING } from "../Authoring.js"
import { define, failed, type Result, succeeded, type Values } from "../Command.js"
import { anyNumberOf, argument, firstGiven, inputs, LIVE, repeated, secrets, text } from "../Options.js"
import { worldOf } from "../Running.js"
import { canAsk, confirm, warn } from "../Terminal.js"

const OPTIONS = {
  url: text("url", "URL", "open: the first page of a new task"),
  at: text("at", "OP", "open: go on with the Recording before this op, or at its end"),
  run: text("run", "RUN", "open: go on where this Run failed, with its inputs"),
  task: text("task", "TEXT", "open: what it does, in a sentence"),
  input: inputs("open: an input, and the example to do the task with"),
  login: text("login", "NAME", "open: start logged in by this"),
  ...AUTHORING,
  ...LIVE,
  secret: secrets("NAME[=SOURCE]", "open: a secret input, from env:VAR, file:PATH or cmd:COMMAND"),
  find: text("find", "TEXT", "look: search the page for this, or read on from this ref"),
  drop: repeated("drop", "OP", "save: leave out this later op"),
}

const FORMS: Readonly<Record<Verb, string>> = {
  open: "NAME",
  look: "DRAFT",
  do: "DRAFT OP",
  undo: "DRAFT",
  save: "DRAFT",
  discard: "DRAFT",
}

/** An example that is a list or an object is written as JSON. */
const exampleOf = (written: string): unknown =>
  (/^[[{]/.test(written) && Option.getOrUndefined(Option.liftThrowable(parseJson)(written))) || written

const requestOf = (words: ReadonlyArray<string>, given: Values<typeof OPTIONS>): readonly [Verb, object] => {
  const [word = "", subject, op = ""] = words
  const verb = VERBS.find((each) => each === word)
  if (!verb)
    throw usage(
      `draft takes one of ${VERBS.join(", ")}${word && `, not ${quote(word)}`}.`,
      word ? suggest(word, VERBS) : undefined,
    )
  if (words.length !== FORMS[verb].split(" ").length + 1)
    throw usage(`write it as: draft ${verb} ${FORMS[verb]}`, verb === "do" ? "Put the op in single quotes." : undefined)
  const { url, at, run, task, input, login, secret, origins, proxy, ca, clientCert, headed, find, drop } = given
  const owned = {
    open: { url, at, run, task, input, login, secret, author: origins, proxy, ca, "client-cert": clientCert, headed },
    look: { find },
    save: { drop },
  }
  for (const [owner, options] of Object.entries(owned)) {
    const stray = owner !== verb && firstGiven(options)
    if (stray) throw usage(`--${stray} goes with draft ${owner}.`)
  }
  if (verb === "open")
    return [
      verb,
      {
        name: subject,
        url,
        at,
        run,
        task,
        login,
        inputs: mapValues(input, exampleOf),
        secrets: Object.keys(secret).filter((name) => !isOwnSecret(name)),
      },
    ]
  return [verb, verb === "do" ? { op: opFromText(op) } : verb === "look" ? { find } : verb === "save" ? { drop } : {}]
}

const finish = (address: Address, turn: Turn): Work<Content> =>
  "content" in turn
    ? Effect.succeed(turn.content)
    : confirm(turn.question.text).pipe(
        Effect.flatMap((isAgreed) => tell(address, { id: turn.question.id, answer: isAgreed ? "yes" : "no" })),
        Effect.flatMap((next) => finish(address, next)),
      )

const resultOf = ({ error, ...content }: Content): Result => {
  const { draft, ref, path, number, op, value, ops, page, note, warnings = [] } = content
  for (const warning of warnings) warn(warning)
  const lines = [
    draft && `draft ${draft}`,
    ref && `✓ ${ref} is recorded in ${path}`,
    op !== undefined && `✓ op ${number} ${JSON.stringify(op)}`,
    value !== undefined && `value ${JSON.stringify(value)}`,
    ...(ops ?? []).map((line) => `op ${line}`),
    page,
  ]
  return { document: error ? failed(error, content) : succeeded(content), text: lines.filter(Boolean).join("\n"), note }
}

export const draft = define({
  name: "draft",
  argument: anyNumberOf(argument("VERB", `One of: ${VERBS.map((verb) => `${verb} ${FORMS[verb]}`).join(", ")}`)),
  summary: "Write a Recording op by op on a live page, as an agent does",
  options: OPTIONS,
  example: "browserflow draft open search-price --url https://shop.example/ --input query=keyboard",
  run: (given, words) =>
    Effect.gen(function* () {
      const { origins, allowsCommits } = given
      const [verb, request] = yield* attempt(() => requestOf(words, given))
      if (isHost()) {
        yield* host({ origins: origins.length > 0 ? origins : undefined, world: worldOf(given) })
        return { document: succeeded({}), wasShown: true }
      }
      const [id, address] = verb === "open" ? [undefined, yield* startHost] : yield* findHost(words[1] ?? "")
      const standing = allowsCommits ? "yes" : canAsk() ? undefined : "nobody to ask"
      return resultOf(
        yield* finish(address, yield* tell(address, { verb, given: { ...request, draft: id }, standing })),
      )
    }),
})
