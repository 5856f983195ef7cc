import * as Effect from "effect/Effect"
import { asText, findKeys, freeKeys, ID_LENGTH, type KnownKey } from "../../app/Once.js"
import { usage } from "../../core/domain/Diagnostic.js"
import { clip, plural } from "../../core/domain/Text.js"
import { define, succeeded } from "../Command.js"
import { anyNumberOf, argument, count, text, toggle } from "../Options.js"
import { table } from "../Terminal.js"

const DEFAULT_LIMIT = 50

const STATES: Readonly<Record<KnownKey["state"], string>> = { done: "done", begun: "in doubt", damaged: "damaged" }

const showKeys = (keys: ReadonlyArray<KnownKey>): string =>
  table([
    ["KEY", "FLOW", "STEP", "STATE", "RUN", "ID"],
    ...keys.map(({ id, flow = "?", step = "?", key = "?", state, runId = "" }) => [
      clip(asText(key).replace(/\s/g, " "), 60),
      flow,
      step,
      STATES[state],
      runId,
      id.slice(0, ID_LENGTH),
    ]),
  ])

export const once = define({
  name: "once",
  argument: anyNumberOf(argument("KEY", "A key's value, or its ID")),
  summary: "List the once keys that have been used, or free some",
  options: {
    flow: text("flow", "NAME", "Only those of the Flow with this name"),
    step: text("step", "ID", "Only those of the step with this id"),
    free: toggle("free", "Free each KEY, so that its step can be done again"),
    limit: count("limit", `The most to list (default: ${DEFAULT_LIMIT}; with --json, all)`),
  },
  example: "browserflow once --free A-1042 --flow orders",
  run: ({ flow, step, free, json, limit = json ? undefined : DEFAULT_LIMIT }, texts) =>
    Effect.gen(function* () {
      if (free) {
        if (texts.length === 0) return yield* usage("--free needs a KEY.", '"browserflow once" lists them.')
        const freed = yield* freeKeys(texts, { flow, step }, showKeys)
        const note = `Freed ${plural(freed.length, "key")}. The next Run with such a key does its step again.`
        return { document: succeeded({ freed }), text: showKeys(freed), note }
      }
      const { keys: found, total } = yield* findKeys(texts, { flow, step })
      const keys = found.slice(0, limit)
      const none = found.length === 0 ? `No ${total > 0 ? "such " : ""}once key has been used.` : undefined
      return {
        document: succeeded({ keys }),
        text: keys.length > 0 ? showKeys(keys) : undefined,
        note:
          found.length > keys.length ? `${found.length - keys.length} older ones are not shown; see --limit.` : none,
      }
    }),
})
