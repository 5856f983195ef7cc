import { extname } from "node:path"
import type { FileKind } from "../../core/domain/Proof.js"

export const SNIFFED_BYTES = 512

const PAGE = /^\ufeff?\s*(<!--.*?-->\s*)*<(!doctype html|html|head|body|title|h1|p|div|script|meta)[\s>]/is
/** Some exports are web pages that a spreadsheet or a word processor is meant to open. */
const MAY_BE_PAGE = /^(\.(x?html?|xls|doc|txt|xml|php|aspx?|jsp))?$/i

export const kindOfFile = (start: Buffer): FileKind => {
  const text = start.toString()
  if (/^\s*</.test(text)) return PAGE.test(text) ? "page" : "markup"
  return text === "" ? "empty" : /^\s*\{\s*"/.test(text) ? "json" : "file"
}

/** Why a download cannot be the file that was asked for. Logins tell a page in place of a file by these words. */
export const faultOfFile = (name: string, kind: FileKind, recorded: FileKind | undefined): string | undefined => {
  if (kind === recorded || kind === "file") return undefined
  if (kind === "markup")
    return recorded && recorded !== "page" ? "is markup, and it was not while recording" : undefined
  if (kind === "json")
    return recorded && !/json/i.test(extname(name)) ? "is JSON, and it was not while recording" : undefined
  if (kind === "empty") return recorded && "is empty, and it was not while recording"
  return recorded || !MAY_BE_PAGE.test(extname(name)) ? "is a web page, not the file that was asked for" : undefined
}
