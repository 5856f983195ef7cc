import {
  type Done,
  type Operation,
  runsAsWritten,
  type Sighting as Seen,
  type Side,
} from "../../../packages-std/browser/authoring.js"
import type { DiagnosticData } from "../../core/domain/Diagnostic.js"
import { type Json, mapValues } from "../../core/domain/Json.js"
import { variableFor } from "../../core/domain/Secret.js"
import { partsOf, type Target } from "../../core/domain/Target.js"
import type { ChosenFile, Sighting } from "../../page/capture/Protocol.js"
import { unused } from "./Names.js"
import { type Deed, elementOf, isText, type Step, type TextStep } from "./Step.js"
import type { Timeline } from "./Timeline.js"
import { input, type Known, Wording } from "./Wording.js"

export interface Setting extends Known {
  /** The first address, as the author wrote it. */
  readonly start: string
  readonly findUpload: (file: ChosenFile) => string | undefined
}

/** The ops for what has been done so far, each with what a driver would have seen of it. No secret gets past here. */
export class Transcript {
  readonly ops: Array<Operation> = []
  readonly seen = new Map<number, Done>()
  readonly output: Record<string, Json> = {}
  readonly warnings: Array<DiagnosticData> = []
  readonly wording: Wording
  private readonly seeds = new Set<string>()
  private readonly readNames: ReadonlyArray<string>

  constructor(
    private readonly timeline: Timeline,
    private readonly setting: Setting,
  ) {
    const steps = timeline.tidied
    this.wording = new Wording(setting, steps.filter(isText), timeline.typed, timeline.promptedPasswords)
    this.readNames = steps.flatMap(({ deed }) => (deed.op === "extract" ? deed.operation.as : []))
    for (const step of steps) this.transcribe(step)
  }

  /** The secret inputs that the ops use. */
  get secrets(): ReadonlyArray<string> {
    return [...this.seeds, ...this.secretsIn(this.ops)]
  }

  private secretsIn(value: unknown): ReadonlyArray<string> {
    const text = JSON.stringify(value)
    return [...this.seeds, ...this.wording.secrets].filter((name) => text.includes(input(name)))
  }

  private warn(warning: DiagnosticData): void {
    this.warnings.push({ ...warning, op: this.ops.length + 1 })
  }

  /** For a target that runs as written. Of any other, the choice of locators warns. */
  private warnOfPlace(what: string, target: Target | undefined): void {
    if (!target || !partsOf(target).some(({ css }) => css?.includes(":nth-of-type("))) return
    this.warn({
      code: "record.locator_structural",
      message: `nothing identifies ${what} but its place, so Runs may stop after a change of layout.`,
      hint: "Export the ops, give it a target that does not count elements, and record them.",
    })
  }

  private frameOf(document = ""): Seen | undefined {
    const outer = this.timeline.frames.get(document)
    return outer && this.place(outer.on, outer.document)
  }

  /** With its frames, and by a target that gives no secret away. */
  private place({ targets, evidence }: Sighting, document: string | undefined, side: Side = "target"): Seen {
    const { value: scrub } = this.wording.scrubber
    const isClean = (target: unknown): boolean => JSON.stringify(scrub(target)) === JSON.stringify(target)
    const target = targets.find(isClean) ?? scrub(targets[0] ?? {})
    const frame = this.frameOf(document)
    return {
      side,
      target: frame ? { ...target, frame: frame.target } : target,
      evidence: { ...scrub(evidence), frame: frame?.evidence },
    }
  }

  /** `step` is left out for an op that only prepares one. */
  private push(operation: Operation, sightings: ReadonlyArray<Seen>, step?: Step, origin = step?.origin): void {
    const { dialog, numbers = [], opens, status, timeout, proof } = step ?? {}
    const answer =
      typeof dialog === "object"
        ? { text: this.wording.example(dialog.text) ?? this.wording.plain(dialog.text) }
        : dialog
    const observed = {
      numbers,
      proof: this.wording.scrubber.value(proof ?? {}),
      element: elementOf(step),
      opensPage: opens !== undefined && operation.op !== "download",
      origin: this.secretsIn(operation).length > 0 ? origin : undefined,
      status,
    }
    for (const { target } of sightings) if (runsAsWritten(target)) this.warnOfPlace("this element", target)
    this.seen.set(this.ops.length, { sightings, observed })
    this.ops.push({ ...operation, dialog: answer, timeout })
  }

