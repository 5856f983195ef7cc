// A small shop to practise on, with a webhook that prints what it gets. Start it with "node shop.mjs".
import { once } from "node:events"
import { realpathSync } from "node:fs"
import { createServer } from "node:http"
import { text } from "node:stream/consumers"
import { setTimeout as sleep } from "node:timers/promises"
import { fileURLToPath } from "node:url"

export const PORT = 4680

const LATENCY_MS = 40

const PRODUCTS = [
  { name: "Compact keyboard", price: "$42.50" },
  { name: "Mechanical keyboard", price: "$89.00" },
  { name: "Wireless mouse", price: "$24.99" },
  { name: "Desk lamp", price: "$61.00" },
  { name: "Monitor, 32 inch", price: "$1,249.00" },
]

// A third of the cables are on sale, and every 15 seconds it is another third.
const cables = () =>
  Array.from({ length: 30 }, (_, index) => {
    const isOnSale = index % 3 === Math.floor(Date.now() / 15_000) % 3
    return { name: `Cable, ${index + 1} m`, price: `$${index + (isOnSale ? 4 : 5)}.90` }
  })

// The results come by fetch, as on most shops, so a script that reads too soon gets nothing.
const PAGE = `<!doctype html>
<html lang="en-US">
<title>Corner Shop</title>
<style>body { font: 18px system-ui; max-width: 30em; margin: 3em auto } .price { float: right }</style>
<h1>Corner Shop</h1>
<form><label>Search <input name="q"></label> <button>Search</button></form>
<ul id="results"></ul>
<script>
  const make = (tag, className, ...children) => {
    const element = Object.assign(document.createElement(tag), { className })
    element.append(...children)
    return element
  }
  document.forms[0].onsubmit = async (event) => {
    event.preventDefault()
    const products = await (await fetch("/products?" + new URLSearchParams(new FormData(event.target)))).json()
    const rows = products.map(({ name, price }) => make("li", "result", make("span", "name", name), make("span", "price", price)))
    results.replaceChildren(...(rows.length ? rows : [make("li", "none", "Nothing found.")]))
  }
</script>`

export const startShop = async (port = PORT, onMessage = () => {}) => {
  const messages = []
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://shop")
    const reply = (status, type, body) => response.writeHead(status, { "content-type": type }).end(body)
    await sleep(LATENCY_MS)
    if (pathname === "/") return reply(200, "text/html; charset=utf-8", PAGE)
    if (pathname === "/products") {
      const query = (searchParams.get("q") ?? "").toLowerCase()

      return reply(
        200,
        "application/json",
        JSON.stringify([...PRODUCTS, ...cables()].filter(({ name }) => name.toLowerCase().includes(query))),
      )
    }
    if (request.method !== "POST" || !pathname.startsWith("/hooks/")) return reply(404, "text/plain", "Not found")
    messages.push(await text(request))
    onMessage(messages.at(-1))
    return reply(200, "application/json", '{"ok":true}')
  })
  await once(server.listen(port, "127.0.0.1"), "listening")
  const close = () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections())
  return { origin: `http://127.0.0.1:${server.address().port}`, messages, close }
}

if (process.argv[1] && realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  const { origin } = await startShop(PORT, (message) => console.log(`The webhook got: ${message}`))
  console.log(`The shop is open at ${origin}. Its webhook is ${origin}/hooks/ANY-KEY.`)
}
