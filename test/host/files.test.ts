import fs from "node:fs"
import { syncBuiltinESMExports } from "node:module"
import { expect, it, onTestFinished, vi } from "vitest"
import { placeNew } from "../../src/host/Files.js"
import { workspace } from "../support/workspace.js"

it.each([true, false])("a draft gets a name only where that is free (hard links: %s)", (hasLinks) => {
  const { path, read } = workspace({ draft: "new", taken: "old" })
  if (!hasLinks) {
    const link = vi.spyOn(fs, "linkSync").mockImplementation(() => {
      throw Object.assign(new Error("not on this disk"), { code: "EPERM" })
    })
    syncBuiltinESMExports()
    onTestFinished(() => {
      link.mockRestore()
      syncBuiltinESMExports()
    })
  }
  expect([placeNew(path("draft"), path("taken")), placeNew(path("draft"), path("free"))]).toEqual([false, true])
  expect([read("taken"), read("free"), fs.existsSync(path("draft"))]).toEqual(["old", "new", hasLinks])
})
