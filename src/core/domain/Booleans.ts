const TRUE =
  /^(true|t|yes|y|1|on|x|✓|✔|☑|wahr|ja|vrai|oui|verdadero|verdadeiro|vero|waar|s[iíì]|sim|да|истина|はい|是)$/
const FALSE = /^(false|f|no|n|0|off|☐|falsch|nein|faux|non|falso|onwaar|nee|não|нет|ложь|いいえ|否)$/

/** Yes or no, as people write it in a cell. Undefined for any other text. */
export const booleanOf = (text: string): boolean | undefined => {
  const word = text.trim().toLowerCase().replace("\ufe0f", "")
  return TRUE.test(word) || (FALSE.test(word) ? false : undefined)
}
