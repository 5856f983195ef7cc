import { isAscii, isUtf8 } from "node:buffer"
import { legacyHookDecode, normalizeEncoding } from "@exodus/bytes/encoding.js"
import { Diagnostic } from "../../core/domain/Diagnostic.js"
import { quote } from "../../core/domain/Text.js"
import { problem } from "./Sheet.js"

const EXAMPLES = "such as windows-1252, shift_jis, gbk, euc-kr or utf-16le"

/** A file's text, with every line break a line feed. A byte-order mark names the encoding before `--encoding` does. */
export const decodeText = (bytes: Buffer, file: string, label = "utf-8"): string => {
  const encoding = normalizeEncoding(label)
  if (encoding === null) {
    const message = `--encoding takes the name of an encoding, ${EXAMPLES}, not ${quote(label)}.`
    throw new Diagnostic({ code: "usage.invalid", message })
  }
  const text = legacyHookDecode(bytes, encoding).replace(/\r\n?/g, "\n")
  const isUnicode = isUtf8(bytes) && !isAscii(bytes)
  if (isUnicode && !encoding.startsWith("utf-") && !bytes.toString("utf8", 0, 3).startsWith("\ufeff"))
    throw problem({ file }, `it is UTF-8, not ${encoding}.`, "Leave out --encoding.", "rows.encoding")
  const flaw = text.search(isUnicode ? /\0/ : /[\0\x80-\x9f\ufffd]/)
  if (flaw < 0) return text
  throw problem(
    { file, line: text.slice(0, flaw).split("\n").length },
    `it is not ${encoding} text.`,
    `Name its encoding with --encoding, ${EXAMPLES}, or save it as "CSV UTF-8".`,
    "rows.encoding",
  )
}
