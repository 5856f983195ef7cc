import * as Effect from "effect/Effect"
import { define } from "../Command.js"
import { LIVE_FLAGS } from "../Running.js"

export const repair = define({
  name: "repair",
  argument: "NAME",
  summary: "Find a Recording's elements again after a redesign, and save a new version",
  flags: {
    yes: { help: "Ask nothing: save where one candidate clearly wins, and fail otherwise" },
    input: { value: "NAME=VALUE", repeats: true, help: "An input (default: as in its last failed Run)" },
    ...LIVE_FLAGS,
  },
  example: "browserflow repair search-price --yes",
  run: (flags, name) =>
    Effect.flatMap(
      Effect.promise(() => import("../repair/Repairing.js")),
      ({ repairing }) => repairing(flags, name),
    ),
})
