/**
 * An exported script gets each declaration in this folder that it uses, so the build takes these files as text. They
 * share one scope there, with the constants that `Script.ts` writes and the functions of `bundled/`. They import only
 * inside functions, so that a script runs as a module and as CommonJS alike.
 */
declare module "*.mjs" {
  const source: string
  export default source
}
