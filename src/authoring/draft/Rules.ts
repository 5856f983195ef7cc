import { type Input, type Node, namesIn, type Operation, traitsOf } from "../../../packages-std/browser/authoring.js"
import { originOf } from "../../core/domain/Address.js"
import { Diagnostic } from "../../core/domain/Diagnostic.js"
import { own } from "../../core/domain/Json.js"
import { quote } from "../../core/domain/Text.js"
import { originDenied } from "./Bounds.js"

/* What an agent's ops may not say. It will call the saved Tool with inputs of its own, so these hold for any input. */

const denied = (message: string, hint: string): Diagnostic => new Diagnostic({ code: "draft.denied", message, hint })

const KEYS_THAT_LEAVE = /^(Enter|Escape|(Shift\+)?Tab)$/

const checkAddress = (url: string, origins: ReadonlyArray<string>): void => {
  const [start = ""] = /^[^/]*\/\/[^/?#\\]*/.exec(url) ?? []
  // A user and a password may stand before the host, and are percent-encoded there.
  const origin = start.replace(/\/\/.*@/, "//")
  if (origin === "" || origin.includes("${{"))
    throw denied(
      `the address ${quote(url)} does not begin with its origin, so a Run could be led anywhere.`,
      `Write that part out, as in ${origins[0]}/…, or click the link.`,
    )
  if (!origins.includes(originOf(origin))) throw originDenied(`${quote(url)} is elsewhere`, origins)
}

/** Before an op is done, for it and each op inside it. */
export const checkWritten = (operation: Operation, origins: ReadonlyArray<string>): void => {
  const { address } = traitsOf(operation)
  if (address !== undefined) checkAddress(address, origins)
  if (
    (operation.op === "download" || operation.op === "print") &&
    !/^downloads(\/[\w -]+)*\/?$/.test(operation.to ?? "downloads")
  )
    throw denied(`a Draft saves files only under downloads/, not in ${quote(operation.to)}.`, "Write to: downloads.")
}

/** Keys could take a secret apart in its field, and a part of one cannot be scrubbed. */
export const editsText = (operation: Operation): boolean =>
  operation.op === "type" ||
  operation.op === "drag" ||
  (operation.op === "press" && !KEYS_THAT_LEAVE.test(operation.key))

export const secretInField = (): Diagnostic =>
  denied(
    "a field of this page holds a secret, so the only keys are Enter, Tab and Escape.",
    "Use fill and click, or enter the secret last.",
  )

/** For an op that the examples did not come to, which nobody has seen or agreed to. */
export const checkUntried = ({ operation, number }: Node<Operation>, inputs: Readonly<Record<string, Input>>): void => {
  const alone = { ...operation, do: undefined, cases: undefined }
  const usesSecret = namesIn(alone).some((name) => own(inputs, name.replace(/^input\./, ""))?.secret)
  if (usesSecret || operation.commit === false || traitsOf(operation).list?.next !== undefined)
    throw denied(
      `op ${number} was not done with these examples, so it can have no secret, no next and no commit: false.`,
      "Leave that out, or open the Draft with examples that come to it.",
    )
}
