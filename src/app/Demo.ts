import { existsSync, readFileSync } from "node:fs"
import { createRequire } from "node:module"
import { dirname, join, resolve } from "node:path"
import { pathToFileURL } from "node:url"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { attempt, usage, type Work } from "../core/domain/Diagnostic.js"
import { showPath, writeWhole } from "../host/Files.js"
import { promised } from "../host/Promises.js"
import importModule from "./import.cjs"

const FILES = [
  "shop.mjs",
  "ops/search-price.ops.json",
  "daily-price-watch.yaml",
  "daily-price-watch.ts",
  "products.csv",
  "price-drops.yaml",
]

interface Shop {
  readonly origin: string
  readonly messages: ReadonlyArray<string>
  readonly close: () => Promise<void>
}

interface ShopModule {
  readonly PORT: number
  readonly startShop: (port: number) => Promise<Shop>
}

export interface Demo {
  readonly shop: Shop
  readonly workspace: string
  /** The way there from the current directory. */
  readonly way: string
  /** What the workspace has been given. */
  readonly files: ReadonlyArray<string>
}

const examples = (): string =>
  join(dirname(createRequire(import.meta.url).resolve("browserflow/package.json")), "examples")

/** Copies the examples into a folder where that overwrites nothing. */
const furnish = (given: string | undefined, adapt: (text: string) => string): string => {
  const files = FILES.map((file) => ({ file, text: adapt(readFileSync(join(examples(), file), "utf8")) }))
  for (let number = 1; ; number++) {
    const folder = resolve(given ?? `browserflow-demo${number > 1 ? `-${number}` : ""}`)
    const clash = files.find(
      ({ file, text }) => existsSync(join(folder, file)) && readFileSync(join(folder, file), "utf8") !== text,
    )
    if (clash && given !== undefined)
      throw usage(`the demo would overwrite ${join(given, clash.file)}.`, "Give it an empty folder.")
    if (clash) continue
    for (const { file, text } of files) writeWhole(join(folder, file), text)
    return folder
  }
}

/** A shop on this machine for as long as the scope lasts, and a workspace with examples for it. */
export const openDemo = (folder: string | undefined): Work<Demo, Scope.Scope> =>
  Effect.gen(function* () {
    const address = pathToFileURL(join(examples(), "shop.mjs")).href
    const { startShop, PORT } = yield* promised(() => importModule<ShopModule>(address))
    const shop = yield* Effect.acquireRelease(
      // Its usual port may be taken.
      promised(() => startShop(PORT).catch(() => startShop(0))),
      ({ close }) => Effect.promise(close),
    )
    const workspace = yield* attempt(() =>
      furnish(folder, (text) => text.replaceAll(`${PORT}`, new URL(shop.origin).port)),
    )
    return { shop, workspace, way: showPath(process.cwd(), workspace), files: FILES }
  })
