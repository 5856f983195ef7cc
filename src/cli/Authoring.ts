import * as Options from "@effect/cli/Options"
import { allowedOrigin } from "../app/draft/Drafts.js"
import { repeated, toggle } from "./Options.js"

/** What the owner lets an agent's Drafts do. */
export const AUTHORING = {
  origins: Options.map(repeated("author", "ORIGIN", "Let Drafts open this origin"), (all) => all.map(allowedOrigin)),
  allowsCommits: toggle("allow-commits", "Do a Draft's commits without asking"),
}
