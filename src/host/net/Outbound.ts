import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { attempt, type Diagnostic, type Work, withHint } from "../../core/domain/Diagnostic.js"
import { variableFor } from "../../core/domain/Secret.js"
import { CERT_PASSWORD, readSource } from "../secrets/Sources.js"
import type * as Vault from "../secrets/Vault.js"
import { Workspace } from "../workspace/Workspace.js"
import type { Certificates } from "./Certificates.js"
import { type Proxies, proxiesIn, proxyForAll } from "./Proxy.js"

/** The way out, which browsers and HTTP requests take alike. */
export interface Outbound {
  readonly proxies?: Proxies | undefined
  readonly certificates?: Certificates | undefined
}

export const Outbound = Context.GenericTag<Outbound>("browserflow/Outbound")

export interface Options extends Pick<Vault.Options, "secrets"> {
  /** Where a proxy's address is: `env:VAR`, `file:PATH` or `cmd:COMMAND`. By default, `HTTPS_PROXY` and its like hold. */
  readonly proxy?: string | undefined
  /** Files with the certificates of further authorities to trust. */
  readonly ca?: string | ReadonlyArray<string> | undefined
  /** `ORIGIN=FILE`: the client certificate to show to that origin. */
  readonly clientCert?: string | ReadonlyArray<string> | undefined
}

const HINT = "Name where its address is: --proxy env:VAR, file:PATH or cmd:COMMAND."

const proxiesOf = ({ proxy: source }: Options, workspace: string): Work<Proxies | undefined> =>
  source === undefined
    ? attempt(() => proxiesIn(process.env))
    : readSource("proxy", source, workspace).pipe(
        Effect.mapError((missing) => withHint(missing, HINT)),
        Effect.flatMap((address) => attempt(() => proxyForAll(address))),
      )

const certPasswordOf = ({ secrets }: Options, workspace: string): Work<string | undefined> => {
  const source = secrets?.[CERT_PASSWORD]
  if (source === undefined) return Effect.succeed(process.env[variableFor(CERT_PASSWORD)] || undefined)
  return Redacted.isRedacted(source)
    ? Effect.succeed(Redacted.value(source))
    : readSource(CERT_PASSWORD, source, workspace)
}

export const make = (options: Options): Work<Outbound, Workspace> =>
  Effect.gen(function* () {
    const { folder: workspace } = yield* Workspace
    const proxies = yield* proxiesOf(options, workspace)
    const [ca, clientCert] = [[options.ca ?? []].flat(), [options.clientCert ?? []].flat()]
    if (ca.length + clientCert.length === 0) return { proxies }
    const password = yield* certPasswordOf(options, workspace)
    const { readCertificates } = yield* Effect.promise(() => import("./Certificates.js"))
    return { proxies, certificates: yield* attempt(() => readCertificates({ ca, clientCert, password, workspace })) }
  })

export const layer = (options: Options): Layer.Layer<Outbound, Diagnostic, Workspace> =>
  Layer.effect(Outbound, make(options))
