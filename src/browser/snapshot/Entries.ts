import type { Frame } from "playwright-core"
import { ENTRIES, type Entries } from "../../page/snapshot/Copy.js"
import type { Session } from "../Session.js"

/** Runs in the page. It goes by events, since keys may move on through a row of boxes, and a mask may hold them back. */
const watch = ([key, isSecret]: readonly [string, boolean]): void => {
  const known: Entries | undefined = Reflect.get(window, Symbol.for(key))
  const entries = known ?? { isSecret, fields: new WeakSet() }
  entries.isSecret = isSecret
  if (known) return
  Reflect.set(window, Symbol.for(key), entries)
  const note = (event: Event): void => {
    const [field] = event.composedPath()
    const isText = !(event instanceof KeyboardEvent) || event.key.length === 1
    if (field && isText && entries.isSecret) entries.fields.add(field)
  }
  for (const type of ["keydown", "beforeinput", "input"]) window.addEventListener(type, note, true)
}

/**
 * Call this before text is entered in a frame. A field may regroup, cut or respell a secret beyond what scrubbing finds,
 * so a snapshot masks whatever took one.
 */
export const noteEntry = async ({ entered }: Session, frame: Frame, isSecret: boolean): Promise<void> => {
  if (isSecret) entered.framesWithSecrets.add(frame)
  if (entered.framesWithSecrets.has(frame)) await frame.evaluate(watch, [ENTRIES, isSecret] as const)
}
