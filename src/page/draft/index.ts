import type { Target } from "../../core/domain/Target.js"
import { Scan } from "../query/Scan.js"
import { linesOfPage } from "./Lines.js"
import { OUTLINER, type Outlined, type Purpose } from "./Protocol.js"
import { countFrom, elementOf, knownRefOf, nextRef } from "./Refs.js"
import { targetsFor } from "./Targets.js"

/* The entry of the script that shows a page to an agent. */

const outliner = {
  outline: (firstRef: number): Outlined => {
    countFrom(firstRef)
    return { lines: linesOfPage(), nextRef: nextRef() }
  },
  /** Only of an element that has been outlined. */
  refOf: knownRefOf,
  /** Undefined where the ref names nothing in this document. */
  targets: (ref: number, purpose: Purpose): ReadonlyArray<Target> | undefined => {
    const element = elementOf(ref)
    return element && targetsFor(element, purpose)
  },
  /** What each field holds, a password field too. */
  values: (): ReadonlyArray<string> =>
    new Scan().inside().flatMap((element) => {
      if (element instanceof HTMLTextAreaElement || element instanceof HTMLInputElement)
        return element.type === "hidden" ? [] : element.value
      return element.matches("[contenteditable]") ? element.textContent : []
    }),
}

export type Outliner = typeof outliner

if (!Reflect.has(window, Symbol.for(OUTLINER))) Object.defineProperty(window, Symbol.for(OUTLINER), { value: outliner })
