import type { Slots } from "../Slots.js"
import { BatchActions, RunActions } from "./Actions.js"
import styles from "./desk.css"
import { HomePage } from "./Home.js"
import { JobPage } from "./Job.js"
import { RecordPage } from "./Record.js"
import { SecretsPage } from "./Secrets.js"
import { TaskPage } from "./Task.js"

export const DESK: Slots = {
  sections: [
    { name: "home", label: "Home", View: HomePage },
    { name: "secrets", label: "Secrets", View: SecretsPage },
    { name: "tasks", View: TaskPage },
    { name: "record", View: RecordPage },
    { name: "jobs", View: JobPage },
  ],
  styles,
  RunActions,
  BatchActions,
}
