import { useRef, useState } from "preact/hooks"
import type { Job } from "../../../app/desk/Views.js"
import type { DiagnosticData } from "../../../core/domain/Diagnostic.js"
import { isRecord } from "../../../core/domain/Json.js"
import { pathOf } from "../Route.js"

const POLL_MS = 400

export type Failure = Pick<DiagnosticData, "message" | "hint"> & { readonly code: string }

class Refusal {
  constructor(
    readonly failure: Failure,
    /** It tells what became of the work that the key was for. */
    readonly isOutcome = false,
  ) {}
}

const SILENT = {
  code: "",
  message: "browserflow does not answer.",
  hint: "Try again: nothing is done twice. If it has ended, start browserflow ui, and open the address that it prints.",
}

/** A request to the API. It throws what `useAction` shows. */
export const send = async <A>(
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE",
  path: ReadonlyArray<string>,
  body?: object,
  key?: string,
): Promise<A> => {
  const response = await fetch(`api/${pathOf(path)}`, {
    method,
    headers: key ? { "idempotency-key": key } : {},
    body: body instanceof FormData ? body : body ? JSON.stringify(body) : null,
  }).catch(() => undefined)
  const reply: unknown = await response?.json().catch(() => undefined)
  // The process answers each path with its type in desk/Views.ts, or with a failure.
  if (response?.ok && reply !== undefined) return reply as A
  const failure = isRecord(reply) && reply.failure ? (reply.failure as Failure) : SILENT
  // A key that was used with other inputs is refused like this, with the name of its Run.
  throw new Refusal(failure, failure.code === "input.invalid")
}

export const refuse = (message: string, hint?: string): never => {
  throw new Refusal({ code: "", message, hint })
}

/** Waits until a job has ended or asks something. It polls, since a browser has few connections to one server. */
export const outcomeOf = async (job: Job): Promise<Job> => {
  if (job.status !== "running") return job
  await new Promise((resolve) => setTimeout(resolve, POLL_MS))
  return outcomeOf(await send("GET", ["jobs", job.id]))
}

/** Starts a job, so that its button stays busy meanwhile and says why if it fails. */
export const carryOut = async (path: ReadonlyArray<string>, body: object, key: string): Promise<Job> => {
  const job = await outcomeOf(await send("POST", path, body, key))
  if (job.diagnostic) throw new Refusal(job.diagnostic, true)
  return job
}

export const failureOf = (error: unknown): Failure =>
  error instanceof Refusal ? error.failure : { code: "internal.error", message: `${error}` }

export interface Action {
  /** Does nothing while an earlier one is under way. `work` gets an idempotency key. */
  readonly run: (work: (key: string) => Promise<unknown>) => Promise<void>
  readonly isBusy: boolean
  readonly failure: Failure | undefined
}

/** The key stays the same until the outcome is known, even past a refusal or a restart, so that trying again does nothing twice. */
export const useAction = (): Action => {
  const [state, setState] = useState<Pick<Action, "isBusy" | "failure">>({ isBusy: false, failure: undefined })
  const { current } = useRef<{ key?: string | undefined; isBusy?: boolean }>({})
  const run: Action["run"] = async (work) => {
    if (current.isBusy) return
    current.isBusy = true
    current.key ??= crypto.randomUUID()
    setState({ isBusy: true, failure: undefined })
    const error = await work(current.key).then(
      () => undefined,
      (thrown: unknown) => thrown,
    )
    if (!(error instanceof Refusal) || error.isOutcome) current.key = undefined
    current.isBusy = false
    setState({ isBusy: false, failure: error === undefined ? undefined : failureOf(error) })
  }
  return { run, ...state }
}
