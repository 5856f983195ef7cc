import * as Effect from "effect/Effect"
import { plainTexts, substitute, type Values, withoutFrame } from "../../../packages-std/browser/authoring.js"
import type { LiveBrowser } from "../../browser/LiveBrowser.js"
import { DEFAULT_TIMEOUT_MS } from "../../core/capability/Browser.js"
import { attempt, Diagnostic, type Work } from "../../core/domain/Diagnostic.js"
import { canonical } from "../../core/domain/Digest.js"
import type { Finder } from "../../core/domain/Locator.js"
import type { Snapshot } from "../../core/domain/Snapshot.js"
import { frameOf, type Target } from "../../core/domain/Target.js"
import { collapse, quote } from "../../core/domain/Text.js"
import type { Candidate, Question, Standing } from "../../page/repair/Protocol.js"
import { framePartOf, type Part } from "./Parts.js"
import { withPlaceholders, wordsIn } from "./Placeholders.js"
import { pointAt } from "./Pointing.js"
import { type Proposal, type Ranking, rank } from "./Rank.js"
import { readable, whole } from "./Readings.js"
import { isLost, type Survey, Surveyor } from "./Surveyor.js"
import { type Wanted, wantedFrom } from "./Wanted.js"

/** How long a settled page gets to show an element that is plainly gone. */
export const SHORT_WAIT_MS = 1000

/** A part of an op that no longer finds its element as it did, and what might be that element now. */
export interface Break extends Ranking {
  readonly part: Part
  readonly status: Standing["status"] | "unreadable"
  readonly url: string
  /** Takes one, with the proposals marked. */
  readonly snapshot: Work<Snapshot | undefined>
  /** Has a person point at the element in the window. A frame cannot be pointed at. */
  readonly point: Work<Proposal | undefined> | undefined
}

/** What mending one part needs to know of the op and of the repair. */
export interface Job {
  readonly browser: LiveBrowser
  readonly values: Values
  readonly timeout: number | undefined
  readonly takesSecret: boolean
  /** What a list shows where it has no rows. */
  readonly empty: Target | undefined
  /** The elements of other ops. */
  readonly taken: ReadonlyArray<Finder>
  /** A Run has waited for this op's element, in vain. */
  readonly hasFailedHere: boolean
  /** An earlier op has been mended. */
  readonly isRedesigned: boolean
  /** What it is mended to must then hold in every round. */
  readonly isInLoop: boolean
  readonly isEcho: (text: string) => boolean
  /** Gives the candidate to go on with, or fails. */
  readonly choose: (broken: Break) => Work<Proposal>
}

export interface Mended {
  readonly target: Target
  /** Absent: it is not on the page, and need not be. Fleeting: it is found, but was redrawn before it got a target. */
  readonly state: "sound" | "mended" | "absent" | "fleeting"
}

const questionFor = ({ use, target, element, isMeant, field, each, fields }: Part, job: Job): Question => {
  const { within } = target
  const isWorded = within && (within.css ?? within.xpath) === undefined
  const rowText = isMeant ? undefined : within?.has?.text
  const question: Question = {
    use,
    reads: field && { attribute: field.attribute, figure: field.type === "money" || field.type === "number" },
    row: element?.evidence.row ?? (rowText === undefined ? undefined : { texts: [rowText] }),
    scope: !isMeant && within && (isWorded || within.hasText || within.has) ? withoutFrame(within) : undefined,
    meant: isMeant ? withoutFrame(target) : undefined,
    each: each && withoutFrame(each),
    all: each && field?.all,
    fields: use === "rows" ? fields : undefined,
    taken: each ? fields : undefined,
  }
  return substitute(question, job.values)
}

/** In a loop, an id or a class may well be made of the row's key. */
const hasEcho = (target: Target, { isEcho, isInLoop }: Job): boolean => wordsIn(target, isInLoop).some(isEcho)

/** Whether a target rests on what only this round's page may have: its paths, or a text beside the element. */
const isOfOneRound = ({ css, within }: Target, old: Target, { row }: Question): boolean => {
  const text = within?.has?.text
  return (
    css?.includes(":nth-of-type") === true ||
    (text !== undefined && text !== old.within?.has?.text && !row?.texts.includes(text))
  )
}

/** The ways of writing a candidate that keep what the author meant. One without any is no candidate. */
const rewritable = (part: Part, job: Job, candidates: ReadonlyArray<Candidate>): ReadonlyArray<Candidate> =>
  candidates.flatMap((candidate) => {
    const rewrites = candidate.rewrites?.flatMap((rewrite) => {
      const target = withPlaceholders(rewrite.target, withoutFrame(part.target), job.values)
      return target && !hasEcho(target, job) ? { ...rewrite, target } : []
    })
    return rewrites?.length === 0 ? [] : { ...candidate, rewrites }
  })

/** Where no Run has waited for it, any two of three signs say that waiting longer is no use. */
const isPlainlyGone = (broken: Break | undefined, job: Job, surveyor: Surveyor): Work<boolean> => {
  const signs = [job.isRedesigned, broken?.isClear].filter(Boolean).length
  return !job.hasFailedHere && signs === 1 ? surveyor.isAtRest : Effect.succeed(job.hasFailedHere || signs === 2)
}

