import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { contextOf, type Requirements, type Services } from "../capability/Capability.js"
import { CurrentStep } from "../capability/Step.js"
import type { Work } from "../domain/Diagnostic.js"
import { CurrentRun, type Run } from "../tool/Run.js"

/** The three services, with every call going through the Run. A replay has no world behind them. */
export const servicesOf = (run: Run, world?: Services): Context.Context<Requirements> => {
  const through =
    <Request extends object, A>(kind: string, perform: ((request: Request) => Work<A>) | undefined) =>
    (request: Request): Work<A> =>
      run.ask(
        { kind, request: "known" in request ? { ...request, known: undefined } : request },
        Effect.suspend(() => perform?.(request) ?? Effect.dieMessage(`${kind} has no world to ask`)),
      )
  const requireInStep = through("secrets.require", world?.secrets.require)
  const services = contextOf({
    browser: {
      act: through("browser.act", world?.browser.act),
      read: through("browser.read", world?.browser.read),
      describe: through("browser.describe", world?.browser.describe),
    },
    net: { request: through("net.request", world?.net.request), send: through("net.send", world?.net.send) },
    secrets: {
      // Before a Flow starts, this only checks the set-up. That is no effect of the Run, and a replay needs no secret.
      require: (secret) =>
        Effect.flatMap(CurrentStep, ({ path }) =>
          path ? requireInStep(secret) : (world?.secrets.require(secret) ?? Effect.void),
        ),
    },
  })
  return Context.add(services, CurrentRun, run)
}
