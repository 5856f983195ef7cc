export { FILE_RUN } from "./Answers.js"
export { exportRun } from "./Export.js"
export { readDespiteDamage } from "./RunView.js"
export { serve } from "./Server.js"
