export { isRef, OrString, placeholder, Ref, ref, type Text } from "../domain/Secret.js"
