import type { Target } from "browserflow"
import { showTarget } from "browserflow/pack"
import * as Schema from "effect/Schema"
import type { Definition, Traits } from "./Definition.js"
import { branch } from "./ops/branch.js"
import { check } from "./ops/check.js"
import { click } from "./ops/click.js"
import { close } from "./ops/close.js"
import { dismiss } from "./ops/dismiss.js"
import { download } from "./ops/download.js"
import { drag } from "./ops/drag.js"
import { extract } from "./ops/extract.js"
import { failIf } from "./ops/failIf.js"
import { fill } from "./ops/fill.js"
import { forEach } from "./ops/forEach.js"
import { hover } from "./ops/hover.js"
import { navigate } from "./ops/navigate.js"
import { press } from "./ops/press.js"
import { print } from "./ops/print.js"
import { scroll } from "./ops/scroll.js"
import { select } from "./ops/select.js"
import { setCookie, setHeader, setStorage } from "./ops/set.js"
import { type } from "./ops/type.js"
import { upload } from "./ops/upload.js"
import { waitFor } from "./ops/waitFor.js"

export const MAX_OPS = 5000

/** Every op, in the order in which hints list them. */
const OPS = {
  navigate,
  fill,
  type,
  press,
  click,
  check,
  select,
  hover,
  scroll,
  drag,
  upload,
  download,
  print,
  waitFor,
  dismiss,
  failIf,
  close,
  setCookie,
  setHeader,
  setStorage,
  extract,
  branch,
  forEach,
}

/** An op, with no regard to those inside it. */
export const Flat = Schema.Union(...Object.values(OPS).map(({ schema }) => schema))
export type Flat = typeof Flat.Type

export interface Nested<Op> {
  readonly do?: ReadonlyArray<Op> | undefined
  readonly cases?: ReadonlyArray<{ readonly name: string; readonly shows: Target; readonly do: ReadonlyArray<Op> }>
}

/** One browser operation, as an author writes it. */
export type Operation = Nested<Operation> & Flat

export type OperationOf<N extends Flat["op"]> = Flat & { readonly op: N }

/** Here the compiler checks that each op stands under its own name, with a whole definition. */
const DEFINITIONS: { readonly [N in Flat["op"]]: Definition<OperationOf<N>> } = OPS

export const definitionOf = <N extends Flat["op"]>({ op }: { readonly op: N }): Definition<OperationOf<N>> =>
  DEFINITIONS[op]

export const traitsOf = (operation: Flat): Traits => ({
  target: "target" in operation ? operation.target : undefined,
  ...definitionOf(operation).traits(operation),
})

/** An op in words: `click button "Search"`. */
export const showOp = (operation: Flat): string => {
  const { list, target = list?.each } = traitsOf(operation)
  const subject = target ? showTarget(target) : "url" in operation && operation.url
  return [operation.op, definitionOf(operation).words?.(operation), subject].filter(Boolean).join(" ")
}
