import { expect, it } from "vitest"
import { definitionOf } from "../../../packages-std/browser/Operation.js"
import { commits } from "../../../packages-std/browser/Recording.js"
import { isCommit } from "../../../src/core/capability/Browser.js"

const modules = Object.values(import.meta.glob("../../../packages-std/browser/ops/*.ts", { eager: true }))

it.each(modules.flatMap(Object.entries))("%s is in the table, and commits if its action does", (op, definition) => {
  expect(definitionOf({ op })).toBe(definition)
  expect(commits({ op })).toBe(isCommit({ op }))
})
