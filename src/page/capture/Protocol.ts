import type { Modifier } from "../../core/capability/Browser.js"
import type { Evidence } from "../../core/domain/Evidence.js"
import type { FieldProof, Proof } from "../../core/domain/Proof.js"
import type { Target } from "../../core/domain/Target.js"
import type { Face } from "../outcome/Face.js"
import type { Provenance } from "../Protocol.js"

/* What a page that is being captured and the process say to each other. */

/** Given to the script as a parameter, where no site can read it. */
export interface Settings {
  readonly binding: string
  /** Goes with every message, since a site can call the binding too. */
  readonly token: string
  readonly examples: Readonly<Record<string, string>>
}

/** What each field of a row reads. */
export type Cells = Readonly<Record<string, string | null>>

/** The list whose rows are being gone through. */
export interface RowsShown {
  readonly each: Target
  readonly fields: Readonly<
    Record<
      string,
      {
        readonly target?: Target | undefined
        readonly attribute?: string | undefined
        readonly optional?: boolean | undefined
        readonly all?: boolean | undefined
      }
    >
  >
}

/** The row of that list which an element is in. */
export interface InRow {
  readonly element: string
  readonly cells: Cells
  /** Its texts, and the parts of its addresses, that no other row has. */
  readonly texts: ReadonlyArray<string>
  /** For the element, and its like in any other row. */
  readonly target: Target
  /** How many other rows have no such element, or several. */
  readonly lacking: number
}

/** Stands in a Variant's target for an input that has no name yet. */
export const UNNAMED = "?"

/** How an element is to be found if a text turns out to be an input's example. */
export interface Variant {
  readonly example: string
  readonly target: Target
  readonly evidence: Evidence
}

/** An element, as it was before the site could answer what was done to it. */
export interface Sighting {
  /** The same for every sighting of one element. */
  readonly element: string
  /** Best first. The later ones use none of the page's words, which may hold a secret. */
  readonly targets: ReadonlyArray<Target>
  readonly evidence: Evidence
  readonly variants?: ReadonlyArray<Variant> | undefined
  readonly inRow?: InRow | undefined
  /** The address that it leads to. */
  readonly link?: string | undefined
  /** It says that it opens a list or a menu. */
  readonly isOpener?: boolean
  /** What had to be hovered over for it to show, outermost first. */
  readonly hovers?: ReadonlyArray<Sighting>
  /** How often the page had to be scrolled to its end for it to load. */
  readonly scrolls?: number
  /** The number of the pager of the list that it is in, or of the pager that it is a part of. */
  readonly pagedBy?: number | undefined
  readonly turns?: number | undefined
}

export interface Typed {
  readonly before: string
  readonly value: string
  /** The keys themselves, where a mask has made something else of them. */
  readonly keys?: string | undefined
  /** The person has only added to a longer text, which a Run must leave as it finds it. */
  readonly isAddition: boolean
  readonly needsKeys: boolean | "ifHeeded"
  readonly holds: "text" | "password" | "code"
  /** It is one of a row of one-character boxes. */
  readonly isBox: boolean
  /** What the field is called: by its label, and by the site's code. */
  readonly names: ReadonlyArray<string>
}

export interface ChosenFile {
  readonly name: string
  readonly size: number
  readonly lastModified: number
}

/** What some gestures have come to together: a control holds these examples. */
export interface Setting {
  readonly op: "set"
  readonly by: "fill" | "select"
  /** Absent where a Run enters it as into any field. */
  readonly control: string | undefined
  readonly on: Sighting
  readonly values: ReadonlyArray<string>
}

export type Gesture = {
  /** It is one of the gestures of this, which is recorded in their place. */
  readonly partOf?: Setting | undefined
  readonly on?: Sighting | undefined
  /** It may have been for nothing: it met nothing that listens, only entered a field, or only left one. */
  readonly doubt?: "idle" | "enters" | "leaves" | undefined
  /** The page did something about it. */
  readonly isHeeded?: boolean | undefined
} & (
  | {
      readonly op: "click"
      readonly button?: "middle" | "right" | undefined
      readonly count?: number | undefined
      readonly modifiers?: ReadonlyArray<Modifier> | undefined
    }
  | { readonly op: "check"; readonly checked: boolean; readonly names?: ReadonlyArray<string> | undefined }
  | { readonly op: "drag"; readonly to: Sighting }
  | { readonly op: "press"; readonly key: string }
  | ({ readonly op: "text" } & Typed)
  | {
      readonly op: "select"
      readonly options: ReadonlyArray<{ readonly label: string; readonly value: string; readonly hasTwin: boolean }>
    }
  | { readonly op: "upload"; readonly files: ReadonlyArray<ChosenFile> }
)

