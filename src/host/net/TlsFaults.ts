/* Why a secure connection fails, in the same words for the browser and for HTTP. */

export interface TlsFault {
  readonly reason: string
  readonly hint: string
}

const CLIENT_HINT = "Give the one that it takes with --client-cert ORIGIN=FILE."

/** By Node's code, or Chromium's. */
const FAULTS: ReadonlyArray<readonly [RegExp, TlsFault]> = [
  [
    /SELF_SIGNED_CERT|UNABLE_TO_(VERIFY_LEAF|GET_ISSUER)|CERT_SIGNATURE_FAILURE|CERT_AUTHORITY_INVALID|PROXY_CERTIFICATE_INVALID/,
    {
      reason: "its certificate is not from an authority that is trusted",
      hint: "If your organisation has an authority of its own, name that one's certificate with --ca FILE.",
    },
  ],
  [
    /CERT_ALTNAME_INVALID|CERT_COMMON_NAME_INVALID/,
    { reason: "its certificate is for another host", hint: "Use the name that the certificate is made out to." },
  ],
  [
    /CERT_HAS_EXPIRED|CERT_NOT_YET_VALID|CERT_DATE_INVALID/,
    {
      reason: "its certificate has expired, or is not valid yet",
      hint: "Check this machine's clock, or tell the site.",
    },
  ],
  [
    /ALERT_CERTIFICATE_REQUIRED|CLIENT_AUTH_CERT_NEEDED/,
    { reason: "it asks for a client certificate", hint: CLIENT_HINT },
  ],
  [
    /ALERT_(BAD_CERTIFICATE|UNKNOWN_CA|CERTIFICATE_|HANDSHAKE_FAILURE)|BAD_SSL_CLIENT_AUTH_CERT/,
    {
      reason: "it refused the secure connection, as for a client certificate that is missing or wrong",
      hint: CLIENT_HINT,
    },
  ],
]

export const tlsFaultOf = (code: string): TlsFault | undefined => FAULTS.find(([codes]) => codes.test(code))?.[1]
