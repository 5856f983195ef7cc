import type { RecordedOp } from "../../../packages-std/browser/authoring.js"
import { HERE } from "../../core/domain/Address.js"
import type { Confirmation } from "../../core/domain/Proof.js"
import { showTarget } from "../../core/domain/Target.js"

const ADD_EXPECT = "Name what shows once it is done, as in expect: { text: Saved }."

const showWrite = (key: string): string =>
  key.startsWith("SEND ") ? `a message to ${key.slice("SEND ".length)} is sent` : `${key} is accepted`

const showSigns = ({ shows, at, closes, removes, namesEntry }: Confirmation): ReadonlyArray<string> => [
  ...(shows.length > 0 ? [`${shows.map((text) => `"${text}"`).join(", ")} shows`] : []),
  ...(at === undefined ? [] : [at === HERE ? "the page stays" : `the page goes to ${at}`]),
  ...(closes ? ["the form closes or empties"] : []),
  ...(removes ? ["what the input names goes"] : []),
  ...(namesEntry ? ["a heading has what was entered"] : []),
]

const showOne = ({ expect }: RecordedOp, confirmation: Confirmation | undefined): string => {
  const expected = expect ? [`${showTarget(expect)} shows`] : undefined
  if (!confirmation)
    return expected
      ? `confirmed when ${expected}`
      : `not done while recording, so it passes unless a request fails or a field turns invalid. ${ADD_EXPECT}`
  const signs = [...confirmation.writes.map(showWrite), ...(expected ?? showSigns(confirmation))]
  const isSilent =
    !expected &&
    confirmation.shows.length === 0 &&
    (confirmation.at ?? HERE) === HERE &&
    !confirmation.closes &&
    !confirmation.removes
  if (signs.length === 0) return `nothing was seen to confirm it. ${ADD_EXPECT}`
  return `confirmed when ${signs.join(" and ")}${isSilent ? ". The page said nothing, so add expect if it has another sign." : ""}`
}

/** What Runs will take as proof that a commit was done: a line, and one more for each way by which it ends otherwise. */
export const showConfirmation = (operation: RecordedOp): string => {
  const { proof, ways = [] } = operation.recorded ?? {}
  const others = ways.flatMap(({ way, confirmation }) =>
    confirmation ? `after ${way ? `op ${way}` : "none of those"}: ${showOne(operation, confirmation)}` : [],
  )
  return [showOne(operation, proof?.confirmation), ...others].join("\n")
}
