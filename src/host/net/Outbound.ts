import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { attempt, type Diagnostic, type Work, withHint } from "../../core/domain/Diagnostic.js"
import { readSource } from "../secrets/Sources.js"
import { Workspace } from "../workspace/Workspace.js"
import { parseProxy } from "./Proxy.js"

/** The way out, which browsers and HTTP requests take alike. */
export interface Outbound {
  readonly proxy?: URL
}

export const Outbound = Context.GenericTag<Outbound>("browserflow/Outbound")

export interface Options {
  /** Where a proxy's address is: `env:VAR`, `file:PATH` or `cmd:COMMAND`. It is read as a secret is. */
  readonly proxy?: string | undefined
}

const HINT = "Name where its address is: --proxy env:VAR, file:PATH or cmd:COMMAND."

export const make = ({ proxy: source }: Options): Work<Outbound, Workspace> =>
  Effect.gen(function* () {
    if (source === undefined) return {}
    const { folder } = yield* Workspace
    const address = yield* Effect.mapError(readSource("proxy", source, folder), (missing) => withHint(missing, HINT))
    return { proxy: yield* attempt(() => parseProxy(address)) }
  })

export const layer = (options: Options): Layer.Layer<Outbound, Diagnostic, Workspace> =>
  Layer.effect(Outbound, make(options))
