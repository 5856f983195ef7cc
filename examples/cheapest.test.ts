// A hermetic test: the Journal answers every call, so it needs no shop, no browser and no Recording.
import { fileURLToPath } from "node:url"
import { expect, it } from "@effect/vitest"
import { Replay } from "browserflow/testing"
import { Effect } from "effect"
import { cheapest } from "./cheapest.js"

const journal = fileURLToPath(new URL("cheapest.journal.jsonl", import.meta.url))

it.effect("picks the cheapest offer", () =>
  Effect.gen(function* () {
    expect(yield* cheapest(["keyboard", "mouse", "lamp"])).toEqual({ query: "mouse", amount: 24.99 })
  }).pipe(Effect.provide(Replay.layer(journal))),
)
