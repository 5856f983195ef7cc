import { once } from "node:events"
import { createServer } from "node:http"
import { connect, createServer as createTcpServer } from "node:net"
import { buffer } from "node:stream/consumers"
import { setTimeout as sleep } from "node:timers/promises"
import { onTestFinished } from "vitest"

export const NEVER = { delay: Number.POSITIVE_INFINITY }

/**
 * Serves pages on two loopback origins until the test ends. A page is HTML, `{ status, headers, body, json, delay }`,
 * or a function of the request that gives one of those. `OTHER` in a body is the second origin. A POST to any path
 * without a page is answered with "Done".
 */
export const serve = async (pages) => {
  const site = { pages, origin: "", other: "", requests: [], posts: [] }
  const answer = async (request, response) => {
    const url = new URL(request.url, `http://${request.headers.host}`)
    const body = (await buffer(request).catch(() => "")).toString()
    const seen = {
      method: request.method,
      url,
      path: url.pathname,
      query: url.searchParams,
      headers: request.headers,
      body,
      response,
    }
    site.requests.push(seen)
    if (request.method === "POST") site.posts.push(`${url.pathname} ${body}`.trim())
    const table = typeof site.pages === "string" ? { "/": site.pages } : site.pages
    const page = table[url.pathname] ?? (request.method === "POST" ? "<p>Done</p>" : { status: 404, body: "Not here" })
    const reply = typeof page === "function" ? await page(seen) : page
    if (reply === undefined || reply.delay === NEVER.delay) return
    const {
      status = 200,
      headers,
      body: content = "",
      json,
      delay = 0,
    } = typeof reply === "string" ? { body: `<!doctype html>${reply}` } : reply
    await sleep(delay)
    response.writeHead(status, {
      "content-type": json === undefined ? "text/html; charset=utf-8" : "application/json",
      ...headers,
    })
    response.end(
      json !== undefined
        ? JSON.stringify(json)
        : typeof content === "string"
          ? content.replaceAll("OTHER", site.other)
          : content,
    )
  }
  const servers = [createServer(answer), createServer(answer)]
  await Promise.all(servers.map((server) => once(server.listen(0, "127.0.0.1"), "listening")))
  const [origin, other] = servers.map((server) => `http://127.0.0.1:${server.address().port}`)
  const close = () => {
    for (const server of servers) server.close().closeAllConnections()
  }
  onTestFinished(close)
  return Object.assign(site, { origin, other, close })
}

const holdPort = async () => {
  const server = createTcpServer((socket) => socket.unref()).listen(0, "127.0.0.1")
  await once(server.unref(), "listening")
  const socket = connect({ port: server.address().port, host: "127.0.0.1", localAddress: "127.0.0.1" })
  await once(socket, "connect")
  return socket.unref().localPort
}

/** An origin on loopback at which nothing listens. Its port is one end of a connection, so that no other test gets it. */
export const deadOrigin = async () => `http://127.0.0.1:${await holdPort()}`
