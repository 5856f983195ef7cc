import { execFileSync } from "node:child_process"
import { once } from "node:events"
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { get } from "node:http"
import { createServer } from "node:https"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest"
import { findExecutable } from "../../../src/browser/launch/Executable.js"
import { readCertificates } from "../../../src/host/net/Certificates.js"
import { startRelay } from "../../../src/host/net/Relay.js"
import { cdpBrowser } from "../../support/browsers.js"
import { startProxy } from "../../support/proxy.js"
import { deadOrigin, serve } from "../../support/site.js"
import { workspace } from "../../support/workspace.js"

const folder = mkdtempSync(join(tmpdir(), "browserflow-certificates-"))
const at = (file) => join(folder, file)
afterAll(() => rmSync(folder, { recursive: true }))

beforeAll(() => {
  const openssl = (line) => execFileSync("openssl", line.split(" "), { cwd: folder, stdio: "ignore" })
  const make = (name, more = "") =>
    openssl(
      `req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=${name} -keyout ${name}.key -out ${name}.crt${more}`,
    )
  const issue = (name, names) =>
    make(name, ` -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=${names}`)
  make("ca")
  make("stranger", " -addext subjectAltName=IP:127.0.0.1")
  issue("site", "IP:127.0.0.1,DNS:intranet.test")
  issue("misnamed", "DNS:other.test")
  issue("ada", "email:ada@intranet.test")
  openssl("x509 -in ca.crt -outform der -out ca.der")
  openssl("pkcs12 -export -in ada.crt -inkey ada.key -passout pass:unlock-me -out ada.p12")
  openssl("pkcs8 -topk8 -in ada.key -passout pass:unlock-me -out locked.key")
  const bundle = `Our authorities\n${readFileSync(at("misnamed.crt"))}\n${readFileSync(at("ca.crt"))}`
  writeFileSync(at("windows.pem"), `\ufeff${bundle.replaceAll("\n", " \r\n")}`, "utf16le")
})

const PAGE = `<p id=who>nobody</p><a href=/bill target=_blank>Bill</a><script>
  navigator.serviceWorker.register("/worker.js")
  navigator.serviceWorker.ready.then(async () => (who.textContent = await (await fetch("/who")).text()))</script>`

