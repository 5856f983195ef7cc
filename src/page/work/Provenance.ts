import type { Link, Provenance } from "../Protocol.js"
import { isAnimating } from "./Animations.js"
import { changesOf } from "./Changes.js"
import { channelsNow } from "./Channels.js"
import { isAnyJobAlive } from "./Loops.js"
import { settings } from "./Report.js"

/** Undefined where the page is not traced. */
export const provenanceOf = (elements: () => ReadonlyArray<Element>): Provenance | undefined => {
  if (!settings.traces) return undefined
  const channels = channelsNow()
  const open: Array<Link> = [...channels.open]
  if (isAnimating()) open.push({ by: "animation" })
  if (isAnyJobAlive()) open.push({ by: "timer" })
  return { ...changesOf(elements(), open), ...channels, open }
}
