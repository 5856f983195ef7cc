// The official client, on `browserflow mcp`.
import { Client } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"
import { CLI } from "./process.mjs"

export const connect = async (cwd, options) => {
  const client = new Client({ name: "bench", version: "1" })
  const args = [CLI, "mcp", ...options]
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd, env: process.env, stderr: "ignore" }),
  )
  return client
}
