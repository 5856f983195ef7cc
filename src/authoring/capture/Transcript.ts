import {
  type Done,
  namesIn,
  type Operation,
  runsAsWritten,
  type Sighting as Seen,
  traitsOf,
} from "../../../packages-std/browser/authoring.js"
import type { DiagnosticData } from "../../core/domain/Diagnostic.js"
import { type Json, mapTexts, mapValues } from "../../core/domain/Json.js"
import { variableFor } from "../../core/domain/Secret.js"
import { partsOf, type Target } from "../../core/domain/Target.js"
import type { ChosenFile, Sighting } from "../../page/capture/Protocol.js"
import { Conditions, conditionOn } from "./Conditions.js"
import { insertionIn } from "./Insertion.js"
import type { Around } from "./Kept.js"
import {
  elementOf,
  enteredBy,
  type Intent,
  isText,
  type Marking,
  type Move,
  sightingOf,
  type TextMove,
  type Whereabouts,
} from "./Move.js"
import { withNamed } from "./Named.js"
import { unused } from "./Names.js"
import { leadsToList, type Round } from "./Round.js"
import { goesToShownRow, warningsOf } from "./RowChecks.js"
import { fieldsOf, forAnyRow } from "./RowWording.js"
import type { Timeline } from "./Timeline.js"
import { input, type Known, Wording } from "./Wording.js"

export interface Setting extends Known {
  /** The first address, as the author wrote it. */
  readonly start?: string | undefined
  /** The ops of a Recording that is gone on with, and what those before have read. */
  readonly kept?: (Around & { readonly output: Readonly<Record<string, Json>> }) | undefined
  readonly findUpload: (file: ChosenFile) => string | undefined
}

/** The ops for what has been done so far, each with what a driver would have seen of it. No secret gets past here. */
export class Transcript {
  readonly ops: Array<Operation> = []
  readonly done: Array<Done> = []
  readonly output: Record<string, Json> = {}
  readonly warnings: Array<DiagnosticData> = []
  readonly wording: Wording
  /** Why what was shown on a row would not hold for the others. */
  readonly faults = new Map<Round["list"], DiagnosticData>()
  /** The inputs that may be empty. */
  readonly optional: ReadonlyArray<string>
  readonly offer: Conditions["offer"]
  /** By each op's number among all, kept and new: the moves that it stands for, or that it only leads up to. */
  readonly origins = new Map<string, { readonly moves: Array<Move>; readonly isApproach: boolean }>()
  /** The row that is being gone through: its round, and the `do` of its list. */
  private inner: { readonly round: Round; readonly ops: Array<Operation> } | undefined
  /** How many boxes and switches the person has set. */
  private readonly boxes: number
  private readonly seeds = new Set<string>()
  /** How many kept ops come before these. */
  private readonly offset: number

  private readonly setting: Setting

  constructor(
    private readonly timeline: Timeline,
    given: Setting,
  ) {
    const setting = { ...given, examples: { ...given.examples, ...Object.fromEntries(timeline.named) } }
    const moves = timeline.tidied
    this.setting = setting
    this.offset = timeline.kept.before.length
    this.wording = new Wording(setting, moves.filter(isText), timeline.typed, timeline.promptedPasswords)
    this.boxes = moves.filter(({ intent }) => intent.op === "check" && intent.names).length
    const written = new Map(moves.map((move) => [move, this.transcribe(move)]))
    // For what is worded later, as a kept list's `empty` is.
    this.wording.withheld = timeline.withheldFrom(undefined)
    const inputsOf = (move: Move): ReadonlyArray<string> => {
      const names = namesIn(
        written.get(move)?.map(({ block, index }) => ({ ...block[index], do: undefined, when: undefined })),
      )
      return Object.keys(setting.examples).filter(
        (name) => names.includes(`input.${name}`) && !this.wording.secrets.includes(name),
      )
    }
    const conditions = new Conditions(moves, inputsOf, timeline.isCommit)
    const { all } = conditions
    this.offer = conditions.offer
    this.optional = [...new Set(all.values())]
    for (const [move, places] of written) {
      const name = all.get(move)
      const options = { ...(name && { when: conditionOn(name) }), ...(move.isOptional && { optional: true }) }
      for (const { block, index } of places) {
        const operation = block[index]
        // What has been scrolled into the page may be needed by a later op too.
        if (operation && operation.op !== "scroll") block[index] = { ...operation, ...options }
      }
    }
  }

  /** Where the next op will stand, after so many others. */
  private placeAfter(offset: number): { readonly op: number; readonly nested?: string } {
    const length = offset + this.ops.length
    return this.inner ? { op: length, nested: `${length}.${this.inner.ops.length + 1}` } : { op: length + 1 }
  }

