import "./core/domain/Codes.js"

declare module "./core/domain/Codes.js" {
  interface Strictness {
    readonly onlyOwnCodes: true
  }
}
