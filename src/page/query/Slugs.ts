/* Names that a site makes from an element's own text, and that change with it. */

const tokensOf = (text: string): ReadonlyArray<string> =>
  text
    .normalize("NFKD")
    .replace(/[\p{M}'’]/gu, "")
    .toLowerCase()
    .replaceAll("ß", "ss")
    .replace(/(?<=[aou])e/g, "")
    .match(/\p{L}+|\p{N}+/gu) ?? []

/** `fruit_2` for "Fruit 2" and `status-paid` for "Paid", but not `total` for "Total: 12", nor `line-1` for "1". */
export const isSlugOf = (name: string, text: string): boolean => {
  const [own, read] = [tokensOf(name), tokensOf(text)]
  if (!/\p{L}.|\p{N}{3}/u.test(read.join(""))) return false
  const isCutShort = own.length >= 3 && read.join("").startsWith(own.join(""))
  return isCutShort || own.join("") === read.join("") || ` ${own.join(" ")} `.includes(` ${read.join(" ")} `)
}

/** A tag with its classes, but for those made from the text. */
export const withoutSlugs = (kind: string, text: string): string =>
  kind
    .split(".")
    .filter((name, index) => index === 0 || !isSlugOf(name, text))
    .join(".")
