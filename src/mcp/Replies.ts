import type { CallToolResult } from "@modelcontextprotocol/server"
import type { Content } from "../app/draft/Conversation.js"
import type { Answer } from "../app/serve/Calls.js"
import { hasCode, LOCATOR_CODES } from "../core/domain/Codes.js"
import type { DiagnosticData } from "../core/domain/Diagnostic.js"
import { contentOf } from "./Tools.js"

/* What an agent is told. It is all JSON, so that a page's words stay data. */

const asText = (value: unknown): CallToolResult["content"][number] => ({ type: "text", text: JSON.stringify(value) })

const NEXT: Readonly<Record<Answer["effect"], string>> = {
  nothing:
    "Nothing was changed on the site. You may correct the inputs and call again, with a new key if it takes one.",
  "some commits": "A part of the job was done, and a call with a new key would do that part again. Tell the person.",
  "in doubt":
    "It may or may not have been done. Do not call again with a new key, and do not settle it yourself: ask the person to look at the site.",
}

export const refusal = (error: DiagnosticData): CallToolResult => ({ isError: true, content: [asText({ error })] })

export const draftReply = (content: Content): CallToolResult =>
  content.error
    ? { isError: true, content: [asText(content)] }
    : { structuredContent: { ...content }, content: [asText(content)] }

export const replyTo = ({ report, remedies, effect }: Answer, mayAuthor: boolean): CallToolResult => {
  const { runId, output = null, diagnostic: error, warnings } = report
  if (error) {
    const isMendable = mayAuthor && effect !== "in doubt" && hasCode(error, ...LOCATOR_CODES)
    const next = `${NEXT[effect]}${isMendable ? " If the site has changed, mend the tool: draft_open with its name, and this runId as run." : ""}`
    return { isError: true, content: [asText({ error, runId, next, forThePerson: remedies })] }
  }
  const structuredContent = contentOf(output)
  const notes = warnings.length > 0 ? [asText({ runId, warnings })] : []
  return { structuredContent, content: [asText(structuredContent), ...notes], _meta: { "browserflow/runId": runId } }
}
