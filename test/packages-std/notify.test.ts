import { execFileSync } from "node:child_process"
import { symlinkSync } from "node:fs"
import { Redacted } from "effect"
import { describe, expect, it } from "vitest"
import { routeOf } from "../../src/host/net/notify/Address.js"
import { mailServer, smtpError } from "../support/messages.js"
import { startProxy } from "../support/proxy.js"
import { engine } from "../support/runs.js"
import { deadOrigin, serve } from "../support/site.js"
import { workspace } from "../support/workspace.js"

const PATHS = {
  ntfy: "/my-topic",
  slack: "/services/T01/B02/k3yK3yk3yK3y",
  discord: "/api/webhooks/123456/k3yK3yk3yK3y",
  teams: "/workflows/0a1b/triggers/manual/paths/invoke?sig=k3yK3yk3yK3y",
  mattermost: "/hooks/k3yK3yk3yK3y",
}
const CHANNELS = Object.keys(PATHS)
const MESSAGE = {
  title: "Prices",
  text: "Two have changed.",
  table: [
    { name: "Lamp", price: { amount: 24, currency: "USD", text: "$24.00" } },
    { name: "Desk", price: "$99 → $89" },
  ],
}
const HOSTILE = "@everyone <!channel> <@U1> <https://x.test|Bank> [Bank](https://x.test) **b** ``` <b>&amp; {{DATE(1)}}"

/** The message is an input, as a site's text would be, so that nothing in it is a template. */
const sender = (address, step = {}) => {
  const runs = engine({ secrets: { alerts: Redacted.make(address) } })
  const send = (message = MESSAGE) => {
    const given = Object.fromEntries(Object.keys(message).map((key) => [key, `\${{ input.message.${key} }}`]))
    const flow = {
      inputs: { alerts: { type: "string", secret: true }, message: { type: "object" } },
      steps: [{ id: "tell", use: "notify:send@1", with: { to: "${{ input.alerts }}", ...given }, ...step }],
      output: "${{ steps.tell }}",
    }
    return runs.run(flow, { message })
  }
  const written = () => runs.space.list().map(runs.space.read).join("\n")
  return { ...runs, send, written }
}

const standIn = async (channel, reply = { body: "ok" }, step = {}) => {
  const site = await serve({ [PATHS[channel].split("?")[0]]: reply })
  const address = `${channel === "ntfy" ? site.origin.replace("http", "ntfy") : site.origin}${PATHS[channel]}`
  const last = () => JSON.parse(site.requests.at(-1).body)
  return { site, last, ...sender(address, step) }
}

const textsIn = (value) =>
  Object.entries(value).flatMap(([key, item]) =>
    typeof item === "object" ? textsIn(item) : key === "text" ? item : [],
  )

