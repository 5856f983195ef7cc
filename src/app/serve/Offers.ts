import { statSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { attempt, type DiagnosticData, usage, type Work } from "../../core/domain/Diagnostic.js"
import { type Compiled, compile } from "../../core/flow/Compile.js"
import type { InputSpec } from "../../core/flow/FlowSpec.js"
import { soloFlow } from "../../core/flow/Solo.js"
import * as Catalog from "../../core/tool/Catalog.js"
import { INDEX_FILE, readIndex } from "../../host/workspace/Recordings.js"
import { Workspace } from "../../host/workspace/Workspace.js"
import { loadFlow } from "../Flows.js"
import { pathOf } from "../Paths.js"
import { loadToolbox } from "../Tools.js"

export type { Shape } from "../../core/tool/Shape.js"
export type { InputSpec }

/** A Recording or a Flow, as another program may call it. */
export interface Offer {
  readonly name: string
  readonly description: string
  readonly isFlow: boolean
  /** As `run` takes it: the Flow's file, or the Tool's ref. */
  readonly target: string
  /** Without the secrets. */
  readonly inputs: Readonly<Record<string, InputSpec>>
  readonly canCommit: boolean
  readonly compiled: Compiled
}

export interface Offers {
  readonly offers: ReadonlyArray<Offer>
  /** One for each that does not load, which hides no other. */
  readonly warnings: ReadonlyArray<DiagnosticData>
}

const offerOf = (name: string, description: string | undefined, compiled: Compiled, file?: string): Offer => ({
  name,
  isFlow: file !== undefined,
  target: file ?? `browser:${name}`,
  description: description ?? "",
  inputs: Object.fromEntries(Object.entries(compiled.spec.inputs ?? {}).filter(([, { secret }]) => !secret)),
  canCommit: [...compiled.tools.values()].some(({ readsOnly }) => !readsOnly),
  compiled,
})

const recordingOffer = (name: string, catalog: Catalog.Catalog): Work<Offer> =>
  attempt(() => {
    const tool = Catalog.find(catalog, `browser:${name}`)
    return offerOf(name, tool.contract.description, compile(soloFlow(tool, {}, []), catalog))
  })

export const flowOffer = (file: string): Work<Offer, Workspace> =>
  Effect.map(loadFlow(file), (compiled) => offerOf(compiled.spec.name, compiled.spec.description, compiled, file))

const load = (files: ReadonlyArray<string>): Work<Offers, Workspace> =>
  Effect.gen(function* () {
    const [{ folder }, { catalog }] = yield* Effect.all([Workspace, loadToolbox])
    const names = Object.keys(yield* attempt(() => readIndex(folder)))
    const all = [...files.map(flowOffer), ...names.map((name) => recordingOffer(name, catalog))]
    const [failures, loaded] = yield* Effect.partition(all, (each) => each)
    const offers = loaded.filter(({ name }, index) => loaded.findIndex((other) => other.name === name) === index)
    const twins = loaded
      .filter((each) => !offers.includes(each))
      .map(({ name }) => usage(`two tools are named "${name}", and only the Flow that was given first is served.`))
    return { offers, warnings: [...failures, ...twins].map((failure) => failure.toJSON()) }
  })

/** Gives the workspace's Recordings and these Flows. It gives the same object until one of their files has changed. */
export const watchOffers = (files: ReadonlyArray<string>): Work<Work<Offers, Workspace>, Workspace> =>
  Effect.gen(function* () {
    const paths = [join((yield* Workspace).folder, INDEX_FILE), ...(yield* Effect.forEach(files, pathOf))]
    let latest: { readonly stamp: string; readonly offers: Offers } | undefined
    const inTurn = (yield* Effect.makeSemaphore(1)).withPermits(1)
    return Effect.gen(function* () {
      const stamp = `${paths.map((path) => statSync(path, { throwIfNoEntry: false })?.ctimeMs)}`
      if (latest?.stamp !== stamp) latest = { stamp, offers: yield* load(files) }
      return latest.offers
    }).pipe(inTurn)
  })
