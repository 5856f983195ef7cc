import type { ComponentChildren, VNode } from "preact"
import { useState } from "preact/hooks"
import type { DiagnosticData } from "../../core/domain/Diagnostic.js"

/** Fetches first and saves then, since a link would not say why a file could not be had. */
const save = async (address: string, name: string): Promise<DiagnosticData | undefined> => {
  try {
    const response = await fetch(`api/${address}`)
    if (!response.ok) return (await response.json()).failure
    const href = URL.createObjectURL(await response.blob())
    Object.assign(document.createElement("a"), { href, download: name }).click()
    setTimeout(URL.revokeObjectURL, 60_000, href)
    return undefined
  } catch {
    return { code: "file.unreadable", message: `${name} could not be fetched from the server.` }
  }
}

interface Props {
  /** Under `api/`. */
  readonly address: string
  readonly name: string
  readonly onEnd: (failure: DiagnosticData | undefined) => void
  readonly children: ComponentChildren
}

export const Save = ({ address, name, onEnd, children }: Props): VNode => {
  const [isBusy, setBusy] = useState(false)
  const start = async (): Promise<void> => {
    if (isBusy) return
    setBusy(true)
    onEnd(await save(address, name))
    setBusy(false)
  }
  return (
    <button type="button" class="save" aria-busy={isBusy} onClick={start}>
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d="M8 2.5v8m-3.5-3L8 11l3.5-3.5M3 13.5h10" />
      </svg>
      {children}
    </button>
  )
}
