import { createHash } from "node:crypto"
import { readFileSync } from "node:fs"
import { createRequire } from "node:module"
import type { Given } from "../app/runs/Views.js"

const SCRIPT = readFileSync(createRequire(import.meta.url).resolve("#page/inspector"), "utf8")

const ICON = `data:image/svg+xml,${encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><rect width="16" height="16" rx="4" fill="#4f46e5"/><path d="M4 5l3 3-3 3m5-6l3 3-3 3" fill="none" stroke="#fff" stroke-width="1.6"/></svg>',
)}`

/** Only our one script runs, and nothing is loaded. A snapshot's frame inherits this. */
export const policyFor = (connects: "'self'" | "'none'"): string =>
  [
    "default-src 'none'",
    `script-src 'sha256-${createHash("sha256").update(SCRIPT).digest("base64")}'`,
    "style-src 'unsafe-inline'",
    "img-src data:",
    "font-src data:",
    `connect-src ${connects}`,
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ")

/** The whole inspector in one file. With a bundle, it needs no server. No text of a Run is ever part of its markup. */
export const documentOf = (given: Given): string => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policyFor(given.bundle ? "'none'" : "'self'")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="referrer" content="no-referrer">
<link rel="icon" href="${ICON}">
<title>browserflow</title>
<body>
<noscript>The inspector needs JavaScript. Open this file in a browser.</noscript>
<script type="application/json" id="given">${JSON.stringify(given).replaceAll("<", "\\u003c")}</script>
<script>${SCRIPT}</script>
</html>
`
