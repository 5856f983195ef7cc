import type { ComponentChildren } from "preact"
import { useEffect, useState } from "preact/hooks"
import type { Bundle, Given } from "../../app/runs/Views.js"
import type { DiagnosticData } from "../../core/domain/Diagnostic.js"
import { isList, isRecord, own } from "../../core/domain/Json.js"
import { noteConnection } from "./Connection.js"
import { addressOf, pathOf, type Query } from "./Route.js"
import { Notice } from "./Widgets.js"

const POLL_MS = 700
const PATIENCE_MS = 60_000

/** A page written by `--out` has a bundle, and no server. */
export const { bundle, hasDesk }: Given = JSON.parse(document.getElementById("given")?.textContent ?? "{}")

const fromBundle = ({ answers, assets }: Bundle, path: string): unknown => {
  const answer = own(answers, path) ?? { failure: { code: "", message: "That is not in this file." } }
  return isRecord(answer) && isList(answer.assets)
    ? { ...answer, assets: answer.assets.map((index) => assets[Number(index)]) }
    : answer
}

interface Reply {
  readonly json: unknown
  /** With this, the server does not send the same again. */
  readonly tag?: string | null
}

/** Gives the last reply where nothing has changed, or where there is no server to ask. */
const ask = async (address: string, last: Reply | undefined): Promise<Reply | undefined> => {
  if (bundle) return { json: fromBundle(bundle, address) }
  try {
    const headers: Record<string, string> = last?.tag ? { "if-none-match": last.tag } : {}
    const response = await fetch(`api/${address}`, { headers, signal: AbortSignal.timeout(PATIENCE_MS) })
    const isSame = response.status === 304 || response.status === 403
    const reply = isSame ? last : { json: await response.json(), tag: response.headers.get("etag") }
    noteConnection(response.status === 403 ? "refused" : "open")
    return reply
  } catch {
    noteConnection("silent")
    return last
  }
}

export interface Answer<A> {
  readonly value?: A
  readonly failure?: DiagnosticData
  /** It is the answer to the path before, and stays until the new one is there. */
  readonly isStale?: boolean
}

/** What to ask for. Where only the query changes, as with a search, the last answer shows until the next is there. */
export type Question = ReadonlyArray<string> | { readonly path: ReadonlyArray<string>; readonly query: Query }

/** Keeps the answer up to date while the page is in view, unless `isLive` says that it cannot change. */
export const useAnswer = <A,>(question: Question, isLive: (value: A) => boolean = () => true): Answer<A> => {
  const { path: segments, query } = "path" in question ? question : { path: question, query: {} }
  const [path, address] = [pathOf(segments), addressOf(segments, query)]
  const [state, setState] = useState<Answer<A> & { readonly path?: string }>({})
  useEffect(() => {
    let isWanted = true
    let timer: number | undefined
    const load = async (last?: Reply): Promise<void> => {
      const reply = last && document.hidden ? last : await ask(address, last)
      if (!isWanted) return
      // The process answers each path with its type in Views.ts, or with a failure.
      const answer = (isRecord(reply?.json) && reply.json.failure ? reply.json : { value: reply?.json }) as Answer<A>
      if (reply !== last) setState({ ...answer, path })
      const isGrowing = reply !== last && isRecord(answer.value) && answer.value.isPartial
      if (!bundle && (answer.value === undefined || isLive(answer.value)))
        timer = window.setTimeout(load, isGrowing ? 0 : POLL_MS, reply)
    }
    load()
    return () => {
      isWanted = false
      clearTimeout(timer)
    }
  }, [address])
  return { ...state, isStale: state.path !== path }
}

interface Props<A> {
  readonly answer: Answer<A>
  readonly children: (value: A) => ComponentChildren
}

export const Loaded = <A,>({ answer: { value, failure, isStale }, children }: Props<A>): ComponentChildren => {
  if (failure && !isStale) return <Notice tone="failed" diagnostic={failure} />
  return value === undefined || isStale ? <p class="loading">Loading…</p> : children(value)
}
