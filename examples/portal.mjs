// A supplier's portal to practise on, with invoices, customers and a stock list behind a login. Start it with "node portal.mjs".
import { createHmac, randomBytes } from "node:crypto"
import { once } from "node:events"
import { realpathSync } from "node:fs"
import { createServer } from "node:http"
import { text } from "node:stream/consumers"
import { fileURLToPath } from "node:url"
import { customersPage, escaped, firstCustomers } from "./portal-customers.mjs"

export const PORT = 4682

// A real portal's codes last 30 seconds. These last 4, so that nobody has to wait long for a new one.
export const SECRETS = {
  BROWSERFLOW_SECRET_PASSWORD: "open-sesame-42",
  BROWSERFLOW_SECRET_SEED: "otpauth://totp/portal?secret=MJZG653TMVZGM3DPO4&period=4",
}

const codeAt = (time) => {
  const counter = Buffer.alloc(8)
  counter.writeUInt32BE(Math.floor(time / 4000), 4)
  const mac = createHmac("sha1", "browserflow").update(counter).digest()
  return `${(mac.readUInt32BE(mac[19] & 15) & 0x7fffffff) % 1e6}`.padStart(6, "0")
}

const field = (label, name, type = "text") => `<p><label>${label} <input name="${name}" type="${type}"></label></p>`
const page = (title, body) => `<!doctype html><html lang="en-US"><title>${title}</title>
<style>body { font: 18px system-ui; max-width: 30em; margin: 3em auto } td { padding-right: 2em }</style><h1>${title}</h1>${body}`

const loginPage = (alert) =>
  page(
    "Sign in",
    `${alert ? `<p role="alert">${alert}</p>` : ""}<form method="post" action="/login">
${field("Account", "account")}${field("Password", "password", "password")}${field("One-time code", "code")}<button>Sign in</button></form>`,
  )

const invoicesPage = (invoices) =>
  page(
    "Invoices",
    `<table><thead><tr><th>Number<th>Total<th>File</thead>${invoices
      .map(
        ({ number, total }) =>
          `<tr><td class="number">${number}<td class="total">${total}<td><a href="/invoices/${number}.txt">Download</a>`,
      )
      .join("")}</table><a href="/articles">New article</a> <a href="/customers">Customers</a>`,
  )

const ARTICLE_FORM = `<form method="post">${field("SKU", "sku")}${field("Name", "name")}${field("Price", "price")}<button>Save</button></form>`

const foundPage = (articles, sku) => {
  const rows = articles.flatMap((article, index) =>
    article.sku === sku ? `<tr><td class="number">${index + 1}<td class="name">${escaped(article.name)}` : [],
  )
  return page("Articles", rows.length > 0 ? `<table>${rows.join("")}</table>` : "<p>No such article.</p>")
}

export const startPortal = async (port = PORT, log = () => {}) => {
  const portal = {
    sessions: new Set(),
    attempts: 0,
    articles: [],
    customers: firstCustomers(),
    invoices: [
      { number: "INV-1001", total: "$120.00" },
      { number: "INV-1002", total: "$86.40" },
    ],
  }
  const usedCodes = new Set()
  const isRight = ({ account, password, code }) =>
    account === "corner-shop" &&
    password === SECRETS.BROWSERFLOW_SECRET_PASSWORD &&
    [0, 1, 2, 3].some((age) => code === codeAt(Date.now() - age * 4000)) &&
    usedCodes.size < usedCodes.add(code).size

  const server = createServer(async (request, response) => {
    const url = new URL(request.url, "http://portal")
    const { pathname } = url
    const sent = request.method === "POST" && new URLSearchParams(await text(request))
    const form = sent && Object.fromEntries(sent)
    const reply = (status, body, headers) =>
      response.writeHead(status, { "content-type": "text/html; charset=utf-8", ...headers }).end(body)
    if (pathname === "/login") {
      if (!form) return reply(200, loginPage())
      portal.attempts++
      if (!isRight(form)) return reply(200, loginPage("The account, the password or the code is wrong."))
      const session = randomBytes(16).toString("hex")
      portal.sessions.add(session)
      log("Someone has signed in.")
      return reply(303, "", { location: "/", "set-cookie": `session=${session}; HttpOnly; Path=/` })
    }
    if (!portal.sessions.has(/session=(\w+)/.exec(request.headers.cookie)?.[1]))
      return reply(303, "", { location: "/login" })
    if (pathname === "/") return reply(200, invoicesPage(portal.invoices))
    if (pathname.startsWith("/customers")) return reply(200, page(...customersPage(portal.customers, url, sent)))
    const invoice = portal.invoices.find(({ number }) => pathname === `/invoices/${number}.txt`)
    if (invoice)
      return reply(200, `${invoice.number}: ${invoice.total}\n`, {
        "content-disposition": "attachment",
        "content-type": "text/plain",
      })
    if (pathname === "/articles/find") return reply(200, foundPage(portal.articles, url.searchParams.get("sku")))
    if (pathname !== "/articles") return reply(404, page("Not found", ""))
    if (!form) return reply(200, page("New article", ARTICLE_FORM))
    portal.articles.push(form)
    log(`Saved ${JSON.stringify(form)}`)
    return reply(
      200,
      page("New article", `<p role="status">Saved ${escaped(form.sku)} as number ${portal.articles.length}.</p>`),
    )
  })
  await once(server.listen(port, "127.0.0.1"), "listening")
  const close = () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections())
  return Object.assign(portal, { origin: `http://127.0.0.1:${server.address().port}`, close })
}

if (process.argv[1] && realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  const { origin } = await startPortal(PORT, console.log)
  console.log(`The portal is open at ${origin}. The account is corner-shop, and its secrets are:`)
  for (const [name, value] of Object.entries(SECRETS)) console.log(`  export ${name}='${value}'`)
}
