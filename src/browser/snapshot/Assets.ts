import { ASSET, STATE } from "../../core/domain/Snapshot.js"
import { SECRET_NAME } from "../../core/domain/Tokens.js"
import { MIB } from "../../host/Files.js"
import type { Scrubber } from "../../host/secrets/Scrubber.js"
import type { CopiedSheet } from "../../page/snapshot/Copy.js"
import { ifInTime } from "../Failures.js"
import type { Resources } from "./Resources.js"

const MAX_STYLE_CHARACTERS = 8 * MIB
const MAX_FILE_CHARACTERS = 4 * MIB
const MAX_IMPORT_DEPTH = 4
const NOTHING = "data:,"

const STRING = String.raw`"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\\\n]*(?:\\.[^'\\\n]*)*'`
const ADDRESS = String.raw`url\(\s*(?:(?:${STRING})\s*\)|[^)]*\)?)`
/** All that must be changed in a style sheet. Escapes and strings are matched so that nothing in them is. */
const PIECE = new RegExp(
  [
    String.raw`\\.|/\*[^]*?(?:\*/|$)`,
    String.raw`@import\s*(?<imported>${ADDRESS}|${STRING})(?<conditions>[^;]*);?`,
    "@(?:namespace|charset)[^;]*;?",
    String.raw`(?<address>${ADDRESS}|(?:${STRING})(?=\s*(?:[\d.]+(?:x|dppx)\b|type\())|(?<=image-set\(\s{0,9})(?:${STRING}))`,
    String.raw`(?<property>--[\w-]{1,100})\s*:\s*(?:${STRING}|[\w+/=-]{16,})`,
    String.raw`:(?<state>hover|focus(?:-visible|-within)?|target|defined)(?![\w-])`,
    STRING,
  ].join("|"),
  "gi",
)

const addressIn = (piece: string, base: string): string => {
  const address = piece
    .replace(/^url\(|\)$/gi, "")
    .trim()
    .replace(/^["']|["']$/g, "")
    .replace(/\\([^\da-f])/gi, "$1")
  if (/^(#|data:)/.test(address)) return address
  return address && URL.canParse(address, base) ? new URL(address, base).href : ""
}

/** An imported sheet under the conditions of its `@import`. */
const conditioned = (css: string, conditions: string): string => {
  const [, layer, name = "", media = ""] =
    /^\s*(layer(?:\(([^)]*)\))?)?\s*(?:supports\(.*?\)+)?(.*)$/s.exec(conditions) ?? []
  const inner = media.trim() ? `@media ${media}{${css}}` : css
  return layer ? `@layer ${name}{${inner}}` : inner
}

/** The style sheets, images and fonts of one snapshot. No address of a site is left in them. */
export class Assets {
  readonly all: Array<string> = []
  private readonly files = new Map<string, Promise<string>>()
  private styleRoom = MAX_STYLE_CHARACTERS
  private fileRoom = MAX_FILE_CHARACTERS

  constructor(
    private readonly resources: Resources,
    private readonly scrubber: Scrubber,
    private readonly pictures: boolean,
    private readonly deadline: number,
  ) {}

  /** Keeps a sheet, and gives its index. */
  async sheet({ url, text, media }: CopiedSheet, base: string): Promise<number> {
    const source = (url && (await this.read(url))?.toString()) || text || ""
    const css = conditioned(await this.css(source, url ?? base), this.scrubber.text(media))
    const fits = css.length <= this.styleRoom
    if (fits) this.styleRoom -= css.length
    return this.all.push(fits ? css : "") - 1
  }

  async css(source: string, base: string, depth = 0): Promise<string> {
    const pieces = await Promise.all(
      [...source.matchAll(PIECE)].map(async ({ 0: piece, groups = {} }) => {
        const { imported, conditions = "", address, property, state } = groups
        if (address) return `url("${await this.file(addressIn(address, base))}")`
        if (state) return state === "defined" ? ":where(*)" : `[${STATE}~=${state}]`
        if (property) return SECRET_NAME.test(property) && !/color|font/.test(property) ? `${property}:""` : piece
        if (!imported) return /^(\/\*|@)/.test(piece) ? "" : piece
        const url = addressIn(imported, base)
        const inner = depth < MAX_IMPORT_DEPTH ? await this.read(url) : undefined
        return inner ? conditioned(await this.css(inner.toString(), url, depth + 1), conditions) : ""
      }),
    )
    let next = 0
    return this.scrubber.text(source.replace(PIECE, () => pieces[next++] ?? ""))
  }

  /** Keeps an image or a font if it may be kept, and gives what to put in place of its address. */
  file(url: string): Promise<string> {
    const kept = this.files.get(url) ?? (/^#[\w:.-]+$/.test(url) ? Promise.resolve(url) : this.keep(url))
    this.files.set(url, kept)
    return kept
  }

  private async keep(url: string): Promise<string> {
    const data = await this.dataOf(url)
    if (data === undefined || data.length > this.fileRoom || this.scrubber.text(data) !== data) return NOTHING
    this.fileRoom -= data.length
    return `${ASSET}${this.all.push(data) - 1}`
  }

  private async dataOf(url: string): Promise<string | undefined> {
    if (url.startsWith("data:")) {
      const isAllowed = /^data:image\//i.test(url) ? this.pictures : /^data:[^,]*font/i.test(url)
      return isAllowed ? url.replace(/["\\\n]/g, encodeURIComponent) : undefined
    }
    const response = this.resources.get(url)
    const type = response?.request().resourceType()
    const mimeType = /^image\/[\w.+-]+/.exec(response?.headers()["content-type"] ?? "")?.[0] ?? "image/png"
    const isImage = this.pictures && type === "image"
    const bytes = isImage || type === "font" ? await this.read(url) : undefined
    return bytes && `data:${isImage ? mimeType : "font/woff2"};base64,${bytes.toString("base64")}`
  }

  private async read(url: string): Promise<Buffer | undefined> {
    const response = this.resources.get(url)
    const left = this.deadline - Date.now()
    return response && left > 0 ? ifInTime(left, response.body()) : undefined
  }
}
