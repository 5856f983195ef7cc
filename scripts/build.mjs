// Builds dist/: the library, its types, the command, and the script that runs inside pages.
import { execFileSync } from "node:child_process"
import { readdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { build } from "esbuild"

process.chdir(fileURLToPath(new URL("..", import.meta.url)))
rmSync("dist", { recursive: true, force: true })

const forNode = {
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  outdir: "dist",
  logLevel: "warning",
}

// Every document gets the runtime. What only some commands need is a script of its own, in a folder beside it.
const PAGE = "src/live/browser/page"
const pageScripts = readdirSync(PAGE, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => ({ in: `${PAGE}/${name}/index.ts`, out: name }))

await Promise.all([
  // Dependencies stay outside, so that the library uses the user's own copy of `effect`.
  build({
    ...forNode,
    entryPoints: {
      index: "src/index.ts",
      browser: "packages-std/browser/index.ts",
      http: "packages-std/http/index.ts",
      node: "src/node.ts",
      testing: "src/testing.ts",
    },
    packages: "external",
    chunkNames: "library-[hash]",
  }),
  // One file loads several times faster than the hundreds that it is made of.
  build({
    ...forNode,
    entryPoints: { cli: "src/cli.ts" },
    external: ["playwright-core", "jiti", "graphile-worker", "pg", "read-excel-file"],
    chunkNames: "cli-[hash]",
    mainFields: ["module", "main"],
    minifyWhitespace: true,
    minifySyntax: true,
    banner: {
      js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
    },
  }),
  build({
    entryPoints: [{ in: `${PAGE}/Runtime.ts`, out: "runtime" }, ...pageScripts],
    outdir: "dist/page",
    bundle: true,
    minify: true,
    format: "iife",
    target: "chrome120",
  }),
])

const tsc = join("node_modules", "typescript", "bin", "tsc")
execFileSync(process.execPath, [tsc, "--declaration", "--emitDeclarationOnly", "--noCheck", "--outDir", "dist/types"], {
  stdio: "inherit",
})
