import type { DiagnosticData } from "../../core/domain/Diagnostic.js"
import { isList, isObject, type Json, own } from "../../core/domain/Json.js"
import { collapse } from "../../core/domain/Text.js"
import type { EffectView, OpView, PartView, Status, Value } from "./Views.js"

/*
 * An attempt's effects, laid over the ops of its Recording. The Journal has only calls, and the rounds that commit. What
 * was skipped follows from what came after it.
 */

/** A round as the Journal has it. */
export interface JournaledRound {
  readonly key: string
  readonly name: string
  /** The key of the round that it is in. */
  readonly outer: string | undefined
  readonly output?: Value | undefined
  /** What became of it, where that is more than its calls say. */
  readonly note?: string | undefined
}

/** Something that happened at an op: a call, the start of a round, or the step's failure. */
interface Happening {
  readonly number: string
  readonly round?: string | undefined
  readonly effect?: EffectView
  readonly opens?: JournaledRound
  readonly failure?: DiagnosticData
}

export interface Course {
  /** In the order of the Journal. */
  readonly events: ReadonlyArray<EffectView | JournaledRound>
  /** The rounds that earlier attempts have done. */
  readonly earlier: ReadonlyArray<JournaledRound>
  /** The step's own. */
  readonly path: string
  readonly status: Status
  readonly diagnostic: DiagnosticData | undefined
  readonly warnings: ReadonlyArray<DiagnosticData>
}

interface Scope {
  readonly depth: number
  readonly round?: string | undefined
  readonly key?: string | undefined
  /** The attempt got past all of it. */
  readonly isOver: boolean
}

interface Round {
  name: string
  journaled?: JournaledRound | undefined
  /** Of the list: finding the row, and going back. */
  readonly own: Array<EffectView>
  readonly inner: Array<Happening>
}

export const fieldOf = (value: Json | undefined, name: string): Json | undefined =>
  isObject(value) ? own(value, name) : undefined

const actionOf = (effect: EffectView | undefined): Json | undefined => fieldOf(effect?.request.json, "op")

const parentOf = (number: string): string => number.replace(/\.?\d+$/, "")

const happeningOf = (event: EffectView | JournaledRound): Happening | ReadonlyArray<never> => {
  if ("key" in event) {
    const [number = ""] = event.key.slice(event.outer ? event.outer.length + 1 : 0).split(" ")
    return { number, round: event.name, opens: event }
  }
  const [place, round] = ["place", "round"].map((name) => fieldOf(event.request.json, name))
  return place ? { number: `${place}`, round: typeof round === "string" ? round : undefined, effect: event } : []
}

/** For a row in which nothing more happened. */
const nameOfRow = ({ request }: EffectView, outer: string | undefined): string => {
  const cells = fieldOf(fieldOf(request.json, "row"), "cells")
  const text = fieldOf(isList(cells) ? cells[0] : undefined, "text") ?? ""
  return `${outer ? `${outer}, ` : ""}row ${collapse(`${text}`).slice(0, 60)}`
}

const isStop = (status: Status): boolean => status === "failed" || status === "interrupted" || status === "running"

const groupBy = <A>(items: ReadonlyArray<A>, keyOf: (item: A) => string): ReadonlyMap<string, ReadonlyArray<A>> => {
  const groups = new Map<string, Array<A>>()
  for (const item of items) {
    const key = keyOf(item)
    if (!groups.get(key)?.push(item)) groups.set(key, [item])
  }
  return groups
}

class Layout {
  private readonly blocks: ReadonlyMap<string, ReadonlyArray<OpView>>
  private readonly byNumber: ReadonlyMap<string, OpView>
  private readonly warnings: ReadonlyMap<string, ReadonlyArray<DiagnosticData>>
  private readonly earlier: ReadonlyMap<string, ReadonlyArray<JournaledRound>>
  /** When the last part ended. One without calls stands there. */
  private now = 0

  constructor(
    ops: ReadonlyArray<OpView>,
    private readonly course: Course,
  ) {
    this.blocks = groupBy(ops, ({ number }) => parentOf(number))
    this.byNumber = new Map(ops.map((op) => [op.number, op]))
    this.warnings = groupBy(course.warnings, ({ op, nested, round }) => `${nested ?? op} ${round}`)
    this.earlier = groupBy(course.earlier, ({ outer }) => outer ?? "")
  }

