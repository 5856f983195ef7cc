import { once } from "node:events"
import { createServer } from "node:http"
import { connect } from "node:net"
import { onTestFinished } from "vitest"

/** A proxy with a password. It answers plain requests itself, with its name, and tunnels to the same port on loopback. */
export const startProxy = async (name = "proxy") => {
  const seen = []
  const isKnown = ({ headers }) => headers["proxy-authorization"] === `Basic ${btoa("me:let-me-through")}`
  const server = createServer((request, response) => {
    if (!isKnown(request)) return response.writeHead(407, { "proxy-authenticate": "Basic" }).end()
    seen.push(`${request.method} ${request.url}`)
    response.writeHead(200, { "content-type": "text/html" }).end(`<p>${name}</p>`)
  }).on("connect", (request, socket) => {
    socket.on("error", () => {})
    if (!isKnown(request))
      return socket.end("HTTP/1.1 407 Who\r\nProxy-Authenticate: Basic\r\nConnection: close\r\n\r\n")
    seen.push(`CONNECT ${request.url}`)
    const site = connect(Number(request.url.split(":").at(-1)), "127.0.0.1", () => {
      socket.write("HTTP/1.1 200 OK\r\n\r\n")
      socket.pipe(site).pipe(socket)
    }).on("error", () => socket.end("HTTP/1.1 502 No\r\n\r\n"))
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => server.close().closeAllConnections())
  return { seen, address: `http://me:let-me-through@127.0.0.1:${server.address().port}` }
}
