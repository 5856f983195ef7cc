import {
  allOps,
  type Block,
  blocksOf,
  hasCommits,
  namesIn,
  numberOf,
  type OperationOf,
  outputsOf,
  outputsOfAll,
  type RecordedOp,
  type Recording,
  type Scope,
  scopeInside,
  showOp,
  traitsOf,
} from "../../../../packages-std/browser/authoring.js"
import { block, call, literal, member, object } from "./Code.js"
import {
  expectation,
  type Lines,
  later,
  listOptions,
  type Read,
  type Setting,
  statementsOf,
  waitsFor,
} from "./Statements.js"
import { Strings } from "./Strings.js"

/* Ops in turn, and those that decide or repeat. */

/** What the ops of one block have in common. */
interface Frame extends Pick<Setting, "earlier"> {
  /** The number of the op that they are in. */
  readonly parent: string
  readonly scope: Scope
  /** How many pop-ups may be open. */
  readonly popups: number
  readonly isLogin: boolean
}

const assign = (op: RecordedOp, value: string): string =>
  "as" in op && op.as ? `${member("output", op.as)} = ${value}` : value

/** The function that does one round, and gives what that has read. */
const roundOf = (op: RecordedOp, parameters: string, frame: Frame): string => {
  const ops = op.do ?? []
  const read = object(Object.fromEntries(Object.keys(outputsOfAll(ops)).map((name) => [name, member("output", name)])))
  // The item or the row that those saw may have another in its place now.
  const earlier = frame.earlier.filter((other) => !namesIn(other).some((name) => /^(item|row)\b/.test(name)))
  const lines = linesOfBlock({ ops, path: [], offset: 0 }, { ...frame, earlier })
  return `async (${parameters}) => ${block(...lines, `return ${read ?? "{}"}`)}`
}

const branchLines = (op: RecordedOp & OperationOf<"branch">, setting: Setting, frame: Frame): Lines => {
  const shows = op.cases.map(({ name, shows }) => [name, later(shows, setting)] as const)
  const any = shows.map(([, locator]) => locator).reduce((all, next) => `${all}.or(${next})`)
  // The request that brought one case need not bring another.
  const waits = waitsFor(op, any, setting).filter((line) => !line.startsWith("await waitForSource"))
  const cases = blocksOf<RecordedOp>(op).map((inner, index) => {
    const name = literal(shows[index]?.[0] ?? "")
    return `case ${name}: ${block(...linesOfBlock(inner, frame), ...(op.as ? [assign(op, name)] : []), "break")}`
  })
  return [...waits, `switch (await ${call("choose", "page", object(Object.fromEntries(shows)))}) ${block(...cases)}`]
}

/** The ops that have led to a list since its block last opened a page, where they can be done again. */
const wayTo = (before: ReadonlyArray<RecordedOp>): ReadonlyArray<RecordedOp> | undefined => {
  const start = before.findLastIndex(({ op, when }) => op === "navigate" && when === undefined)
  const way = before.slice(start)
  const isRepeatable = (op: RecordedOp): boolean =>
    blocksOf(op).length === 0 && !op.recorded?.opensPage && op.op !== "close"
  return start < 0 || hasCommits(way) || !way.every(isRepeatable) ? undefined : way
}

/** These need not be done again on the way back to a list. */
const leadsNowhere = (op: RecordedOp): boolean => "as" in op || /^(dismiss|failIf|set)/.test(op.op)

const linesOfBlock = ({ ops, offset }: Block<RecordedOp>, outer: Frame): Lines => {
  let { scope, earlier, popups } = outer
  const written = new Map<RecordedOp, Lines>()
  return ops.flatMap((op, index) => {
    const number = numberOf(outer.parent, offset + index)
    const name = outer.isLogin ? `the login's op ${showOp(op)}` : `op ${number}, ${showOp(op)}`
    const mayClose = popups > 0 && ops[index + 1]?.op !== "close"
    const setting = { strings: new Strings(scope, name), earlier, mayClose }
    const inner = { ...outer, parent: number, scope: scopeInside(op, scope), earlier, popups }
    const rowLines = (list: Read, rows: string): Lines => {
      const way = wayTo(ops.slice(0, index))?.flatMap((each) => (leadsNowhere(each) ? [] : (written.get(each) ?? [])))
      const isLast = (!outer.isLogin && outer.parent === "" && index === ops.length - 1) || undefined
      const options = object({ ...listOptions(list, setting), again: way && `async () => ${block(...way)}`, isLast })
      const round = roundOf(list, "row, output, page, theRow", inner)
      return [...expectation(list, setting), assign(list, `await ${call("eachRow", rows, options, "output", round)}`)]
    }
    const ownLines = (): Lines => {
      if (op.op === "branch") return [...branchLines(op, setting, inner), ...expectation(op, setting)]
      if (op.op === "forEach") {
        const loop = call("eachItem", setting.strings.items(op.items), "output", roundOf(op, "item, output", inner))
        return [assign(op, `await ${loop}`), ...expectation(op, setting)]
      }
      return statementsOf(op, setting, op.op === "extract" && op.do ? (_, rows) => rowLines(op, rows) : undefined)
    }
    const own = ownLines()
    const isSure = op.when === undefined
    const lines = isSure ? own : [`if (${setting.strings.condition(op.when ?? true)}) ${block(...own)}`]
    const mayBeNull = !isSure || op.optional || op.cases ? Object.keys(outputsOf(op)) : []

    written.set(op, lines)
    scope = { ...scope, outputs: { ...scope.outputs, ...outputsOf(op) } }
    if (isSure && blocksOf(op).length === 0) earlier = [...earlier, op]
    // A list closes what its rows have opened.
    const opened = traitsOf(op).repeats === "row" ? [] : allOps([op]).filter(({ recorded }) => recorded?.opensPage)
    popups += opened.length - Number(op.op === "close" && isSure)
    return [...mayBeNull.map((output) => `${member("output", output)} = null`), ...lines]
  })
}

/** The statements of all the ops. */
export const bodyOf = (ops: ReadonlyArray<RecordedOp>, inputs: Recording["inputs"], isLogin: boolean): Lines =>
  linesOfBlock(
    { ops, path: [], offset: 0 },
    { parent: "", scope: { inputs, outputs: {} }, earlier: [], popups: 0, isLogin },
  )
