import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { MAX_UPLOAD_BYTES, type Upload } from "../../app/desk/Start.js"
import { MAX_KEY_LENGTH } from "../../app/serve/Keys.js"
import { decode } from "../../core/domain/Decode.js"
import { attempt, Diagnostic, usage, type Work } from "../../core/domain/Diagnostic.js"
import { isList, isRecord, parseJson } from "../../core/domain/Json.js"
import { fromValue } from "../../core/domain/Source.js"
import { clip } from "../../core/domain/Text.js"
import type { Asked } from "../Routes.js"

/* What a request brings, read within limits. No message from here quotes a body that is not JSON: it may be a secret. */

const MIB = 2 ** 20
const MAX_JSON_BYTES = 2 * MIB
const MAX_DEPTH = 64
const MAX_WAIT_SECONDS = 300

const tooLarge = (what: string, limit: number): Diagnostic =>
  new Diagnostic({ code: "ui.too_large", message: `${what} is larger than ${limit / MIB} MiB.` })

const bytesOf = ({ body, headers }: Asked, limit: number): Work<Buffer<ArrayBuffer>> =>
  Effect.tryPromise({
    try: async () => {
      if (Number(headers["content-length"]) > limit) throw tooLarge("the request", limit)
      const chunks: Array<Buffer> = []
      let size = 0
      // To destroy the request would also cut off the reply that refuses it.
      for await (const chunk of body.iterator({ destroyOnReturn: false })) {
        size += chunk.length
        if (size > limit) throw tooLarge("the request", limit)
        chunks.push(chunk)
      }
      return Buffer.concat(chunks)
    },
    catch: (error) => (Diagnostic.is(error) ? error : usage("the request was cut off.")),
  })

const isTooDeep = (value: unknown, room = MAX_DEPTH): boolean =>
  (isList(value) || isRecord(value)) && (room === 0 || Object.values(value).some((item) => isTooDeep(item, room - 1)))

const parse = <A, I>(schema: Schema.Schema<A, I>, text: string, name: string): Work<A> =>
  Effect.try({ try: () => parseJson(text.trim() || "{}"), catch: () => usage(`${name} is not JSON.`) }).pipe(
    Effect.filterOrFail(
      (value) => !isTooDeep(value),
      () => usage(`${name} is nested more than ${MAX_DEPTH} deep.`),
    ),
    Effect.flatMap((value) => attempt(() => decode(schema, fromValue(value), { code: "usage.invalid", name }))),
  )

/** An empty body is an empty object. */
export const jsonOf = <A, I>(asked: Asked, schema: Schema.Schema<A, I>): Work<A> =>
  Effect.flatMap(bytesOf(asked, MAX_JSON_BYTES), (bytes) => parse(schema, bytes.toString(), "the body"))

export const Texts = Schema.Record({ key: Schema.String, value: Schema.String })

const RowOptions = Schema.partial(
  Schema.Struct({
    column: Texts,
    input: Texts,
    sheet: Schema.String,
    hiddenRows: Schema.Literal("run", "skip"),
    encoding: Schema.String,
    once: Schema.String,
  }),
)

/** A form with the file `rows`, and with `options` as JSON. */
export const uploadOf = (asked: Asked): Work<Upload> =>
  Effect.gen(function* () {
    const bytes = yield* Effect.mapError(bytesOf(asked, MAX_UPLOAD_BYTES + MAX_JSON_BYTES), (fault) =>
      fault.code === "ui.too_large" ? tooLarge("the file", MAX_UPLOAD_BYTES) : fault,
    )
    const noForm = usage('the body must be multipart/form-data, with a file as "rows" and any "options" as text.')
    const headers = { "content-type": asked.headers["content-type"] ?? "" }
    const form = yield* Effect.tryPromise({
      try: () => new Response(bytes, { headers }).formData(),
      catch: () => noForm,
    })
    const [rows, options] = [form.get("rows"), form.get("options") ?? ""]
    const isStray = [...form.keys()].some((name) => name !== "rows" && name !== "options")
    if (rows === null || typeof rows === "string" || typeof options !== "string" || isStray) return yield* noForm
    if (rows.size > MAX_UPLOAD_BYTES) return yield* tooLarge("the file", MAX_UPLOAD_BYTES)
    return {
      ...(yield* parse(RowOptions, options, '"options"')),
      // It is only for messages, and for its ending.
      file: clip(rows.name.replace(/.*[/\\]/s, ""), 200) || "rows",
      bytes: Buffer.from(yield* Effect.promise(() => rows.arrayBuffer())),
    }
  })

export const keyOf = ({ headers }: Asked): Work<string | undefined> => {
  const key = headers["idempotency-key"]?.toString()
  return key === undefined || (key !== "" && key.length <= MAX_KEY_LENGTH)
    ? Effect.succeed(key)
    : usage(`an Idempotency-Key has 1 to ${MAX_KEY_LENGTH} characters.`)
}

/** In seconds. */
export const waitOf = ({ query }: Asked): Work<number> => {
  const seconds = Number(query.get("wait") ?? 0)
  return seconds >= 0 && seconds <= MAX_WAIT_SECONDS
    ? Effect.succeed(seconds)
    : usage(`"wait" takes a number of seconds, up to ${MAX_WAIT_SECONDS}.`)
}
