import { Effect, Layer } from "effect"
import { World } from "../../src/app/World.js"
import { execute } from "../../src/core/engine/Execution.js"
import { replay } from "../../src/core/engine/Replay.js"
import { resume } from "../../src/core/engine/Resume.js"
import { draftOf, fromYaml } from "../../src/core/flow/Builder.js"
import { compile } from "../../src/core/flow/Compile.js"
import { resolveInputs } from "../../src/core/flow/Inputs.js"
import { newRunId } from "../../src/core/journal/RunId.js"
import { Store } from "../../src/core/journal/Store.js"
import { fileStore } from "../../src/host/store/FileStore.js"
import { toolboxOf } from "../../src/host/workspace/Toolbox.js"
import { worldIn } from "./layers.js"
import { workspace } from "./workspace.js"

export const get = (id, url, more = {}) => ({ id, use: "http:get", with: { url }, ...more })
export const post = (id, url, body, more = {}) => ({ id, use: "http:post", with: { url, body }, ...more })

/** Runs, replays and resumes Flows in this process, in a fresh workspace. `browser` stands in for the real one, and `flows` for files. */
export const engine = ({ packs = [], secrets, store: given, browser, flows = {} } = {}) => {
  const space = workspace()
  const store = given ?? fileStore(space.folder)
  const toolbox = toolboxOf(packs, space.folder)
  const used = Object.fromEntries(Object.entries(flows).map(([file, flow]) => [file, fromYaml(JSON.stringify(flow))]))
  const draft = (flow) => draftOf(fromYaml(JSON.stringify({ name: "flow", ...flow }), undefined, used))
  const finish = (work) =>
    Effect.runPromise(Effect.catchAll(work, (failure) => Effect.succeed({ refused: failure.toJSON() })))
  const live = (work) =>
    Effect.flatMap(World, (world) => {
      const servicesFor = (runId) => ({ ...world.servicesFor(runId), ...(browser && { browser }) })
      return work({ store, world: { ...world, servicesFor } })
    }).pipe(
      Effect.scoped,
      Effect.provide(worldIn(space.folder, { secrets, store: Layer.succeed(Store, store) })),
      finish,
    )
  return {
    space,
    store,
    live,
    compile: (flow) => compile(draft(flow), toolbox.catalog),
    toolbox,
    run: (flow, input = {}) => {
      const compiled = compile(draft(flow), toolbox.catalog)
      return live((setting) =>
        execute({ runId: newRunId(), compiled, input: resolveInputs(compiled.spec, input) }, setting),
      )
    },
    resume: ({ runId }, assume) =>
      live((setting) => resume(runId, { ...setting, ...toolbox, assume, prepare: () => Effect.void })),
    replay: ({ runId }, { flow, packs: changed } = {}) =>
      finish(
        Effect.flatMap(store.read(runId), (journal) =>
          replay(journal, { ...(changed ? toolboxOf(changed) : toolbox), edited: flow && draft(flow) }),
        ),
      ),
  }
}

/** A store whose process dies in place of writing the first entry that fits, and changes nothing after that. */
export const dyingAt = (store, isFatal) => {
  let isDead = false
  const unlessDead = (work) => Effect.suspend(() => (isDead ? Effect.die("killed") : work))
  return {
    ...store,
    take: (runId) =>
      Effect.map(store.take(runId), (writer) => ({
        ...writer,
        append: (entry, sync) => {
          isDead ||= isFatal(entry)
          return unlessDead(writer.append(entry, sync))
        },
      })),
    holdState: (shelf, key) =>
      Effect.map(store.holdState(shelf, key), (held) => ({ ...held, set: (value) => unlessDead(held.set(value)) })),
  }
}