/** What a text on the page says of the task: that an op has worked, that the Run must fail, or that a list has no rows. */
export type Meaning = "expect" | "failIf" | "empty"

/** What the person is asked to point at. */
export type Mode = "value" | "row" | "field" | "next" | Meaning

/** What an element reads. Null where there is none, or it lacks the attribute. */
export interface Said {
  readonly text: string | null
  /** Without what is struck through. */
  readonly figure: string | null
}

/** One way to read what was pointed at: a sighting of a value, or a target inside a list's row. */
export interface Source {
  /** For the person to choose by. */
  readonly label: string
  readonly attribute: string | undefined
  readonly on?: Sighting | undefined
  readonly target?: Target | undefined
  readonly proof?: FieldProof | undefined
  /** In each row. A value is one row. */
  readonly cells: ReadonlyArray<Said>
  /** The element and those like it, where there are any. */
  readonly every?:
    | {
        readonly target: Target
        readonly inRow?: InRow | undefined
        readonly cells: ReadonlyArray<ReadonlyArray<Said>>
      }
    | undefined
}

/** Where what was pointed at came from, and the page that it is on. */
export interface Background {
  readonly provenance: Provenance | undefined
  readonly face: Face
}

export interface Pointed {
  readonly sources: readonly [Source, ...ReadonlyArray<Source>]
  /** The index of the row that it is in. */
  readonly row: number
  /** What it might be called, best first. */
  readonly captions: ReadonlyArray<string>
  readonly language: string
  readonly currencies: ReadonlyArray<string> | undefined
  readonly base: string
}

/** How the person wants it read. */
export interface Choice {
  /** An index of its `sources`. */
  readonly source: number
  readonly type: string
  /** The part of its text that is wanted, or a pattern. Empty for the whole. */
  readonly part: string
  readonly isOptional: boolean
  readonly isAll: boolean
}

/** The settings of one of a list's fields. */
export interface FieldChoice {
  readonly id: number
  readonly name: string
  readonly type: string
  readonly isTaken: boolean
}

export type Command =
  | { readonly kind: "point"; readonly mode: Mode }
  | { readonly kind: "choose"; readonly choice: Choice }
  | { readonly kind: "add"; readonly name: string; readonly choice: Choice }
  | ({ readonly kind: "field" } & FieldChoice)
  | { readonly kind: "done" | "repeat"; readonly name: string }
  | { readonly kind: "scrolls" | "cancel" }

/** A text that the person has pointed at, to give it a Meaning. */
export interface Sign {
  readonly kind: "sign"
  readonly text: string
  /** Of the element that holds it. */
  readonly tag: string
  /** For that element by none of its words, if it says something by itself, as an alert does. */
  readonly box: Target | undefined
}

export interface Mark {
  readonly kind: "mark"
  readonly words: string
  /** Delete the ops that have only led to the text. */
  readonly dropsDetour: boolean
  readonly isRejection: boolean
}

/** What the toolbar asks for, other than a reading. */
export type Order =
  | { readonly kind: "key" | "nameInput"; readonly name: string }
  | { readonly kind: "finishRow" | "cancelRow" | "onlyIf" | "undo" | "finish" }

/** What can be switched on or off for an op. */
export type Option = "optional" | "input" | "expect" | "empty"

/** What is done to an op of the toolbar's list, which is named as it was shown. */
export type Edit = Line & { readonly kind: "edit"; readonly change: Option | "delete" }

/** What a pager with numbers and no Next tells of its list's length. */
export interface Numbering {
  readonly pages: number
  readonly captions: ReadonlyArray<string>
}

export type Picked =
  | ({ readonly kind: "pointed"; readonly pointed: Pointed } & Background)
  | ({
      readonly kind: "rows"
      readonly each: Target
      readonly count: number
      readonly inRow: InRow | undefined
      readonly proposals: ReadonlyArray<Pointed>
    } & Background)
  /** Without a sighting, it was a page's number that cannot stand for the next page. */
  | {
      readonly kind: "next"
      readonly on: Sighting | undefined
      readonly pager: Proof["pager"]
      readonly numbering?: Numbering | undefined
    }

