import * as Effect from "effect/Effect"
import type { Home } from "../app/Home.js"
import { answer } from "../app/runs/Answers.js"
import type { Reading } from "../app/runs/RunView.js"
import { json, type Routes } from "./Routes.js"

/** The routes that only read. `file` is the Journal file from the command line. */
export const inspecting =
  (file: Reading | undefined): Routes<Home> =>
  ({ method, path }) =>
    method === "GET" ? Effect.map(answer(path, file), (value) => json(200, value)) : undefined
