/** The ops of a search that takes a secret, and fails at once where an element is missing. */
export const searchOps = (url) => [
  { op: "navigate", url },
  { op: "fill", target: { label: "Search" }, value: "${{ input.query }}" },
  { op: "fill", target: { label: "Key" }, value: "${{ input.key }}" },
  { op: "click", target: { role: "button", name: "Search" }, timeout: 0 },
  { op: "extract", as: "price", type: "money", target: { css: "b" }, timeout: 0 },
]
