import { Effect } from "effect"
import { expect, it } from "vitest"
import { Walker } from "../../../packages-std/browser/authoring.js"
import { World } from "../../../src/app/World.js"
import { Capture } from "../../../src/authoring/capture/Capture.js"
import { Kept } from "../../../src/authoring/capture/Kept.js"
import { DEFAULT_PAGE_SETTINGS } from "../../../src/core/capability/Browser.js"
import { button, nameIt, useCapture } from "../../support/capture.js"
import { worldIn } from "../../support/layers.js"
import { serve } from "../../support/site.js"
import { workspace } from "../../support/workspace.js"

const click = (name, more = {}) => ({ op: "click", target: { text: name }, ...more })

it("a commit's ways follow the ops that they name, and go with one that is deleted", () => {
  const before = [click("a"), click("b"), click("c", { when: true })]
  const branch = {
    op: "branch",
    cases: [{ name: "new", shows: { text: "x" }, do: [click("d"), click("e", { when: true })] }],
  }
  const ways = ["3, 4 new, 4.2", "4 new", "4 new, 4.1", ""].map((way) => ({ way }))
  const kept = new Kept({ before, after: [branch, click("Save", { recorded: { ways } })] })
  kept.delete(kept.numbered(2).get("2"))
  kept.delete(kept.numbered(2).get("5.1"))
  const { before: left, after } = kept.around(2)
  expect(left).toEqual([before[0], before[2]])
  expect(after[0].cases[0].do).toEqual([click("e", { when: true })])
  expect(after[1].recorded.ways.map(({ way }) => way)).toEqual(["2, 5 new, 5.1", "5 new", ""])
})

const { shared } = useCapture()

it("a person takes over where ops were played, among the kept ones, any of which they can delete", async () => {
  const site = await serve({
    "/": `<input aria-label=Name><b id=code>77</b><button onclick="window.open('/more')">More</button>`,
    "/more": `<p>Code <i>78</i></p><iframe title=Form srcdoc="<input aria-label=Note>"></iframe>`,
  })
  const before = [
    { op: "navigate", url: site.origin },
    { op: "fill", target: { label: "Name" }, value: "Ada" },
    { op: "extract", as: "code", target: { css: "#code" } },
    { op: "click", target: { text: "More" } },
    { op: "fill", target: { label: "Note", frame: { css: "iframe" } }, value: "one" },
  ]
  const after = [
    { op: "fill", target: { label: "Name" }, value: "${{ output.code }}" },
    click("Save", { commit: true }),
  ]
  const act = async () => {
    const page = await shared.pageAt(`${site.origin}/more`)
    const says = (text) => page.getByRole("status").filter({ hasText: text }).waitFor()
    await page.getByText("New ops go here").waitFor()
    await page.frameLocator("iframe").getByLabel("Note").fill("two")
    await button(page, "Read a value").click()
    await page.locator("i").click()
    await page.getByRole("textbox", { name: "Name" }).fill("code")
    await button(page, "Add").click()
    await says("is taken")
    await nameIt(page, "other")
    await button(page, "All ops").click()
    await button(page, "Delete op 3").click()
    await says("Op 8 uses what op 3 reads")
    await button(page, "Delete op 9").click()
    await button(page, "Delete op 9 anyway").click()
    await button(page, "Delete op 2").click()
    await button(page, "Delete op 8").waitFor({ state: "detached" })
    await page.close()
    const first = await shared.pageAt(site.origin)
    await first.locator("li[data-number='7']", { hasText: "close" }).waitFor()
    await button(first, "Finish").click()
  }
  const captured = {}
  const { folder } = workspace()
  await Effect.gen(function* () {
    const { browser } = (yield* World).servicesFor()
    yield* browser.act({ op: "configure", observe: true, page: DEFAULT_PAGE_SETTINGS })
    yield* browser.reach({}, ({ session }) => Capture.install(session, {}))
    const walker = new Walker(browser, {}, { proofOf: () => undefined })
    yield* walker.walk(before)
    yield* browser.reach({}, async (call) => {
      expect(await call.session.page.getByRole("toolbar").count()).toBe(0)
      const kept = { before, after, output: walker.values.output }
      const capture = new Capture(call, { examples: {}, secrets: {}, findUpload: () => undefined, kept })
      const running = capture.run(undefined, () => undefined, new AbortController().signal)
      await act()
      Object.assign(captured, await running)
    })
  }).pipe(Effect.provide(worldIn(folder, { workspace: folder, browser: shared.endpoint })), Effect.runPromise)
  expect(captured.kept).toEqual({ before: before.toSpliced(1, 1), after: [after[0]] })
  expect(captured.transcript.ops).toMatchObject([
    { op: "fill", value: "two", target: { label: "Note", frame: { name: "Form" } } },
    { op: "extract", as: "other" },
    { op: "close" },
  ])
  expect(captured.learned.ops).toHaveLength(3)
})
