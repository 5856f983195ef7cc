import { existsSync } from "node:fs"
import * as Effect from "effect/Effect"
import { decode } from "../../core/domain/Decode.js"
import { attempt, type Work } from "../../core/domain/Diagnostic.js"
import * as Secret from "../../core/domain/Secret.js"
import { showValue } from "../../core/domain/Shown.js"
import { fromValue } from "../../core/domain/Source.js"
import { clip, collapse } from "../../core/domain/Text.js"
import { parseYaml } from "../../core/domain/Yaml.js"
import { compile } from "../../core/flow/Compile.js"
import { resolveInputs } from "../../core/flow/Inputs.js"
import { forget, memoryKeyOf } from "../../core/journal/Memory.js"
import { Store } from "../../core/journal/Store.js"
import { MIB, writeWhole } from "../../host/Files.js"
import { Workspace } from "../../host/workspace/Workspace.js"
import { readFlow } from "../Flows.js"
import type { Home } from "../Home.js"
import { isFile } from "../Paths.js"
import { type FlowSource, watchSource } from "../rider/Sources.js"
import { makeDue } from "../rider/Ticks.js"
import { loadToolbox } from "../Tools.js"
import { layerRenewed, type Parts, World } from "../World.js"
import { invalid } from "./News.js"
import { WatchRequest } from "./Request.js"
import { openSubject, type Watched } from "./Subject.js"
import { describe, type Watch } from "./Watches.js"
import { checkSecretName, toYaml, watchFlow } from "./WatchFlow.js"

/** So that two requests at once do not pick one name. */
const inTurn = Effect.unsafeMakeSemaphore(1).withPermits(1)

const defaultTitle = ({ name, inputs }: Watched): string => {
  const values = Object.values(inputs).flatMap((input) => showValue(input.default) || [])
  return values.length > 0 ? `${name} (${clip(collapse(values.join(", ")))})` : name
}

const freeSource = (workspace: string, title: string): FlowSource => {
  const words =
    title
      .normalize("NFKD")
      .toLowerCase()
      .replace(/\p{M}/gu, "")
      .slice(0, 50)
      .match(/[a-z\d]+/g) ?? []
  for (let number = 1; ; number++) {
    const source = watchSource(workspace, ["watch", ...words, ...(number > 1 ? [number] : [])].join("-"))
    if (!existsSync(source.path)) return source
  }
}

/**
 * Checks a request, which may come straight from outside, and writes its Flow to `watches/NAME.yaml` under a name that is
 * free. A Rider takes its first look at once, or as soon as it has the secrets. That look tells only of a number that
 * is past its limit already.
 */
export const createWatch = (asked: WatchRequest): Work<Watch, Home> =>
  Effect.gen(function* () {
    const request = yield* attempt(() =>
      decode(WatchRequest, fromValue(asked), { code: "watch.invalid", name: "the watch" }),
    )
    const [{ folder }, store, { catalog }, watched] = yield* Effect.all([
      Workspace,
      Store,
      loadToolbox,
      openSubject(request),
    ])
    if (watched.canCommit && !request.allowCommits)
      return yield* invalid(
        `${watched.name} can commit, and a watch would do that at every tick.`,
        "If that is meant, allow its commits. If it only searches, give that op commit: false.",
      )
    const title = collapse(request.title ?? "") || defaultTitle(watched)
    const source = freeSource(folder, title)
    const { file, path, watch: name = "" } = source
    const text = yield* attempt(() => toYaml(watchFlow(name, title, request, watched)))
    if (Buffer.byteLength(text) > MIB) return yield* invalid("the inputs of a watch may have 1 MiB at most.")

    // What would not compile is never written.
    const used = (yield* isFile(request.target)) ? yield* readFlow(request.target) : undefined
    const flows = (use: string) => (use === watched.use ? used : undefined)
    const compiled = yield* attempt(() =>
      compile({ source: parseYaml(text, { code: "watch.invalid" }), tools: [], flows }, catalog),
    )
    const { schedule = { cron: request.cron } } = compiled.spec
    // One that was removed may have had this name.
    yield* forget(store, memoryKeyOf(name, resolveInputs(compiled.spec, {})))
    yield* makeDue({ compiled, schedule }, store)
    yield* attempt(() => writeWhole(path, text, file))
    return yield* describe(source)
  }).pipe(inTurn)

/** Sends a trial message to the address in a secret, outside any Run. Gives its channel, such as `mail`. */
export const tryAddress = (secret: string): Work<string, Workspace | World | Parts> =>
  Effect.gen(function* () {
    yield* attempt(() => checkSecretName(secret))
    const message = {
      to: Secret.ref(secret),
      title: "A test from browserflow",
      text: "Messages to this address arrive.",
    }
    return (yield* (yield* World).servicesFor().net.send(message)).channel
  }).pipe(Effect.provide(layerRenewed))
