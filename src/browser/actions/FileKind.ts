import type { FileKind } from "../../core/domain/Proof.js"

export const SNIFFED_BYTES = 512

const PAGE = /^\s*(<!--.*?-->\s*)*<(!doctype html|html|head|body|title|h1|p|div|script|meta)[\s>]/is
/** Some exports are web pages that a spreadsheet or a word processor is meant to open. */
const MAY_BE_PAGE = /^(\.(x?html?|xls|doc|txt|xml|php|aspx?|jsp))?$/i

const extname = (name: string): string => /(?<=.)\.[^.]*$/s.exec(name)?.[0] ?? ""

/** Only an author who sees the file can tell such an export from a sign-in page. */
const mayBePage = (name: string, isWatched: boolean): boolean =>
  (isWatched ? MAY_BE_PAGE : /^\.x?html?$/i).test(extname(name))

export const kindOfFile = (start: Buffer): FileKind => {
  const text = start.toString()
  if (/^\s*</.test(text)) return PAGE.test(text) ? "page" : "markup"
  return text === "" ? "empty" : /^\s*\{\s*"/.test(text) ? "json" : "file"
}

/** Why a download cannot be the file that was asked for. */
export const faultOfFile = (
  name: string,
  kind: FileKind,
  recorded: FileKind | undefined,
  isWatched: boolean,
): string | undefined => {
  if (kind === recorded || kind === "file") return undefined
  if (kind === "markup")
    return recorded && recorded !== "page" ? "is markup, and it was not while recording" : undefined
  if (kind === "json")
    return recorded && !/json/i.test(extname(name)) ? "is JSON, and it was not while recording" : undefined
  if (kind === "empty") return recorded && "is empty, and it was not while recording"
  return recorded || !mayBePage(name, isWatched) ? "is a web page, not the file that was asked for" : undefined
}
