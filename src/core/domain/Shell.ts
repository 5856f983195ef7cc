/** One word of a POSIX shell. A character that a terminal would act on is left to printf. */
export const shellWord = (text: string): string => {
  if (/^[\w@%+:,./-][\w@%+=:,./-]*$/.test(text)) return text
  const octal = (char: string): string => [...Buffer.from(char)].map((byte) => `\\${byte.toString(8)}`).join("")
  const quoted = text
    .replaceAll("'", "'\\''")
    .replace(/[^\P{Cc}\n]|[\u202a-\u202e\u2066-\u2069]/gu, (char) => `'"$(printf '${octal(char)}')"'`)
  return `'${quoted}'`
}
