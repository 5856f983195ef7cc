export { FILE_RUN } from "../app/runs/Answers.js"
export { readDespiteDamage } from "../app/runs/RunView.js"
export { exportRun } from "./Export.js"
export { serve } from "./Server.js"