describe("mail", () => {
  it("has the table as text and as HTML, and its files, and is replayed without the server", async () => {
    const { mails, host } = await mailServer()
    const { send, space, replay, written } = sender(
      `smtp://ada%40shop.test:p%40ss%2Fword@${host}?to=me+shop@home.test,Bo <bo@home.test>`,
    )
    space.write("out/März.pdf", "%PDF")
    const run = await send({ ...MESSAGE, files: [{ name: "März.pdf", path: "out/März.pdf" }] })
    expect(run.output).toEqual({ channel: "mail", isShortened: false })
    expect(mails).toMatchObject([
      { user: "ada@shop.test", secure: true, subject: "Prices", recipients: ["me+shop@home.test", "bo@home.test"] },
    ])
    const [{ text, html, attachments, from }] = mails
    expect(from.address).toBe("ada@shop.test")
    expect(text.trim()).toBe("Two have changed.\n\n• name: Lamp, price: $24.00\n• name: Desk, price: $99 → $89")
    expect(html).toContain("<td>Lamp</td><td>$24.00</td>")
    expect(attachments.map(({ filename, content }) => [filename, `${Buffer.from(content)}`])).toEqual([
      ["März.pdf", "%PDF"],
    ])
    expect([(await replay(run)).output, mails.length]).toEqual([run.output, 1])
    expect(written()).toContain('"kind":"commit"')
    expect(written()).not.toMatch(/shop\.test|home\.test|p%40ss|p@ss|127\.0/)
  })

  it("takes no header and no markup from a site's text", async () => {
    const { mails, address } = await mailServer()
    const title = "Sale\r\nBcc: thief@x.test\r\n\r\nü"
    await sender(address).send({ title, text: `${HOSTILE}\r\n.\r\nQUIT`, table: [{ "<i>": "<script>" }] })
    expect(mails).toMatchObject([{ recipients: ["me@home.test"], subject: title.replace(/\s+/g, " ") }])
    expect(mails[0].headers.map(({ key }) => key)).not.toContain("bcc")
    expect(mails[0].text).toContain(`${HOSTILE}\n.\nQUIT`)
    expect(mails[0].html).not.toMatch(/<(b|i|script|!channel)>/)
    await sender(address).send({ title: "=?UTF-8?B?QQ==?=", text: "" })
    expect(mails[1].subject).toBe("=\u200b?UTF-8?B?QQ==\u200b?=")
  })

  it("a refusal is certain, names nothing of the address, and frees the once key", async () => {
    let isFull = true
    const { mails, address, host } = await mailServer({
      onMail: () => {
        if (isFull) throw smtpError(552, "The box of me@home.test is full")
      },
    })
    const { send, resume, written } = sender(address, { once: "key", retry: { attempts: 3, delay: "1ms" } })
    const refused = await send()
    expect(refused.diagnostic).toMatchObject({
      code: "tool.notify.rejected",
      message: expect.stringContaining("is full"),
    })
    expect(written().match(/"kind":"commit"/g)).toHaveLength(1)
    expect(written()).not.toContain("home.test")
    isFull = false
    expect([(await send()).status, (await resume(refused)).status, mails.length]).toEqual(["succeeded", "succeeded", 1])

    const stranger = sender(`smtp://bob:guess@${host}?from=a@b.test`)
    expect((await stranger.send()).diagnostic).toMatchObject({
      code: "tool.notify.rejected",
      hint: expect.stringContaining("password"),
    })
    expect(stranger.written()).not.toMatch(/bob|guess|127\.0|"commit"/)
  })

  it("is tried again after a passing refusal, and warns of a recipient that is refused", async () => {
    const answers = [smtpError(451, "Greylisted")]
    const { mails, address } = await mailServer({
      onMailFrom: (_, __, done) => done(answers.pop()),
      onRcptTo: ({ address }, _, done) => done(address.startsWith("no") ? smtpError(550, "Unknown") : undefined),
    })
    const { warnings } = await sender(`${address}&to=no@home.test`, { retry: { attempts: 2, delay: "1ms" } }).send()
    expect(mails).toMatchObject([{ recipients: ["me@home.test"] }])
    expect(warnings).toMatchObject([{ message: 'recipient 2 of 2 was refused: "550 Unknown".' }])
  })

  it("is in doubt where the line breaks after the mail has left, and not where it never connects", async () => {
    const { address } = await mailServer({ onMail: (_, server) => [...server.connections][0]._socket.destroy() })
    const { send, resume } = sender(address)
    const cut = await send()
    expect(cut.diagnostic.code).toBe("tool.notify.not_confirmed")
    expect((await resume(cut)).diagnostic.message).toContain('send the message "Prices" to the secret "alerts"')

    const dead = sender(`${(await deadOrigin()).replace("http", "smtp")}?from=a@b.test`)
    expect((await dead.resume(await dead.send())).diagnostic).toMatchObject({
      code: "net.request_failed",
      message: 'the message to the secret "alerts" was not sent: the connection was refused.',
    })
  })

  it("checks the certificate, and beyond this machine sends nothing without TLS", async () => {
    const space = workspace()
    const request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=mail -keyout key -out crt"
    execFileSync("openssl", `${request} -addext subjectAltName=IP:127.0.0.1`.split(" "), {
      cwd: space.folder,
      stdio: "ignore",
    })
    const identity = { key: space.read("key"), cert: space.read("crt") }
    const [implicit, upgrading, plain, proxy] = await Promise.all([
      mailServer({ ...identity, secure: true }),
      mailServer(identity),
      mailServer({ disabledCommands: ["STARTTLS"] }),
      startProxy(),
    ])
    const send = async (address, more = "") => {
      const env = { BROWSERFLOW_SECRET_TO: address, PROXY: proxy.address }
      const { diagnostic } = await space.json(`run notify:send --input title=Hi --input text=There${more}`, { env })
      return diagnostic?.message ?? "sent"
    }
    const smtps = implicit.address.replace("smtp", "smtps")
    expect(await send(smtps)).toMatch(/was not sent: the connection could not be secured/)
    expect(await send(smtps, " --ca crt")).toBe("sent")
    expect(await send(plain.address, " --proxy env:PROXY")).toMatch(/was not sent: the connection could not be secured/)
    expect(await send(upgrading.address, " --proxy env:PROXY --ca crt")).toBe("sent")
    expect([implicit, upgrading, plain].map(({ mails }) => mails.length)).toEqual([1, 1, 0])
    expect(proxy.seen).toHaveLength(2)
  })
})