  /** The secret inputs that the ops use. */
  get secrets(): ReadonlyArray<string> {
    return this.secretsIn(this.ops)
  }

  /** The inputs that were named on the toolbar and that the ops use, with their examples. */
  get inputs(): Readonly<Record<string, string>> {
    const used = namesIn([this.timeline.kept.before, this.ops, this.timeline.kept.after])
    return Object.fromEntries(
      [...this.timeline.named].filter(
        ([name]) => used.includes(`input.${name}`) && !this.wording.secrets.includes(name),
      ),
    )
  }

  private secretsIn(value: unknown): ReadonlyArray<string> {
    const text = JSON.stringify(value)
    return [...this.seeds, ...this.wording.secrets].filter((name) => text.includes(input(name)))
  }

  private warn(warning: DiagnosticData): void {
    this.warnings.push({ ...warning, ...this.placeAfter(this.offset) })
  }

  /** For a target that runs as written. Of any other, the choice of locators warns. */
  private warnOfPosition(what: string, target: Target | undefined): void {
    if (!target || !partsOf(target).some(({ css }) => css?.includes(":nth-of-type("))) return
    this.warn({
      code: "record.locator_structural",
      message: `nothing identifies ${what} but its place, so Runs may stop after a change of layout.`,
      hint: "Export the ops, give it a target that does not count elements, and record them.",
    })
  }

  private frameOf(document = ""): Seen | undefined {
    const outer = this.timeline.frames.get(document)
    return outer && this.locate(outer.on, outer.document)
  }

  /** With its frames, and by a target that gives no secret away. */
  private locate(sighting: Sighting, document: string | undefined, side: Seen["side"] = "target"): Seen {
    const round = this.inner?.round
    const named = withNamed(sighting, this.timeline.named, this.wording.withheld)
    const { targets, evidence } = round ? forAnyRow(named, round) : named
    const { value: scrub } = this.wording.scrubber
    const isClean = (target: unknown): boolean => JSON.stringify(scrub(target)) === JSON.stringify(target)
    const target = targets.find(isClean) ?? scrub(targets[0] ?? {})
    // The row has the frame of its list.
    const frame = round?.isOwn(sighting.inRow) ? undefined : this.frameOf(document)
    return {
      side,
      target: frame ? { ...target, frame: frame.target } : target,
      evidence: { ...scrub(evidence), frame: frame?.evidence },
    }
  }

  /** `move` is left out for an op that only prepares one. */
  private push(operation: Operation, sightings: ReadonlyArray<Seen>, move?: Move, origin = move?.origin): void {
    const { dialog, numbers = [], opens, status, timeout, proof } = move ?? {}
    const answer =
      typeof dialog === "object"
        ? { text: this.wording.example(dialog.text) ?? this.wording.plain(dialog.text) }
        : dialog
    const { round, ops = this.ops } = this.inner ?? {}
    const on = sightingOf(move)
    const observed = {
      numbers,
      proof: this.wording.scrubber.value({
        ...proof,
        ...(move?.isOptional && move.face),
        pagedBy: round?.isOwn(on?.inRow) ? undefined : on?.pagedBy,
      }),
      element: elementOf(move),
      opensPage: opens !== undefined && operation.op !== "download",
      origin: this.secretsIn(operation).length > 0 ? origin : undefined,
      status,
      values: round && [...this.timeline.textsOutsideRounds, ...round.blanks, ...round.moves.flatMap(enteredBy)],
    }
    for (const { target } of sightings) if (round || runsAsWritten(target)) this.warnOfPosition("this element", target)
    const { op, nested = `${op}` } = this.placeAfter(0)
    this.done.push({
      number: nested,
      sightings,
      observed,
      values: round && { input: {}, output: {}, row: round.values },
    })
    ops.push({ ...operation, dialog: answer, timeout })
  }

  private approach(on: Sighting, { document, skips = [] }: Move): Seen {
    // A Run brings each row into the page by itself.
    const scrolls = this.inner?.round.isOwn(on.inRow) || skips.includes("scroll") ? 0 : (on.scrolls ?? 0)
    for (let count = 0; count < scrolls && !this.timeline.frames.has(document ?? ""); count++)
      this.push({ op: "scroll" }, [])
    for (const opener of skips.includes("hover") ? [] : (on.hovers ?? [])) {
      const seen = this.locate(opener, document)
      this.push({ op: "hover", target: seen.target }, [seen])
    }
    return this.locate(on, document)
  }

  private fileName({ file = "" }: Move): string {
    const as = unused("file", [...this.timeline.outputs, ...Object.keys(this.output)])
    this.output[as] = { name: this.wording.scrubber.text(file) }
    return as
  }

