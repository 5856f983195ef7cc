import { intercept } from "../work/Intercept.js"
import { forgetScrolls, watchApproach } from "./Approach.js"
import { observe } from "./Changes.js"
import { later } from "./Examples.js"
import { watchForms } from "./Forms.js"
import { root } from "./Host.js"
import { setList } from "./InRow.js"
import { watchKeys } from "./Keys.js"
import { after, send, startListening } from "./Link.js"
import { foreignRules, watchMenus } from "./Menus.js"
import { Note } from "./Note.js"
import { watchPointer } from "./Pointer.js"
import { setMode, watchPointing } from "./Pointing.js"
import { watchSetting } from "./Setting.js"
import { watchSite } from "./Site.js"
import { STYLE } from "./Style.js"
import { endEntry, watchTyping } from "./Typing.js"
import { show, watchToolbar } from "./toolbar/Toolbar.js"
import { announceArrival, watchWindow } from "./Window.js"

/* The entry of the script that every document gets while a person records a task. */

const RETRY_MS = 500

const follow = async (version: number): Promise<void> => {
  const view = await send({ kind: "watch", version })
  if (!view) return after(RETRY_MS, () => follow(version))
  if (view.isHandover) {
    Note.latest = undefined
    endEntry()
    forgetScrolls()
  }
  later.named = view.named
  later.typed = view.typed
  setMode(view.mode)
  setList(view.rows)
  foreignRules.replaceSync(view.hoverRules)
  if (view.panel) show(view.panel, view.mode)
  void follow(view.version)
}

// A sheet that a script has made is no inline style, so no content security policy refuses it.
const sheet = new CSSStyleSheet()
sheet.replaceSync(STYLE)
root.adoptedStyleSheets = [sheet]

// In the order in which they hear of an event. The toolbar and pointing keep theirs from the rest.
watchToolbar()
watchMenus()
watchPointing()
watchApproach()
watchSetting()
watchPointer()
watchKeys()
watchTyping()
watchForms()
watchWindow()
watchSite()
Note.watch()
startListening()
observe(document)
for (const method of ["open", "write"] as const) {
  intercept(Document.prototype, method, (call) => {
    const result = call()
    startListening()
    return result
  })
}
announceArrival()
void follow(-1)
