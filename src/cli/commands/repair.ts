import { createInterface } from "node:readline"
import * as Effect from "effect/Effect"
import type { BreakView, Choice, Judge } from "../../app/repair/Breaks.js"
import type { CommitView } from "../../app/repair/Commits.js"
import { type Change, type Mended, repairRecording } from "../../app/repair/Repair.js"
import { showTarget } from "../../core/domain/Target.js"
import { quote } from "../../core/domain/Text.js"
import { define, failed, succeeded } from "../Command.js"
import { argument, inputs, LIVE, text, toggle } from "../Options.js"
import { worldOf } from "../Running.js"
import { canAsk, confirm, say, warn } from "../Terminal.js"

/** Old beside new. A clear winner stands alone, unless a person is to choose. */
const showBreak = ({ part, old, clear, candidates }: BreakView, at: string | undefined, isAsked: boolean): string =>
  [
    `! ${at}${part === "target" ? "" : `, its ${part}`}`,
    `Old: ${old}`,
    ...candidates
      .slice(0, clear && !isAsked ? 1 : undefined)
      .flatMap(({ element, score, reasons, vetoes }, index) => [
        `${index === 0 ? "New:" : "    "} ${index + 1}. ${element}  ${score.toFixed(2)}`,
        ...reasons.map((reason) => `        + ${reason}`),
        ...vetoes.map((veto) => `        - ${veto}`),
      ]),
  ].join("\n  ")

/** Enter alone takes only a clear winner. */
const ask: NonNullable<Judge["ask"]> = ({ candidates, clear }, _, canPoint) =>
  Effect.acquireUseRelease(
    Effect.sync(() => createInterface({ input: process.stdin, output: process.stderr })),
    (reader) =>
      Effect.async<Choice>((resume) => {
        const { length } = candidates
        const choices = [
          length > 0 && (length === 1 ? "1" : `1-${length}`),
          canPoint && "p to point at it in the window",
        ]
        reader.setPrompt(`  Use which? ${choices.filter(Boolean).join(", ")}, or n for none [${clear ? "1" : "n"}]: `)
        reader.on("line", (line) => {
          const answer = line.trim().toLowerCase() || (clear ? "1" : "n")
          const index = /^y(es)?$/.test(answer) && (clear || length === 1) ? 0 : Number(answer) - 1
          if (candidates[index]) resume(Effect.succeed(index))
          else if (canPoint && /^p(oint)?$/.test(answer)) resume(Effect.succeed("point"))
          else if (/^(no?|none|q)$/.test(answer)) resume(Effect.succeed(undefined))
          else reader.prompt()
        })
        reader.once("close", () => resume(Effect.succeed(undefined)))
        reader.once("SIGINT", () => process.emit("SIGINT", "SIGINT"))
        reader.prompt()
      }),
    (reader) => Effect.sync(() => reader.close()),
  ).pipe(Effect.tap((choice) => choice === "point" && say("  Click on it there. Escape comes back here.")))

const agree = ({ at, input, begunBy }: CommitView): Effect.Effect<boolean> => {
  const inputs = Object.entries(input).map(([name, value]) => `${name} ${quote(value)}`)
  const lines = [
    `! ${at}`,
    `This is a commit. To check what follows, it must really be done${inputs.length > 0 ? `, with ${inputs.join(", ")}` : ""}.`,
    ...(begunBy ? [`The Run ${begunBy} has begun a commit already, which this may repeat.`] : []),
  ]
  return Effect.andThen(
    Effect.sync(() => say(lines.join("\n  "))),
    confirm("  Do it?"),
  )
}

const showChange = ({ op, nested, part, before, after }: Change): string => {
  const [old, now] = [showTarget(before), showTarget(after)]
  return `  op ${nested ?? op}${part === "target" ? "" : ` ${part}`}  ${old === now ? `${old}, with new locators` : `${old} → ${now}`}`
}

const showMended = ({
  contract: { ref },
  path,
  isNew,
  isSaved,
  changes,
  login,
  checkedUpTo,
  leftBehind,
}: Mended): string =>
  [
    ...(isSaved
      ? [
          `✓ ${ref} ${isNew ? "is saved in" : "has this repair already, in"} ${path}`,
          ...(login ? [`  login  ${login}`] : []),
          ...changes.map(showChange),
          "Run it again to use this version. A Flow that pins the old one, and a Run that is resumed, keep that.",
        ]
      : [`✓ ${ref} has nothing to repair${checkedUpTo ? ` up to op ${checkedUpTo}` : ""}.`]),
    ...(leftBehind.length > 0 ? ["Each Tool behind this login holds an older version of it, until you run:"] : []),
    ...leftBehind.map((command) => `  ${command}`),
  ].join("\n")

export const repair = define({
  name: "repair",
  argument: argument("NAME", "The Recording, with a version or without"),
  summary: "Find a Recording's elements again after a redesign, and save a new version",
  options: {
    yes: toggle("yes", "Ask nothing: save where one candidate clearly wins, and fail otherwise"),
    allowCommits: toggle("allow-commits", "Really do each commit, once, to check the ops after it"),
    run: text("run", "RUN", "The Run whose fault is to be mended (default: its last failed one)"),
    input: inputs("An input (default: as in that Run)"),
    ...LIVE,
  },
  example: "browserflow repair search-price --yes",
  run: (given, name) =>
    Effect.gen(function* () {
      const isAsked = !given.yes && canAsk()
      const { breaks, committed, warnings, ...end } = yield* repairRecording({
        name,
        run: given.run,
        input: given.input,
        world: worldOf(given),
        isConfirmed: given.yes,
        allowsCommits: given.allowCommits,
        ...(isAsked && { ask, agree, hasWindow: true }),
        onStart: (ref, runId) => say(`Trying ${ref}${runId ? ` with the inputs of Run ${runId}` : ""}.`),
        onBreak: (broken, at) => say(showBreak(broken, at, isAsked)),
        onWarning: warn,
      })
      const note =
        committed.length > 0 ? `It has begun these commits on the site: op ${committed.join(", op ")}.` : undefined
      if ("diagnostic" in end) return { document: failed(end.diagnostic, { breaks, committed, warnings }), note }
      const { contract, path, commits, changes } = end.mended
      const digest = contract.provenance.source_digest
      return {
        document: succeeded({ ref: contract.ref, digest, path, commits, changes, breaks, committed, warnings }),
        note: note?.replace("begun", "done"),
        text: showMended(end.mended),
      }
    }),
})
