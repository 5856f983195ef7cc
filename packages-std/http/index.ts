import { Diagnostic, type Json, type NetReply, type NetService, Pack, Secret, Tool } from "browserflow"
import { collapse, parseJson, quote, retryAfterOf, toJson } from "browserflow/pack"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"

const Request = Schema.Struct({
  url: Secret.OrString,
  headers: Schema.optional(Schema.Record({ key: Schema.String, value: Secret.OrString })),
  bearer: Schema.optional(Secret.OrString),
  /** Milliseconds. */
  timeout: Schema.optional(Schema.Int.pipe(Schema.between(1, 3_600_000))),
})

const Post = Schema.Struct({
  ...Request.fields,
  json: Schema.optional(Schema.Unknown),
  body: Schema.optional(Schema.String),
}).pipe(Schema.filter(({ json, body }) => json === undefined || body === undefined || "give json or body, not both"))

const Reply = Schema.Struct({ status: Schema.Number, body: Schema.Unknown })

const asText = (value: typeof Secret.OrString.Type): Secret.Text => (Secret.isRef(value) ? [value] : value)

const parseBody = ({ headers, body }: NetReply): Json => {
  if (!/^[^;]*[/+]json\b/i.test(headers["content-type"] ?? "")) return body
  try {
    return toJson(parseJson(body))
  } catch {
    // Many servers call their plain "ok" JSON, and a POST that was taken must not count as failed for that.
    return body
  }
}

interface Payload {
  readonly headers: Readonly<Record<string, string>>
  readonly body?: string | undefined
}

const send = (
  net: NetService,
  method: string,
  { url, headers = {}, bearer, timeout }: typeof Request.Type,
  payload?: Payload,
): Effect.Effect<typeof Reply.Type, Diagnostic> =>
  Effect.gen(function* () {
    const given = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), asText(value)])
    const reply = yield* net.request({
      method,
      url: asText(url),
      headers: {
        ...payload?.headers,
        ...Object.fromEntries(given),
        ...(bearer !== undefined && { authorization: ["Bearer ", bearer] }),
      },
      body: payload?.body,
      timeout,
    })
    if (reply.status < 400) return { status: reply.status, body: parseBody(reply) }
    const place = Secret.isRef(url) ? `the secret "${url.$secret}"` : url
    return yield* new Diagnostic({
      code: "tool.http.status",
      message: `${method} to ${place} was answered with ${reply.status}${reply.body ? `: ${quote(collapse(reply.body), 200)}` : "."}`,
      hint: reply.status === 407 ? "The proxy asks for another user or password." : undefined,
      status: reply.status,
      retryAfter: retryAfterOf(reply.headers),
    })
  })

const get = Tool.make({
  ref: "http:get@1.0.0",
  description: "Send a GET request",
  capabilities: ["net", "secrets"],
  readsOnly: true,
  input: Request,
  output: Reply,
  run: (input, ctx) => send(ctx.net, "GET", input),
})

const post = Tool.make({
  ref: "http:post@1.0.0",
  description: "Send a POST request, which is a commit",
  capabilities: ["net", "secrets"],
  input: Post,
  output: Reply,
  run: (input, ctx) =>
    Effect.flatMap(Tool.idempotencyKey, (key) =>
      send(ctx.net, "POST", input, {
        headers: {
          "idempotency-key": key,
          "content-type": input.json === undefined ? "text/plain; charset=utf-8" : "application/json",
        },
        body: input.json === undefined ? input.body : JSON.stringify(input.json),
      }),
    ),
})

/** The Pack `std/http`, with its Tools by name. */
export const http = {
  ...Pack.make({ name: "std/http", capabilities: ["net", "secrets"], tools: [get, post] }),
  get,
  post,
}
