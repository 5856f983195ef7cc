import type { BrowserContext, Dialog } from "playwright-core"
import type { ActionOptions } from "../../core/capability/Browser.js"
import type { Diagnostic } from "../../core/domain/Diagnostic.js"
import { failure, ignoreGone } from "../Failures.js"
import { isKnownQuestion } from "../outcome/Questions.js"
import type { Session } from "../Session.js"

const isQuestion = (dialog: Dialog): boolean => dialog.type() === "confirm" || dialog.type() === "prompt"

/** Answers alerts, confirms and prompts as the current action says. One that it does not expect is declined, and fails it. */
export class Dialogs {
  private wish: ActionOptions["dialog"]
  private asks: ReadonlyArray<string> | undefined
  private isAttended = false

  constructor(
    context: BrowserContext,
    private readonly session: Session,
  ) {
    context.on("dialog", (dialog) => {
      const { answers, ledger, setting } = session
      if (dialog.type() === "alert") answers.noteAlert(ledger.action, dialog.message())
      if (isQuestion(dialog)) answers.noteQuestion(ledger.action, { text: dialog.message(), values: setting.values })
      if (!this.isAttended) this.answer(dialog).catch(ignoreGone)
    })
  }

  /** `asks` is what recording saw it ask. */
  answerWith(wish: ActionOptions["dialog"], asks?: ReadonlyArray<string>): void {
    this.wish = wish
    this.asks = asks
  }

  leaveToPerson(): void {
    this.isAttended = true
  }

  private objectionTo(dialog: Dialog): Diagnostic | undefined {
    const { session, wish, asks } = this
    const declined = (why: string, hint: string): Diagnostic =>
      failure(
        "dialog_unexpected",
        `the page asked ${session.quote(dialog.message(), 200)}, ${why}. It was declined.`,
        hint,
      )
    const text = dialog.type() === "prompt" ? ", or { text: … }" : ""
    if (wish === undefined)
      return declined("which no op expects", `Say what to answer: give the op dialog: accept or dismiss${text}.`)
    if (wish === "dismiss" || !asks || isKnownQuestion(dialog.message(), asks, session.setting)) return undefined
    return declined(
      "which is not what it asked while recording",
      "If that is to be agreed to, record again, or give the op expect.",
    )
  }

  private async answer(dialog: Dialog): Promise<void> {
    if (!isQuestion(dialog)) return dialog.accept()
    const objection = this.objectionTo(dialog)
    if (objection) this.session.fail(objection)
    const { wish = "dismiss" } = this
    if (objection || wish === "dismiss") return dialog.dismiss()
    return dialog.accept(wish === "accept" ? dialog.defaultValue() : wish.text)
  }
}
