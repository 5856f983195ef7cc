import { build } from "esbuild"
import { chromium } from "playwright-core"
import { afterAll, expect, it } from "vitest"
import { findExecutable } from "../../../src/browser/launch/Executable.js"

const contents = `import { Scan } from "./src/page/query/Scan.js"; window.nameOf = (element) => new Scan().name(element)`
const { outputFiles } = await build({ stdin: { contents, resolveDir: "." }, bundle: true, write: false })
const browser = await chromium.launch({ executablePath: findExecutable(false) })
const page = await browser.newPage()
const devtools = await page.context().newCDPSession(page)
afterAll(() => browser.close())

/** Ours and Chromium's, for the element with the id "it". Nobody can type an icon font's characters, so we drop them. */
const namesIn = async (html) => {
  await page.setContent(`<!doctype html>${html}`)
  await page.evaluate(outputFiles[0].text)
  const { result } = await devtools.send("Runtime.evaluate", { expression: `document.getElementById("it")` })
  const { nodes } = await devtools.send("Accessibility.getPartialAXTree", { ...result, fetchRelatives: false })
  const chromiums = `${nodes[0].name?.value ?? ""}`
    .replace(/\p{Co}/gu, "")
    .replace(/\s+/g, " ")
    .trim()
  return { ours: await page.evaluate(`nameOf(document.getElementById("it"))`), chromiums }
}

const button = (content, css = "") => `<style>${css}</style><button id="it">${content}</button>`
const link = (content) => `<a id="it" href="/">${content}</a>`
const icon = (content = "", attributes = "") =>
  `<svg width="9" height="9" ${attributes}>${content}<path d="M0 0h9v9z"/></svg>`
const shadow = (content) => `<template shadowrootmode="open">${content}</template>`

