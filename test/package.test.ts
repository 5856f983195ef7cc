import { execFile } from "node:child_process"
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs"
import { dirname, join } from "node:path"
import { promisify } from "node:util"
import semver from "semver"
import { expect, it, onTestFinished } from "vitest"
import { PORT, startShop } from "../examples/shop.mjs"
import { ROOT, workspace } from "./support/workspace.js"

const { dependencies, peerDependencies, files } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"))

/** A project that has the published files, and of other packages only those that they declare. */
const project = (extra = []) => {
  const space = workspace({ "package.json": { type: "module" } })
  for (const file of ["package.json", ...files])
    cpSync(join(ROOT, file), space.path(`node_modules/browserflow/${file}`), { recursive: true })
  for (const name of [...Object.keys({ ...dependencies, ...peerDependencies }), ...extra]) {
    mkdirSync(dirname(space.path(`node_modules/${name}`)), { recursive: true })
    symlinkSync(join(ROOT, "node_modules", name), space.path(`node_modules/${name}`))
  }
  const node = (...args) =>
    promisify(execFile)(process.execPath, args, { cwd: space.folder, env: { ...process.env, ...space.env } }).catch(
      (error) => error,
    )
  const browserflow = async (...args) =>
    JSON.parse((await node("node_modules/browserflow/dist/cli.js", ...args, "--json")).stdout)
  return Object.assign(space, { node, browserflow, env: {} })
}

const addExamples = (space, port = PORT) => {
  for (const name of readdirSync(join(ROOT, "examples")))
    cpSync(join(ROOT, "examples", name), space.path(name), { recursive: true })
  space.write("ops/search-price.ops.json", space.read("ops/search-price.ops.json").replace(PORT, port))
}

it("every Node that the package allows is one that its dependencies allow", () => {
  const { "": own, ...others } = JSON.parse(readFileSync(join(ROOT, "package-lock.json"), "utf8")).packages
  const isStricter = ({ dev, engines }) => !dev && !semver.subset(own.engines.node, engines?.node ?? "*")
  expect(Object.keys(others).filter((name) => isStricter(others[name]))).toEqual([])
})

it("the demo records, runs and replays, and leaves a workspace with no secret in it", async () => {
  const space = project()
  const { run, replay, record } = await space.browserflow("demo")
  expect([record.ref, run.output, replay]).toEqual(["browser:search-price@1.0.0", { price: 42.5 }, run])
  expect(space.list("browserflow-demo")).toEqual(
    expect.arrayContaining(["daily-price-watch.yaml", "recordings/search-price.json", "shop.mjs"]),
  )
  expect(space.read(`browserflow-demo/${run.journal}`)).not.toContain("/hooks/")
})

it("every example runs", async () => {
  const shop = await startShop(0)
  onTestFinished(shop.close)
  const space = project()
  addExamples(space, new URL(shop.origin).port)
  space.env = { BROWSERFLOW_SECRET_WEBHOOK: `${shop.origin}/hooks/key-12345678` }
  await space.browserflow("record", "search-price", "--ops", "ops/search-price.ops.json", "--input", "query=lamp")

  for (const kind of ["yaml", "ts"])
    await space.browserflow("compile", `daily-price-watch.${kind}`, "--out", `${kind}.json`)
  expect(space.read("ts.json")).toBe(space.read("yaml.json"))
  expect((await space.browserflow("run", "daily-price-watch.ts", "--input", "query=monitor")).output).toEqual({
    price: 1249,
  })
  expect((await space.browserflow("run", "yaml.json", "--input", "query=mouse")).output).toEqual({ price: 24.99 })
  expect(shop.messages).toEqual(['{"text":"mouse is now 24.99"}'])

  expect(
    (await space.browserflow("run", "acme:fetch-text", "--input", `url=${shop.origin}/products?q=lamp`)).output.text,
  ).toContain("Desk lamp")
  const printed = async (program) => (await space.node("node_modules/jiti/lib/jiti-cli.mjs", program)).stdout
  expect(await printed("price.ts")).toContain("42.5")
  expect(await printed("cheapest.live.ts")).toContain("amount: 24.99")
})

it("the examples compile, and an undeclared capability or a wrong input does not", async () => {
  const space = project(["@types/node", "@effect/vitest"])
  addExamples(space)
  for (const file of ["contracts.ts", "nested.ts", "nested.ops.yaml"])
    cpSync(join(ROOT, "test/types", file), space.path(file))
  await space.browserflow("record", "orders", "--ops", "nested.ops.yaml", "--offline")
  space.write("tsconfig.json", {
    compilerOptions: {
      strict: true,
      module: "nodenext",
      target: "es2023",
      types: ["node"],
      noEmit: true,
      skipLibCheck: true,
    },
  })
  expect(await space.node(join(ROOT, "node_modules/typescript/bin/tsc"))).toEqual({ stdout: "", stderr: "" })
})
