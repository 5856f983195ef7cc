import type { ComponentChildren } from "preact"
import { useEffect, useState } from "preact/hooks"
import type { Given } from "../../app/runs/Views.js"
import type { DiagnosticData } from "../../core/domain/Diagnostic.js"
import { isList, isRecord, own } from "../../core/domain/Json.js"
import { pathOf } from "./Route.js"
import { Notice } from "./Widgets.js"

const POLL_MS = 2000

/** A page written by `--out` has a bundle, and no server. */
export const { bundle, hasDesk }: Given = JSON.parse(document.getElementById("given")?.textContent ?? "{}")

const failed = (message: string, hint?: string): unknown => ({ failure: { code: "", message, hint } })

const ask = async (path: string): Promise<unknown> => {
  if (!bundle) {
    return fetch(`api/${path}`)
      .then((response) => response.json())
      .catch(() =>
        failed(
          "The inspector does not answer.",
          "Start it again with browserflow inspect, and open the address that it prints.",
        ),
      )
  }
  const { answers, assets } = bundle
  const answer = own(answers, path) ?? failed("That is not in this file.")
  return isRecord(answer) && isList(answer.assets)
    ? { ...answer, assets: answer.assets.map((index) => assets[Number(index)]) }
    : answer
}

export interface Answer<A> {
  readonly value?: A
  readonly failure?: DiagnosticData
  /** It is the answer to the path before, and stays until the new one is there. */
  readonly isStale?: boolean
}

/** Asks again for as long as `isLive` says that the answer may change. */
export const useAnswer = <A,>(segments: ReadonlyArray<string>, isLive?: (value: A) => boolean): Answer<A> => {
  const path = pathOf(segments)
  const [state, setState] = useState<Answer<A> & { readonly path?: string }>({})
  useEffect(() => {
    let isWanted = true
    let timer: number | undefined
    const load = async (): Promise<void> => {
      const reply = await ask(path)
      if (!isWanted) return
      // The process answers each path with its type in Views.ts, or with a failure.
      const answer = (isRecord(reply) && reply.failure ? reply : { value: reply }) as Answer<A>
      setState({ ...answer, path })
      if (!bundle && answer.value !== undefined && isLive?.(answer.value)) timer = window.setTimeout(load, POLL_MS)
    }
    load()
    return () => {
      isWanted = false
      clearTimeout(timer)
    }
  }, [path])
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
