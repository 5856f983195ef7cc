import type { Diagnostic } from "../../core/domain/Diagnostic.js"
import type { Finder } from "../../core/domain/Locator.js"
import type { Barrier, Proof } from "../../core/domain/Proof.js"
import { partsOf, type Target } from "../../core/domain/Target.js"
import type { Face } from "../../page/outcome/Face.js"
import type { Call } from "../Call.js"
import { failure } from "../Failures.js"
import { withoutValues } from "./Wording.js"

/* A page that stands in for the recorded one. All of this is guesswork, so it only ever stops a Run. */

const WORDS: ReadonlyArray<readonly [Barrier, RegExp]> = [
  [
    "robot check",
    /(you are|you're|are you) (a )?(human|real person)|not a (ro)?bot|are you a (ro)?bot|robot check|human verification|captcha|unusual traffic|checking (your browser|if the site)|press (and|&) hold|kein roboter|ein mensch sind|pas un robot|êtes (un )?humain|no soy un robot|eres humano/i,
  ],
  [
    "waiting room",
    /waiting room|you are (now )?(in (the )?(line|queue)|number)|your (place|position|number) in (the )?(line|queue)|estimated wait|ahead of you|warteraum|warteschlange|salle d'attente|file d'attente|sala de espera/i,
  ],
]
const REFUSAL =
  /^\W*(\d{3}\W+)?(access denied|too many requests|forbidden|service (temporarily )?unavailable|(down|closed) for maintenance|under maintenance|request blocked|you have been blocked|just a moment|attention required)\W*$/i
const SIGN_IN =
  /(sign|log)[ -]?(in|on)\b|welcome back|session (has )?(ended|expired|timed out)|anmeld|connexion|connecter|iniciar sesión|accedi|inloggen|ログイン|登录/i

/** So little text is all one message. */
const TINY = 400
const SMALL = 1000
const FEW_LINKS = 3

const guess = (
  { title, heading, text, hasPassword, hasCaptcha, wasRedirected }: Face,
  values: ReadonlyArray<string>,
): Barrier | undefined => {
  if (text === undefined) return undefined
  const heads = [title, heading].map((each) => withoutValues(each, values))
  const said = [...heads, text.length <= SMALL ? withoutValues(text, values) : ""].join("\n")
  if (hasPassword && text.length <= SMALL && (wasRedirected || heads.some((each) => SIGN_IN.test(each))))
    return "sign-in page"
  // A form may have a captcha among its fields, and say so.
  const [worded] =
    WORDS.find(([, words]) => words.test(text.length <= TINY ? said : said.replace(/\w*captcha/gi, ""))) ?? []
  if (worded) return worded
  if (hasCaptcha && text.length <= TINY) return "robot check"
  return heads.some((each) => REFUSAL.test(each)) ? "refusal" : undefined
}

const lastingMarks = ({ marks }: Face, values: ReadonlyArray<string>): ReadonlyArray<string> =>
  marks.filter((mark) => !/\d|^button $/.test(mark) && withoutValues(mark, values) === mark && mark.length <= 60)

export const learnFace = (face: Face, values: ReadonlyArray<string>): Pick<Proof, "marks" | "barrier"> => ({
  marks: lastingMarks(face, values),
  barrier: guess(face, values),
})

export const standIn = ({ session, known }: Call, face: Face): string | undefined => {
  const { marks, barrier } = known
  const guessed = guess(face, session.setting.values)
  if (marks === undefined) {
    // Nothing is known of the page that was meant, and it may well have been one for signing in.
    const isStray = guessed !== "sign-in page" || (face.wasRedirected && session.entered.isEmpty)
    return guessed && guessed !== "refusal" && isStray ? `a ${guessed}` : undefined
  }
  const kept = marks.filter((mark) => face.marks.includes(mark))
  if (kept.length === marks.length && marks.some((mark) => mark.startsWith("button "))) return undefined
  const buttons = face.marks.filter((mark) => mark.startsWith("button "))
  const isNewForm =
    face.asksWho && (face.text?.length ?? SMALL) < SMALL && !buttons.some((mark) => marks.includes(mark))
  const saysSignIn = face.wasRedirected || [face.title, face.heading, ...buttons].some((text) => SIGN_IN.test(text))
  if (isNewForm && buttons.length > 0 && saysSignIn && !barrier) return "a sign-in page"
  if (guessed) return guessed === barrier ? undefined : `a ${guessed}`
  const isBare = face.text !== undefined && face.text.length <= TINY && face.links <= FEW_LINKS
  return isBare && marks.length >= 2 && kept.length === 0 ? "another page" : undefined
}

const faceOf = (call: Call): Promise<Face | undefined> => call.ask(call.session.page.mainFrame(), "face")

const describe = ({ session }: Call, what: string, { heading, title, text }: Face): string =>
  `${what} stands in place of the page that was recorded, and says ${session.quote(heading || title || text || "nothing")}`

/** For the message of an op that has failed anyway. */
export const barrierNote = async (call: Call): Promise<string> => {
  const face = await faceOf(call)
  const guessed = face && guess(face, call.session.setting.values)
  if (!guessed || guessed === call.known.barrier) return ""
  const isStray = guessed !== "sign-in page" || face.wasRedirected || call.known.marks
  return isStray ? `; ${describe(call, `a ${guessed}`, face)}` : ""
}

/** The failure for a page that stands in for the recorded one, if this is one. */
export const wrongPage = async (call: Call): Promise<Diagnostic | undefined> => {
  const face = await faceOf(call)
  const what = face && call.session.mode.meetFace(call, face)
  if (!what) return undefined
  const hint = what.includes("sign-in")
    ? "Record the task with --login, and Runs will log in again."
    : "Try again later, or less often. If this is the right page now, record again."
  return failure("wrong_page", `at ${call.session.url}, ${describe(call, what, face)}.`, hint)
}

const isLoose = (target: Target): boolean =>
  partsOf(target).every(
    ({ css = "", name, label, placeholder, text, testId, column, hasText }) =>
      !css.includes("#") && (name ?? label ?? placeholder ?? text ?? testId ?? column ?? hasText) === undefined,
  )

/** Whether any page might have such an element, as any has a heading. */
export const isGeneric = (finder: Finder, abstained: ReadonlyArray<number> = []): boolean =>
  "locators" in finder
    ? finder.locators.every(
        ({ by, value }, index) =>
          abstained.includes(index) || by === "kind" || by === "path" || (typeof value !== "string" && isLoose(value)),
      )
    : isLoose(finder)