  opsIn(number: string): ReadonlyArray<OpView> {
    return this.blocks.get(number) ?? []
  }

  block(ops: ReadonlyArray<OpView>, all: ReadonlyArray<Happening>, scope: Scope): ReadonlyArray<PartView> {
    const levels = ops[0]?.number.split(".").length
    const byOp = groupBy(all, ({ number }) => number.split(".", levels).join("."))
    const last = ops.findLastIndex(({ number }) => byOp.has(number))
    return ops.flatMap((op, index) =>
      this.op(op, byOp.get(op.number) ?? [], { ...scope, isOver: scope.isOver || index < last }),
    )
  }

  private blank(title: string, status: Status, { depth, round }: Scope, note?: string): PartView {
    return { title, status, depth, round, note, from: this.now, to: this.now, warnings: [], effects: [] }
  }

  private unrun({ number, title }: OpView, status: Status, scope: Scope, note?: string): PartView {
    return { ...this.blank(title, status, scope, note), op: number }
  }

  /** A part with those inside it, which it spans and whose stop is its own. */
  private around(part: PartView, effects: ReadonlyArray<EffectView>, inside: ReadonlyArray<PartView>): Array<PartView> {
    const spans = [...effects, ...inside.filter(({ status }) => status !== "unreached" && status !== "skipped")]
    const from = spans.reduce((least, span) => Math.min(least, span.from), spans[0]?.from ?? part.from)
    this.now = spans.reduce((most, span) => Math.max(most, span.to), from)
    const status = inside.find((each) => isStop(each.status))?.status ?? part.status
    const committed = [...effects, ...inside].some((each) => each.committed)
    return [{ ...part, status, from, to: this.now, effects, committed }, ...inside]
  }

  private op(op: OpView, all: ReadonlyArray<Happening>, scope: Scope): ReadonlyArray<PartView> {
    const { number, repeats, cases, fields } = op
    const earlier = repeats ? this.earlierOf(number, all, scope) : []
    if (all.length === 0 && !scope.isOver) return [this.unrun(op, "unreached", scope)]
    if (all.length === 0 && earlier.length === 0) {
      const idle = repeats === "item" ? "It had nothing to do." : undefined
      const note = idle ?? (fields.when === undefined ? undefined : "Its when was false.")
      return note ? [this.unrun(op, "skipped", scope, note)] : []
    }
    const { failure } = all.find((each) => each.failure && each.number === number) ?? {}
    const head = this.unrun(op, "succeeded", scope)
    const inner = { ...scope, depth: scope.depth + 1, isOver: scope.isOver || failure !== undefined }
    const { effects, rounds } = this.split(op, all, scope)
    const inside = cases ? this.cases(op, effects[0], all, inner) : [...earlier, ...this.rounds(op, rounds, inner)]
    const last = effects.at(-1)
    const abstained = fieldOf(last?.output?.json, "abstained")
    // An op that failed and did not stop its step is an optional one.
    const isExcused = last?.status === "failed" && (scope.isOver || !this.course.diagnostic)
    const part: PartView = {
      ...head,
      status: failure ? "failed" : isExcused ? "skipped" : (last?.status ?? "succeeded"),
      abstained: last?.output && (isList(abstained) ? abstained.map(Number) : []),
      diagnostic: failure ?? last?.diagnostic,
      warnings: this.warnings.get(`${number} ${scope.round}`) ?? [],
    }
    return this.around(part, effects, inside)
  }

  private cases(
    { number, cases = [] }: OpView,
    choice: EffectView | undefined,
    all: ReadonlyArray<Happening>,
    scope: Scope,
  ): ReadonlyArray<PartView> {
    const showing = fieldOf(choice?.output?.json, "showing")
    if (!isList(showing) || showing.length !== 1) return []
    const inner = { ...scope, depth: scope.depth + 1 }
    return cases.flatMap((name, index) => {
      const ops = this.opsIn(number).filter((op) => op.case === name)
      if (index === showing[0])
        return this.around(this.blank(`case ${name}`, "succeeded", scope), [], this.block(ops, all, inner))
      // In a loop, they would fill every round.
      const untaken = scope.round ? [] : ops.map((op) => this.unrun(op, "skipped", inner, "Its case was not taken."))
      return [this.blank(`case ${name}`, "skipped", scope, "Another case showed."), ...untaken]
    })
  }

