import { createHash } from "node:crypto"
import { rmSync, symlinkSync } from "node:fs"
import { describe, expect, it } from "vitest"
import { safeName } from "../../../src/browser/actions/Transfers.js"
import { button, open, POST, useBrowser } from "../../support/browser.js"
import { workspace } from "../../support/workspace.js"

const { on, task } = useBrowser()

describe("upload", () => {
  const input = (attributes) =>
    `${POST}<input id="f" type="file" multiple ${attributes} onchange="post([...files].map((file) => file.name + file.size))">`
  const upload = (after, target, files) =>
    task({ after, files: { "a.txt": "1", "in/b é.txt": "22" }, ops: [open, { op: "upload", target, files }] })
  it.each([
    ["a file input", input(""), { css: "#f" }],
    ["a hidden one", input("hidden"), { css: "#f" }],
    [
      "the chooser that a button opens",
      `${input("hidden")}<button onclick="f.click()">Attach</button>`,
      button("Attach"),
    ],
  ])("gives files to %s", async (_, html, target) =>
    expect((await upload(html, target, ["a.txt", "in/b é.txt"])).posts).toEqual(["/log a.txt1,b é.txt2"]),
  )

  it("names a file that is not there", async () =>
    expect(await upload(input(""), { css: "#f" }, "c.txt")).toMatchObject({
      code: "upload_failed",
      message: expect.stringContaining("c.txt"),
    }))

  it("reads nothing outside the workspace, whatever the site says", async () => {
    const outside = workspace({ "private.txt": "x" })
    const ops = [
      open,
      { op: "extract", as: "path", target: { css: "p" } },
      { op: "upload", target: { css: "#f" }, files: "${{ output.path }}" },
    ]
    for (const path of [outside.path("private.txt"), `../${outside.folder.split("/").at(-1)}/private.txt`]) {
      expect(await task({ after: `<p>${path}</p>${input("")}`, ops })).toMatchObject({ code: "path_denied", posts: [] })
    }
  })

  it("follows no link out of the workspace", async () => {
    const outside = workspace({ "private.txt": "x" })
    const { space, recordAgain } = await task({
      before: input(""),
      files: { "in/private.txt": "y" },
      ops: [open, { op: "upload", target: { css: "#f" }, files: "in/private.txt" }],
    })
    rmSync(space.path("in"), { recursive: true })
    symlinkSync(outside.folder, space.path("in"))
    expect((await recordAgain()).code).toBe("path_denied")
  })
})

describe("download", () => {
  const file = (name, body) => ({
    body,
    headers: {
      "content-type": "text/csv",
      "content-disposition": `attachment; filename*=UTF-8''${encodeURIComponent(name)}`,
    },
  })
  const download = (more) => ({ op: "download", as: "value", ...more })

  it.each([
    ["a link", `<a href="/file">Get</a>`],
    ["a link to a new tab", `<a href="/file" target="_blank">Get</a>`],
    [
      "a blob",
      `<a download="März.csv" onclick="href = window.URL.createObjectURL(new Blob(['a,b']))" href="#">Get</a>`,
    ],
  ])("saves what %s gives", async (_, html) => {
    const { value, space } = await on(
      { "/": html, "/file": file("März.csv", "a,b") },
      download({ target: { text: "Get" }, to: "bills" }),
    )
    expect(value).toEqual({
      name: "März.csv",
      path: "bills/März.csv",
      size: 3,
      sha256: createHash("sha256").update("a,b").digest("hex"),
    })
    expect(space.read(value.path)).toBe("a,b")
  })

  it("fetches an address with the page's cookies, though the browser would show it", async () => {
    const pages = {
      "/": { body: "Hi", headers: { "set-cookie": "user=ada" } },
      "/go": { status: 302, headers: { location: "/a%20b.txt" } },
      "/a%20b.txt": ({ headers }) => ({ body: headers.cookie, headers: { "content-type": "text/plain" } }),
    }
    const { value, space } = await on(pages, download({ url: "/go" }))
    expect([value.name, space.read(value.path)]).toEqual(["a b.txt", "user=ada"])
  })

  it("never overwrites, and keeps one copy of the same content", async () => {
    const ops = [download({ url: "/file", to: "." }), download({ url: "/file", to: ".", as: "again" })]
    const { output, space } = await task({ after: { "/file": file("a.csv", "new") }, files: { "a.csv": "mine" }, ops })
    expect([output.value.path, output.again.path, space.read("a.csv"), space.list()]).toEqual([
      "a (2).csv",
      "a (2).csv",
      "mine",
      ["a (2).csv", "a.csv"],
    ])
  })

  it("stays in its folder, whatever the site calls it", async () => {
    const { space } = await task({
      after: { "/file": file("../../.profile", "x") },
      ops: [download({ url: "/file", to: "in" })],
    })
    expect(space.list()).toEqual(["in/_.._.profile"])
  })

  it.each([
    [{ url: "/file", to: "../out" }, "path_denied"],
    [{ url: "/gone" }, "http_status"],
    [{ url: "/bill.pdf" }, "download_failed"],
    [{ target: { text: "Dead" } }, "http_status"],
    [{ target: { text: "Idle" }, timeout: 1000 }, "download_failed"],
  ])("%j fails with %s", async (more, code) =>
    expect(
      (await on({ "/": `<a href="/gone">Dead</a><p>Idle</p>`, "/bill.pdf": "<h1>Log in</h1>" }, download(more))).code,
    ).toBe(code),
  )

  it.each([
    ["..", "download"],
    ["C:\\Windows\\a.exe", "C__Windows_a.exe"],
    ["nul.txt", "_nul.txt"],
    ["a\u202egpj.exe", "a_gpj.exe"],
    [`${"é".repeat(300)}.pdf`, `${"é".repeat(100)}.pdf`],
  ])("makes a plain name of %j", (name, wanted) => expect(safeName(name)).toBe(wanted))
})

it.each([
  ["attachment; filename=Invoice 2.pdf", "Invoice 2.pdf"],
  [Buffer.from('attachment; filename="Größe.pdf"').toString("latin1"), "Größe.pdf"],
  [Buffer.from('inline; filename="Größe.pdf"').toString("latin1"), "Größe.pdf"],
  ["inline; filename*=UTF-8''%E2%82%AC.pdf", "€.pdf"],
])("a download by url has the name that %s gives it", async (disposition, name) => {
  const file = { headers: { "content-type": "application/pdf", "content-disposition": disposition }, body: "%PDF" }
  expect((await on({ "/": "", "/file": file }, { op: "download", as: "value", url: "/file" })).value.name).toBe(name)
})

it("a download by url that has begun may take longer than its timeout", async () => {
  const slow = ({ response }) => {
    response.writeHead(200, { "content-type": "application/zip" }).write("x".repeat(2000))
    setTimeout(() => response.end("y"), 4000)
  }
  const { value } = await on({ "/": "", "/a.zip": slow }, { op: "download", as: "value", url: "/a.zip", timeout: 3000 })
  expect(value).toMatchObject({ name: "a.zip", size: 2001 })
})
