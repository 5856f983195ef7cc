import * as Schema from "effect/Schema"
import {
  commits,
  nodesOf,
  type RecordedElement,
  type RecordedOp,
  Recording,
  showOp,
  toTool,
  traitsOf,
} from "../../../packages-std/browser/authoring.js"
import { isObject, type Json, toJson } from "../../core/domain/Json.js"
import { showLocator } from "../../core/domain/Locator.js"
import { showTarget, type Target } from "../../core/domain/Target.js"
import { showConventions, showShape } from "../../core/tool/Shape.js"
import type { ElementView, OpView, RecordingView } from "./Views.js"

const elementView = (side: string, target: Target, recorded: RecordedElement | undefined): ElementView => {
  const { evidence, finder } = recorded ?? {}
  const locators = finder?.locators ?? []
  return {
    side,
    target: showTarget(target),
    locators: locators.map((locator) => ({ text: showLocator(locator), why: locator.why })),
    evidence: evidence && {
      tag: evidence.tag,
      role: evidence.role,
      clues: evidence.clues.map((clue) => ({ ...clue, chosen: locators.some(({ by }) => by === clue.by) })),
      row: evidence.row?.texts,
    },
  }
}

const opView = (operation: RecordedOp, number: string, inCase: string | undefined): OpView => {
  const { recorded, cases } = operation
  const { list, target = list?.each, to, repeats } = traitsOf(operation)
  const { target: _, to: __, ...learned } = recorded ?? {}
  const shownApart = ["op", "recorded", "target", "each", "commit", "do", "cases", to && "to"]
  return {
    number,
    case: inCase,
    cases: cases?.map(({ name }) => name),
    repeats,
    title: showOp(operation),
    commit: commits(operation),
    fields: Object.fromEntries(
      Object.entries({ ...operation, ...learned }).flatMap(([key, value]) =>
        shownApart.includes(key) ? [] : [[key, toJson(value)]],
      ),
    ),
    elements: [
      ...(target ? [elementView("target", target, recorded?.target)] : []),
      ...(to ? [elementView("to", to, recorded?.to)] : []),
      ...(cases ?? []).map(({ name, shows }) => elementView(`case ${name}`, shows, undefined)),
    ],
  }
}

const opViews = (ops: ReadonlyArray<RecordedOp>): ReadonlyArray<OpView> => {
  const nodes = nodesOf(ops)
  const cases = nodes.flatMap(({ operation }) => operation.cases ?? [])
  const caseOf = new Map(cases.flatMap(({ name, do: inner }) => inner.map((each) => [each, name] as const)))
  return nodes.map(({ operation, number }) => opView(operation, number, caseOf.get(operation)))
}

/** A login is shown by what names it, since it may hold a whole Recording. */
const showSetting = (value: Json): string => {
  if (!isObject(value)) return typeof value === "string" ? value : JSON.stringify(value)
  return Object.values(value)
    .filter((item) => typeof item === "string")
    .join(", ")
}

export const recordingView = (recording: Recording, version: string): RecordingView => {
  const { format: _, inputs: __, name, task, page, requests, ops, ...others } = recording
  const { contract } = toTool(recording, version).implementation
  const conventions = showConventions(contract.input).join("\n")
  const lists = Object.entries(requests).filter(([, keys]) => keys.length > 0)
  return {
    name,
    version,
    task,
    digest: contract.provenance.source_digest,
    facts: {
      input: showShape(contract.input),
      ...(conventions && { "input rules": conventions }),
      output: showShape(contract.output),
      needs: contract.capabilities.join(", "),
      page: `${page.locale}, ${page.timezone}, ${page.viewport.width}×${page.viewport.height}${page.userAgent ? `, ${page.userAgent}` : ""}`,
      ...Object.fromEntries(lists.map(([kind, keys]) => [`${kind} requests`, keys.join("\n")])),
      ...Object.fromEntries(Object.entries(others).map(([key, value]) => [key, showSetting(toJson(value))])),
    },
    ops: opViews(ops),
  }
}

const isRecording = Schema.is(Recording)

/** The Recordings among a Journal's sources, by ref. */
export const recordingsIn = (sources: ReadonlyMap<string, Json>): Record<string, RecordingView> =>
  Object.fromEntries(
    [...sources].flatMap(([ref, source]) => {
      try {
        return isRecording(source) ? [[ref, recordingView(source, ref.replace(/^.*@/, ""))]] : []
      } catch {
        // One that makes no Tool is shown as effects alone.
        return []
      }
    }),
  )
