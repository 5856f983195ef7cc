import type { ASTNode } from "@marcbachmann/cel-js"
import { fieldsOf, type Scope, shapeIn } from "../../../../packages-std/browser/authoring.js"
import { own } from "../../../core/domain/Json.js"
import { normalize, parse } from "../../../core/flow/Cel.js"
import type { Shape } from "../../../core/tool/Shape.js"
import { array, call, literal, member } from "./Code.js"

/*
 * CEL as JavaScript. JavaScript makes something of any operand, and CEL does not. So an operand whose type is not known
 * beforehand is checked as the script runs.
 */

type Kind = "string" | "number" | "boolean" | "null" | "list" | "object" | "unknown"

export interface Typed {
  readonly code: string
  readonly kind: Kind
  /** It needs brackets to be an operand. */
  readonly isLoose?: boolean
}

/** By name: the kinds of the receiver and the arguments, that of the result, and the method in JavaScript. */
const METHODS: Readonly<Record<string, readonly [ReadonlyArray<Kind>, Kind, string]>> = {
  contains: [["string", "string"], "boolean", "includes"],
  startsWith: [["string", "string"], "boolean", "startsWith"],
  endsWith: [["string", "string"], "boolean", "endsWith"],
  trim: [["string"], "string", "trim"],
  lowerAscii: [["string"], "string", "toLowerCase"],
  upperAscii: [["string"], "string", "toUpperCase"],
  split: [["string", "string"], "list", "split"],
}

/** By name: what the body must give, what the whole gives, and the method in JavaScript. */
const MACROS: Readonly<Record<string, readonly [Kind, Kind, string]>> = {
  map: ["unknown", "list", "map"],
  filter: ["boolean", "list", "filter"],
  exists: ["boolean", "boolean", "some"],
  all: ["boolean", "boolean", "every"],
}

const kindOf = (shape: Shape | undefined): Kind =>
  !shape || shape.type === "union" ? "unknown" : shape.type === "secret" ? "string" : shape.type

const isScalar = ({ kind }: Typed): boolean => kind !== "list" && kind !== "object" && kind !== "unknown"

const operand = ({ code, isLoose }: Typed): string => (isLoose ? `(${code})` : code)

export const asKind = (value: Typed, kind: Kind): Typed =>
  kind === "unknown" || value.kind === kind ? value : { code: call("must", literal(kind), value.code), kind }

class Writer {
  constructor(
    private readonly scope: Scope,
    private readonly refuse: (reason: string) => never,
    /** The variables of the macros around. */
    private readonly bound: ReadonlyArray<string> = [],
  ) {}

  /** Undefined where nothing is known of it. */
  shapeOf(source: string): Shape | undefined {
    const shape = shapeIn(source, this.scope)
    return "type" in shape ? shape : undefined
  }

  private as(node: ASTNode, kind: Kind): string {
    return operand(asKind(this.write(node), kind))
  }

  private field(from: ASTNode, name: string): Typed {
    const owner = this.write(from)
    const shape = owner.kind === "object" ? this.shapeOf(normalize(from)) : undefined
    const known = shape?.type === "object" ? own(shape.fields, name) : undefined
    return known
      ? { code: member(operand(owner), name), kind: kindOf(known) }
      : { code: call("fieldOf", owner.code, literal(name)), kind: "unknown" }
  }

  private called(name: string, receiver: ASTNode | undefined, args: ReadonlyArray<ASTNode>): Typed {
    const all = receiver ? [receiver, ...args] : args
    const [first, second, third] = all
    const [method, macro] = [own(METHODS, name), own(MACROS, name)]
    if (first && method?.[0].length === all.length) {
      const [from, ...rest] = all.map((node, index) => this.as(node, method[0][index] ?? "unknown"))
      return { code: call(`${from}.${method[2]}`, ...rest), kind: method[1] }
    }
    if (macro && first && second?.op === "id" && third && all.length === 3) {
      const body = new Writer(this.scope, this.refuse, [...this.bound, second.args]).as(third, macro[0])
      return { code: `${this.as(first, "list")}.${macro[2]}((${second.args}_) => ${body})`, kind: macro[1] }
    }
    if (first && name === "join" && all.length <= 2)
      return { code: call("joined", this.as(first, "list"), second ? this.as(second, "string") : '""'), kind: "string" }
    if (first && all.length === 1) {
      if (name === "has" && first.op === ".")
        return {
          code: call("Object.hasOwn", this.as(first.args[0], "object"), literal(first.args[1])),
          kind: "boolean",
        }
      if (name === "size") return { code: call("sizeOf", this.write(first).code), kind: "number" }
      if (name === "string") return { code: call("stringOf", this.write(first).code), kind: "string" }
    }
    return this.refuse(`${name}()`)
  }

