#!/usr/bin/env node
import { fileURLToPath } from "node:url"
import { requireCached } from "./cli/CodeCache.js"

const args = process.argv.slice(2)
// Each command runs other parts of the bundle, so each has a cache of its own.
const command = /^[a-z]{1,10}$/.exec(args[0] ?? "")?.[0] ?? ""
const bundle = requireCached(fileURLToPath(new URL("command.cjs", import.meta.url)), command)
// The build makes that file from this module.
await (bundle as typeof import("./cli/Main.js")).main(args)
