import { define } from "../Definition.js"

export const close = define("close", {}, { traits: () => ({}), perform: (_, { act }) => act({ op: "close" }) })
