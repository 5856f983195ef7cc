/** An important rule of the host's own outweighs every rule of the site, and stops what would be inherited. */
export const STYLE = `
:host { all: initial !important; display: contents !important; direction: ltr !important }
:host::before, :host::after { content: none !important }
* { box-sizing: border-box }
[hidden] { display: none !important }
.layer {
  inset: 0; width: auto; height: auto; margin: 0; padding: 0; border: 0; overflow: hidden;
  background: none; pointer-events: none; color-scheme: dark;
}
.outline { position: absolute; outline: 2px solid #3b82f6; background: #3b82f626; border-radius: 2px }
.panel {
  position: absolute; display: flex; flex-direction: column; width: 480px; max-width: calc(100% - 24px);
  font: 13px/18px system-ui, sans-serif; color: #f4f4f5; background: #18181bf2; border-radius: 10px;
  box-shadow: 0 0 0 1px #ffffff47, 0 6px 20px #0006;
}
.bottom { bottom: 12px } .top { top: 12px; flex-direction: column-reverse }
.left { left: 12px } .right { right: 12px } .centre { left: 50%; translate: -50% }
.log { padding: 8px 10px 2px } .top .log { padding: 2px 10px 8px }
.controls { display: grid; grid-template-columns: minmax(0, 1fr); gap: 6px; padding: 6px 8px 8px }
.row { display: flex; gap: 5px; align-items: center } .row:not(:has(input)) { flex-wrap: wrap }
p, ol { margin: 0; padding: 0 }
.status { font-weight: 600 }
.status::before { content: ""; display: inline-block; width: 8px; height: 8px; margin-right: 7px; border-radius: 50%; background: #f87171 }
ol { list-style: none; color: #c4c4cc; font-size: 12px }
li { display: flex; flex-wrap: wrap; gap: 0 4px; align-items: baseline } .all .fill { white-space: normal; overflow-wrap: anywhere }
.options { display: flex; flex: 100%; flex-wrap: wrap; gap: 4px; padding: 4px 0 4px 16px }
 li.here { color: #93c5fd } li.here::before { content: "▸" / "" }
ol.all { max-height: 40vh; margin-top: 4px; overflow-y: auto; overscroll-behavior: contain; pointer-events: auto }
.all li { padding-top: 2px; padding-right: 2px; padding-bottom: 2px } .all li:hover { background: #ffffff14 } li button { height: 22px; padding: 0 6px }
.danger { border-color: #f87171; color: #fecaca }
li[data-number]::before { content: attr(data-number) "." } li[data-number*="."] { padding-left: 14px }
.note { color: #fcd34d } .fill { flex: 1; min-width: 0; overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
label { display: flex; gap: 6px; align-items: center; font-size: 12px } label select { flex: 1; min-width: 0 }
[role=switch] { justify-self: start; max-width: 100%; overflow: hidden; text-overflow: ellipsis }
[role=switch]::before { content: "☐ " / "" } [role=switch][aria-checked=true]::before { content: "☑ " / "" }
output { overflow: hidden; white-space: nowrap; text-overflow: ellipsis }
output { color: #86efac } output.invalid { white-space: normal }
.fields, .table { max-height: min(176px, 30vh); overflow: auto; overscroll-behavior: contain; pointer-events: auto; font-size: 12px }
.fields .row { padding: 2px } .fields input:not([type]) { flex: 0 0 130px } .fields :is(input:not([type]), select) { height: 22px }
.sample { color: #86efac } .sample::after { content: attr(title) } .row:has(> input[type=checkbox]:not(:checked)) > :not([type]) { opacity: .55 }
table { border-collapse: collapse; font: inherit; color: inherit } th { position: sticky; top: 0; background: #2e2e33; text-align: left }
th, td { max-width: 180px; padding: 1px 6px; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; border-bottom: 1px solid #3f3f46 }
.invalid { color: #fca5a5 !important } .tick { justify-self: start; margin-right: 10px; pointer-events: auto }
button, input, select {
  height: 26px; padding: 0 8px; border: 1px solid #52525b; border-radius: 6px; background: #2e2e33;
  font: inherit; font-size: 12px; color: inherit; white-space: nowrap; pointer-events: auto;
}
input { flex: 1; min-width: 0; background: #09090b } select { max-width: 45% }
[type=checkbox] { flex: none; height: auto; margin: 0 2px }
button { cursor: pointer } button:hover { background: #45454d } button:disabled { opacity: .45; cursor: default }
.main { margin-left: auto; border-color: #2563eb; background: #2563eb; font-weight: 600 } .main:hover { background: #1d4ed8 }
[aria-pressed=true], [aria-expanded=true], [aria-checked=true] { border-color: #93c5fd; color: #bfdbfe }
:focus-visible { outline: 2px solid #93c5fd }
@media print { .layer { display: none !important } }
`
