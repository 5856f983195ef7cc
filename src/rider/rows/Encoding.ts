import { isAscii, isUtf8 } from "node:buffer"
import { Diagnostic } from "../../domain/Diagnostic.js"
import { quote } from "../../domain/Text.js"
import { problem } from "./Sheet.js"

const MARKS = { efbbbf: "utf-8", fffe: "utf-16le", feff: "utf-16be" }
const EXAMPLES = "such as windows-1252, shift_jis, gbk, euc-kr or utf-16le"

const canonical = (label: string): string => {
  try {
    return new TextDecoder(label).encoding
  } catch {
    const message = `--encoding takes the name of an encoding, ${EXAMPLES}, not ${quote(label)}.`
    throw new Diagnostic({ code: "usage.invalid", message })
  }
}

/** A file's text, with every line break a line feed. A byte-order mark names the encoding before `--encoding` does. */
export const decodeText = (bytes: Buffer, file: string, label = "utf-8"): string => {
  const asked = canonical(label)
  const start = bytes.toString("hex", 0, 3)
  const encoding = Object.entries(MARKS).find(([mark]) => start.startsWith(mark))?.[1] ?? asked
  if (!encoding.startsWith("utf-") && !isAscii(bytes) && isUtf8(bytes))
    throw problem({ file }, `it is UTF-8, not ${encoding}.`, "Leave out --encoding.", "rows.encoding")
  const decoder = new TextDecoder(encoding)
  // Unless it streams, Node 20 reads windows-1252 as Latin-1, which has no "€".
  const text = (decoder.decode(bytes, { stream: true }) + decoder.decode()).replace(/\r\n?/g, "\n")
  const flaw = text.search(encoding === "utf-8" && isUtf8(bytes) ? /\0/ : /[\0\x80-\x9f\ufffd]/)
  if (flaw < 0) return text
  throw problem(
    { file, line: text.slice(0, flaw).split("\n").length },
    `it is not ${encoding} text.`,
    `Name its encoding with --encoding, ${EXAMPLES}, or save it as "CSV UTF-8".`,
    "rows.encoding",
  )
}