it.each([
  [button("Save<span> draft</span>"), "Save draft"],
  [button("<b>Save </b><i>draft</i>"), "Save draft"],
  [button("Save<span> </span>draft"), "Save draft"],
  [button("<b>S</b>ave"), "Save"],
  [button("Save<br>draft"), "Save draft"],
  [button("Save<wbr>draft"), "Save draft"],
  [button("<div>Save</div><div>draft</div>"), "Save draft"],
  [button("Save<span><div>draft</div></span>now"), "Save draft now"],
  [button("Save<div></div>draft"), "Save draft"],
  [button("<span>Save</span><span>draft</span>", "button{display:flex}"), "Save draft"],
  [button("Save<span>draft</span>", "span{display:inline-block}"), "Save draft"],
  [button("Save<span></span>draft", "span{display:inline-block}"), "Savedraft"],
  [button("Save<span>draft</span>", "span{display:contents}"), "Save draft"],
  [button("Save<span>draft</span>", "span{position:absolute}"), "Save draft"],
  [button("Save<span hidden> all</span><i aria-hidden='true'>!</i>"), "Save"],
  [button("Save <span>all <b>now</b></span>", "span{visibility:hidden}b{visibility:visible}"), "Save now"],
  [button("<i></i>Save", `i::before{content:"\\f0c7"}`), "Save"],
  [button("<i></i>Save", `i::before{content:"\\f0c7" / ""}`), "Save"],
  [button("<i></i>Save", `i::before{content:"s" / ""}`), "Save"],
  [button("<i>draft</i>", `i::before{content:"\\f0c7" / "Save"}`), "Save draft"],
  [button("<i></i>Save", `i::before{content:"Old";display:none}`), "Save"],
  [button("draft", `button::before{content:"Re" "-"}button::after{content:"\\"s\\""}`), `Re-draft"s"`],
  [button("<i data-n='3'>Cart</i>", `i::after{content:attr(data-n);display:block}`), "Cart 3"],
  [button(`${icon("<style>.a{fill:red}</style><desc>A disk</desc>")}Save`), "Save"],
  [button(`${icon("<defs><style>.a{fill:red}</style></defs>")}Save`), "Save"],
  [button(icon("<title>Close</title>")), "Close"],
  [button(`${icon("<title>Disk</title>", "aria-hidden='true'")}Save`), "Save"],
  [button(`${icon("", "role='img' aria-label='Add'")}user`), "Add user"],
  [button(icon("<text y='9'>Go</text>")), "Go"],
  [button("Save<script>1</script><noscript>No</noscript>"), "Save"],
  [button("Go<span aria-label='back'>←</span>"), "Go back"],
  [link("<img alt='Acme' width='9' height='9'>Home"), "Acme Home"],
  [link("<img alt='' title='Logo'>Home"), "Home"],
  [link("<img title='Logo' width='9' height='9'>"), "Logo"],
  [link("<span title='Tip'>Home</span>"), "Home"],
  [link("<i title='Edit'></i>"), ""],
  [link("<h2>Lamp</h2><ul><li>Red<li>Tall</ul>"), "Lamp Red Tall"],
  [link("Lamp<table><tr><td>Red<td>Tall</table>"), "Lamp Red Tall"],
  [link("Lamp<nav>More</nav>"), "Lamp"],
  [link("<article>Lamp</article>"), ""],
  [link("Lamp<b inert>Red</b><div aria-hidden='true'>Old</div>Tall"), "Lamp Tall"],
  [link("<figure>Lamp</figure>"), ""],
  [link("<header>Lamp</header><footer>Red</footer><section>Tall</section>"), "Red Tall"],
  [`<a id="it" href="/" title="Home"> </a>`, "Home"],
  [`<button id="it" aria-label=" ">Save</button>`, "Save"],
  [`<button id="it" aria-label="Store">Save</button>`, "Store"],
  [`<button id="it" aria-labelledby="it b">Delete</button><p id="b">Pen<b> set</b>`, "Delete Pen set"],
  [`<button id="it" aria-labelledby="b">x</button><p id="b" hidden>Close <b hidden>all</b>`, "Close all"],
  [`<button id="it" aria-labelledby="b">x</button><p id="b">Close <b hidden>all</b>`, "Close"],
  [`<button id="it" aria-labelledby="b gone">Save</button><p id="b"></p>`, "Save"],
  [`<label>First<span> name</span><input id="it" value="Ada"></label>`, "First name"],
  [`<label for="it">Due</label><label for="it">date</label><input id="it">`, "Due date"],
  [`<label for="it" hidden>Due</label><input id="it">`, ""],
  [`<label>Size <select id="it"><option>S</select></label>`, "Size"],
  [
    `<label><input id="it" type="checkbox">Keep<input value="3">for<select><option>days</select></label>`,
    "Keep 3 for days",
  ],
  [`<input id="it" title="Find" placeholder="Type">`, "Find"],
  [`<textarea id="it" placeholder="Note">Text</textarea>`, "Note"],
  [`<input id="it" type="submit">`, "Submit"],
  [`<input id="it" type="button" value="Go">`, "Go"],
  [`<label for="it">Send it</label><input id="it" type="submit" value="Go">`, "Send it"],
  [`<input id="it" type="image" alt="Go">`, "Go"],
  [`<fieldset id="it"><legend>Ship<b> to</b></legend>Text</fieldset>`, "Ship to"],
  [`<table id="it"><caption>Stock</caption><tr><th>A<tr><td>1</table>`, "Stock"],
  [`<details><summary id="it">More<b> text</b></summary>Text</details>`, "More text"],
  [`<div id="it" role="dialog">Text</div>`, ""],
  [`<div id="it" role="tab">Mail<button>Close</button></div>`, "Mail Close"],
  [`<ul role="tree"><li id="it" role="treeitem">Root<ul role="group"><li role="treeitem">Leaf</ul></ul>`, "Root"],
  [`<div id="it" role="button">${shadow("Save <slot></slot>")}<b>draft</b></div>`, "Save draft"],
])("%s is named as Chromium names it", async (html, name) =>
  expect(await namesIn(html)).toEqual({ ours: name, chromiums: name }),
)
