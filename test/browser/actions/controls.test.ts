import { describe, expect, it } from "vitest"
import { button, click, fill, open, useBrowser } from "../../support/browser.js"
import { CALENDAR, COMBOBOX, combobox, EDITOR, form, RADIOS, SLIDER, sections } from "../../support/controls.js"

const { task } = useBrowser()

const FIELD = { label: "Field" }
const select = (value, more) => ({ op: "select", target: FIELD, value, ...more })

/** What the site gets, or else the code of the stop. */
const sent = async (page, op, pages = {}) => {
  const { code, posts, message } = await task({
    after: { "/": form(page), ...pages },
    ops: [open, op, click(button("Save"))],
  })
  expect(posts).toHaveLength(code ? 0 : 1)
  return code ? `${code}: ${message}` : posts[0].slice("/log ".length)
}

describe("a combobox takes the option of exactly that name", () => {
  it.each([
    ["that cannot be searched", {}],
    ["that can be searched", { searches: true }],
    ["that draws only the options in view", { isVirtual: true }],
    ["whose options are fetched", { searches: true, fetches: true }],
  ])("%s", async (_, kind) => {
    const names = {
      "/names": ({ query }) => ({ delay: 300, json: COMBOBOX.filter((name) => name.includes(query.get("q"))) }),
    }
    expect(await sent(combobox(kind), select("Marlow Foods"), names)).toBe("Marlow Foods")
  })

  it("that stands in for a hidden select, which lacks the options", async () => {
    const page = `<label for=kept>Field</label><select id=kept aria-hidden=true style="width: 1px"><option></select>
      ${combobox({ searches: true }).replace("aria-label=Field", "")}`
    expect(await sent(page, select("Marlow Foods"))).toBe("Marlow Foods")
  })

  it("also by fill, unless it takes plain text", async () => {
    expect(await sent(combobox({}), fill(FIELD, "Marlow Foods"))).toBe("Marlow Foods")
    expect(await sent(combobox({ searches: true }), fill(FIELD, "Marlow Foods"))).toBe("")
  })

  it("or several, and no others", async () =>
    expect(await sent(combobox({ searches: true, chosen: ["Firm 1"] }), select(["Firm 7", "Marlow Foods"]))).toBe(
      "Firm 7,Marlow Foods",
    ))

  it("and stops where there is none, or two, or the page takes another", async () => {
    expect(await sent(combobox({}), select("Marlow", { timeout: 300 }))).toMatch(/^locator_missing.*Options: +"/s)
    expect(await sent(combobox({ searches: true }), select("Twin"))).toMatch(/^locator_ambiguous/)
    expect(await sent(combobox({ slips: true }), select("Firm 2"))).toMatch(/^value_rejected.*holds "Firm 3"/)
  })
})

describe("a day", () => {
  it.each([
    ["2027-11-04", "2027-11-4"],
    ["04.11.2027", "2027-11-4"],
    ["2025-12-31", "2025-12-31"],
  ])("%s is picked in a calendar in the page's language", async (day, wanted) =>
    expect(await sent(CALENDAR, fill(FIELD, day))).toBe(wanted),
  )

  it("is picked too where its field takes typing in a layout of its own, and typed where no calendar opens", async () => {
    const sentBy = async (control) => {
      const ops = [open, fill(FIELD, "${{ input.day }}"), click(button("Save"))]
      const page = form(control)
      return (await task({ before: page, after: page, ops, inputs: { day: ["2026-03-17", "2026-05-04"] } })).posts
    }
    expect(await sentBy(CALENDAR.replace("readonly", ""))).toEqual(["/log 2026-5-4"])
    expect(await sentBy(`<input aria-label=Field oninput="state = value">`)).toEqual(["/log 2026-05-04"])
  })

  it("that the calendar does not offer is a stop", async () =>
    expect(await sent(CALENDAR, fill(FIELD, "2026-03-13"))).toMatch(/^value_rejected.*does not offer/))

  it.each([
    [[31, 12, 9999], "2027-11-04", "04 11 2027"],
    [[12, 31, 9999], "11/4/2027", "11 04 2027"],
    [[23, 59], "2:05 pm", "14 05"],
    [[12, 31, 9999, 23, 59], "2027-11-04T09:30", "11 04 2027 09 30"],
  ])("or a time goes into the sections %j from %s", async (most, value, wanted) =>
    expect(await sent(sections(most), fill(FIELD, value))).toBe(wanted),
  )

  it("with a time that its sections cannot hold is a stop", async () =>
    expect(await sent(sections([31, 12, 9999]), fill(FIELD, "2027-11-04T09:30"))).toMatch(/^value_rejected/))

  it("in ISO 8601 is written as the field's placeholder says", async () =>
    expect(
      await sent(
        `<input aria-label=Field placeholder="TT.MM.JJJJ" oninput="state = value">`,
        fill(FIELD, "2027-11-04"),
      ),
    ).toBe("04.11.2027"))
})

it("a slider is moved to a number, and stops at one between its steps", async () => {
  expect(await sent(SLIDER, fill(FIELD, "85"))).toBe("85")
  expect(await sent(SLIDER, fill(FIELD, "0"))).toBe("0")
  expect(await sent(SLIDER, fill(FIELD, "83"))).toMatch(/^value_rejected/)
  expect(await sent(`<input type=range aria-label=Field oninput="state = value">`, fill(FIELD, "7"))).toBe("7")
})

it("an editor that draws its own text takes exactly the lines that are given", async () => {
  const text = "hosts:\n  - alpha\n\nretries: 2"
  expect(await sent(EDITOR, fill({ css: "#lines" }, text))).toBe(text)
  expect(await sent(EDITOR.replace("put(text)", "put(text.trim())"), fill(FIELD, " a"))).toMatch(/^value_rejected/)
})

it("a group of radio buttons takes a label", async () => {
  const group = { role: "group", name: "Field" }
  expect(await sent(RADIOS, select("By van", { target: group }))).toBe("van")
  expect(await sent(RADIOS, fill(group, "By air"))).toMatch(/^locator_missing.*"By post", "By van"/s)
})

it.each([
  ["Ja", "true"],
  ["x", "true"],
  ["", "false"],
  ["no", "false"],
  ["perhaps", expect.stringMatching(/^value_rejected/)],
])("a box takes %j", async (word, wanted) => {
  const box = `<input type=checkbox aria-label=Field ${wanted === "true" ? "" : "checked"} onchange="state = checked">`
  expect(await sent(box, fill(FIELD, word))).toEqual(wanted)
})
