import type { Frame, Page } from "playwright-core"
import { DEFAULT_PAGE_SETTINGS } from "../../core/capability/Browser.js"
import { looksGenerated } from "../../core/domain/Generated.js"
import {
  type Moment,
  SNAPSHOT_FORMAT,
  type Snapshot,
  type SnapshotDocument,
  type SnapshotNode,
} from "../../core/domain/Snapshot.js"
import { clip } from "../../core/domain/Text.js"
import { SECRET_NAME, withoutTokens } from "../../core/domain/Tokens.js"
import { MIB } from "../../host/Files.js"
import { within } from "../../host/Promises.js"
import type { Scrubber } from "../../host/secrets/Scrubber.js"
import type { Copier, Copy, Order, Subject } from "../../page/snapshot/Copy.js"
import { ifInTime, ignoreGone } from "../Failures.js"
import { pageScript } from "../PageScript.js"
import { Assets } from "./Assets.js"
import { Attributes } from "./Attributes.js"
import type { Resources } from "./Resources.js"
import { scrubTexts } from "./Texts.js"

const MAX_NODES = 60_000
const MAX_CHARACTERS = 8 * MIB
const MAX_FRAMES = 20
/** A frame or a file that has not come by then is left out. */
const PATIENCE_MS = 3000
const TIME_LIMIT_MS = 6000

export interface Request extends Pick<Order, "subjects" | "nearMisses" | "pictures"> {
  readonly moment: Moment
}

interface Copied {
  readonly copy: Copy
  /** By the index of their iframe. */
  readonly frames: ReadonlyMap<number, Copied>
}

const copyFrames = async (
  page: Page,
  { subjects, nearMisses, pictures }: Request,
  deadline: number,
): Promise<Copied> => {
  const room = { nodes: MAX_NODES, characters: MAX_CHARACTERS }
  let frameCount = 0
  const copyFrame = async (frame: Frame, wanted: ReadonlyArray<Subject>): Promise<Copied> => {
    await frame.evaluate(pageScript("snapshot"))
    const order: Order = { ...room, subjects: wanted, nearMisses, pictures }
    const handle = await frame.evaluateHandle((given) => {
      const copier: Copier = Reflect.get(window, Symbol.for("browserflow.snapshot"))
      return copier(given)
    }, order)
    const copy: Copy = JSON.parse(await handle.evaluate(({ json }) => json))
    room.nodes -= copy.nodes.length
    room.characters -= copy.characters
    const frames = new Map<number, Copied>()
    const inner = copy.frames.map(async ({ node, subjects }, index) => {
      if (++frameCount > MAX_FRAMES) return
      const element = await handle.evaluateHandle(({ frames }, at) => frames[at], index)
      const child = await element.asElement()?.contentFrame()
      if (child && child.url() !== "") frames.set(node, await copyFrame(child, subjects))
    })
    await within(Math.max(0, deadline - Date.now()), Promise.allSettled(inner))
    handle.dispose().catch(ignoreGone)
    return { copy, frames }
  }
  return copyFrame(page.mainFrame(), subjects)
}

const clean = async ({ copy, frames }: Copied, assets: Assets, scrubber: Scrubber): Promise<SnapshotDocument> => {
  const sheets = await Promise.all(copy.sheets.map((sheet) => assets.sheet(sheet, copy.base)))
  const styles = sheets.map((index) => assets.all[index] ?? "")
  const attributes = new Attributes(styles, copy.base, assets, scrubber)
  const texts = scrubTexts(copy.nodes, scrubber, copy.cut)
  const nodes = await Promise.all(
    copy.nodes.map(async (node, index): Promise<SnapshotNode> => {
      const { picture: _, ...rest } = node
      const frame = frames.get(index)
      return {
        ...rest,
        text: texts[index] || undefined,
        attributes: await attributes.of(node),
        sheets: node.sheets?.length ? node.sheets.map((sheet) => sheets[sheet] ?? -1) : undefined,
        frame: frame && (await clean(frame, assets, scrubber)),
      }
    }),
  )
  const short = (text: string): string => clip(withoutTokens(scrubber.text(text)), 60)
  const marks = copy.marks.map(({ kind, node, sketch: { kind: role, name, note } }) => {
    // An element that holds only a part of a secret has a name that the scrubber would not know.
    const isWhole =
      name && !copy.nodes.some(({ text }, index) => text?.trim() && text !== texts[index] && name.includes(text.trim()))
    const label = [short(role), isWhole && `"${short(name)}"`, note && `(${short(note)})`]
    return { kind, node, label: label.filter(Boolean).join(" ") }
  })
  return { quirks: copy.quirks, nodes, marks }
}

const withoutKeys = (address: string): string =>
  address.replace(/([?&#;][^=&#;]*=)([^&#;]*)/g, (pair, key: string, value: string) =>
    SECRET_NAME.test(key) || (value.length > 8 && looksGenerated(value)) ? `${key}[token]` : pair,
  )

/** The page as JSON, or undefined where it cannot be had in time. */
export const takeSnapshot = async (
  page: Page,
  resources: Resources,
  scrubber: Scrubber,
  request: Request,
): Promise<string | undefined> => {
  const { moment, pictures } = request

  const take = async (): Promise<string> => {
    const deadline = Date.now() + PATIENCE_MS
    const copied = await copyFrames(page, request, deadline)
    const assets = new Assets(resources, scrubber, pictures, deadline + PATIENCE_MS / 2)
    const snapshot: Snapshot = {
      format: SNAPSHOT_FORMAT,
      moment,
      url: withoutKeys(scrubber.text(page.url())),
      viewport: page.viewportSize() ?? DEFAULT_PAGE_SETTINGS.viewport,
      pictures,
      cut: copied.copy.cut,
      document: await clean(copied, assets, scrubber),
      assets: assets.all,
    }
    return JSON.stringify(snapshot)
  }
  // The op's own failure is what counts, and it can be reported without a snapshot.
  return ifInTime(TIME_LIMIT_MS, take())
}