  private approach(on: Sighting, { document }: Step): Seen {
    for (let count = 0; count < (on.scrolls ?? 0) && !this.timeline.frames.has(document ?? ""); count++)
      this.push({ op: "scroll" }, [])
    for (const opener of on.hovers ?? []) {
      const seen = this.place(opener, document)
      this.push({ op: "hover", target: seen.target }, [seen])
    }
    return this.place(on, document)
  }

  private fileName({ file = "" }: Step): string {
    const as = unused("file", [...this.readNames, ...Object.keys(this.output)])
    this.output[as] = { name: this.wording.scrubber.text(file) }
    return as
  }

  private write(step: TextStep, seen: Seen): void {
    const { needsKeys, isHeeded, before, keys } = step.deed
    const { target } = seen
    const seed = this.wording.seedOf(step)
    if (seed) {
      this.seeds.add(seed)
      if (!(seed in this.setting.secrets)) {
        this.warn({
          code: "record.totp_assumed",
          message: `a one-time code is good only once, so Runs will make their own from the secret "${seed}".`,
          hint: `Set ${variableFor(seed)} to the authenticator's seed. For a code that comes by mail or SMS, use browserflow login.`,
        })
      }
      this.push({ op: "fill", target, totp: input(seed) }, [seen], step)
      return
    }
    const byKeys = needsKeys === true || (needsKeys === "ifHeeded" && (isHeeded || step.hasSentRequest))
    if (step.deed.value === "" && keys) step.proof = { isTaken: true }
    const parts = this.wording.typed(step, keys !== undefined || needsKeys === true)
    // Typing adds to what is there.
    const values = byKeys && /[\p{L}\p{N}]/u.test(before) && parts[0] !== "" ? ["", ...parts] : parts
    for (const [index, value] of values.entries()) {
      const op = value === "" || (index === 0 && !byKeys) ? "fill" : "type"
      this.push({ op, target, value }, [seen], index === values.length - 1 ? step : undefined, step.origin)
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
    step: Step,
    deed: Exclude<Deed, { readonly op: "text" }>,
    [on, to]: ReadonlyArray<Seen>,
  ): Operation {
    const { wording } = this
    const { target = {} } = on ?? {}
    const oneOrAll = (texts: ReadonlyArray<string>): string | ReadonlyArray<string> =>
      texts.length === 1 ? `${texts}` : texts
    switch (deed.op) {
      case "navigate": {
        const { start } = this.setting
        const url = this.ops.length === 0 && start.includes("${{") ? start : wording.address(deed.url)
        return step.file === undefined ? { op: "navigate", url } : { op: "download", url, as: this.fileName(step) }
      }
      case "close":
        return { op: "close" }
      case "click": {
        const { button, count, modifiers } = deed
        if (step.file !== undefined) return { op: "download", target, as: this.fileName(step) }
        return { op: "click", target, button, count, modifiers }
      }
      case "check":
        return { op: "check", target, checked: deed.checked ? undefined : false }
      case "press":
        return { op: "press", key: deed.key, target: on?.target }
      case "drag":
        return { op: "drag", target, to: to?.target ?? {} }
      case "select": {
        const values = deed.options.map(
          ({ label, value, hasTwin }) =>
            wording.example(label, value) ?? wording.plain(hasTwin || !label ? value : label),
        )
        return { op: "select", target, value: oneOrAll(values) }
      }
      case "upload":
        return { op: "upload", target, files: oneOrAll(deed.files.map((file) => this.pathOf(file))) }
      case "extract": {
        const { operation, next, value } = deed
        this.output[operation.as] = wording.scrubber.value(value)
        for (const [name, field] of Object.entries(operation.fields ?? {}))
          this.warnOfPlace(`the field "${name}"`, field.target)
        return {
          op: "extract",
          ...operation,
          fields:
            operation.fields &&
            mapValues(operation.fields, (field) => ({ ...field, target: wording.scrubber.value(field.target) })),
          target: on?.target,
          each: operation.each && { ...operation.each, frame: this.frameOf(step.document)?.target },
          next: typeof next === "object" ? this.place(next.on, next.document).target : next,
        }
      }
    }
  }

  private transcribe(step: Step): void {
    const { deed, document } = step
    const seen = [
      ...("on" in deed && deed.on ? [this.approach(deed.on, step)] : []),
      ...(deed.op === "drag" ? [this.place(deed.to, document, "to")] : []),
    ]
    if (deed.op !== "text") this.push(this.operationOf(step, deed, seen), seen, step)
    else if (seen[0]) this.write({ ...step, deed }, seen[0])
  }
}
