/** XPath 1.0 has no escapes, so a text with both kinds of quote must be put together. */
export const xpathString = (value: string): string =>
  value.includes('"') ? `concat("${value.replaceAll('"', `", '"', "`)}")` : `"${value}"`
