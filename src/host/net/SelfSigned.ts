import { createHash, generateKeyPairSync, sign, X509Certificate } from "node:crypto"

/* The least that is an X.509 certificate. Node can read one, but not make one. */

export interface SelfSigned {
  readonly key: string | Buffer
  readonly cert: string
  /** The SHA-256 of its public key, by which Chromium is told to take it. */
  readonly pin: string
}

const der = (tag: number, ...parts: ReadonlyArray<Buffer>): Buffer => {
  const body = Buffer.concat(parts)
  const { length } = body
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255]
  return Buffer.concat([Buffer.from([tag, ...size]), body])
}

const sequence = (...parts: ReadonlyArray<Buffer>): Buffer => der(0x30, ...parts)
const oid = (hex: string): Buffer => der(0x06, Buffer.from(hex, "hex"))

const VERSION_3 = der(0xa0, der(0x02, Buffer.of(2)))
const ECDSA_WITH_SHA256 = sequence(oid("2a8648ce3d040302"))
const NAME = sequence(der(0x31, sequence(oid("550403"), der(0x0c, Buffer.from("browserflow")))))
const VALIDITY = sequence(der(0x17, Buffer.from("200101000000Z")), der(0x18, Buffer.from("99991231235959Z")))

export const selfSigned = (): SelfSigned => {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" })
  const spki = publicKey.export({ type: "spki", format: "der" })
  const content = sequence(VERSION_3, der(0x02, Buffer.of(1)), ECDSA_WITH_SHA256, NAME, VALIDITY, NAME, spki)
  const signature = der(0x03, Buffer.of(0), sign("sha256", content, privateKey))
  return {
    key: privateKey.export({ type: "pkcs8", format: "pem" }),
    cert: new X509Certificate(sequence(content, ECDSA_WITH_SHA256, signature)).toString(),
    pin: createHash("sha256").update(spki).digest("base64"),
  }
}
