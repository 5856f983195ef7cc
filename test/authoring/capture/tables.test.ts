import { expect, it } from "vitest"
import { button, cell, nameIt, readValue, useCapture } from "../../support/capture.js"

const { captured } = useCapture()

/** Reads a list by pointing at these texts, and gives its rows on each of the later pages. */
const listed = async (before, texts, ...later) => {
  let body = before
  const { runWith, warnings } = await captured({ "/": () => body }, async (page) => {
    await button(page, "Read a list").click()
    await page.getByText(texts[0], { exact: true }).click()
    for (const [index, text] of texts.entries()) {
      await page.getByText(text, { exact: true }).click()
      await nameIt(page, `f${index}`)
    }
    await button(page, "Done").click()
  })
  const runs = []
  for (body of later) {
    const rows = ({ output }) => output.items.map((row) => Object.values(row).join(" "))
    runs.push(await runWith().then(rows, ({ message }) => message))
  }
  return { runs, warnings }
}

const sortable = (name) =>
  `<th><script>0</script><a href=#>${name}</a><span hidden><a href=#> ↓</a> Filter</span><i> ▲</i>`
const table = (head, ...rows) =>
  `<table id=list><thead><tr>${head}<tbody>${rows.map((row) => `<tr>${row}`).join("")}</tbody></table>`

it("a field is known by its column's header, and by nothing once that is gone or doubled", async () => {
  const [name, price] = [sortable("name"), sortable(`"net"&nbsp;'price'`)]
  const { runs, warnings } = await listed(
    table(
      `<td>${name}${price}`,
      "<td>x<th><a href=/a>Ash</a><td class=col2>11",
      "<td>x<th><a href=/b>Elm</a><td class=col2>12",
    ),
    ["Ash", "11"],
    table(`<td>${name}<th>cost${price}`, "<td>x<th><a href=/a>Oak</a><td class=col2>1<td>21"),
    table(
      `${price}<th colspan=2>size${name}`,
      "<td>22<td>1<td>2<th><a href=/a>Fir</a>",
      "<td>23<td colspan=2><th><a href=/a>Yew</a>",
    ),
    table(`<td>${name}<th>cost`, "<td>x<th><a href=/a>Oak</a><td class=col2>1"),
    table(`<td>${name}${price}${price}`, "<td>x<th><a href=/a>Oak</a><td>1<td>2"),
  )
  const missing = expect.stringContaining('"f1"')
  expect({ runs, warnings }).toEqual({ runs: [["Oak 21"], ["Fir 22", "Yew 23"], missing, missing], warnings: [] })
})

const grid = (...lines) =>
  `<div role=grid>${lines.map((cells, line) => `<div role=row class=${line ? "line" : "top"}>${cells.map((cell) => `<span role=${line ? "gridcell" : "columnheader"}>${cell}</span> `).join("")}</div>`).join("")}</div>`

it.each([
  [
    "under a header that spans two, in a table with no thead",
    "<table><tr><th>Name<th colspan=2>Size<tr><td>Ash<td>1<td>11<tr><td>Elm<td>2<td>12</table>",
    "<table><tr><th>No.<th>Name<th colspan=2>Size<tr><td>0<td>Oak<td>3<td>21</table>",
  ],
  ["in a grid", grid(["Name", "Sold"], ["Ash", 11], ["Elm", 12]), grid(["Sold", "Name"], [21, "Oak"])],
])("so is one %s", async (_, before, after) =>
  expect(await listed(before, ["Ash", "11"], after)).toEqual({ runs: [["Oak 21"]], warnings: [] }),
)

it("with no header, a field is known by its place, with a warning", async () =>
  expect((await listed(table("", "<td>Ash<td>11", "<td>Elm<td>12"), ["11"])).warnings).toEqual([
    "record.locator_structural",
  ]))

it.each([
  ["two headers alike", table("<th>Name<th>Net<th>Net", "<td>Ash<td>1<td>11", "<td>Elm<td>2<td>12")],
  ["a cell that spans rows", table("<th>Name<th>Net", "<td rowspan=2>Ash<td>11", "<td>12")],
])("with %s, a field is still known by its header", async (_, page) =>
  expect(await listed(page, ["11"], page)).toEqual({ runs: [["11", "12"]], warnings: [] }),
)

it("a class that spells a field's value does not find it, unless it marks a badge", async () => {
  const page = `<ul><li><span class=new>New</span> <span class=name>Ash</span> <b class="state paid">Paid</b>
    <li><span class=name>Elm</span> <b class="state open">Open</b></ul>`
  expect(await listed(page, ["Paid", "New"], page)).toEqual({ runs: [["Paid New", "Open "]], warnings: [] })
})

it("a value in the row of an input is known by its header too, or else with a warning", async () => {
  let body = `${table(sortable("No.") + sortable("Due"), "<td>INV-1<td>11", "<td>INV-2<td>12")}
    <table id=bare><tr><td>INV-1<td>31<tr><td>INV-2<td>32</table>`
  const { runWith, warnings } = await captured(
    { "/": () => body },
    async (page) => {
      await readValue(page, cell(page, "11"), "due")
      await readValue(page, cell(page, "31"), "bare")
    },
    { inputs: { invoice: "INV-1" } },
  )
  body = body.replace(/^.*/, table(`<th>No.<th>Tax${sortable("Due")}`, "<td>INV-2<td>1<td>22"))
  expect(warnings).toEqual(["record.locator_structural"])
  expect((await runWith({ invoice: "INV-2" })).output).toEqual({ due: "22", bare: "32" })
})
