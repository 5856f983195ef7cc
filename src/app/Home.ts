import * as Layer from "effect/Layer"
import type { Diagnostic } from "../core/domain/Diagnostic.js"
import type { Store } from "../core/journal/Store.js"
import * as LiveStore from "../host/store/LiveStore.js"
import * as Workspace from "../host/workspace/Workspace.js"

/** What use cases work in: a workspace, and the Store of its Runs. */
export type Home = Workspace.Workspace | Store

export interface Options {
  /** By default, the current directory. */
  readonly workspace?: string | undefined
  /** `postgres://…`. By default `BROWSERFLOW_STORE`, and then files in the workspace. */
  readonly store?: string | undefined
}

export const layer = ({ workspace, store }: Options): Layer.Layer<Home, Diagnostic> =>
  Layer.provideMerge(LiveStore.layer(store), Workspace.layer(workspace))
