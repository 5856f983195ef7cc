import { describe, expect, it } from "vitest"
import { button, useCapture } from "../../support/capture.js"
import { CALENDAR, combobox, EDITOR, form, SLIDER, sections } from "../../support/controls.js"

const { captured } = useCapture()

const VALUE = "${{ input.value }}"

/** The ops before Save, and what the site gets in a Run with another value. */
const recorded = async (control, [example, other], act, options) => {
  const byHand = async (page) => {
    await act(page)
    await button(page, "Save").click()
  }
  const { ops, runWith } = await captured(form(control), byHand, { inputs: { value: example }, ...options })
  const { posts } = await runWith({ value: other })
  return [ops.slice(0, -1).map(({ op, value, key }) => [op, value ?? key].filter(Boolean).join(" ")), ...posts]
}

describe("gestures that leave a control with an example are recorded as that value", () => {
  it("a few letters, and then an option", async () =>
    expect(
      await recorded(combobox({ searches: true }), ["Firm 42", "Marlow Foods"], async (page) => {
        await page.getByLabel("Field").pressSequentially("m 4")
        await page.getByRole("option", { name: "Firm 42" }).click()
      }),
    ).toEqual([[`select ${VALUE}`], "/log Marlow Foods"]))

  it("Enter on the highlighted option", async () =>
    expect(
      await recorded(combobox({ searches: true }), ["Firm 42", "Marlow Foods"], (page) =>
        page.getByLabel("Field").pressSequentially("Firm 42\n"),
      ),
    ).toEqual([[`select ${VALUE}`], "/log Marlow Foods"]))

  it("clicks in a calendar", async () =>
    expect(
      await recorded(CALENDAR, ["2026-04-17", "2026-01-20"], async (page) => {
        await page.getByLabel("Field").click()
        await button(page, "Weiter").click()
        await page.getByText("17", { exact: true }).click()
      }),
    ).toEqual([[`fill ${VALUE}`], "/log 2026-1-20"]))

  it("keys in the sections of a day", async () =>
    expect(
      await recorded(sections([31, 12, 9999]), ["2026-04-17", "2027-01-20"], async (page) => {
        await page.getByRole("spinbutton").first().click()
        await page.keyboard.type("17042026")
      }),
    ).toEqual([[`fill ${VALUE}`], "/log 20 01 2027"]))

  it("a drag of a slider", async () =>
    expect(
      await recorded(SLIDER, ["60", "25"], async (page) => {
        await page.getByRole("slider").hover()
        await page.mouse.down()
        await page.mouse.move(248, 18, { steps: 8 })
        await page.mouse.up()
      }),
    ).toEqual([[`fill ${VALUE}`], "/log 25"]))

  it("keys over all the text of an editor that indents what is typed", async () =>
    expect(
      await recorded(EDITOR, ["a: 1", "a:\n  - b\nc: 2"], async (page) => {
        await page.getByText("old").click()
        await page.keyboard.press("Control+a")
        await page.keyboard.type("a: 1")
      }),
    ).toEqual([[`fill ${VALUE}`], "/log a:\n  - b\nc: 2"]))

  it("clicks on the buttons of a number", async () => {
    const stepper = `<div><input type=number id=n aria-label=Field value=1 oninput="state = value"><button onclick="state = ++n.value">+</button></div>`
    const byHand = async (page) => {
      await button(page, "+").click()
      await button(page, "+").click()
    }
    expect(await recorded(stepper, ["3", "12"], byHand)).toEqual([[`fill ${VALUE}`], "/log 12"])
  })

  it("Enter in a list that does not say which option is highlighted", async () => {
    const control = combobox({ searches: true, chosen: [] }).replace("aria-activedescendant", "data-next")
    const byHand = (page) => page.getByLabel("Field").pressSequentially("Firm 42\n")
    expect(await recorded(control, ["Firm 42", "Marlow Foods"], byHand)).toEqual([
      [`select ${VALUE}`],
      "/log Marlow Foods",
    ])
  })

  it.each([
    ["End", "<p>Dear Sir,Li</p><p><b>Regards</b></p>"],
    ["Home", "<p>LiDear Sir,</p><p><b>Regards</b></p>"],
  ])("a word that is put into an editor's text, at the %s of a line", async (key, html) => {
    const editor = `<div contenteditable oninput="state = innerHTML"><p>Dear Sir,</p><p><b>Regards</b></p></div>`
    const byHand = async (page) => {
      await page.getByText("Sir").click()
      await page.keyboard.press(key)
      await page.keyboard.type("Dana")
    }
    expect(await recorded(editor, ["Dana", "Li"], byHand)).toEqual([[`type ${VALUE}`], `/log ${html}`])
  })

  it("a click on the face of a switch whose box is hidden", async () => {
    const control = `<input type=checkbox id=box aria-label=VIP hidden><div id=face onclick="state = box.checked = !box.checked"
      style="cursor: pointer; width: 40px; height: 20px"></div>`
    const byHand = (page) => page.locator("#face").click()
    expect(await recorded(control, ["true", "yes"], byHand)).toEqual([[`fill ${VALUE}`], "/log true"])
  })

  it("a tick, for yes", async () =>
    expect(
      await recorded(`<label><input type=checkbox onchange="state = checked"> VIP</label>`, ["true", "no"], (page) =>
        page.getByText("VIP").click(),
      ),
    ).toEqual([[`fill ${VALUE}`], "/log"]))

  it("a word in a longer text, added to what an editor holds", async () =>
    expect(
      await recorded(
        `<div contenteditable oninput="state = innerHTML"><b>Dear</b> Sir</div>`,
        ["INV-1", "INV-2"],
        async (page) => {
          await page.getByText("Sir").click()
          await page.keyboard.press("End")
          await page.keyboard.type(", see INV-1, not INV-17.")
        },
      ),
    ).toEqual([[`type , see ${VALUE}, not INV-17.`], "/log <b>Dear</b> Sir, see INV-2, not INV-17."]))
})

it("a search that only offers suggestions stays typing, and is no password", async () => {
  const search = `<input role=combobox aria-label=Find autocomplete=new-password oninput="state = value">`
  expect(await recorded(search, ["lamp", "desk"], (page) => page.getByLabel("Find").pressSequentially("lamp"))).toEqual(
    [[`type ${VALUE}`], "/log desk"],
  )
})

it("a click on nothing is kept where it closes a menu, and a shape is known by its label", async () => {
  const page = `<button onclick="menu.hidden = false; event.stopPropagation()">Region</button>
    <div id=menu role=menu hidden onclick="event.stopPropagation()" style="position: absolute; inset: 30px 300px 100px 0; background: silver">
      <svg width=300 height=100 onclick="state = event.target.textContent">
        <path d="M0 0H100V100H70V30H0Z"><title>North</title></path><path d="M150 0H250V100H220V30H150Z"><title>South</title></path>
      </svg>
    </div>
    <script>onclick = () => { menu.hidden = true }</script>`
  const byHand = async (page) => {
    await button(page, "Region").click()
    await page.mouse.click(20, 40)
    const { width } = await page.evaluate(() => ({ width: innerWidth }))
    await page.mouse.click(width - 100, 15)
    await page.getByRole("menu").waitFor({ state: "hidden" })
  }
  expect(await recorded(page, ["North", "South"], byHand)).toEqual([["click", "click", "click"], "/log South"])
})
