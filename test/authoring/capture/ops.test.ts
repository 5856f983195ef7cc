import { expect, it } from "vitest"
import { POST } from "../../support/browser.js"
import { button, readValue, useCapture } from "../../support/capture.js"

import { NEVER } from "../../support/site.js"

const { captured } = useCapture()

const named = (role, name) => ({ role, name })
const click = (name, more) => ({ op: "click", target: named("button", name), ...more })

it("a form is one op for each control, however it was filled in, and is sent once", async () => {
  const { ops, posts, runWith } = await captured(
    `<form method=post action=/order>
      <label>Name <input name=name required></label> <label for=note>Note</label><textarea id=note name=note></textarea>
      <label>Size <select name=size><option>S<option>M<option>L</select></label>
      <label><input type=checkbox name=gift style="display:none"> Gift</label>
      <label><input type=radio name=by value=post checked> Post</label><label><input type=radio name=by value=van> Van</label>
      <label>Day <input type=date name=day></label> <input name=city placeholder=City> <button>Order</button></form>`,
    async (page) => {
      await button(page, "Order").click()
      await page.getByLabel("Name").first().click()
      await page.keyboard.type("Adx")
      await page.keyboard.press("Tab")
      await page.keyboard.type("one\ntwo ${{ x }}")
      await page.getByLabel("Size").selectOption("L")
      await page.getByLabel("Size").selectOption("M")
      await page.getByText("Gift").click()
      await page.getByLabel("Post").focus()
      await page.keyboard.press("ArrowRight")
      await page.getByLabel("Day").fill("2031-02-03")
      await page.getByLabel("Name").first().click()
      await page.keyboard.press("Backspace")
      await page.keyboard.type("a")
      await page.getByPlaceholder("City").fill("Oslo")
      await page.keyboard.press("Enter")
      await page.getByText("Done").first().waitFor()
    },
    { inputs: { who: "Ada", size: "M" } },
  )
  expect(ops).toEqual([
    { op: "fill", target: { label: "Name" }, value: "${{ input.who }}" },
    { op: "fill", target: { label: "Note" }, value: "one\ntwo $" },
    { op: "type", target: { label: "Note" }, value: "{{ x }}" },
    { op: "select", target: { label: "Size" }, value: "${{ input.size }}" },
    { op: "check", target: { label: "Gift" } },
    { op: "check", target: { label: "Van" } },
    { op: "fill", target: { label: "Day" }, value: "2031-02-03" },
    { op: "fill", target: { placeholder: "City" }, value: "Oslo" },
    { op: "press", key: "Enter", target: { placeholder: "City" }, commit: true },
  ])
  expect(posts).toHaveLength(1)
  expect((await runWith({ who: "Bo", size: "S" })).posts).toEqual([posts[0].replace("Ada", "Bo").replace("=M", "=S")])
})

it("keys are kept only where the field needs them", async () => {
  const { ops, runWith } = await captured(
    `${POST}<input aria-label=Phone oninput="value = value.replace(/\\D/g, '').replace(/(...)(?=.)/g, '$1-')">
    <input aria-label=Town onkeyup="towns.innerHTML = value ? '<li role=option onclick=post(innerText)>' + value : ''"><ul id=towns></ul>
    <div contenteditable aria-label=Message onkeydown="event.key == 'Enter' && (event.preventDefault(), post(innerText))"><p>Hi</p></div>
    <input aria-label=Amount value=1 onchange="total.textContent = value * 3"><p>Total: <b id=total>3</b>`,
    async (page) => {
      await page.getByLabel("Phone").pressSequentially("5551234")
      await page.getByLabel("Town").pressSequentially("Bern")
      await page.getByRole("option", { name: "Bern" }).click()
      await page.getByText("Hi").click()
      await page.keyboard.press("End")
      await page.keyboard.type(" there\n")
      await page.getByLabel("Amount").fill("4")
      await page.keyboard.press("Tab")
      await readValue(page, page.locator("#total"), "total", "number")
    },
    { inputs: { phone: "5551234", town: "Bern" } },
  )
  expect(ops.map(({ op, value, key, target }) => [op, value ?? key ?? target])).toEqual([
    ["type", "${{ input.phone }}"],
    ["type", "${{ input.town }}"],
    ["click", named("option", "${{ input.town }}")],
    ["type", " there"],
    ["press", "Enter"],
    ["fill", "4"],
    ["press", "Tab"],
    ["extract", { css: "#total" }],
  ])
  expect(await runWith({ phone: "1", town: "Rome" })).toEqual({
    output: { total: 12 },
    posts: ["/log Rome", "/log Hi there"],
  })
})

