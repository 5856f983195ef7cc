export { isRef, OrString, Ref, ref, type Text } from "../domain/Secret.js"
