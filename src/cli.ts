#!/usr/bin/env node
import module from "node:module"

// Where Node has it, this keeps the compiled bundle between runs. So the bundle is imported only after it.
Reflect.get(module, "enableCompileCache")?.()
const { main } = await import("./cli/Main.js")
await main(process.argv.slice(2))
