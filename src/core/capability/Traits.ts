import type { Action } from "./Browser.js"

type Trait =
  /** It changes something outside, unless it says otherwise. */
  | "commits"
  /** It leaves the page as it is. */
  | "looks"
  /** The page may draw more for it, but no value is an answer to it. */
  | "browses"
  /** It gives a control a value. */
  | "enters"
  /** The pointer goes to its element. */
  | "points"
  /** Its element is one control, which words may name. */
  | "isNamed"
  /** Its element is known by a label, which is no value. */
  | "isLabelled"
  /** Its target may match several elements. */
  | "takesMany"

/** What an element is looked for: an action, the rows of a list, or the frame that another element is in. */
type Use = Action["op"] | "rows" | "frame"

const TRAITS: Readonly<Record<Use, ReadonlyArray<Trait>>> = {
  navigate: [],
  fill: ["enters", "isNamed", "isLabelled"],
  type: ["enters", "isNamed"],
  press: ["commits", "isLabelled"],
  click: ["commits", "points", "isNamed"],
  check: ["enters", "points", "isNamed"],
  select: ["enters", "isNamed", "isLabelled"],
  hover: ["browses", "points"],
  scroll: ["browses"],
  drag: ["commits"],
  upload: ["commits", "isLabelled"],
  download: ["points"],
  print: ["looks"],
  waitFor: ["looks", "takesMany"],
  waitForUrl: ["looks"],
  choose: ["looks"],
  enterRow: ["looks"],
  leaveRow: [],
  dismiss: ["looks"],
  failIf: ["looks"],
  close: [],
  setCookie: [],
  setHeader: [],
  setStorage: [],
  turn: ["points", "isNamed", "takesMany"],
  rows: ["takesMany"],
  frame: ["isLabelled"],
  configure: [],
  conclude: [],
  useLogin: [],
  keepLogin: [],
  refuseLogin: [],
}

const traitsByUse = new Map(Object.entries(TRAITS))

export const hasTrait = (use: string, trait: Trait): boolean => traitsByUse.get(use)?.includes(trait) ?? false
