import { browser } from "../../../packages-std/browser/index.js"
import { toTool } from "../../../packages-std/browser/RecordedTool.js"
import { decodeRecording } from "../../../packages-std/browser/Recording.js"
import { http } from "../../../packages-std/http/index.js"
import { fromValue } from "../../domain/Source.js"
import type { Toolbox } from "../../engine/Replay.js"
import { fromPacks } from "../../tool/Catalog.js"
import type { Pack } from "../../tool/Pack.js"
import { parseRef } from "../../tool/Ref.js"
import { recordedEntries } from "./Recordings.js"

/** The standard Packs, a user's own, and the Recordings of a workspace if there is one. */
export const toolboxOf = (packs: ReadonlyArray<Pack>, workspace?: string): Toolbox => ({
  catalog: [
    ...fromPacks([browser, http, ...packs.filter(({ name }) => name !== browser.name && name !== http.name)]),
    () => (workspace === undefined ? [] : recordedEntries(workspace)),
  ],
  revive: (ref, source) => toTool(decodeRecording(fromValue(source)), parseRef(ref).range).implementation,
})