export type Message =
  /** A later one with the same id takes its place, and one without a gesture takes it back. */
  | { readonly kind: "gesture"; readonly id: string; readonly gesture: Gesture | undefined }
  | { readonly kind: "answered"; readonly answer: string | boolean; readonly isPassword: boolean }
  /** The page itself is going to another address, or is closing its window. */
  | { readonly kind: "leaving"; readonly url: string }
  | { readonly kind: "closing" }
  /** `isDirect`: by the address bar, Back, Forward or Reload, unless the page before it said that it was leaving. */
  | { readonly kind: "arrived"; readonly url: string; readonly isDirect: boolean; readonly isNewDocument: boolean }
  | { readonly kind: "frame"; readonly child: string; readonly on: Sighting }
  /** It is answered with the first View that is newer than this. */
  | { readonly kind: "watch"; readonly version: number }
  | Picked
  | Command
  | Order
  | Edit
  | Sign
  | Mark

export interface Envelope {
  readonly token: string
  readonly document: string
  readonly origin: string
  readonly message: Message
}

/** An op in words. */
export interface Line {
  /** Such as `3`, or `3.2` for an op of a row. */
  readonly number: string
  readonly words: string
}

export interface Listed extends Line {
  /** It is a commit, and is deleted if the person asks once more. */
  readonly isDoubted: boolean
  readonly options: ReadonlyArray<{ readonly change: Option; readonly label: string; readonly isOn: boolean }>
}

export interface Preview {
  readonly text: string
  readonly isValid: boolean
}

/** What the toolbar shows. */
export interface Panel {
  readonly ops: ReadonlyArray<Listed>
  /** How many of them come before the place where new ones go. */
  readonly place: number
  readonly canUndo: boolean
  /** The last new op enters a value that could be an input. */
  readonly hasValue: boolean
  readonly status: string
  /** A value or a field that is yet to be named, with what it gives as each type. */
  readonly draft?:
    | {
        readonly id: number
        readonly name: string
        readonly choice: Choice
        /** The label of each, and how many elements are like it, where that is more than one. */
        readonly sources: ReadonlyArray<{ readonly label: string; readonly matches: number | undefined }>
        readonly previews: Readonly<Record<string, Preview>>
      }
    | undefined
  readonly list?:
    | {
        readonly id: number
        readonly name: string
        readonly summary: string
        readonly types: ReadonlyArray<string>
        readonly fields: ReadonlyArray<FieldChoice & { readonly preview: Preview }>
        /** What the fields that are taken give in the rows. */
        readonly rows: ReadonlyArray<ReadonlyArray<Preview>>
      }
    | undefined
  /** The Meanings that a text can be given now. */
  readonly meanings?: ReadonlyArray<Meaning>
  readonly sign?:
    | {
        readonly id: number
        readonly words: string
        /** The ops that may have only led to it, in words. */
        readonly detour: { readonly ops: string; readonly isLikely: boolean } | undefined
        readonly mayReject: boolean
      }
    | undefined
  /** An input that is yet to be named. */
  readonly naming?: { readonly id: number; readonly name: string } | undefined
  /** A row is being shown. It has a `key` once it commits. */
  readonly round?:
    | {
        readonly name: string
        readonly note: string | undefined
        readonly key: string | undefined
        readonly keys: ReadonlyArray<string>
      }
    | undefined
  /** The input that the last op uses, and whether the op is done only if that is not empty. */
  readonly condition?: { readonly input: string; readonly isSet: boolean } | undefined
}

export interface View {
  readonly version: number
  readonly mode: Mode | undefined
  readonly rows: RowsShown | undefined
  /** The examples of the inputs that were named on the toolbar, and the texts that may yet become such. */
  readonly named: ReadonlyArray<string>
  readonly typed: ReadonlyArray<string>
  /** The `:hover` rules of style sheets that a page may not read. */
  readonly hoverRules: string
  /** Absent for a frame. */
  readonly panel: Panel | undefined
  /** What has happened in this document so far was done by ops that were played. */
  readonly isHandover?: boolean
}
