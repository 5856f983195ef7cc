/** The codes of our Diagnostics, by their first part. docs/diagnostics.md gives the cause and the remedy of each. */
export const CODES = {
  batch: ["failed"],
  browser: ["dropped", "unavailable"],
  certificate: ["invalid"],
  config: ["invalid"],
  cookies: ["invalid"],
  doctor: ["failed"],
  draft: ["commit_declined", "denied", "origin_denied", "ref_stale", "too_many", "unknown"],
  file: ["unreadable", "unwritable"],
  flow: [
    "expression_failed",
    "expression_invalid",
    "failed",
    "field_unknown",
    "input_missing",
    "input_unknown",
    "invalid",
    "secret_in_expression",
    "step_unknown",
    "type_mismatch",
  ],
  format: ["too_new"],
  import: ["invalid", "no_equivalent"],
  input: ["invalid", "missing", "unknown"],
  inspect: ["port_unavailable", "too_large", "unknown"],
  internal: ["error"],
  journal: ["damaged", "invalid"],
  login: ["expired", "failed", "key_wrong", "unknown", "unwatched"],
  net: [
    "redirect_loop",
    "redirected",
    "reply_too_large",
    "reply_unreadable",
    "request_failed",
    "timeout",
    "url_invalid",
  ],
  once: ["unknown"],
  ops: ["invalid"],
  proxy: ["invalid", "missing"],
  record: [
    "browser_lost",
    "input_unused",
    "invalid",
    "locator_structural",
    "no_evidence",
    "nothing_done",
    "refused",
    "row_unlike",
    "totp_assumed",
    "upload_outside",
    "would_not_run",
  ],
  recording: ["invalid"],
  repair: ["commit_blocked", "unchecked", "unconfirmed"],
  replay: ["diverged", "incomplete", "left_out"],
  rows: ["column_unused", "encoding", "hidden", "invalid", "left_out"],
  run: [
    "ambiguous",
    "busy",
    "interrupted",
    "program_failed",
    "retry_stopped",
    "step.in_doubt",
    "step.not_done",
    "step.unverified",
    "unknown",
  ],
  schedule: ["clock_ahead"],
  secret: ["denied", "invalid", "literal", "missing", "origin_denied", "scrubbed", "short", "shown"],
  state: ["damaged"],
  store: ["failed", "hold_lost", "refused", "unreachable"],
  "tool.browser": [
    "action_failed",
    "browser_lost",
    "case_ambiguous",
    "case_missing",
    "dialog_unexpected",
    "download_failed",
    "extract_invalid",
    "form_invalid",
    "http_status",
    "list_incomplete",
    "list_too_long",
    "locator_ambiguous",
    "locator_drifted",
    "locator_missing",
    "navigation_failed",
    "not_actionable",
    "not_confirmed",
    "not_settled",
    "page_closed",
    "page_crashed",
    "page_error",
    "page_missing",
    "page_unresponsive",
    "path_denied",
    "print_failed",
    "redirect_loop",
    "rejected",
    "row_gone",
    "target_invalid",
    "unreachable",
    "upload_failed",
    "url_invalid",
    "value_missing",
    "value_rejected",
    "wait_timeout",
    "wrong_page",
  ],
  "tool.notify": ["address_invalid", "file_invalid", "left_out", "not_confirmed", "rejected"],
  tool: [
    "capability_denied",
    "definition_invalid",
    "digest_mismatch",
    "failed",
    "http.status",
    "input_invalid",
    "output_invalid",
    "ref_invalid",
    "unknown",
  ],
  ui: ["source_denied", "too_large", "unknown"],
  usage: ["invalid"],
  watch: ["invalid", "unknown"],
} as const

type Area = keyof typeof CODES

export type OwnCode = { [A in Area]: `${A}.${(typeof CODES)[A][number]}` }[Area]

export type BrowserCode = (typeof CODES)["tool.browser"][number]

/** `src/strict.d.ts` fills this in for our own source, and is not shipped. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be added to
export interface Strictness {}

/** In our source, a code that is not listed does not compile. A user's Tools may have codes of their own. */
export type Code = Strictness extends { readonly onlyOwnCodes: true } ? OwnCode : OwnCode | (string & {})

/** Whether a Diagnostic has one of these codes. `store.*` is any in that area. */
export const hasCode = (
  diagnostic: { readonly code: string } | undefined,
  ...codes: ReadonlyArray<Code | `${Area}.*`>
): boolean =>
  codes.some((code) =>
    code.endsWith("*") ? diagnostic?.code.startsWith(code.slice(0, -1)) : diagnostic?.code === code,
  )

/** What `repair` mends. */
export const LOCATOR_CODES = [
  "tool.browser.locator_missing",
  "tool.browser.locator_ambiguous",
  "tool.browser.locator_drifted",
] as const
