import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { canShowWindow } from "../../browser/launch/Launcher.js"
import { KeepSnapshot } from "../../core/capability/Step.js"
import { isWebAddress } from "../../core/domain/Address.js"
import { type DiagnosticData, usage, type Work } from "../../core/domain/Diagnostic.js"
import { showTarget } from "../../core/domain/Target.js"
import type { Authoring } from "../record/Authoring.js"
import { record } from "../record/Record.js"
import { type Change, repairRecording } from "../repair/Repair.js"
import { type AtDesk, Desk } from "./Desk.js"
import type { Doing, Order } from "./Jobs.js"
import { checkRun } from "./Past.js"
import type { Job } from "./Views.js"

/* Recording and repairing, which ask a person. */

const authoringOf = ({ world }: Desk, { note }: Doing, secrets: ReadonlyArray<string> = []): Authoring => {
  let warnings: ReadonlyArray<DiagnosticData> = []
  return {
    // The keyring has their values.
    world: { ...world, secrets: Object.fromEntries(secrets.map((name) => [name, undefined])) },
    onWarning: (warning) => {
      warnings = [...warnings, warning]
      note({ warnings })
    },
  }
}

/** Two at once would each save a version that lacks the other's work. */
const about = (kind: Job["kind"], task: string): Order => ({ kind, task, claims: [`browser:${task}`] })

/** `record` checks this too, in the words of the command line. */
const checkWindow = ({ world }: Desk, url: string): Work<void> => {
  if (!isWebAddress(url)) return usage("the address must be an http or https address, such as https://shop.example/.")
  if (canShowWindow(world)) return Effect.void
  const hint = "Start browserflow ui on a desktop, or give it a browser elsewhere with --browser ENDPOINT."
  return usage("recording opens a window, and the machine that runs browserflow has no display.", hint)
}

export interface NewTask {
  readonly name: string
  readonly url: string
  readonly description?: string | undefined
  /** By name, the example that will be typed. */
  readonly inputs?: Readonly<Record<string, string>> | undefined
  readonly secrets?: ReadonlyArray<string> | undefined
  readonly login?: string | undefined
}

export const recordTask = (wanted: NewTask, key: string | undefined): Work<Job, AtDesk> =>
  Effect.flatMap(Desk, (desk) => {
    const { name, url, description: task, inputs, secrets, login } = wanted
    return desk.jobs.start(
      { name, key, request: wanted },
      Effect.as(checkWindow(desk, url), about("record", name)),
      (_, doing) =>
        Effect.gen(function* () {
          const { note, ask } = doing
          const [opened, finished] = [yield* Effect.makeLatch(), new AbortController()]
          const signals = [finished.signal]
          const finish: Effect.Effect<AbortSignal, never, Scope.Scope> = Effect.sync(
            // A later one would cut short the wait for the page to settle, or the trial.
            () => signals.pop() ?? new AbortController().signal,
          )
          yield* opened.await.pipe(
            Effect.andThen(ask({})),
            Effect.andThen(() => {
              note({ doing: "saving" })
              finished.abort()
            }),
            Effect.forkScoped,
          )
          note({ doing: "opening the window" })
          const { contract, trial } = yield* record({
            ...authoringOf(desk, doing, secrets),
            name,
            task,
            inputs,
            login,
            way: {
              url,
              finish,
              onOpen: () => {
                note({ isOpen: true, doing: undefined })
                opened.unsafeOpen()
              },
              onTrial: () =>
                note({ isOpen: false, ref: `browser:${name}`, doing: "it is saved, and is being tried once" }),
              get skipsTrial() {
                return doing.isClosing()
              },
              onDone: (ops) => note({ lines: ops.map(({ number, words }) => `${number}. ${words}`) }),
            },
          })
          note({ ref: contract.ref, trial: trial?.status })
        }).pipe(Effect.scoped),
    )
  })

const showChange = ({ op, nested, before, after }: Change): string => {
  const [old, now] = [showTarget(before), showTarget(after)]
  return `${nested ?? op}. ${old === now ? `${old}, with new locators` : `${old} → ${now}`}`
}

export const repairTask = (name: string, run: string | undefined, key: string | undefined): Work<Job, AtDesk> =>
  Effect.flatMap(Desk, (desk) =>
    desk.jobs.start(
      { name, key, request: { run } },
      Effect.as(run === undefined ? Effect.void : checkRun(run), about("repair", name)),
      (_, doing) =>
        Effect.gen(function* () {
          const { note, ask, show } = doing
          let at: string | undefined
          const end = yield* repairRecording({
            ...authoringOf(desk, doing),
            name,
            run,
            input: {},
            isConfirmed: false,
            onStart: () => note({ doing: "looking for its elements on the site" }),
            onBreak: (_, words) => {
              at = words
            },
            agree: (commit) => Effect.map(ask({ at: commit.at, commit }), (choice) => choice === 1),
            ask: ({ old, clear, candidates }, snapshot) =>
              Effect.map(snapshot, show).pipe(
                Effect.andThen(ask({ at, old, clear, candidates })),
                Effect.map((choice) => choice && choice - 1),
              ),
            // With this the Browser remembers the styles and pictures that a snapshot needs.
          }).pipe(Effect.provideService(KeepSnapshot, () => Effect.void))
          if ("diagnostic" in end) return note({ diagnostic: end.diagnostic })
          const { contract, isSaved, changes } = end.mended
          note({ ref: isSaved ? contract.ref : undefined, lines: changes.map(showChange) })
        }),
    ),
  )