it("clicks: double, by keyboard, with dialogs, among look-alikes, and none for nothing", async () => {
  const { ops } = await captured(
    `${POST}<h1>Parts</h1><table><tr><td>Washer<td><button onclick="confirm('Sure?') && this.closest('tr').remove()">Delete</button>
    <tr><td>Bolt<td><button onclick="confirm('Sure?') && (post('bolt'), this.closest('tr').remove())">Delete</button></table>
    <button ondblclick="textContent = 'Open'"><b>Folder</b></button> <button onclick="post(prompt('Name?'))">Rename</button>
    <div class=card><h3>Red</h3><button>Pick</button></div><div class=card><h3>Blue</h3><button>Pick</button></div><x-box></x-box>
    <script>document.querySelector("x-box").attachShadow({ mode: "open" }).innerHTML = "<button>Inside</button>"</script>`,
    async (page) => {
      const answers = [(dialog) => dialog.dismiss(), (dialog) => dialog.accept(), (dialog) => dialog.accept("Nut")]
      page.on("dialog", (dialog) => answers.shift()?.(dialog))
      await page.getByRole("heading", { name: "Parts" }).click()
      await page.mouse.click(600, 400)
      await page.keyboard.press("PageDown")
      await button(page, "Delete").first().click()
      await button(page, "Delete").last().click()
      await button(page, "Folder").dblclick()
      await button(page, "Rename").press("Enter")
      await button(page, "Pick").last().click()
      await button(page, "Inside").click()
    },
    { inputs: { name: "Nut" } },
  )
  const inRow = (text) => ({ ...named("button", "Delete"), within: { role: "row", has: { text } } })
  expect(ops).toEqual([
    { op: "click", target: inRow("Washer"), dialog: "dismiss" },
    { op: "click", target: inRow("Bolt"), dialog: "accept", commit: true },
    click("Folder", { count: 2 }),
    click("Rename", { dialog: { text: "${{ input.name }}" }, commit: true }),
    { op: "click", target: { xpath: '//h3[normalize-space()="Blue"]/following::button[1]' } },
    click("Inside"),
  ])
})

it("the address bar, Back and Reload are ops, and what a click leads to is none", async () => {
  const { ops } = await captured(
    {
      "/": `<a href=/old>Go</a>`,
      "/old": { status: 302, headers: { location: "/new" } },
      "/new": `<button onclick="history.back()">Return</button><button onclick="history.pushState(0, '', '/new?tab')">Tab</button>`,
      "/find": `<a href=/gone rel=noreferrer>Lost</a>`,
    },
    async (page, { site }) => {
      await page.getByRole("link", { name: "Go" }).click()
      await button(page, "Return").click()
      await page.waitForURL(`${site.origin}/`)
      await page.goto(`${site.origin}/old`)
      await button(page, "Tab").click()
      await page.goBack()
      await page.goto(`${site.origin}/find?q=desk+lamp&page=1`)
      await page.reload()
      await page.getByRole("link", { name: "Lost" }).click()
      await page.getByText("Not here").waitFor()
    },
    { inputs: { query: "desk lamp" } },
  )
  const find = { op: "navigate", url: "/find?q=${{ input.query }}&page=1" }
  expect(ops).toEqual([
    { op: "click", target: named("link", "Go") },
    click("Return"),
    { op: "navigate", url: "/old" },
    click("Tab"),
    { op: "navigate", url: "/new" },
    find,
    find,
    { op: "click", target: named("link", "Lost"), allowStatus: [404] },
  ])
})

it("frames and pop-ups", async () => {
  const { ops, recording, runWith } = await captured(
    {
      "/": `<iframe title=Card src=OTHER/card height=300></iframe><a href=/terms target=_blank>Terms</a>
        <button onclick="window.open('/pick', 'pick', 'width=500,height=400')">Choose</button><button>End</button>`,
      "/card": `${POST}<input aria-label=Number><iframe name=inner src=/inner></iframe>`,
      "/inner": `<button onclick="parent.fetch('/log', { method: 'POST', body: parent.document.querySelector('input').value }); frameElement.remove()">Pay</button>`,
      "/terms": "<button>Agree</button>",
      "/pick": `<button onclick="window.close()">This one</button>`,
    },
    async (page) => {
      const card = page.frameLocator("iframe")
      await card.getByLabel("Number").fill("42")
      await button(card.frameLocator("iframe"), "Pay").click()
      const [terms] = await Promise.all([page.waitForEvent("popup"), page.getByRole("link", { name: "Terms" }).click()])
      await button(terms, "Agree").click()
      await terms.close()
      const [pick] = await Promise.all([page.waitForEvent("popup"), button(page, "Choose").click()])
      await Promise.all([
        pick.waitForEvent("close"),
        button(pick, "This one")
          .click()
          .catch(() => undefined),
      ])
      await button(page, "End").click()
    },
    { inputs: { card: "42" } },
  )
  expect(ops.map(({ op }) => op).join(" ")).toBe("fill click click click close click click click")
  expect(ops[1].target.frame).toEqual({ css: 'iframe[name="inner"]', frame: { name: "Card" } })
  expect(recording.ops.flatMap(({ recorded }, index) => (recorded.opensPage ? index : []))).toEqual([3, 6])
  expect((await runWith({ card: "7" })).posts).toEqual(["/log 7"])
})

