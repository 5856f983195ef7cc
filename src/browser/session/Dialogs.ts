import type { BrowserContext, Dialog } from "playwright-core"
import type { ActionOptions } from "../../core/capability/Browser.js"
import { failure, ignoreGone } from "../Failures.js"
import type { Session } from "../Session.js"

/** Answers alerts, confirms and prompts as the current action says. One that it does not expect is declined, and fails it. */
export class Dialogs {
  private wish: ActionOptions["dialog"]
  private isAttended = false

  constructor(
    context: BrowserContext,
    private readonly session: Session,
  ) {
    context.on("dialog", (dialog) => {
      if (dialog.type() === "alert") session.answers.noteAlert(session.ledger.action, dialog.message())
      if (!this.isAttended) this.answer(dialog).catch(ignoreGone)
    })
  }

  answerWith(wish: ActionOptions["dialog"]): void {
    this.wish = wish
  }

  leaveToPerson(): void {
    this.isAttended = true
  }

  private async answer(dialog: Dialog): Promise<void> {
    const type = dialog.type()
    const wish = type === "alert" || type === "beforeunload" ? "accept" : this.wish
    if (wish === undefined)
      this.session.fail(
        failure(
          "dialog_unexpected",
          `the page asked ${this.session.quote(dialog.message(), 200)}, which no op expects. It was declined.`,
          `Say what to answer: give the op dialog: accept or dismiss${type === "prompt" ? ", or { text: … }" : ""}.`,
        ),
      )
    if (wish === undefined || wish === "dismiss") return dialog.dismiss()
    return dialog.accept(wish === "accept" ? dialog.defaultValue() : wish.text)
  }
}
