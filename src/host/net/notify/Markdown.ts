import { type Content, GAP, paragraphs, shorten, withoutMentions } from "./Content.js"

const MAX_TITLE = 200

/** A plain web address, which a backslash would spoil; a sign of markup or of an entity; or one that is so at the start of a line. */
const MARKUP =
  /(https?:\/\/[\w./?=&%#:+-]{0,2000}[a-z\d/](?!\S))|[\\*_~`|<>[\]]|&(?=#?\w+;)|[#+=-](?<=^[ \t]*.)|[.)](?=\s)(?<=^[ \t]*\d+.)/gim

/** Text that shows as it is written. */
export const escaped = (text: string): string =>
  withoutMentions(text).replace(MARKUP, (sign, address?: string) => address ?? `\\${sign}`)

export const codeBlock = (text: string): string =>
  text && `\`\`\`\n${withoutMentions(text).replaceAll("`", `\`${GAP}`)}\n\`\`\``

/** `table` is Markdown already. */
export const markdownOf = ({ title, text, notes }: Content, table: string): string =>
  paragraphs(`**${escaped(shorten(title, MAX_TITLE))}**`, escaped(text), table, escaped(notes.join("\n")))
