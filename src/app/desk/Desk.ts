import * as Context from "effect/Context"
import type { DiagnosticData, Work } from "../../core/domain/Diagnostic.js"
import type { Pace } from "../batch/Pace.js"
import type { Home } from "../Home.js"
import type { Standing } from "../rider/Rider.js"
import type { Offers } from "../serve/Offers.js"
import type * as World from "../World.js"
import type { Watch } from "../watch/Watches.js"
import type { Jobs } from "./Jobs.js"
import type { Keyring } from "./Keyring.js"

/** What a process that stays up keeps between the requests of its page. */
export interface Desk {
  /** All that can be started. A request names one of these, and never a file, which may be code. */
  readonly offers: Work<Offers>
  readonly watches: {
    /** It is read again only where something has changed. */
    readonly list: Work<ReadonlyArray<Watch>>
    readonly changing: <A, R>(change: Work<A, R>) => Work<A, R>
  }
  /** What the Rider makes of each Flow, and has lately warned of. */
  readonly standings: () => ReadonlyArray<Standing>
  readonly warnings: () => ReadonlyArray<DiagnosticData>
  readonly jobs: Jobs
  readonly keyring: Keyring
  readonly pace: Pace
  /** Each single Run passes through it, so that they keep to the pace as a batch's rows do. */
  readonly inTurn: <A, R>(run: Work<A, R>) => Work<A, R>
  /** For recording and repairing, which make a World of their own. */
  readonly world: Omit<World.Options, "secrets">
}

export const Desk = Context.GenericTag<Desk>("browserflow/Desk")

export type AtDesk = Desk | Home | World.World | World.Parts
