import { decodeRecording, toTool } from "../../../packages-std/browser/authoring.js"
import { browser } from "../../../packages-std/browser/index.js"
import { http } from "../../../packages-std/http/index.js"
import { notify } from "../../../packages-std/notify/index.js"
import { fromValue } from "../../core/domain/Source.js"
import type { Toolbox } from "../../core/engine/Replay.js"
import { fromPacks } from "../../core/tool/Catalog.js"
import type { Pack } from "../../core/tool/Pack.js"
import { parseRef } from "../../core/tool/Ref.js"
import { recordedEntries } from "./Recordings.js"

const STANDARD: ReadonlyArray<Pack> = [browser, http, notify]

/** The standard Packs, a user's own, and the Recordings of a workspace if there is one. */
export const toolboxOf = (packs: ReadonlyArray<Pack>, workspace?: string): Toolbox => ({
  catalog: [
    ...fromPacks([...STANDARD, ...packs.filter(({ name }) => !STANDARD.some((pack) => pack.name === name))]),
    () => (workspace === undefined ? [] : recordedEntries(workspace)),
  ],
  revive: (ref, source) => toTool(decodeRecording(fromValue(source)), parseRef(ref).range).implementation,
})