const mendIn = (part: Part, iframe: Target | undefined, job: Job): Work<Mended> =>
  Effect.gen(function* () {
    const { browser, values, timeout = DEFAULT_TIMEOUT_MS } = job
    const written = withoutFrame(part.target)
    const [filled, inFrame, question] = yield* attempt(
      () => [substitute(written, values), substitute(iframe, values), questionFor(part, job)] as const,
    )
    // A row is in the frame of its list.
    const rowFrame = frameOf(question.each ?? filled)
    const surveyor = new Surveyor(browser, { taken: job.taken, ...question }, inFrame ?? rowFrame, timeout)
    const finder = part.element?.finder ?? filled
    const wanted: Wanted = {
      ...wantedFrom(part.element, filled),
      use: part.use,
      purpose: part.purpose,
      row: question.row?.texts,
      meant: part.isMeant ? { ...written, within: written.within ?? part.each } : undefined,
      takesSecret: job.takesSecret,
      type: part.field?.type,
      inputs: plainTexts(values.input),
    }
    const as = (state: Mended["state"], target = written): Mended => ({ state, target })

    /** The old target if it still finds the element. A path is a way to point only where the recorder chooses locators. */
    const targetFor = (id: number): Work<Target | undefined> =>
      Effect.map(surveyor.targets(id, filled), (targets) =>
        targets.find(
          (target) =>
            !hasEcho(target, job) &&
            (job.isInLoop
              ? !isOfOneRound(target, filled, question)
              : part.element?.finder || !target.css?.includes(":nth-of-type")),
        ),
      )

    const usable = (survey: Survey): Work<ReadonlyArray<Candidate>> =>
      attempt(() => rewritable(part, job, part.field ? whole(readable(part.field, values, survey)) : survey.candidates))

    const candidatesWith = (id: number): Work<ReadonlyArray<Candidate>> =>
      Effect.flatMap(surveyor.survey({ matches: [id] }, "all"), usable)

    const examine = (standing: Standing): Work<Break | undefined> =>
      Effect.gen(function* () {
        const { field } = part
        const mustParse = field && !part.each && !part.mayLack && (field.type ?? field.pattern) !== undefined
        const own = mustParse && !isLost(standing) ? yield* surveyor.survey(standing, "matches") : undefined
        const isUnreadable = own !== undefined && (yield* attempt(() => readable(field ?? {}, values, own))).size === 0
        if (standing.status === "found" && !isUnreadable) return undefined
        const survey = yield* surveyor.survey(standing, "all")
        const ranking = rank(wanted, yield* usable(survey), standing)
        const status = isUnreadable ? "unreadable" : standing.status
        const snapshot = surveyor.snapshot(ranking.proposals.map(({ candidate }) => candidate.id))
        const point = part.use === "frame" ? undefined : pointAt(part, surveyor, candidatesWith)
        const broken: Break = { ...ranking, part, url: survey.url, status, snapshot, point }
        // "Sold out" in place of a price is news about the product. A price that is struck through reads as nothing.
        const says = isUnreadable && collapse(own.candidates[0]?.cell ?? "")
        return says
          ? { ...broken, isClear: false, obstacle: `it says ${quote(says)}, which may be no redesign` }
          : broken
      })

    const short = part.use === "turn" ? 0 : Math.min(timeout, SHORT_WAIT_MS)
    let standing = yield* surveyor.standing(finder, part.mayLack ? timeout : short)
    if (part.use === "turn" && standing.status === "ambiguous") return as("sound")
    if (isLost(standing) && part.mayLack) return as("absent")
    if (isLost(standing) && part.mayComeLater && !job.hasFailedHere) return as("sound")
    if (isLost(standing) && part.use === "rows" && job.empty) {
      const empty = yield* attempt(() => substitute(job.empty ?? {}, values))
      if ((yield* surveyor.standing(withoutFrame(empty), 0)).status === "found") return as("absent")
    }
    let broken = yield* examine(standing)
    // With no clear successor, a Next that is gone means the last page.
    if (part.use === "turn" && !broken?.isClear) return as("sound")
    if (isLost(standing) && timeout > short && part.use !== "turn" && !(yield* isPlainlyGone(broken, job, surveyor))) {
      standing = yield* surveyor.standing(finder, standing.status === "missing" ? timeout - short : short)
      broken = yield* examine(standing)
    }
    if (!broken) {
      const target = part.element?.finder ? yield* targetFor(standing.matches[0] ?? -1) : written
      return as(target ? "sound" : "fleeting", target)
    }

    const { candidate } = yield* job.choose(broken)
    const target = candidate.rewrites?.[0]?.target ?? (yield* targetFor(candidate.id))
    if (target) return as("mended", target)
    return yield* new Diagnostic({
      code: "tool.browser.locator_missing",
      message: "the element that was chosen has left the page, or no target tells it from the others.",
    })
  })

/** Finds out whether a part still finds its element, and gives the target that does. Its frame comes first. */
export const mend = (part: Part, job: Job): Work<Mended> =>
  Effect.gen(function* () {
    const framePart = framePartOf(part)
    const frame = framePart && (yield* mend(framePart, { ...job, takesSecret: false }))
    if (frame?.state === "absent") return { state: "absent", target: part.target }
    const own = yield* mendIn(part, frame?.target ?? (part.each && frameOf(part.each)), job)
    const isSame = (a: unknown, b: unknown): boolean => canonical(a) === canonical(b)
    const isAsBefore = isSame(own.target, withoutFrame(part.target)) && isSame(frame?.target, framePart?.target)
    return {
      state: own.state === "sound" ? (frame?.state ?? "sound") : own.state,
      target: isAsBefore ? part.target : { ...own.target, frame: frame?.target },
    }
  })
