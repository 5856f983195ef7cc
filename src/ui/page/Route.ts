import { useEffect, useState } from "preact/hooks"

/* A view's address is the part after the #, so that it works in a file as on the server. */

export interface Route {
  readonly path: ReadonlyArray<string>
  readonly query: URLSearchParams
}

export type Query = Readonly<Record<string, string | number | undefined>>

export const pathOf = (segments: ReadonlyArray<string>): string => segments.map(encodeURIComponent).join("/")

export const addressOf = (path: ReadonlyArray<string>, query: Query = {}): string => {
  const pairs = Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : [[name, `${value}`]]))
  return `${pathOf(path)}${pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : ""}`
}

export const link = (path: ReadonlyArray<string>, query: Query = {}): string => `#/${addressOf(path, query)}`

/** The same view with some of its settings changed. */
export const changed = ({ path, query }: Route, changes: Query): string =>
  link(path, { ...Object.fromEntries(query), ...changes })

export const currentRoute = (): Route => {
  const [, path = "", query] = /^#?\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? []
  const decode = (segment: string): string => new URLSearchParams(`_=${segment}`).get("_") ?? ""
  return { path: path.split("/").filter(Boolean).map(decode), query: new URLSearchParams(query) }
}

export const useRoute = (): Route => {
  const [route, setRoute] = useState(currentRoute)
  useEffect(() => {
    const follow = (): void => setRoute(currentRoute())
    follow()
    addEventListener("hashchange", follow)
    return () => removeEventListener("hashchange", follow)
  }, [])
  return route
}

export const useTitle = (title: string): void =>
  useEffect(() => {
    document.title = `${title} · browserflow`
  }, [title])
