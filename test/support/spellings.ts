const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" }

/** The ways in which a site may echo a value. */
export const spellings = (value) => [
  value,
  value.toUpperCase(),
  encodeURIComponent(value),
  encodeURIComponent(encodeURIComponent(value)),
  new URLSearchParams({ v: value }).toString().slice(2),
  JSON.stringify(value).slice(1, -1),
  JSON.stringify(value)
    .slice(1, -1)
    .replaceAll("/", "\\/")
    .replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  value.replace(/[&<>"']/g, (char) => ENTITIES[char]),
  Buffer.from(value).toString("hex"),
  [...value].map((char) => `&#${char.codePointAt(0)};`).join(""),
  Buffer.from(value).toString("hex").replace(/../g, "%$&"),
  ...["", "u", "u:"].flatMap((prefix) => [
    Buffer.from(prefix + value).toString("base64"),
    Buffer.from(prefix + value).toString("base64url"),
    Buffer.from(prefix + value, "latin1").toString("base64"),
  ]),
]
