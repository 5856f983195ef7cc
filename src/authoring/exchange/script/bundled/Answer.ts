import { type Answer, Answers } from "../../../../browser/outcome/Answers.js"
import { compareSigns, complaintsIn } from "../../../../browser/outcome/Signs.js"
import { originOf } from "../../../../core/domain/Address.js"
import type { Confirmation } from "../../../../core/domain/Proof.js"
import { quote } from "../../../../core/domain/Text.js"

export const newAnswers = (): Answers => new Answers(false)

/** How the page's answer to a commit differs from the recorded one, if it does. `values` is what was entered. */
export const doubtAboutAnswer = (
  signs: Partial<Confirmation>,
  answer: Answer,
  values: ReadonlyArray<string>,
  locale: string,
): string | undefined => {
  const setting = { origin: originOf(answer.landed ?? ""), values, locale, scrub: (text: string) => text }
  const { isSaid, difference } = compareSigns({ writes: [], shows: [], ...signs }, answer, setting)
  const [complaint] = isSaid ? [] : complaintsIn(answer, setting, signs.noise)
  return complaint ? `the page says ${quote(complaint.text, 200)}` : difference
}
