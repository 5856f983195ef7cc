import { expect, it } from "vitest"
import { button, useCapture } from "../../support/capture.js"

const { captured } = useCapture()

const PAGES = [1, 2, 3, 4]
const link = (page, more = "") => `<a href="?page=${page}" ${more}>${page}</a>`
const numbers =
  (current, other = link) =>
  (now) =>
    PAGES.map((page) => (page === now ? current(page) : other(page))).join(" ")
const plain = numbers(String)

const paged = (pager, text, then = () => undefined, isRepeatable = true) =>
  captured(
    {
      "/": ({ query }) => {
        const now = Number(query.get("page") ?? 1)
        return `<ol id=rows><li>a${now}<li>b${now}</ol><table><tr><td>7 <a href=/order>8</a></table>${pager(now)}`
      },
    },
    async (page) => {
      await button(page, "Read a list").click()
      await page.getByText("a1").click()
      await button(page, "Point at Next").click()
      await page.locator("a", { hasText: text }).last().click()
      await then(page)
      await button(page, "Done").click()
    },
    { isRepeatable },
  )

it.each([
  ["is bare text", plain, "2"],
  ["is not the one before the number that is clicked", plain, "4"],
  ["stands before a link to all rows", (now) => `<p class=pages>${plain(now)} <a href="?all">Show all</a>`, "Show all"],
  ["is bold, in two pagers", (now) => `<p class=pages>${numbers((page) => `<b>${page}</b>`)(now)}</p>`.repeat(2), "2"],
  ["has aria-current", (now) => `<nav>${numbers((page) => link(page, "aria-current=page"))(now)}</nav>`, "2"],
  [
    "has a class",
    (now) =>
      `<ul>${numbers(
        (page) => `<li class=active>${link(page)}`,
        (page) => `<li>${link(page)}`,
      )(now)}</ul>`,
    "2",
  ],
  [
    "is in the label of Next",
    (now) => (now < 4 ? `<a href="?page=${now + 1}" aria-label="Next, page ${now + 1}">Next</a>` : ""),
    "Next",
  ],
])("a list is read to its end where the current page's number %s", async (_, pager, text) => {
  const { runWith } = await paged(pager, text)
  expect((await runWith()).output.items.map(({ text }) => text).join(" ")).toBe("a1 b1 a2 b2 a3 b3 a4 b4")
})

it("the count beside a pager's numbers is what a Run must reach", async () => {
  let last = 4
  const pager = (now) =>
    `<p class=pages>${now < last ? numbers((page) => `<span>${page}</span>`)(now) : link(1)} 8 customers`
  const { recording, runWith } = await paged(pager, "2", undefined, false)
  expect(recording.ops[1].recorded.proof.total).toBe("# customer")
  last = 3
  await expect(runWith()).rejects.toThrow(/stopped after 6 rows.*8 customers/)
})

it.each([
  ["nothing marks the current page", numbers(link), "2"],
  ["more pages are behind a link that is no number", (now) => `${plain(now)} <a href="?page=5">…</a>`, "2"],
  ["more pages are behind a link to all rows", (now) => `${plain(now)} … <a href="?all">Show all</a>`, "2"],
  ["it is in words", () => `Page 1 <a href="?page=2">Page 2</a>`, "2"],
])("a number is refused as Next where %s", async (_, pager, text) => {
  const { ops } = await paged(
    (now) => `<p>${pager(now)}`,
    text,
    (page) => page.getByText("leads to one page only").waitFor(),
  )
  expect(ops[0].next).toBeUndefined()
})