  private earlierOf(number: string, all: ReadonlyArray<Happening>, scope: Scope): ReadonlyArray<PartView> {
    if (all.length === 0 && !scope.isOver) return []
    const start = `${scope.key ? `${scope.key} ` : ""}${number} `
    // The rounds inside one that has no entry of its own cannot be told from each other.
    const rounds = scope.round && !scope.key ? [] : (this.earlier.get(scope.key ?? "") ?? [])
    return rounds
      .filter(({ key }) => key.startsWith(start))
      .map((round) => this.header(round.name, "skipped", round, { ...scope, depth: scope.depth + 1 }))
  }

  private header(name: string, status: Status, journaled: JournaledRound | undefined, scope: Scope): PartView {
    const title = name.slice(scope.round ? scope.round.length + 2 : 0)
    const part = this.blank(title, status, { ...scope, round: name }, journaled?.note)
    return { ...part, isRound: true, output: journaled?.output }
  }

  /** The name of a loop's round, from that of something which may have happened in further loops inside it. */
  private nameIn(loop: string, { number, round = "", opens }: Happening, current: Round | undefined): string {
    let deeper = 0
    for (let at = opens ? number : parentOf(number); at.length > loop.length; at = parentOf(at))
      if (this.byNumber.get(at)?.repeats) deeper++
    if (deeper === 0) return round
    const isWithin = current && round.startsWith(`${current.name}, `)
    // A list has calls before its rounds, so only those of a forEach can come unannounced.
    return isWithin ? current.name : round.replace(new RegExp(`(, item \\d+){${deeper}}$`), "")
  }

  /** An op's own effects, and the rounds of a loop. */
  private split(
    { number, repeats }: OpView,
    all: ReadonlyArray<Happening>,
    scope: Scope,
  ): { effects: ReadonlyArray<EffectView>; rounds: ReadonlyArray<Round> } {
    const effects: Array<EffectView> = []
    const rounds: Array<Round> = []
    let current: Round | undefined
    /** On the way to the next row. */
    let way: Array<EffectView> | undefined
    for (const happening of all) {
      const { effect, opens } = happening
      if (happening.number !== number || opens) {
        if (!repeats) continue
        const name = this.nameIn(number, happening, current)
        if (!current || (repeats === "item" && name !== current.name)) {
          current = { name, own: [], inner: [] }
          rounds.push(current)
        }
        current.name = name
        if (happening.number === number) current.journaled = opens
        else current.inner.push(happening)
      } else if (effect && actionOf(effect) === "leaveRow") {
        current?.own.push(effect)
        current = undefined
      } else if (effect) {
        if (actionOf(effect) === "enterRow") way ??= []
        const owner = way ?? effects
        owner.push(effect)
        if (actionOf(effect) !== "enterRow" || !fieldOf(effect.output?.json, "isThere")) continue
        current = { name: nameOfRow(effect, scope.round), own: way ?? [], inner: [] }
        rounds.push(current)
        way = []
      }
    }
    return { effects: [...effects, ...(way ?? [])], rounds }
  }

  private rounds({ number }: OpView, rounds: ReadonlyArray<Round>, scope: Scope): ReadonlyArray<PartView> {
    return rounds.flatMap(({ name, journaled, own, inner }, index) => {
      const last = own.at(-1)
      const isOver = scope.isOver || index < rounds.length - 1 || actionOf(last) === "leaveRow"
      const inside = { depth: scope.depth + 1, round: name, key: journaled?.key, isOver }
      const status = last && isStop(last.status) ? last.status : isOver ? "succeeded" : this.course.status
      const header = this.header(name, status, journaled, scope)
      return this.around(header, own, this.block(this.opsIn(number), inner, inside))
    })
  }
}

/** The parts of an attempt at a Recording's Tool: each op, and under it its cases or rounds with theirs. */
export const opParts = (ops: ReadonlyArray<OpView>, course: Course): ReadonlyArray<PartView> => {
  const { events, status, diagnostic: failure } = course
  const happenings = events.flatMap(happeningOf)
  // A login's failure has the numbers of its own ops.
  if (failure?.op && failure.step === course.path)
    happenings.push({ number: failure.nested ?? `${failure.op}`, round: failure.round, failure })
  const layout = new Layout(ops, course)
  return layout.block(layout.opsIn(""), happenings, { depth: 0, isOver: status === "succeeded" })
}
