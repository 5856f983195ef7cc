import type * as Graphile from "graphile-worker"

interface Loaded {
  readonly graphile: typeof Graphile
  readonly options: Graphile.WorkerPoolOptions
}

/** Only a migration and a Rider need it. It has a schema of its own, apart from any other use of it in the database. */
export const loadGraphile = async (): Promise<Loaded> => {
  const graphile = await import("graphile-worker")
  // It would log to standard output, and kill the process at a signal.
  const logger = new graphile.Logger(() => () => undefined)
  return { graphile, options: { schema: "browserflow_queue", logger, noHandleSignals: true } }
}
