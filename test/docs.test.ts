import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { PORT as PORTAL_PORT, SECRETS, startPortal } from "../examples/portal.mjs"
import { PORT, startShop } from "../examples/shop.mjs"
import { CODES } from "../src/core/domain/Codes.js"
import { ROOT, workspace } from "./support/workspace.js"

const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync(join(ROOT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
]
const textOf = (file) => readFileSync(join(ROOT, file), "utf8")
const blocksOf = (page, languages = ["sh", "yaml"]) =>
  [...textOf(page).matchAll(/^```(\w+)\n(.*?)^```/gms)]
    .map(([, language, code]) => ({ language, code }))
    .filter(({ language }) => languages.includes(language))

it.each(PAGES.filter((page) => blocksOf(page).length > 0))(
  "the examples of %s run",
  async (page) => {
    const shop = await startShop(0)
    onTestFinished(shop.close)
    const portal = await startPortal(0)
    onTestFinished(portal.close)
    const here = (text) =>
      text.replaceAll(PORT, new URL(shop.origin).port).replaceAll(PORTAL_PORT, new URL(portal.origin).port)
    const space = workspace()
    cpSync(join(ROOT, "examples"), space.folder, {
      recursive: true,
      filter: (path) => !path.endsWith("recordings") && (page.includes("tools") || !path.endsWith(".config.ts")),
    })
    for (const file of space.list("ops")) space.write(`ops/${file}`, here(space.read(`ops/${file}`)))
    const env = {
      ...SECRETS,
      BROWSERFLOW_SECRET_WEBHOOK: `${shop.origin}/hooks/key-12345678`,
      BROWSERFLOW_SECRET_TOKEN: "a-long-token",
    }
    const succeeds = async (line) => {
      const { exit, stderr } = await space.cli(
        line.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', "")),
        { env },
      )
      expect(exit, `${line}\n${stderr}`).toBe(0)
    }
    await succeeds("record search-price --ops ops/search-price.ops.json --input query")
    await succeeds(`run http:get --input url=${shop.origin}`)

    // The commands beside such a file run it.
    const files = readdirSync(join(ROOT, "examples/ops")).map((name) => textOf(`examples/ops/${name}`))
    for (const { language, code } of blocksOf(page).filter(({ code }) => !files.includes(code))) {
      space.write("example.yaml", here(code))
      const flags = Object.entries({ query: " --input query=keyboard", token: " --secret token" })
      const asOps = `record example --ops example.yaml${flags.map(([name, flag]) => (code.includes(`input.${name}`) ? flag : "")).join("")}`
      const lines =
        language === "sh"
          ? here(code)
              .trim()
              .replace(/^browserflow /gm, "")
              .split("\n")
          : [code.startsWith("-") ? asOps : "run example.yaml"]
      for (const line of lines) await succeeds(line)
    }
  },
  600_000,
)

// package.test.ts compiles and runs those files, as a user of the package would.
it("every TypeScript example is a file in examples/", () => {
  const files = readdirSync(join(ROOT, "examples"))
    .filter((name) => name.endsWith(".ts"))
    .map((name) => textOf(`examples/${name}`))
  for (const page of PAGES) for (const { code } of blocksOf(page, ["ts"])) expect(files, page).toContain(code)
})

it("every link leads to a file, and to a heading in it", () => {
  for (const page of PAGES) {
    for (const [link, path, anchor] of textOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)) {
      const file = path ? join(dirname(page), path) : page
      expect(existsSync(join(ROOT, file)), `${page}: ${link}`).toBe(true)
      if (anchor) expect(textOf(file).toLowerCase(), `${page}: ${link}`).toContain(`# ${anchor.replaceAll("-", " ")}\n`)
    }
  }
})

it("the page of diagnostics has every code, and no other", () => {
  const documented = [...textOf("docs/diagnostics.md").matchAll(/^\| (`.*?) \|/gm)]
    .flatMap(([, codes]) => codes.match(/[a-z_.]+/g))
    .map((code) => (code.includes(".") ? code : `tool.browser.${code}`))
  const listed = Object.entries(CODES).flatMap(([area, names]) => names.map((name) => `${area}.${name}`))
  expect(new Set(documented)).toEqual(new Set(listed))
})
