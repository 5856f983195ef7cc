import { type ComponentType, createContext } from "preact"
import type { BatchView, RunView } from "../../app/runs/Views.js"
import type { Route } from "./Route.js"

/** The views under one first segment of the address. */
export interface Section {
  readonly name: string
  /** Its link in the bar, if it has one. */
  readonly label?: string
  readonly View: ComponentType<{ readonly route: Route }>
}

/** What the page gains where its server can start work. */
export interface Slots {
  /** The first is the one at `#/`. The others come after the inspector's own. */
  readonly sections?: ReadonlyArray<Section>
  /** CSS. */
  readonly styles?: string
  /** Below a Run's heading and its diagnostic. */
  readonly RunActions?: ComponentType<{ readonly run: RunView }>
  /** Below a batch's heading. */
  readonly BatchActions?: ComponentType<{ readonly batch: BatchView }>
}

export const Slots = createContext<Slots>({})
