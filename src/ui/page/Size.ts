import type { RefObject } from "preact"
import { useLayoutEffect, useRef, useState } from "preact/hooks"

/** The width and height of the element that gets the ref. */
export const useSize = (): readonly [RefObject<HTMLDivElement | null>, width: number, height: number] => {
  const ref = useRef<HTMLDivElement>(null)
  const [[width, height], setSize] = useState<readonly [number, number]>([0, 0])
  useLayoutEffect(() => {
    const measure = (): void => setSize([ref.current?.clientWidth ?? 0, ref.current?.clientHeight ?? 0])
    const observer = new ResizeObserver(measure)
    if (ref.current) observer.observe(ref.current)
    measure()
    return () => observer.disconnect()
  }, [])
  return [ref, width, height]
}
