// Builds dist/: the library, its types, the command, the scripts that run inside pages, the inspector, and
// what exported scripts get of our code.
import { execFileSync } from "node:child_process"
import { rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { build } from "esbuild"

process.chdir(fileURLToPath(new URL("..", import.meta.url)))
rmSync("dist", { recursive: true, force: true })

const forNode = { bundle: true, format: "esm", platform: "node", target: "node20", outdir: "dist", logLevel: "warning" }

const forCommand = { ...forNode, format: "cjs", outExtension: { ".js": ".cjs" } }

const leaveOut = {
  name: "leave-out",
  setup: (bundler) => {
    bundler.onResolve({ filter: /\/import\.cjs$/ }, () => ({ path: "./import.cjs", external: true }))
    // effect/Schema imports it to make up values for tests, which the command never asks for.
    bundler.onResolve({ filter: /^fast-check$/ }, ({ path }) => ({ path, namespace: "empty" }))
    bundler.onLoad({ filter: /./, namespace: "empty" }, () => ({ contents: "module.exports = {}" }))
  },
}

// Every document gets the runtime. What only some commands need is a script of its own.
const pageScripts = ["capture", "draft", "repair", "snapshot"].map((name) => ({
  in: `src/page/${name}/index.ts`,
  out: name,
}))

const BUNDLED = "./src/authoring/exchange/script/bundled/index.ts"

// A module of ours from which nothing is used is left out, with all that it imports. So no Effect comes along.
const onlyWhatIsUsed = {
  name: "only-what-is-used",
  setup: (bundler) =>
    bundler.onResolve({ filter: /./ }, async ({ path, kind, resolveDir, pluginData: isAskedAgain }) => {
      if (isAskedAgain) return undefined
      if (!/^(\.|browserflow)/.test(path)) return { external: true, sideEffects: false }
      return { ...(await bundler.resolve(path, { kind, resolveDir, pluginData: true })), sideEffects: false }
    }),
}

const forScripts = { bundle: true, format: "esm", target: "es2023", plugins: [onlyWhatIsUsed], write: false }

/** One line that declares the function and needs nothing around it, so that Playwright can also send it to a page. */
const standalone = async (name) => {
  const { outputFiles, metafile } = await build({
    ...forScripts,
    stdin: { contents: `import { ${name} } from "${BUNDLED}"; wanted = ${name}`, resolveDir: "." },
    minify: true,
    supported: { "template-literal": false },
    metafile: true,
  })
  const [stray] = Object.values(metafile.outputs)[0].imports
  if (stray) throw new Error(`${name} needs ${stray.path}, which an exported script does not have.`)
  const code = outputFiles[0].text.trim()
  return `function ${name}(...args){return(${name}.own??=(wanted=>{${code}return wanted})())(...args)}`
}

const bundledFunctions = async () => {
  const { metafile } = await build({ ...forScripts, entryPoints: [BUNDLED], metafile: true })
  const names = Object.values(metafile.outputs)[0].exports
  return Object.fromEntries(await Promise.all(names.map(async (name) => [name, await standalone(name)])))
}

await Promise.all([
  // Dependencies stay outside, so that the library uses the user's own copy of `effect`.
  build({
    ...forNode,
    entryPoints: {
      index: "src/index.ts",
      browser: "packages-std/browser/index.ts",
      http: "packages-std/http/index.ts",
      notify: "packages-std/notify/index.ts",
      pack: "src/pack.ts",
      node: "src/node.ts",
      testing: "src/testing.ts",
    },
    splitting: true,
    packages: "external",
    chunkNames: "library-[hash]",
  }),
  build({ ...forNode, entryPoints: { cli: "src/cli.ts" } }),
  build({ ...forCommand, entryPoints: { import: "src/app/import.cts" } }),
  // One file loads several times faster than the hundreds that it is made of, and only CommonJS can be cached on Node 20.
  build({
    ...forCommand,
    entryPoints: { command: "src/cli/Main.ts" },
    external: [
      "playwright-core",
      "jiti",
      "graphile-worker",
      "nodemailer",
      "pg",
      "write-excel-file",
      "*-proxy-agent",
      "@modelcontextprotocol/*",
    ],
    plugins: [leaveOut],
    supported: { "dynamic-import": false },
    mainFields: ["module", "main"],
    minify: true,
    define: { "import.meta.url": "bundleUrl" },
    banner: { js: '"use strict";const bundleUrl=require("node:url").pathToFileURL(__filename).href;' },
  }),
  build({
    entryPoints: [{ in: "src/page/Runtime.ts", out: "runtime" }, ...pageScripts],
    outdir: "dist/page",
    bundle: true,
    minify: true,
    format: "iife",
    target: "chrome120",
  }),
  build({
    entryPoints: ["src/ui/page/App.tsx"],
    outfile: "dist/page/inspector.js",
    bundle: true,
    minify: true,
    format: "iife",
    target: "es2023",
    loader: { ".css": "text" },
  }),
])

writeFileSync("dist/bundled.json", JSON.stringify(await bundledFunctions()))

const tsc = join("node_modules", "typescript", "bin", "tsc")
execFileSync(process.execPath, [tsc, "--declaration", "--emitDeclarationOnly", "--noCheck", "--outDir", "dist/types"], {
  stdio: "inherit",
})
