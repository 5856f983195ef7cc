import { expect, test } from "vitest"
import { button, useCapture } from "../support/capture.js"
import { paste } from "../support/shell.js"
import { NEVER, serve } from "../support/site.js"
import { workspace } from "../support/workspace.js"

const { shared } = useCapture()

/** `act` is what the person does before they press Finish. */
const byHand = async (pages, act, flags = []) => {
  const [site, space] = [await serve(pages), workspace()]
  const args = ["record", "t", "--url", site.origin, "--browser", new URL(shared.endpoint.replace("ws", "http")).origin]
  const { child, ended } = space.start([...args, "--json", ...flags], { env: { DISPLAY: "" } })
  const page = await shared.pageAt(site.origin)
  await act(page, site)
  await button(page, "Finish").click()
  const visits = () => site.requests.filter(({ path }) => path === "/").length
  return { site, space, child, visits, result: ended.then((end) => ({ ...end, ...JSON.parse(end.stdout) })) }
}

const FORM = "<form method=post action=/order><input name=item aria-label=Item><button>Order</button></form>"

const order = async (page) => {
  await page.getByLabel("Item").pressSequentially("lamp")
  await button(page, "Order").click()
  await page.getByText("Done").waitFor()
}

test("what was done by hand is tried up to its commit, which is not sent again", async () => {
  const { site, visits, result } = await byHand(FORM, order, ["--input", "item=lamp"])
  expect(await result).toMatchObject({ exit: 0, trial: { status: "passed", upTo: "3" }, warnings: [] })
  expect([visits(), site.posts]).toEqual([2, ["/order item=lamp"]])
})

test("nor is a write that recording did not see", async () => {
  const page = (onclick) => `<button onclick="${onclick}; this.after('Shown')">Show</button>`
  const { site, result } = await byHand(page(""), async (window, site) => {
    await button(window, "Show").click()
    site.pages = page("fetch('/delete', { method: 'POST', body: 'all' }).then((reply) => reply.text())")
  })
  expect([(await result).trial, site.posts]).toEqual([{ status: "passed", upTo: "2" }, []])
})

test("one that would not run is kept, and goes on by the command that is offered", async () => {
  const act = async (page, site) => {
    await order(page)
    site.pages = FORM.replace("Order", "Cancel")
  }
  const { site, space, result } = await byHand(FORM, act, ["--input", "item=lamp"])
  const { exit, trial, warnings } = await result
  expect([exit, trial.status, warnings]).toMatchObject([0, "failed", [{ code: "record.would_not_run", op: 3 }]])

  site.pages = FORM.replace("<button>Order", "<button type=button onclick='hidden = true'>More</button>$&")
  const goingOn = paste(space, /browserflow record .*/.exec(trial.diagnostic.hint)[0], { DISPLAY: "" })
  const page = await shared.pageAt(site.origin)
  await button(page, "Finish").waitFor()
  await button(page, "More").click()
  await button(page, "Finish").click()
  expect(await goingOn).toMatchObject({ exit: 0, stdout: expect.stringContaining("passed up to op 4") })
  expect(site.posts).toHaveLength(1)
})

test("Ctrl-C and --no-trial skip it, and the Recording stays", async () => {
  const hung = await byHand(FORM, (page, site) =>
    order(page).then(() => Object.assign(site, { pages: { "/": NEVER } })),
  )
  await expect.poll(hung.visits, { timeout: 60_000 }).toBe(2)
  hung.child.kill("SIGINT")
  expect(await hung.result).toMatchObject({ exit: 0, path: "recordings/t.json", trial: { status: "skipped" } })
  const { result, visits } = await byHand(FORM, order, ["--no-trial"])
  expect([(await result).trial, visits()]).toEqual([undefined, 1])
})
