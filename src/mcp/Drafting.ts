import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type ServerContext,
} from "@modelcontextprotocol/server"
import * as Effect from "effect/Effect"
import type { Conversation, Turn } from "../app/draft/Conversation.js"
import type { Verb } from "../app/draft/Requests.js"
import type { Work } from "../core/domain/Diagnostic.js"
import { draftReply } from "./Replies.js"

/* A call of a draft_ tool. The library asks the person, in the way of the client's revision, and then makes the call again. */

export interface Authoring {
  readonly origins: ReadonlyArray<string>
  readonly allowsCommits: boolean
}

export interface DraftCall {
  readonly verb: Verb
  readonly given: unknown
  readonly context: ServerContext
  /** What a client of the older revision has said of itself once. The newer says it in each request. */
  readonly declared: ClientCapabilities | undefined
}

const KEY = "commit"

const resultOf = (turn: Turn): CallToolResult | InputRequiredResult => {
  if ("content" in turn) return draftReply(turn.content)
  const { id, text: message } = turn.question
  const question = inputRequired.elicit({ message, requestedSchema: { type: "object", properties: {} } })
  return inputRequired({ requestState: id, inputRequests: { [KEY]: question } })
}

export const callDraft = (
  { begin, answer }: Conversation,
  { allowsCommits }: Authoring,
  { verb, given, context: { mcpReq }, declared }: DraftCall,
): Work<CallToolResult | InputRequiredResult> => {
  const id = mcpReq.requestState<string>()
  const response = inputResponse(mcpReq.inputResponses, KEY)
  const isAgreed = response.kind === "elicit" && response.action === "accept"
  const { elicitation }: ClientCapabilities =
    Reflect.get(mcpReq.envelope ?? {}, CLIENT_CAPABILITIES_META_KEY) ?? declared ?? {}
  const canAsk = elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined)
  const standing = allowsCommits ? "yes" : canAsk ? undefined : "nobody to ask"
  return Effect.map(id === undefined ? begin(verb, given, standing) : answer(id, isAgreed ? "yes" : "no"), resultOf)
}
