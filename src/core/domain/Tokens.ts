/* A site's own tokens, which nobody has named as secrets, are known by their looks. */

const WORDS =
  "token|csrf|xsrf|nonce|secret|passw(?:or)?d|passwort|passcode|pwd|session_?id|sessid|api[_-]?key|access[_-]?key|signature|authorization|credential"

/** The name of a field or an attribute whose value is not to be kept. */
export const SECRET_NAME = new RegExp(`${WORDS}|one-time-code|cc-(?:number|csc)|\\b(?:t?otp|pin|cv[vc])\\b`, "i")

const TOKENS = [
  /\beyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]*/g,
  /(?<=\bBearer )[\w.~+/=-]{12,}/g,
  new RegExp(`(?<=(?:${WORDS})[\\w-]{0,20}(?:["']\\s{0,3}:\\s{0,3}["']|=["']?))[^\\s"'&<>;]{4,}`, "gi"),
  /(?<=[?&#;][\w.-]{1,40}=)(?=[\w.~%+/=-]{0,200}\d)[\w.~%+/=-]{16,}/g,
]

export const withoutTokens = (text: string): string =>
  /[=:]|eyJ|Bearer/.test(text) ? TOKENS.reduce((clean, pattern) => clean.replace(pattern, "[token]"), text) : text

/** The name of a field, or a question, that asks a person for a password. */
export const PASSWORD_NAME =
  /(?<![a-z])((?<!boarding.)pass|pw|pwd|psw|pswd|pin(?!.?code)|senha)(?![a-z])|pass.?(wor[dt]|wd|code|phrase)|kennwort|contrase|mot.de.passe|wachtwoord|lösenord|has[łl]o|heslo|парол|パスワード|密码|密碼|비밀번호/i
