import * as Context from "effect/Context"
import { Browser } from "./Browser.js"
import { Net } from "./Net.js"
import { Secrets } from "./Secrets.js"

export const TAGS = { browser: Browser, net: Net, secrets: Secrets } as const

export type Capability = keyof typeof TAGS

/** The Effect requirements of some capabilities. */
export type Requirements<C extends Capability = Capability> = Context.Tag.Identifier<(typeof TAGS)[C]>

/** The services of some capabilities, by name: a Tool's `ctx`. */
export type Services<C extends Capability = Capability> = {
  readonly [Name in C]: Context.Tag.Service<(typeof TAGS)[Name]>
}

export const contextOf = ({ browser, net, secrets }: Services): Context.Context<Requirements> =>
  Context.make(Browser, browser).pipe(Context.add(Net, net), Context.add(Secrets, secrets))
