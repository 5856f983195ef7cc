import { chmodSync } from "node:fs"
import { expect, it } from "vitest"
import { findExecutable } from "../../../src/browser/launch/Executable.js"
import { proxiesIn, proxyFor } from "../../../src/host/net/Proxy.js"
import { cdpBrowser } from "../../support/browsers.js"
import { startProxy } from "../../support/proxy.js"
import { deadOrigin, serve } from "../../support/site.js"
import { workspace } from "../../support/workspace.js"

it.each([
  [{ HTTPS_PROXY: "a:1" }, "https://shop.test", "a:1"],
  [{ HTTPS_PROXY: "a:1" }, "http://shop.test", undefined],
  [{ HTTPS_PROXY: "a:1", https_proxy: "b:1" }, "https://shop.test", "b:1"],
  [{ HTTPS_PROXY: "a:1", https_proxy: "" }, "https://shop.test", "a:1"],
  [{ HTTPS_PROXY: "a:1", ALL_PROXY: "socks://b:1/" }, "http://shop.test", "b:1"],
])("with %j, %s goes through %s", (env, url, host) => expect(proxyFor(proxiesIn(env), new URL(url))?.host).toBe(host))

it.each([
  ["", ["localhost", "app.localhost", "127.0.0.9:8080", "[::1]"], ["shop.test"]],
  ["*", ["shop.test"], []],
  ["Corp.test", ["corp.test", "a.b.corp.test", "corp.test."], ["mycorp.test", "corp.test.example"]],
  [" .a.test , *.b.test c.test", ["a.test", "x.a.test", "x.b.test", "c.test"], ["d.test"]],
  ["corp.test:443,[fd00::1]:8443", ["corp.test", "[fd00::1]:8443"], ["corp.test:8443", "[fd00::1]"]],
  ["10.0.0.0/8,192.0.2.7,fd00::/8", ["10.2.3.4", "192.0.2.7", "[fd00::9]"], ["11.0.0.1", "192.0.2.70"]],
  ["10.0.0.0/99,<local>,,a.test", ["a.test"], ["10.0.0.1"]],
])("NO_PROXY=%s", (list, direct, proxied) => {
  const proxies = proxiesIn({ HTTPS_PROXY: "a:1", NO_PROXY: list })
  expect([...direct, ...proxied].filter((host) => !proxyFor(proxies, new URL(`https://${host}`)))).toEqual(direct)
})

/** A task that reads any address, in a browser to which every name under .test is loopback. */
const reader = async () => {
  const space = workspace({
    browser: `#!/bin/sh\nexec "${findExecutable(false)}" "--host-resolver-rules=MAP *.test 127.0.0.1" "$@"`,
    "ops.json": [
      { op: "navigate", url: "${{ input.url }}" },
      { op: "extract", as: "said", target: { css: "p" } },
    ],
  })
  chmodSync(space.path("browser"), 0o755)
  await space.json("record task --ops ops.json --input url --offline")
  const run = async (tool, url, env, browser = space.path("browser")) => {
    const { output, diagnostic } = await space.json(`run ${tool} --input url=${url} --browser ${browser}`, { env })
    return output?.said ?? output?.body.replace(/<.*?>/g, "") ?? diagnostic.message
  }
  return { space, run, site: await serve({ "/": "<p>direct</p>" }) }
}

it("the browser and HTTP take the machine's proxy, but not to loopback or to a host in NO_PROXY", async () => {
  const [{ run, site, space }, { address }] = [await reader(), await startProxy()]
  const env = { HTTP_PROXY: address, HTTPS_PROXY: address, NO_PROXY: "corp.test" }
  const named = (host) => site.origin.replace("127.0.0.1", host)
  for (const tool of ["task", "http:get"]) {
    expect(await run(tool, named("shop.test"), env)).toBe("proxy")
    expect(await run(tool, site.origin, env)).toBe("direct")
  }
  expect(await run("task", named("wiki.corp.test"), env)).toBe("direct")
  expect(await run("task", named("shop.test"), { HTTPS_PROXY: address })).toBe("direct")
  // A Run is not tied to it, as it is to --proxy.
  expect(space.list().map(space.read).join()).not.toMatch(/let-me-through|"proxy":true/)
})

it("each scheme may have a proxy of its own", async () => {
  const [{ run }, plain, secure] = [await reader(), await startProxy("plain"), await startProxy("secure")]
  const env = { http_proxy: plain.address, https_proxy: secure.address }
  const host = `shop.test:${new URL(await deadOrigin()).port}`
  expect(await run("task", `http://${host}/`, env)).toBe("plain")
  expect(await run("task", `https://${host}/`, env)).toContain("the proxy did not pass the connection on")
  expect(new Set(secure.seen)).toEqual(new Set([`CONNECT ${host}`]))
})

it("a browser on loopback is reached though the proxy is down", async () => {
  const [{ run, site }, { http }] = [await reader(), await cdpBrowser()]
  expect(await run("task", site.origin, { http_proxy: await deadOrigin() }, http)).toBe("direct")
})

it("a variable that holds no proxy is named, and not shown", async () => {
  const { run, site } = await reader()
  expect(await run("http:get", site.origin, { HTTPS_PROXY: "ftp://me:hunter2@a.test" })).toBe(
    "the proxy in HTTPS_PROXY is no http, https or socks5 address.",
  )
})