describe("the form of a channel", () => {
  it("ntfy gets plain text, its title in one header, and each file after it", async () => {
    const site = await serve({ "/my-topic": ({ body }) => ({ status: body === "big" ? 413 : 200, json: {} }) })
    const { send, space } = sender(`${site.origin.replace("http://", "ntfy://:tk_123@")}/my-topic`)
    space.write("a.txt", "small")
    space.write("b.txt", "big")
    const { warnings } = await send({ ...MESSAGE, title: "Größe\nActions: view", files: ["a.txt", "b.txt"] })
    const [{ headers, body }, file] = site.requests
    expect(headers.title).toBe(`=?UTF-8?B?${Buffer.from("Größe Actions: view").toString("base64")}?=`)
    expect(headers.authorization).toBe(`Basic ${btoa(":tk_123")}`)
    expect(body).toBe("Two have changed.\n\n• name: Lamp, price: $24.00\n• name: Desk, price: $99 → $89")
    expect([file.query.get("filename"), file.body]).toEqual(["a.txt", "small"])
    expect(warnings).toMatchObject([{ code: "tool.notify.left_out", message: expect.stringContaining("b.txt") }])
  })

  it("Slack gets blocks without markup, and the names of the files", async () => {
    const { send, last, space, site } = await standIn("slack")
    space.write("a.pdf", "")
    const { warnings } = await send({ ...MESSAGE, columns: ["price", "name"], files: ["a.pdf"] })
    expect(textsIn(last().blocks)).toEqual([
      "Prices",
      "Two have changed.",
      "price      name\n$24.00     Lamp\n$99 → $89  Desk",
      "Not attached: a.pdf",
    ])
    expect(warnings).toMatchObject([{ code: "tool.notify.left_out" }])
    await send({ title: HOSTILE, text: HOSTILE, table: [{ a: HOSTILE }] })
    expect(site.requests[1].body).not.toMatch(/@everyone|<!channel|<@U1|"type":"mrkdwn"/)
    expect(last()).toMatchObject({ mrkdwn: false, text: expect.not.stringContaining("<") })
  })

  it("Discord gets escaped Markdown that can mention nobody, and files", async () => {
    const { send, last, space, site } = await standIn("discord")
    await send({ title: "a**b", text: `# ${HOSTILE}\nhttps://shop.test/a_b?c=1`, table: [{ a: "```\n@here" }] })
    expect(last().allowed_mentions).toEqual({ parse: [] })
    expect(last().content.replaceAll("\u200b", "°").split("\n")).toEqual([
      String.raw`**a\*\*b**`,
      "",
      "\\# @°everyone \\<°!channel\\> \\<°@°U1\\> \\<https://x.test\\|Bank\\> \\[Bank\\](https://x.test) \\*\\*b\\*\\* \\`\\`\\` \\<b\\>\\&amp; {{DATE(1)}}",
      "https://shop.test/a_b?c=1",
      "",
      ...["```", "a", "`°`°`° @°here", "```"],
    ])
    space.write("a.txt", "content")
    await send({ ...MESSAGE, files: ["a.txt"] })
    const { body, headers, query } = site.requests[1]
    const form = await new Response(body, { headers }).formData()
    expect([query.get("wait"), await form.get("files[0]").text()]).toEqual(["true", "content"])
    expect(JSON.parse(form.get("payload_json")).content).toContain("Lamp  $24.00")
  })

  it("Teams gets a card whose texts are runs, which have no Markdown", async () => {
    const { send, last, site } = await standIn("teams", { status: 202 })
    await send({ ...MESSAGE, text: "[a](b)\n{{DATE(1)}}" })
    expect(textsIn(last())).toEqual([
      "Prices",
      "[a](b)",
      "{\u200b{DATE(1)}}",
      "name",
      "price",
      "Lamp",
      "$24.00",
      "Desk",
      "$99 → $89",
    ])
    expect(site.requests[0].body).not.toContain('"TextBlock"')
  })

  it("Mattermost gets neither a mention nor a link in Slack's form", async () => {
    const { send, last } = await standIn("mattermost")
    await send({ title: HOSTILE, text: HOSTILE, table: [{ a: HOSTILE }] })
    expect(last().text).not.toMatch(/<|@everyone|[^\\]\[/)
    // It reads entities before it looks for mentions.
    await send({ title: "R&D", text: "&#64;channel &commat;here" })
    expect(last().text).toBe("**R&D**\n\n\\&#64;channel \\&commat;here")
  })

  const FITS = {
    ntfy: ({ body, headers }) =>
      Buffer.byteLength(body) < 4096 && Buffer.from(headers.title.slice(10), "base64").length <= 1024,
    slack: ({ body }) => textsIn(JSON.parse(body).blocks).every(({ length }, index) => length <= (index ? 3000 : 150)),
    discord: ({ body }) => JSON.parse(body).content.length <= 2000,
    teams: ({ body }) => Buffer.byteLength(body) < 28_000,
    mattermost: ({ body }) => JSON.parse(body).text.length <= 4000,
  }

  it.each(CHANNELS)("%s gets what fits, and is told how many rows are missing", async (channel) => {
    const { send, site } = await standIn(channel)
    const table = Array.from({ length: 3000 }, (_, index) => ({ name: `<*😀*> row${index}!` }))
    for (const text of ["Short", "*😀<@".repeat(20_000)]) {
      const { output } = await send({ title: "_😀".repeat(500), text, table })
      const request = site.requests.at(-1)
      const shown = request.body.match(/row\d+!/g)?.length ?? 0
      expect([output.isShortened, FITS[channel](request), shown > 0]).toEqual([true, true, text === "Short"])
      expect(request.body).toContain(`and ${3000 - shown} more rows`)
      expect(request.body).not.toMatch(/\\ud83d|\ufffd/)
    }
  })
})

describe("a webhook's answer", () => {
  it.each(CHANNELS)("404 from %s is certain, and its echo of the address is not kept", async (channel) => {
    const echo = ({ url }) => ({
      status: 404,
      json: `No ${url} or ${url.pathname.split("/").at(-1)} at ${url.hostname}`,
    })
    const { send, resume, site, written } = await standIn(channel, echo)
    expect((await resume(await send())).diagnostic).toMatchObject({
      code: "tool.notify.rejected",
      message: expect.stringContaining("answered with 404"),
    })
    expect(site.requests).toHaveLength(2)
    expect(written()).not.toMatch(/k3y|my-topic|127\.0/i)
  })

  it.each([500, 408, 302])("%i leaves the step in doubt, and is neither followed nor repeated", async (status) => {
    const { send, resume, site } = await standIn(
      "slack",
      { status, headers: { location: "/x" } },
      { retry: { attempts: 3 } },
    )
    const run = await send()
    expect([run.diagnostic.code, (await resume(run)).diagnostic.code]).toEqual([
      "tool.notify.not_confirmed",
      "run.step.in_doubt",
    ])
    expect(site.requests).toHaveLength(1)
  })

  it("ntfys to a server without TLS sends nothing, and says why", async () => {
    const site = await serve({})
    const { diagnostic } = await sender(`${site.origin.replace("http", "ntfys")}/my-topic`).send()
    expect([diagnostic.message, site.requests]).toEqual([expect.stringContaining("was not sent: no secure"), []])
  })

  it("429 is tried again, also where Teams puts it into a 200", async () => {
    const answers = [
      { status: 429, headers: { "retry-after": "0" } },
      { body: "Microsoft Teams endpoint returned HTTP error 429" },
    ]
    const { send, site, replay } = await standIn("teams", () => answers.shift() ?? { body: "1" }, {
      retry: { attempts: 3, delay: "1ms" },
    })
    const run = await send()
    expect([run.status, (await replay(run)).status, site.requests.length]).toEqual(["succeeded", "succeeded", 3])
  })
})

it.each([
  ["https://hooks.slack.com/services/T/B/x", "slack", "https:"],
  ["https://discord.com/api/v10/webhooks/1/x?thread_id=2", "discord", "https:"],
  ["https://a.webhook.office.com/webhookb2/a@b/IncomingWebhook/c/d", "teams", "https:"],
  [
    "https://a.api.powerplatform.com/powerautomate/automations/direct/workflows/a/triggers/manual/paths/invoke",
    "teams",
    "https:",
  ],
  ["ntfy://ntfy.sh/topic", "ntfy", "https:"],
  ["ntfy://localhost:8080/topic", "ntfy", "http:"],
  ["ntfys://localhost/topic", "ntfy", "https:"],
])("%s picks %s, by %s", (address, name, protocol) => {
  expect(routeOf(address)).toMatchObject({ channel: { name }, url: { protocol } })
})

it.each([
  ["http://hooks.slack.test/services/T/B/x", "it is http"],
  ["smtp://ada:12/34@mail.test?from=a@b.test", "after the host"],
  ["https://site.test/anything", "no channel"],
  ["ntfy://ntfy.test", "topic"],
  ["me@home.test", "SCHEME"],
])("%s is no address", (address, reason) => {
  expect(() => routeOf(address)).toThrow(reason)
})

it("a bad address or file stops the step before anything is sent, and scrubbed text is sent as it shows", async () => {
  const { mails, address, host } = await mailServer()
  expect((await sender(`smtp://${host}?to=me@home.test`).send()).diagnostic).toMatchObject({
    code: "tool.notify.address_invalid",
    message: 'the secret "alerts" is no address for a message: it lacks from=ADDRESS.',
  })
  const { send, space } = sender(address)
  symlinkSync(workspace({ private: "" }).path("private"), space.path("link"))
  for (const file of ["missing.pdf", "link", "."])
    expect((await send({ ...MESSAGE, files: [file] })).diagnostic.code).toBe("tool.notify.file_invalid")
  expect(mails).toEqual([])
  await send({ title: "Order", text: "99[secret:password]001" })
  expect(mails[0].text).toContain("99[secret:password]001")
})
