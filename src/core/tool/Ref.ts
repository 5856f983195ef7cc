import validRange from "semver/ranges/valid.js"
import { Diagnostic } from "../domain/Diagnostic.js"
import { quote } from "../domain/Text.js"

/** `kind:name@version`. In source, the version may be a range or absent. */
export interface Ref {
  readonly kind: string
  readonly name: string
  readonly range: string
}

const REF = /^([a-z][a-z0-9-]*):([a-z0-9][\w-]*)(?:@(.+))?$/i

export const isRef = (text: string): boolean => REF.test(text)

export const parseRef = (text: string): Ref => {
  const [, kind, name, range = "*"] = REF.exec(text) ?? []
  if (kind === undefined || name === undefined || validRange(range) === null) {
    throw new Diagnostic({
      code: "tool.ref_invalid",
      message: `${quote(text)} is not a ref${kind ? `: ${quote(range)} is no version or range` : ""}.`,
      hint: "A ref is kind:name@version, such as browser:search-price@1.2.0, browser:search-price@^1 or http:get.",
    })
  }
  return { kind, name, range }
}

/** A ref without its version. */
export const nameOf = (ref: string): string => ref.replace(/@.*/, "")
