import { define } from "../Definition.js"

export const close = define("close", {
  fields: {},
  traits: () => ({}),
  perform: (_, { act }) => act({ op: "close" }),
})