const secureSite = async (name = "site", options = {}) => {
  const paths = []
  const [key, cert, ca] = [`${name}.key`, `${name}.crt`, "ca.crt"].map((file) => readFileSync(at(file)))
  const server = createServer({ key, cert, ca, ...options }, ({ url, socket }, response) => {
    paths.push(url)
    const who = socket.getPeerCertificate().subject?.CN ?? "a guest"
    const [type, body] = {
      "/": ["text/html", PAGE],
      "/plain": ["text/html", PAGE.replace("nobody", who)],
      "/worker.js": ["text/javascript", ""],
    }[url] ?? ["text/plain", who]
    response.writeHead(200, { "content-type": type }).end(body)
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => server.close().closeAllConnections())
  return { origin: `https://127.0.0.1:${server.address().port}`, port: server.address().port, paths }
}

/** What the browser and `http` each make of a site. */
const visit = async (origin, options = "", env = {}) => {
  const space = workspace({
    "ops.json": [
      { op: "navigate", url: origin },
      { op: "extract", as: "who", target: { css: "p" } },
      { op: "download", as: "bill", target: { text: "Bill" } },
    ],
  })
  await space.json("record task --ops ops.json --offline")
  const run = async (line) => {
    const { output, diagnostic } = await space.json(`${line} ${options}`.trim(), { env })
    if (output?.bill) expect(space.read(output.bill.path)).toBe(output.who)
    return output?.who ?? output?.body ?? `${diagnostic.message} ${diagnostic.hint}`
  }
  return [await run("run task"), await run(`run http:get --input url=${origin}/who`)]
}

const both = (said) => [said, said].map((each) => (each instanceof RegExp ? expect.stringMatching(each) : each))
const CA = `--ca ${at("ca.crt")}`

describe("an authority of one's own", () => {
  it("is trusted only where it is named, and the message says how", async () => {
    const { origin, paths } = await secureSite()
    expect(await visit(origin)).toEqual(both(/not from an authority that is trusted.* --ca FILE/))
    expect(paths).toEqual([])
    expect(await visit(origin, CA)).toEqual(both("a guest"))
  })

  it.each([
    ["stranger", /not from an authority that is trusted/],
    ["misnamed", /is for another host/],
  ])("does not vouch for a %s certificate", async (name, said) => {
    const { origin, paths } = await secureSite(name)
    expect(await visit(origin, CA)).toEqual(both(said))
    expect(paths).toEqual([])
  })

  it("holds in a browser that someone else has started, and so do the checks", async () => {
    const options = `${CA} --browser ${(await cdpBrowser()).ws}`
    expect(await visit(`${(await secureSite()).origin}/plain`, options)).toEqual(both("a guest"))
    expect(await visit((await secureSite("stranger")).origin, options)).toEqual(both(/not from an authority/))
  })

  it("holds in a full Chrome", async () => {
    const [{ origin }, browser] = [await secureSite(), `--browser ${findExecutable(true)}`]
    expect(await visit(origin, browser)).toEqual(both(/--ca FILE/))
    expect(await visit(origin, `${CA} ${browser}`)).toEqual(both("a guest"))
  })

  it("holds behind HTTPS_PROXY", async () => {
    const [{ port }, { address, seen }] = [await secureSite(), await startProxy()]
    expect(await visit(`https://intranet.test:${port}`, CA, { https_proxy: address })).toEqual(both("a guest"))
    expect(new Set(seen)).toEqual(new Set([`CONNECT intranet.test:${port}`]))
  })

  it("leaves a plain site as it was, and a dead one", async () => {
    const text = { headers: { "content-type": "text/plain" }, body: "plain" }
    const worker = { headers: { "content-type": "text/javascript" } }
    const { origin } = await serve({ "/": PAGE, "/who": text, "/bill": text, "/worker.js": worker })
    expect(await visit(origin, CA)).toEqual(both("plain"))
    expect(await visit(await deadOrigin(), CA)).toEqual(both(/the connection was refused/))
  })

  it.each(["ca.der", "windows.pem"])("may be given as %s", async (file) => {
    const line = `run http:get --input url=${(await secureSite()).origin}/who --ca ${at(file)}`
    expect((await workspace().json(line)).output.body).toBe("a guest")
  })
})

describe("a client certificate", () => {
  it("is asked for by name, and goes to its own origin alone", async () => {
    const { origin } = await secureSite("site", { requestCert: true })
    const curious = await secureSite("site", { requestCert: true, rejectUnauthorized: false })
    const options = `${CA} --client-cert ${origin}=${at("ada.p12")} --secret certPassword=env:UNLOCK`
    expect(await visit(origin, CA)).toEqual(both(/client certificate.* --client-cert ORIGIN=FILE/))
    expect(await visit(origin, options, { UNLOCK: "unlock-me" })).toEqual(both("ada"))
    expect(await visit(curious.origin, options, { UNLOCK: "unlock-me" })).toEqual(both("a guest"))
  })

  it("may have its key in a file of its own", async () => {
    const { origin } = await secureSite("site", { requestCert: true })
    const files = ["ada.crt", "locked.key"].map((file) => `--client-cert ${origin}=${at(file)}`).join(" ")
    const env = { BROWSERFLOW_SECRET_CERT_PASSWORD: "unlock-me" }
    const line = `run http:get --input url=${origin}/who ${CA} ${files}`
    expect((await workspace().json(line, { env })).output.body).toBe("ada")
  })

  it("serves no other program on the machine", async () => {
    const { proxy, close } = await startRelay({})
    onTestFinished(close)
    const site = await serve({ "/": "Hello" })
    const [reply] = await once(get(proxy.server, { path: site.origin }), "response")
    expect([reply.statusCode, site.requests]).toEqual([407, []])
  })
})

it.each([
  [{ ca: ["none.crt"] }, "none.crt cannot be read: there is no such file."],
  [{ ca: ["ada.key"] }, "ada.key is no certificate, or a damaged one."],
  [{ clientCert: ["ada.p12"] }, "--client-cert takes ORIGIN=FILE"],
  [{ clientCert: ["https://a.test=ada.p12"] }, "ada.p12 is locked with a password."],
  [{ clientCert: ["https://a.test=ada.p12"], password: "wrong" }, "ada.p12 is locked with another password."],
  [{ clientCert: ["https://a.test=ada.crt", "https://a.test=locked.key"] }, "is locked with a password."],
  [{ clientCert: ["https://a.test=ada.crt"] }, "ada.crt has no private key."],
  [{ clientCert: ["https://a.test=ada.crt", "https://a.test=site.key"] }, "a key that is not its certificate's."],
  [{ clientCert: ["https://a.test=ca.der"] }, "ca.der is no client certificate."],
])("%j is refused", (files, message) =>
  expect(() => readCertificates({ ca: [], clientCert: [], workspace: folder, ...files })).toThrow(message),
)
