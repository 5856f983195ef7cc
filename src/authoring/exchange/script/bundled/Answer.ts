import type { Answer } from "../../../../browser/outcome/Answers.js"
import { compareSigns, complaintsIn } from "../../../../browser/outcome/Signs.js"
import { originOf } from "../../../../core/domain/Address.js"
import type { Confirmation } from "../../../../core/domain/Proof.js"
import { quote } from "../../../../core/domain/Text.js"
import type { Sight } from "./InPage.js"

/** All the frames at one moment, the active page's own first. */
type Moment = ReadonlyArray<Sight>

interface Course {
  readonly before: Moment
  readonly after: ReadonlyArray<Moment>
  readonly alerts: ReadonlyArray<string>
  readonly entered: ReadonlyArray<string>
  readonly locale: string
}

const answerOf = ({ before, after, alerts }: Course): Answer => {
  const end = after.at(-1) ?? []
  const known = new Set(before.flatMap(({ texts }) => texts.map(({ text }) => text)))
  const shown = [
    ...alerts.map((text) => ({ text, as: "message" as const })),
    ...after.flat().flatMap(({ texts }) => texts),
  ]
  const fields = new Set(end.flatMap((sight) => sight.fields))
  return {
    before: known,
    appeared: [...new Map(shown.map((each) => [each.text, each])).values()].filter(({ text }) => !known.has(text)),
    standing: end.flatMap(({ texts }) => texts),
    hasClosed: before.some((sight) => sight.fields.some((field) => !fields.has(field))),
    from: before[0]?.url,
    landed: end[0]?.url,
    isSameDocument: end[0]?.document === before[0]?.document,
    invalid: [],
    values: [],
    hasExpected: false,
    stopped: undefined,
  }
}

/** How the page's answer to a commit differs from the recorded one, if it does. */
export const doubtAboutAnswer = (signs: Partial<Confirmation>, course: Course): string | undefined => {
  const answer = answerOf(course)
  const { entered: values, locale } = course
  const setting = { origin: originOf(answer.landed ?? ""), values, locale, scrub: (text: string) => text }
  const { isSaid, difference } = compareSigns({ writes: [], shows: [], ...signs }, answer, setting)
  const [complaint] = isSaid ? [] : complaintsIn(answer, setting, signs.noise)
  return complaint ? `the page says ${quote(complaint.text, 200)}` : difference
}