it("a pop-up is followed even where its first page takes over the blank one's window", async () => {
  const { ops } = await captured(
    {
      // Touching the blank page gives it its scripts.
      "/": `<button onclick="window.open('/pick').document.title">Choose</button>`,
      "/pick": { body: "<input aria-label=Who>", delay: 300 },
    },
    async (page) => {
      const [pick] = await Promise.all([page.waitForEvent("popup"), button(page, "Choose").click()])
      await pick.getByLabel("Who").pressSequentially("Ann")
    },
  )
  expect(ops).toMatchObject([click("Choose"), { op: "fill", value: "Ann" }])
})

it("a click on a field stays where it opens the one that is typed into", async () => {
  const { ops } = await captured(
    `<input aria-label=City onfocus="search.hidden = false; search.focus()"><input id=search aria-label=Search hidden>`,
    async (page) => {
      await page.getByLabel("City").click()
      await page.keyboard.type("Oslo")
    },
  )
  expect(ops).toMatchObject([{ op: "click" }, { op: "fill", value: "Oslo" }])
})

it("a hover is an op only where it opens the menu that is then used", async () => {
  const { ops } = await captured(
    {
      "/": `<link rel=stylesheet href=OTHER/menu.css><style>.own ul { display: none } .own:hover > ul { display: block } a:hover { color: red }</style>
      <nav style="display: flex; gap: 4em"><div class=own><a href=#s>Shop</a><ul><li><a href=#l>Lamps</a></ul></div>
      <div class=far>Help<ul><li><a href=#f>FAQ</a></ul></div>
      <div onmouseenter="setTimeout(() => me.hidden = false, 50)" onmouseleave="me.hidden = true"><button>Account</button><p id=me hidden><a href=#p>Profile</a></div>
      <p onmouseenter="className = 'lit'"><a href=#a>About</a></nav>`,
      "/menu.css": {
        headers: { "content-type": "text/css" },
        body: ".far ul { display: none } .far:hover ul { display: block }",
      },
    },
    async (page) => {
      for (const [opener, item] of [
        ["Shop", "Lamps"],
        ["Help", "FAQ"],
        ["Account", "Profile"],
        ["Shop", "About"],
      ]) {
        await page.locator("nav").getByText(opener).hover()
        await page.getByRole("link", { name: item }).click()
      }
    },
  )
  expect(ops.map(({ op, target }) => `${op} ${target.name ?? target.text}`)).toEqual([
    "hover Shop",
    "click Lamps",
    "hover Help",
    "click FAQ",
    "hover Account",
    "click Profile",
    "click About",
  ])
})

