import { X509Certificate } from "node:crypto"
import { existsSync, readFileSync } from "node:fs"
import { resolve } from "node:path"
import { createSecureContext, rootCertificates, type SecureContext, type SecureContextOptions } from "node:tls"
import { legacyHookDecode } from "@exodus/bytes/encoding.js"
import { originOf } from "../../core/domain/Address.js"
import { Diagnostic, messageOf, usage } from "../../core/domain/Diagnostic.js"
import { variableFor } from "../../core/domain/Secret.js"
import { quote } from "../../core/domain/Text.js"
import { codeOf, MIB, readBytes } from "../Files.js"
import { CERT_PASSWORD } from "../secrets/Sources.js"

/** The authorities that are trusted, and the client certificate of each origin that has one. */
export interface Certificates {
  /** Without an origin, it presents none. */
  readonly contextFor: (origin?: string) => SecureContext
}

export interface Files {
  readonly ca: ReadonlyArray<string>
  /** `ORIGIN=FILE`. */
  readonly clientCert: ReadonlyArray<string>
  readonly password: string | undefined
  readonly workspace: string
}

const invalid = (file: string, reason: string, hint: string): Diagnostic =>
  new Diagnostic({ code: "certificate.invalid", file, message: `${file} ${reason}.`, hint })

/** The blocks of a PEM file, without what editors and exports put around and into them. */
const blocksIn = (bytes: Buffer, label: string): Array<string> =>
  [
    ...legacyHookDecode(bytes, "utf-8").matchAll(new RegExp(`-----BEGIN (${label})-----.*?-----END \\1-----`, "gs")),
  ].map(([block]) => block.replace(/[ \t]*\r\n?|[ \t]*\n/g, "\n").replace(/^[ \t]+/gm, ""))

const authoritiesIn = (bytes: Buffer, file: string): ReadonlyArray<string> => {
  const blocks = blocksIn(bytes, "CERTIFICATE")
  try {
    return (blocks.length > 0 ? blocks : [bytes]).map((each) => new X509Certificate(each).toString())
  } catch {
    throw invalid(file, "is no certificate, or a damaged one", "--ca takes certificates in PEM, or one in DER.")
  }
}

const identityIn = (contents: ReadonlyArray<Buffer>, file: string): SecureContextOptions => {
  const [certificates = [], [key] = []] = ["CERTIFICATE", "[A-Z ]*PRIVATE KEY"].map((label) =>
    contents.flatMap((bytes) => blocksIn(bytes, label)),
  )
  if (certificates.length === 0 && !key) return { pfx: contents[0] }
  if (certificates.length > 0 && key) return { cert: certificates.join("\n"), key }
  throw invalid(
    file,
    `has no ${key ? "certificate" : "private key"}`,
    "If that is in a file of its own, give --client-cert again for the same origin, with that file.",
  )
}

const explain = (error: unknown, file: string, password: string | undefined): Diagnostic => {
  const said = `${codeOf(error)} ${messageOf(error)}`
  if (/mac verify|BAD_DECRYPT|INTERRUPTED_OR_CANCELLED|bad password/i.test(said))
    return invalid(
      file,
      password === undefined ? "is locked with a password" : "is locked with another password",
      `Set ${variableFor(CERT_PASSWORD)}, or give --secret ${CERT_PASSWORD}=SOURCE.`,
    )
  if (/MISMATCH/.test(said))
    return invalid(file, "has a key that is not its certificate's", "Give the key that it was made for.")
  if (/unsupported/i.test(said))
    return invalid(
      file,
      "is encrypted in a way that is out of date",
      "Convert it: openssl pkcs12 -legacy -in FILE -out FILE.pem",
    )
  return invalid(
    file,
    "is no client certificate",
    "--client-cert takes PKCS #12 (.p12, .pfx), or a certificate and its key in PEM.",
  )
}

const filesByOrigin = (pairs: ReadonlyArray<string>): ReadonlyMap<string, ReadonlyArray<string>> => {
  const files = new Map<string, ReadonlyArray<string>>()
  for (const pair of pairs) {
    const [, address = "", file = ""] = /^(https:\/\/[^=/*]+)\/?=(.+)$/is.exec(pair) ?? []
    const origin = originOf(address)
    if (origin === "null")
      throw usage(`--client-cert takes ORIGIN=FILE, such as https://portal.example=me.p12, not ${quote(pair)}.`)
    files.set(origin, [...(files.get(origin) ?? []), file])
  }
  return files
}

/** Throws at the first file that is not what it should be. */
export const readCertificates = ({ ca: authorities, clientCert, password, workspace }: Files): Certificates => {
  const read = (file: string): Buffer =>
    readBytes({ path: resolve(existsSync(file) ? "" : workspace, file), file, maxBytes: MIB })
  // To name any authority is to replace all that Node trusts, so those are named too.
  const extra = process.env.NODE_EXTRA_CA_CERTS ?? ""
  const ca = [
    ...authorities.flatMap((file) => authoritiesIn(read(file), file)),
    ...rootCertificates,
    ...(existsSync(extra) ? [readFileSync(extra)] : []),
  ]
  const contexts = new Map<string | undefined, SecureContext>()
  for (const [origin, files] of filesByOrigin(clientCert)) {
    const identity = identityIn(files.map(read), files.join(" with "))
    try {
      contexts.set(origin, createSecureContext({ ...identity, ca, passphrase: password ?? "" }))
    } catch (error) {
      throw explain(error, files.join(" with "), password)
    }
  }
  const anonymous = createSecureContext({ ca })
  return { contextFor: (origin) => contexts.get(origin) ?? anonymous }
}