  private write(move: TextMove, seen: Seen): void {
    const { needsKeys, isHeeded, before, keys } = move.intent
    const { target } = seen
    const seed = this.wording.seedOf(move)
    if (seed) {
      this.seeds.add(seed)
      if (!(seed in this.setting.secrets)) {
        this.warn({
          code: "record.totp_assumed",
          message: `a one-time code is good only once, so Runs will make their own from the secret "${seed}".`,
          hint: `Set ${variableFor(seed)} to the authenticator's seed. For a code that comes by mail or SMS, use browserflow login.`,
        })
      }
      this.push({ op: "fill", target, totp: input(seed) }, [seen], move)
      return
    }
    const examples = Object.values(this.setting.examples)
    const insertion = move.intent.isAddition ? insertionIn(before, move.intent.value, examples) : undefined
    const { text: value = "", ...place } = insertion ?? {}
    // Words beside it that hold a secret cannot be written down, nor can several parts keep one place.
    const words = JSON.stringify(place)
    if (insertion && (words === "{}" || (this.wording.scrubber.text(words) === words && !value.includes("${{")))) {
      for (const [index, part] of this.wording.typed({ ...move, intent: { ...move.intent, value } }, false).entries())
        this.push({ op: "type", target, value: part, ...place }, [seen], index === 0 ? move : undefined, move.origin)
      return
    }
    const byKeys = needsKeys === true || (needsKeys === "ifHeeded" && (isHeeded || move.hasSentRequest))
    if (move.intent.value === "" && keys) move.proof = { isTaken: true }
    const parts = this.wording.typed(move, keys !== undefined || needsKeys === true)
    // Typing adds to what is there.
    const values = byKeys && /[\p{L}\p{N}]/u.test(before) && parts[0] !== "" ? ["", ...parts] : parts
    for (const [index, value] of values.entries()) {
      const op = value === "" || (index === 0 && !byKeys) ? "fill" : "type"
      this.push({ op, target, value }, [seen], index === values.length - 1 ? move : undefined, move.origin)
    }
  }

  private pathOf(file: ChosenFile): string {
    const found = this.setting.findUpload(file)
    const path = this.wording.example(found) ?? this.wording.plain(found ?? `uploads/${file.name}`)
    if (found === undefined) {
      this.warn({
        code: "record.upload_outside",
        message: `the file that was uploaded is not in the workspace, and a Run may upload no other. It will take ${path}.`,
        hint: "Copy the file there.",
      })
    }
    return path
  }

  private operationOf(
    move: Move,
    intent: Exclude<Intent, { readonly op: "text" | "mark" | "enterRow" | "leaveRow" }>,
    [on, to]: ReadonlyArray<Seen>,
  ): Operation {
    const { wording } = this
    const { target = {} } = on ?? {}
    const oneOrAll = (texts: ReadonlyArray<string>): string | ReadonlyArray<string> =>
      texts.length === 1 ? `${texts}` : texts
    switch (intent.op) {
      case "navigate": {
        const { start } = this.setting
        const url = intent.isStart && start?.includes("${{") ? start : wording.address(intent.url)
        if (this.inner && goesToShownRow(move, url, this.inner.round))
          this.fault("That address is this row's alone. Undo it, and go by the page's links")
        return move.file === undefined ? { op: "navigate", url } : { op: "download", url, as: this.fileName(move) }
      }
      case "close":
        return { op: "close" }
      case "click": {
        const { button, count, modifiers } = intent
        if (move.file !== undefined) return { op: "download", target, as: this.fileName(move) }
        return { op: "click", target, button, count, modifiers }
      }
      case "check": {
        const value = intent.names && wording.answer(intent.checked, intent.names, this.boxes === 1)
        return value
          ? { op: "fill", target, value }
          : { op: "check", target, checked: intent.checked ? undefined : false }
      }
      case "set": {
        move.proof = { control: intent.control }
        const values = intent.values.map((example) => wording.example(example) ?? wording.plain(example))
        return intent.by === "fill"
          ? { op: "fill", target, value: `${values}` }
          : { op: "select", target, value: oneOrAll(values) }
      }
      case "press":
        return { op: "press", key: intent.key, target: on?.target }
      case "drag":
        return { op: "drag", target, to: to?.target ?? {} }
      case "select": {
        const values = intent.options.map(
          ({ label, value, hasTwin }) =>
            wording.example(label, value) ?? wording.plain(hasTwin || !label ? value : label),
        )
        return { op: "select", target, value: oneOrAll(values) }
      }
      case "upload":
        return { op: "upload", target, files: oneOrAll(intent.files.map((file) => this.pathOf(file))) }
      case "extract": {
        const { operation, next, value, inRow } = intent
        const inner = this.inner?.round.isOwn(inRow) ? inRow?.target : undefined
        const placed = (matches: Target | undefined): Target | undefined =>
          matches && (inner ?? { ...matches, frame: this.frameOf(move.document)?.target })
        this.output[operation.as] = wording.scrubber.value(value)
        for (const [name, field] of Object.entries(operation.fields ?? {}))
          this.warnOfPosition(`the field "${name}"`, field.target)
        return {
          op: "extract",
          ...operation,
          fields:
            operation.fields &&
            mapValues(operation.fields, (field) => ({ ...field, target: wording.scrubber.value(field.target) })),
          target: on?.target ?? placed(operation.target),
          each: placed(operation.each),
          next: typeof next === "object" ? this.locate(next.on, next.document).target : next,
        }
      }
    }
  }