it("drags, uploads and downloads", async () => {
  const { ops, runWith } = await captured(
    {
      "/": `${POST}<p draggable=true>Card</p><section aria-label=Done style="height: 60px" ondragover="event.preventDefault()" ondrop="post('dropped')"></section>
      <p id=knob style="position: relative; width: 50px" onpointerdown="event.preventDefault(); onpointermove = (move) => style.top = move.pageY - event.pageY + 'px'; setPointerCapture(event.pointerId)" onpointerup="onpointermove = null">Knob</p><p id=slot>Slot</p>
      <label>Photo <input type=file onchange="post(files[0].name)"></label>
      <button onclick="Object.assign(document.createElement('input'), { type: 'file', onchange() { post(this.files[0].name) } }).click()">Attach</button>
      <a href=/report>Report</a>`,
      "/report": { headers: { "content-disposition": "attachment; filename=report.csv" }, body: "a,b" },
    },
    async (page, { space, site }) => {
      await page.getByText("Card").dragTo(page.getByLabel("Done"))
      await page.locator("#knob").dragTo(page.locator("#slot"))
      await page.getByLabel("Photo").setInputFiles(space.path("in/a.txt"))
      const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Attach").click()])
      await chooser.setFiles(space.path("in/b.txt"))
      await page.getByRole("link", { name: "Report" }).click()
      await expect.poll(() => page.getByRole("toolbar").innerText()).toContain("download")
      expect(site.posts).toHaveLength(3)
    },
    { files: { "in/a.txt": "a", "in/b.txt": "bb", "c.txt": "c" }, inputs: { photo: "in/a.txt" } },
  )
  expect(ops).toEqual([
    { op: "drag", target: { text: "Card" }, to: named("region", "Done"), commit: true },
    { op: "drag", target: { text: "Knob" }, to: { text: "Slot" } },
    { op: "upload", target: { label: "Photo" }, files: "${{ input.photo }}", commit: true },
    { op: "upload", target: named("button", "Attach"), files: "in/b.txt", commit: true },
    { op: "download", target: named("link", "Report"), as: "file" },
  ])
  expect(await runWith({ photo: "c.txt" })).toMatchObject({
    output: { file: { name: "report.csv" } },
    posts: ["/log dropped", "/log c.txt", "/log b.txt"],
  })
})

it("what had to be scrolled to, and the requests that a driver would learn", async () => {
  const { ops, recording } = await captured(
    {
      "/": `<button onclick="fetch('OTHER/rate').then((reply) => reply.text()); fetch('/broken')">Load</button><div style="height: 3000px"></div>
      <script>onscroll = () => { onscroll = null; document.body.insertAdjacentHTML("beforeend", "<p><button>Late</button>") }</script>`,
      "/rate": { headers: { "access-control-allow-origin": "*" }, body: "1" },
      "/broken": { status: 500 },
    },
    async (page) => {
      await button(page, "Load").click()
      await page.waitForTimeout(400)
      await page.mouse.wheel(0, 5000)
      await button(page, "Late").click()
    },
  )
  expect(ops).toEqual([click("Load"), { op: "scroll" }, click("Late")])
  expect(recording.requests).toEqual({ awaited: [], aside: [], background: ["GET /broken"] })
})

it("a site's own events are no ops", async () => {
  const { ops } = await captured(
    `<input><input type=checkbox><select><option>a<option>b</select><button>Buy</button><iframe></iframe>`,
    (page) =>
      page.evaluate(() => {
        const [field, box, select, buy] = document.querySelectorAll("input, select, button")
        field.focus()
        document.execCommand("insertText", false, "forged")
        box.click()
        buy.click()
        for (const type of ["pointerdown", "keydown", "input", "change"]) {
          for (const element of [field, select, buy]) {
            element.dispatchEvent(new Event(type, { bubbles: true }))
            frames[0].EventTarget.prototype.dispatchEvent.call(element, new Event(type, { bubbles: true }))
          }
        }
        return __browserflowCapture({ message: { kind: "gesture", id: "1", gesture: { op: "press", key: "x" } } })
      }),
    { isRepeatable: false },
  )
  expect(ops).toEqual([])
})

it("at any speed, a commit or a download is put down to the op that a Run would cause it with", async () => {
  const { ops } = await captured(
    `${POST}<input aria-label=First onchange="post('saved')"><input aria-label=Second><button onclick="post('bought')">Buy</button>
    <button>Look</button><a download=a.txt href="data:,a">Save</a>`,
    async (page) => {
      await page.getByLabel("First").fill("1")
      await page.getByLabel("Second").fill("2")
      const texts = ["Buy", "Look", "Save", "Look"]
      const boxes = await Promise.all(texts.map((text) => page.getByText(text, { exact: true }).boundingBox()))
      for (const { x, y } of boxes) await page.mouse.click(x + 5, y + 5)
      await expect.poll(() => page.getByRole("toolbar").innerText()).toContain("download")
    },
  )
  expect(ops.map(({ op, commit }) => (commit ? `${op}!` : op)).join(" ")).toBe("fill fill! click! click download click")
})

it("a request that its page was left with need not end", async () => {
  const { recording, runWith } = await captured(
    { "/": `<script>fetch("/poll")</script><a href=/next>On</a>`, "/poll": NEVER, "/next": "<button>End</button>" },
    async (page) => {
      await page.waitForTimeout(1500)
      await page.getByRole("link", { name: "On" }).click()
      await button(page, "End").click()
    },
    { isRepeatable: false },
  )
  expect([recording.requests.aside, (await runWith()).output]).toEqual([["GET /poll"], {}])
})