  private binary(op: string, nodes: readonly [ASTNode, ASTNode]): Typed {
    const [left, right] = [this.write(nodes[0]), this.write(nodes[1])]
    const both = (takes: Kind, gives: Kind, sign = op): Typed => ({
      code: `${operand(asKind(left, takes))} ${sign} ${operand(asKind(right, takes))}`,
      kind: gives,
      isLoose: true,
    })
    if (op === "&&" || op === "||") return both("boolean", "boolean")
    if (/^[-*/%]$/.test(op)) return both("number", "number")
    if (op === "in" && isScalar(left)) return { code: call("isIn", left.code, right.code), kind: "boolean" }
    if (op === "in" && nodes[1].op === "list" && nodes[1].args.every((item) => isScalar(this.write(item))))
      return { code: call(`${right.code}.includes`, left.code), kind: "boolean" }
    if ((op === "==" || op === "!=") && (isScalar(left) || isScalar(right))) return both("unknown", "boolean", `${op}=`)
    const kind = [left.kind, right.kind].find((each) => each === "string" || each === "number")
    if (kind && /^(\+|[<>]=?)$/.test(op)) return both(kind, op === "+" ? kind : "boolean")
    return this.refuse(`${op} where neither side is known to be a text or a number`)
  }

  write(node: ASTNode): Typed {
    switch (node.op) {
      case "value": {
        const value = node.args
        if (typeof value === "string") return { code: literal(value), kind: "string" }
        if (typeof value === "boolean" || value === null)
          return { code: `${value}`, kind: value === null ? "null" : "boolean" }
        if (typeof value === "object") return this.refuse("bytes or a uint")
        return { code: `${Number(value)}`, kind: "number", isLoose: Number(value) < 0 }
      }
      case "id":
        if (this.bound.includes(node.args)) return { code: `${node.args}_`, kind: "unknown" }
        if (!fieldsOf(node.args)) return this.refuse(node.args)
        return { code: node.args, kind: kindOf(this.shapeOf(node.args)) }
      case ".":
        return this.field(node.args[0], node.args[1])
      case "[]": {
        const [from, key] = node.args
        if (key.op === "value" && typeof key.args === "string") return this.field(from, key.args)
        return { code: call("fieldOf", this.write(from).code, this.write(key).code), kind: "unknown" }
      }
      case "call":
        return this.called(node.args[0], undefined, node.args[1])
      case "rcall":
        return this.called(...node.args)
      case "list":
        return { code: array(node.args.map((item) => this.write(item).code)), kind: "list" }
      case "?:": {
        const [yes, no] = [this.write(node.args[1]), this.write(node.args[2])]
        const code = `${this.as(node.args[0], "boolean")} ? ${operand(yes)} : ${operand(no)}`
        return { code, kind: yes.kind === no.kind && yes.kind !== "object" ? yes.kind : "unknown", isLoose: true }
      }
      case "!_":
        return { code: `!${this.as(node.args, "boolean")}`, kind: "boolean" }
      case "-_":
        return { code: `-${this.as(node.args, "number")}`, kind: "number", isLoose: true }
      case "map":
      case ".?":
      case "[?]":
        return this.refuse(node.op === "map" ? "a map" : node.op)
      default:
        return this.binary(node.op, node.args)
    }
  }
}

/** What stands inside one `${{ }}`. `refuse` gets the part of it that cannot be written. */
export const expressionOf = (source: string, scope: Scope, refuse: (part: string) => never): Typed => {
  const writer = new Writer(scope, refuse)
  const [root, ...fields] = fieldsOf(source) ?? []
  if (root === undefined) return writer.write(parse(source))
  // A plain mention of what is not there has no value, which an optional op excuses.
  const kindAt = (count: number): Kind => kindOf(writer.shapeOf([root, ...fields.slice(0, count)].join(".")))
  const isSure = fields.every((_, count) => kindAt(count) === "object")
  const step = (owner: string, name: string, count: number): string =>
    kindAt(count) === "object" ? member(owner, name) : member(`${owner}?`, name).replace(/\?(\["[\w-]+"\])$/, "?.$1")
  const isSecret = root === "input" && own(scope.inputs, fields[0] ?? "")?.secret
  return { code: fields.reduce(step, root), kind: isSecret ? "string" : isSure ? kindAt(fields.length) : "unknown" }
}