  targetOf({ target }: Marking, { document }: Whereabouts): Target {
    const { wording } = this
    const worded = mapTexts(target, (text, path) =>
      /^(text|hasText)$/.test(`${path.at(-1)}`) ? wording.shown(text) : wording.scrubber.text(text),
    )
    return { ...worded, frame: this.frameOf(document)?.target }
  }

  /** Among all the ops, kept and new. */
  private numberAt(index: number): string {
    return this.inner ? `${this.offset + this.ops.length}.${index + 1}` : `${this.offset + index + 1}`
  }

  /** `empty` goes to the last list, and `expect` to the last op if that leads somewhere. */
  private mark(move: Move, marking: Marking): void {
    const { meaning, isRejection, isOld } = marking
    const target = this.targetOf(marking, move)
    const block = this.inner?.ops ?? this.ops
    const index = meaning === "empty" ? block.findLastIndex((each) => traitsOf(each).list) : block.length - 1
    const owner = block[index]
    const leadsOn = owner && /^(click|press|navigate)$/.test(owner.op) && !owner.expect && !isOld
    if (owner && (meaning === "empty" || (meaning === "expect" && leadsOn))) {
      block[index] = { ...owner, [meaning]: target }
      this.origins.get(this.numberAt(index))?.moves.push(move)
    } else if (meaning === "failIf") this.push({ op: "failIf", target, rejected: isRejection || undefined }, [], move)
    else if (meaning === "expect") this.push({ op: "waitFor", target }, [], move)
  }

  /** What follows goes into the `do` of the list that was just read. */
  private enter(round: Round): void {
    const list = this.ops.at(-1)
    if (list?.op !== "extract" || !round.cells) return
    this.inner = { round, ops: [] }
    this.ops[this.ops.length - 1] = { ...list, key: round.key, do: this.inner.ops }
    if (round.commits && round.key === undefined)
      this.fault("No field tells the rows apart, and a commit needs one. Cancel, and read the list again")
    if (round.hasOtherRow) this.fault("That was another row, and one is enough. Undo it")
  }

  private fault(message: string): void {
    const list = this.inner?.round.list
    if (list && !this.faults.has(list))
      this.faults.set(list, { code: "record.invalid", message, ...this.placeAfter(this.offset) })
  }

  /** Gives the places of the ops that it has added. */
  private transcribe(move: Move): ReadonlyArray<{ readonly block: Array<Operation>; readonly index: number }> {
    const { intent, round } = move
    // A list stands for all that is done in its rows too.
    if ((round && (this.inner || intent.op === "enterRow")) || (this.inner && intent.op === "leaveRow"))
      this.origins.get(`${this.offset + this.ops.length}`)?.moves.push(move)
    if (intent.op === "leaveRow") this.inner = undefined
    if (intent.op === "enterRow" && round) this.enter(round)
    const { inner } = this
    const block = inner?.ops ?? this.ops
    const { length } = block
    this.wording.row = inner && !leadsToList(move, inner.round.list) ? fieldsOf(inner.round) : []
    this.wording.withheld = this.timeline.withheldFrom(move)
    for (const warning of inner ? warningsOf(move, inner.round) : []) this.warn(warning)
    if (intent.op === "mark") this.mark(move, intent)
    else if (intent.op !== "enterRow" && intent.op !== "leaveRow") this.addOps(move, intent)
    return block.slice(length).map(({ op }, later) => {
      const index = length + later
      this.origins.set(this.numberAt(index), { moves: [move], isApproach: op === "hover" || op === "scroll" })
      return { block, index }
    })
  }

  private addOps(move: Move, intent: Exclude<Intent, { readonly op: "mark" | "enterRow" | "leaveRow" }>): void {
    const { document } = move
    const seen = [
      ...("on" in intent && intent.on ? [this.approach(intent.on, move)] : []),
      ...(intent.op === "drag" ? [this.locate(intent.to, document, "to")] : []),
    ]
    if (intent.op !== "text") this.push(this.operationOf(move, intent, seen), seen, move)
    else if (seen[0]) this.write({ ...move, intent }, seen[0])
  }
}
