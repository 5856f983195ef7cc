import type { ActionOf } from "../../core/capability/Browser.js"
import { originOf } from "../../core/domain/Address.js"
import { failure } from "../Failures.js"
import type { Session } from "../Session.js"
import type { Actor } from "./Actor.js"
import { addressFor } from "./Navigation.js"

export const setHeader = async (session: Session, origin: string, name: string, value: string): Promise<void> => {
  if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name) || /[\0\r\n]/.test(value))
    throw failure("value_rejected", `the header ${session.quote(name)} has a name or a value that HTTP forbids.`)
  await session.gate.setHeader(origin, name, value)
}

/** Storage can be set only from a page of its origin. This one is made up, so the site gets no request. */
const setStorage = async ({ context }: Session, origin: string, name: string, value: string): Promise<void> => {
  const page = await context.newPage()
  try {
    await page.route("**", (route) => route.fulfill({ contentType: "text/html", body: "" }))
    await page.goto(origin)
    await page.evaluate((item) => localStorage.setItem(item.name, item.value), { name, value })
  } finally {
    await page.close()
  }
}

export const setCredential = async (
  actor: Actor,
  action: ActionOf<"setCookie" | "setHeader" | "setStorage">,
): Promise<void> => {
  const { session } = actor.call
  const { name } = action
  const origin = originOf(await addressFor(actor, action.url))
  const value = actor.revealTo(origin, action.value)
  await actor.begin()
  if (action.op === "setHeader") return setHeader(session, origin, name, value)
  if (action.op === "setStorage") return setStorage(session, origin, name, value)
  // The browser's own message may repeat the value.
  await session.context.addCookies([{ name, value, url: `${origin}/` }]).catch(() => {
    throw failure(
      "value_rejected",
      `the browser refused the cookie ${session.quote(name)}: its name or its value has a character that cookies forbid.`,
    )
  })
}
