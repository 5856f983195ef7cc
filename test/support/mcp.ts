import { Client } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"
import { expect, onTestFinished } from "vitest"
import { CLI } from "./workspace.js"

export const REVISIONS = ["2025-11-25", "2026-07-28"]

export const errorOf = ({ isError, content }) => (isError ? JSON.parse(content[0].text) : undefined)

/** The official client, on `browserflow mcp`. With `person`, it can put a question to them, and they give the action. */
export const connect = async (revision, space, args = [], { env = {}, person = undefined } = {}) => {
  const changes = []
  const client = new Client(
    { name: "test", version: "1" },
    {
      capabilities: person ? { elicitation: { form: {} } } : {},
      versionNegotiation: { mode: revision === "2025-11-25" ? "legacy" : { pin: revision } },
      listChanged: { tools: { onChanged: (_, tools) => changes.push(tools.map(({ name }) => name)) } },
    },
  )
  if (person)
    client.setRequestHandler("elicitation/create", async ({ params }) => ({
      action: await person(params.message),
      content: {},
    }))
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [CLI, "mcp", ...args],
      env: { ...process.env, ...env },
      cwd: space.folder,
      stderr: "ignore",
    }),
  )
  onTestFinished(() => client.close())
  expect(client.getNegotiatedProtocolVersion()).toBe(revision)
  const call = (name, given, options) => client.callTool({ name, arguments: given }, { timeout: 120_000, ...options })
  return { client, call, changes }
}
