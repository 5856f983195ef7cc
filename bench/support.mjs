// What the benchmarks share: a server for one page, the two browsers, and a clock.
import { createHash } from "node:crypto"
import { once } from "node:events"
import { mkdtempSync, rmSync } from "node:fs"
import { createServer } from "node:http"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { Live } from "browserflow/node"
import { Effect } from "effect"
import { createJiti } from "jiti"
import { chromium } from "playwright-core"

/** For what the package does not export. */
export const importSource = (path) => createJiti(import.meta.url).import(`../${path}`)

/** Serves `site.html` at "/", and nothing else. */
export const serve = async () => {
  const server = createServer((request, response) => {
    response.writeHead(request.url === "/" ? 200 : 404, {
      "content-type": "text/html; charset=utf-8",
      "cache-control": "no-store",
    })
    response.end(request.url === "/" ? site.html : "")
  })
  await once(server.listen(0, "127.0.0.1").unref(), "listening")
  const site = { html: "", url: `http://127.0.0.1:${server.address().port}/` }
  return site
}

/** Runs a program live, journaling included, in a workspace that is then thrown away. */
export const runLive = async (program) => {
  const workspace = mkdtempSync(join(tmpdir(), "browserflow-bench-"))
  try {
    return await Effect.runPromise(Effect.provide(program, Live.layer({ workspace })))
  } finally {
    rmSync(workspace, { recursive: true, force: true })
  }
}

/** Plain Playwright, on the browser that browserflow uses. */
export const launchPeer = async () => {
  const { findExecutable } = await importSource("src/browser/launch/Executable.ts")
  return chromium.launch({ executablePath: process.env.BROWSERFLOW_BROWSER ?? findExecutable(false) })
}

const scramble = (value) =>
  [...createHash("sha256").update(value).digest().subarray(0, 12)]
    .map((byte) => String.fromCharCode(97 + (byte % 26)))
    .join("")

/** The labels were derived from href, id and name. This replaces those, and whatever refers to an id, by unrelated words. */
export const mask = (html) =>
  html
    .replace(
      / (href|name|id|for|form|list|headers|aria-(?:labelledby|describedby|controls|owns))="([^"]+)"/g,
      (whole, key, value) => {
        if (value === "#") return whole
        if (key === "href")
          return ` href="${value.startsWith("#") ? `#${scramble(value.slice(1))}` : `/${scramble(value)}`}"`
        return ` ${key}="${key === "name" ? scramble(`name ${value}`) : value.replace(/\S+/g, scramble)}"`
      },
    )
    .replace(/(?<=<style[^>]*>)[^<]*/g, (css) =>
      css.replace(/[^{}]*\{/g, (selector) => selector.replace(/(?<=#)[\w-]+/g, scramble)),
    )

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]

export const share = (part, whole) => `${part}/${whole} (${((100 * part) / whole).toFixed(1)}%)`

export const pathArgument = (usage) => {
  if (process.argv[2]) return process.argv[2]
  console.error(`usage: ${usage}`)
  process.exit(2)
}
