import { fileURLToPath } from "node:url"
import { defineConfig } from "vitest/config"

const source = (path: string): string => fileURLToPath(new URL(path, import.meta.url))

const PROXIES = ["http_proxy", "https_proxy", "all_proxy", "no_proxy"].flatMap((name) => [name, name.toUpperCase()])
const UNSET = ["BROWSERFLOW_STORE", "NODE_EXTRA_CA_CERTS", ...PROXIES]

export default defineConfig({
  resolve: {
    alias: {
      "browserflow/browser": source("packages-std/browser/index.ts"),
      "browserflow/http": source("packages-std/http/index.ts"),
      "browserflow/notify": source("packages-std/notify/index.ts"),
      "browserflow/pack": source("src/pack.ts"),
      "browserflow/node": source("src/node.ts"),
      "browserflow/testing": source("src/testing.ts"),
      browserflow: source("src/index.ts"),
    },
  },
  test: {
    include: ["test/**/*.test.ts", "examples/*.test.ts"],
    globalSetup: "test/support/global.ts",
    // No test may reach its developer's store or proxy. Nor does any need their certificates, which slow each start of Node.
    env: Object.fromEntries(UNSET.map((name) => [name, ""])),
    // Generous, since no test measures time: these only end a test that hangs.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 100 } },
    // Files share their modules, and so one browser for each worker.
    isolate: false,
    minWorkers: 2,
    maxWorkers: 3,
  },
})
