/** A shell drops line breaks from the end of what printf gives, so those take the next character along. */
const SPECIAL = /\n+[^\n]|['\p{Cc}\u202a-\u202e\u2066-\u2069]/gu

const escaped = (found: string): string => {
  if (found === "'") return "\\'"
  if (found === "\n") return "$'\\n'"
  return `"$(printf '${[...Buffer.from(found)].map((byte) => `\\${byte.toString(8)}`).join("")}')"`
}

/** One word of a POSIX shell. It has no character that a terminal would act on, and no line break for a message to indent. */
export const shellWord = (text: string): string =>
  /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(text) ? text : `'${text.replace(SPECIAL, (found) => `'${escaped(found)}'`)}'`
