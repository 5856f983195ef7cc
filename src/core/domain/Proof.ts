import * as Schema from "effect/Schema"
import { TargetSchema } from "./TargetSchema.js"

/*
 * What recording saw an op lead to, and so what a Run must see before it goes on. Inputs, numbers, dates and ids are
 * blanks in it: `*` in an address, and `…` in a text.
 */

const { optional } = Schema
const Texts = Schema.Array(Schema.String)
const Flag = optional(Schema.Boolean)

/** Work that brought a value onto the page. */
export const Source = Schema.Struct({
  /** A `timer` and a `stream` came to an end. A `poll` and a `channel` (a socket, a worker, an open stream) went on. */
  by: Schema.Literal("request", "timer", "poll", "stream", "channel", "animation", "load"),
  /** The key of a request, a stream or a channel. */
  at: optional(Schema.String),
  /** The outline of the channel's message. */
  shape: optional(Schema.String),
  /** It answered an action, so what it gave before that does not count. */
  isAnswer: Flag,
  isJson: Flag,
})
export type Source = typeof Source.Type

/** How a commit ended. */
export const Confirmation = Schema.Struct({
  /** The keys of the requests and the socket messages that it sent. */
  writes: Texts,
  /** What showed that had not shown before. Most of these must show again. */
  shows: Texts,
  /** Where the page landed. It is left out where `shows` says in words that the thing was done. */
  at: optional(Schema.String),
  /** These words of failure came with this success, as did a field marked invalid, so here they mean nothing. */
  noise: optional(Texts),
  marksInvalid: Flag,
  /** The words that said that it was done were not taken back. */
  stays: Flag,
  /** With no such words: no message came; the form went or was emptied; a new heading had what was entered, as a record's own page has. */
  isQuiet: Flag,
  closes: Flag,
  namesEntry: Flag,
  /** A text with one of the inputs went, as a deleted row does. */
  removes: Flag,
  /** A script's write was redirected. */
  isDiverted: Flag,
  /** Its socket answered. */
  isAnswered: Flag,
})
export type Confirmation = typeof Confirmation.Type

export const Barrier = Schema.Literal("robot check", "waiting room", "sign-in page", "refusal")
export type Barrier = typeof Barrier.Type

export const ListEnd = Schema.Literal("disabled", "repeat", "blank")
export type ListEnd = typeof ListEnd.Type

/** What else a list's Next is known by, so that one with other words is not taken for the end. */
const Pager = Schema.Struct({
  id: optional(Schema.String),
  /** The parameter of its address that counts the pages, and its value on the second page where the first has none. */
  parameter: optional(Schema.String),
  second: optional(Schema.Number),
  /** The kind of place that it stood in, and the names of the other controls in such places on the first page. */
  place: optional(Schema.Struct({ css: Schema.String, others: Texts })),
})

/** How a list's field was found, where its own target goes by position. */
export const FieldProof = Schema.Struct({
  /** The same field by its column's header. */
  target: optional(TargetSchema),
  /** The kinds of element that an optional field was. */
  kinds: optional(Texts),
  /** What stood above it, in a grid that is not marked up as one. */
  heading: optional(Schema.String),
})
export type FieldProof = typeof FieldProof.Type

export const FileKind = Schema.Literal("file", "page", "markup", "json", "empty")
export type FileKind = typeof FileKind.Type

export const Proof = Schema.Struct({
  confirmation: optional(Confirmation),
  /** The sentences of the dialogs that it led to. */
  asks: optional(Texts),

  /** Its element stood in a list with a pager: the number of that among the page's pagers, from 1. */
  pagedBy: optional(Schema.Int),

  /** The kind of control that was set, where the page has built it itself. */
  control: optional(Schema.String),
  /** The field kept what was entered until the commit. */
  lasts: Flag,
  /** The page took the text out of the field, as one for tags does. */
  isTaken: Flag,
  /** The letters and digits that the page put around the text. */
  adds: optional(Schema.String),

  sources: optional(Schema.Array(Source)),
  /** The value came in steps, or never came to rest, or went away again. */
  pace: optional(Schema.Literal("gradual", "restless", "fleeting")),
  /** The landmarks and buttons of the page, where the op's own element does not tell it from another page. */
  marks: optional(Texts),
  /** What the page looked like, where that was meant. */
  barrier: optional(Barrier),

  /** What became of Next at the end of the list, where it did not simply go. */
  end: optional(ListEnd),
  /** The words around the figure that was the number of rows. */
  total: optional(Schema.String),
  pager: optional(Pager),
  fields: optional(Schema.Record({ key: Schema.String, value: FieldProof })),

  file: optional(FileKind),
  /** The markup of its page declared closed shadow roots. */
  hasClosedRoots: Flag,
})
export type Proof = typeof Proof.Type
