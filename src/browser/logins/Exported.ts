import { legacyHookDecode } from "@exodus/bytes/encoding.js"
import * as Schema from "effect/Schema"
import { decode } from "../../core/domain/Decode.js"
import type { Diagnostic } from "../../core/domain/Diagnostic.js"
import { problemAt } from "../../core/domain/Source.js"
import type { LoginState } from "./LoginState.js"

/* A login that another program has written: Playwright's storageState, or a cookies.txt. No message shows a value. */

type Storage = LoginState["storage"]
type Cookie = Storage["cookies"][number]

const code = "cookies.invalid"
const HINT = "--from takes Playwright's storageState, or a cookies.txt in Netscape's format."

/** The last second that a cookie's date can name. */
const LATEST = 253_402_300_799

/** Each version of Playwright adds fields, which are its own to read. */
const withMore = <Fields extends Schema.Struct.Fields>(fields: Fields) =>
  Schema.Struct(fields, Schema.Record({ key: Schema.String, value: Schema.Unknown }))

const orElse = <A>(schema: Schema.Schema<A>, value: A) => Schema.optionalWith(schema, { default: () => value })

const listOf = <A, I>(item: Schema.Schema<A, I>) =>
  Schema.optionalWith(Schema.mutable(Schema.Array(item)), { default: () => [] })

const Item = { name: Schema.String, value: Schema.String.annotations({ message: () => "it must be text" }) }

const StorageState = withMore({
  cookies: listOf(
    withMore({
      ...Item,
      domain: Schema.String,
      path: orElse(Schema.String, "/"),
      expires: orElse(Schema.Number, -1),
      httpOnly: orElse(Schema.Boolean, false),
      secure: orElse(Schema.Boolean, false),
      sameSite: orElse(Schema.Literal("Strict", "Lax", "None"), "Lax"),
    }),
  ),
  origins: listOf(withMore({ origin: Schema.String, localStorage: listOf(withMore(Item)) })),
})

const fromJson = (text: string, file: string): Storage => {
  let value: unknown
  try {
    value = JSON.parse(text)
  } catch (error) {
    // Its own message quotes the text.
    const [, offset] = /at position (\d+)/.exec(`${error}`) ?? []
    const line = offset === undefined ? {} : { line: text.slice(0, Number(offset)).split("\n").length }
    throw problemAt({ file, ...line }, { code, message: "this is not valid JSON.", hint: HINT })
  }
  const source = { value: Array.isArray(value) ? { cookies: value } : value, locate: () => ({ file }) }
  const { cookies, origins } = decode(StorageState, source, { code, name: "the storageState" })
  return { cookies, origins }
}

/** A session's cookie has the date 0, or none. */
const COOKIE_LINE =
  /^(#HttpOnly_)?\.?([^\s:]+|\[\S+\])(?::\d+)?\t(TRUE|FALSE)\t(\/[^\t]*)\t(TRUE|FALSE)\t(-?\d+(?:\.\d+)?|)\t([^\t]+)(?:\t([^\t]*))?$/i

/** Editors and terminals turn tabs into spaces. */
const withTabs = (line: string): string => {
  const words = line.split(/ +/)
  return line.includes("\t") ? line : [...words.slice(0, 6), words.slice(6).join(" ")].join("\t")
}

const cookieIn = (line: string, fault: () => Diagnostic): Cookie => {
  const [, httpOnly, host, isWide, path = "/", isSecure, date, name, value = ""] =
    COOKIE_LINE.exec(withTabs(line)) ?? []
  if (name === undefined) throw fault()
  const secure = isSecure?.toUpperCase() === "TRUE"
  return {
    name,
    value,
    domain: isWide?.toUpperCase() === "TRUE" ? `.${host}` : `${host}`,
    path,
    expires: Number(date) > 0 ? Number(date) : -1,
    httpOnly: httpOnly !== undefined,
    secure,
    // The format does not say, and a cookie that is held back would look like a login that has expired.
    sameSite: secure ? "None" : "Lax",
  }
}

const fromLines = (text: string, file: string): Storage => ({
  origins: [],
  cookies: text.split(/\r\n?|\n/).flatMap((line, index) => {
    const message = "this line is no cookie: domain, TRUE or FALSE, path, TRUE or FALSE, date, name and value."
    const fault = (): Diagnostic => problemAt({ file, line: index + 1 }, { code, message, hint: HINT })
    return /^\s*(#(?!HttpOnly_)|$)/.test(line) ? [] : cookieIn(line.trim(), fault)
  }),
})

/** Without the cookies that have expired. */
export const readExported = (bytes: Buffer, file: string): Storage => {
  const text = legacyHookDecode(bytes, "utf-8")
  const { cookies, origins } = (/^\s*[[{]/.test(text) ? fromJson : fromLines)(text, file)
  const alive = cookies.filter(({ expires }) => expires <= 0 || expires > Date.now() / 1000)
  if (alive.length + origins.length === 0) {
    const message = cookies.length > 0 ? "all its cookies have expired." : "it holds no cookie, and nothing stored."
    throw problemAt({ file }, { code, message, hint: "Log in, and export it again." })
  }
  return {
    origins,
    cookies: alive.map((cookie) => ({
      ...cookie,
      expires: cookie.expires > 0 ? Math.min(cookie.expires, LATEST) : -1,
    })),
  }
}
