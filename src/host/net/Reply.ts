import type { IncomingMessage } from "node:http"
import { promisify } from "node:util"
import { brotliDecompress, inflateRaw, unzip } from "node:zlib"
import type { NetReply } from "../../core/capability/Net.js"
import type { Code } from "../../core/domain/Codes.js"
import type { Diagnostic } from "../../core/domain/Diagnostic.js"
import { mapValues, own } from "../../core/domain/Json.js"
import { quote } from "../../core/domain/Text.js"
import { codeOf, MIB } from "../Files.js"

/* From the bytes of an HTTP reply to its text. */

const MAX_BYTES = 16 * MIB
const MAX_CODINGS = 5

type Fail = (code: Code, reason: string) => Diagnostic

type Unpack = (bytes: Buffer, options: { readonly maxOutputLength: number }) => Promise<Buffer>

/** Some servers send "deflate" without the zlib header that it should have. */
const inflate: Unpack = (bytes, options) =>
  promisify(unzip)(bytes, options).catch((error: unknown) =>
    codeOf(error) === "Z_DATA_ERROR" ? promisify(inflateRaw)(bytes, options) : Promise.reject(error),
  )

const UNPACKERS: Readonly<Record<string, Unpack>> = {
  gzip: promisify(unzip),
  "x-gzip": promisify(unzip),
  deflate: inflate,
  br: promisify(brotliDecompress),
  identity: async (bytes) => bytes,
}

const tooLarge = (fail: Fail): Diagnostic =>
  fail("net.reply_too_large", `the reply is larger than ${MAX_BYTES / MIB} MiB`)

const unpacked = async (packed: Buffer, header: string, fail: Fail): Promise<Buffer> => {
  const codings = header.toLowerCase().match(/[^\s,]+/g) ?? []
  const unreadable = (reason: string): Diagnostic =>
    fail("net.reply_unreadable", `the reply has the Content-Encoding ${quote(header)}, ${reason}`)
  if (codings.length > MAX_CODINGS) throw unreadable(`which is more than ${MAX_CODINGS} codings`)
  let bytes = packed
  for (const coding of codings.reverse()) {
    const unpack = own(UNPACKERS, coding)
    if (!unpack) throw unreadable("and only gzip, deflate and br can be unpacked")
    bytes = await unpack(bytes, { maxOutputLength: MAX_BYTES }).catch((error: unknown) => {
      throw codeOf(error) === "ERR_BUFFER_TOO_LARGE" ? tooLarge(fail) : unreadable("and is damaged or cut short")
    })
  }
  return bytes
}

export const receive = async (reply: IncomingMessage, fail: Fail): Promise<NetReply> => {
  const chunks: Array<Buffer> = []
  let size = 0
  for await (const chunk of reply) {
    size += chunk.length
    if (size > MAX_BYTES) throw tooLarge(fail)
    chunks.push(chunk)
  }
  const { "set-cookie": _, ...headers } = reply.headers
  // A reply without a body, as to HEAD, names the coding that one would have had.
  const bytes = await unpacked(Buffer.concat(chunks), (size > 0 && headers["content-encoding"]) || "", fail)
  const [, charset = ""] = /;\s*charset="?([^";]*)/i.exec(headers["content-type"] ?? "") ?? []
  const { legacyHookDecode, normalizeEncoding } = await import("@exodus/bytes/encoding.js")
  return {
    status: reply.statusCode ?? 0,
    headers: mapValues(headers, String),
    body: legacyHookDecode(bytes, normalizeEncoding(charset) ?? "utf-8"),
  }
}
