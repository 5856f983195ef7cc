import { PRESENTATIONAL, STATE } from "../../core/domain/Snapshot.js"
import { SECRET_NAME, withoutTokens } from "../../core/domain/Tokens.js"
import type { Scrubber } from "../../host/secrets/Scrubber.js"
import type { CopiedNode } from "../../page/snapshot/Copy.js"
import type { Assets } from "./Assets.js"

const ADDRESSING = /^(on|src|(xlink:)?href$|(form)?action$|poster$|ping$|background$|data$|value$|nonce$|autofocus$)/i
const SELECTOR = /\[\s*([\w-]+)\s*(?:[~|^$*]?=\s*["']?([^\]"']*))?|attr\(\s*([\w-]+)/g

/** Sites keep their data and tokens in attributes. So one is kept only as far as the page's looks depend on it. */
export class Attributes {
  /** By name, the values that selectors ask for. */
  private readonly selected = new Map<string, Set<string>>()
  private readonly printed = new Set<string>()

  constructor(
    sheets: ReadonlyArray<string>,
    private readonly base: string,
    private readonly assets: Assets,
    private readonly scrubber: Scrubber,
  ) {
    for (const [, name, value = "", printed] of sheets.join("\n").matchAll(SELECTOR)) {
      if (printed) this.printed.add(printed)
      if (name) this.selected.set(name, (this.selected.get(name) ?? new Set<string>()).add(value.trim()))
    }
  }

  async of(node: CopiedNode): Promise<Record<string, string> | undefined> {
    const kept: Array<readonly [string, string]> = []
    for (const [name, value] of Object.entries(node.attributes ?? {})) {
      const isCss = name === "style" || (PRESENTATIONAL.has(name) && /url\(/i.test(value))
      const clean = isCss ? await this.assets.css(value, this.base) : this.keep(node, name, value)
      if (clean !== undefined) kept.push([name, withoutTokens(this.scrubber.text(clean))])
    }
    if (node.picture) kept.push(["src", await this.assets.file(node.picture)])
    return kept.length > 0 ? Object.fromEntries(kept) : undefined
  }

  private keep({ tag }: CopiedNode, name: string, value: string): string | undefined {
    if (PRESENTATIONAL.has(name) || name === STATE || (tag === "slot" && name === "name")) return value
    // A link still looks like one, and an icon is still found in its sprite.
    if (/^(xlink:)?href$/.test(name)) return tag === "a" ? "" : /^#[\w:.-]+$/.test(value) ? value : undefined
    if (ADDRESSING.test(name)) return undefined
    if (this.printed.has(name) && !SECRET_NAME.test(name)) return value
    const wanted = this.selected.get(name)
    return wanted && (wanted.has(value) ? value : [...wanted].filter((part) => part && value.includes(part)).join(" "))
  }
}
