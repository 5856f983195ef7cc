import { expect, it } from "vitest"
import { workspace } from "../support/workspace.js"

const FILES = {
  "flow.yaml":
    "name: f\ninputs: { n: { type: number }, key: { type: string, secret: true, description: A key } }\nsteps: []\n",
  "broken.ts": "export default nothing.here",
  "empty.ts": "export const a = 1",
  "ops.json": [{ op: "close" }],
  "huge.yaml": "#".repeat(3 * 1024 * 1024),
}

it.each([
  ["rnu", "usage.invalid", 'Did you mean "run"?'],
  ["run", "usage.invalid", "needs a TARGET"],
  ["run flow.yaml --inptu n=1", "usage.invalid", "Did you mean --input?"],
  ["run flow.yaml --version", "usage.invalid", "no option --version"],
  ["run flow.yaml --headed on", "usage.invalid", '"on" is left over'],
  ["run flow.yaml --workspace nowhere", "usage.invalid", "nowhere is no folder"],
  ["run flow.yaml --input", "usage.invalid", "needs a value"],
  ["run flow.yaml", "input.missing", '"n"'],
  ["run flow.yaml --input n=1,5", "input.invalid", "must be a number"],
  ["run flow.yaml --input n=1 --input m=2", "input.unknown", '"m"'],
  ["run flow.yaml --input n=1", "secret.missing", "BROWSERFLOW_SECRET_KEY"],
  ["run missing.yaml", "file.unreadable", "no such file"],
  ["run huge.yaml", "file.unreadable", "larger than 2 MiB"],
  ["run broken.ts", "flow.invalid", "broken.ts:1:"],
  ["run empty.ts", "flow.invalid", "default export"],
  ["run browser:nothing", "tool.unknown", "browserflow record nothing"],
  ["run http:get@x.y", "tool.ref_invalid", "no version or range"],
  ["replay last", "run.unknown", "no Run"],
  ["replay flow.yaml", "journal.invalid", "flow.yaml:1"],
  ["runs --limit many", "usage.invalid", "whole number"],
  ["record ../up --ops ops.json", "record.invalid", "letters, digits"],
  ["record index --ops ops.json", "record.refused", "index.json"],
  ["record t --ops ops.json --timezone Mars", "record.invalid", "no time zone"],
  ["record t --ops ops.json --dry-run", "record.invalid", "no op is so marked"],
])("%s gives status 2 and %s", async (args, code, words) => {
  const { exit, status, diagnostic, stderr } = await workspace(FILES).json(args)
  expect({ exit, status, code: diagnostic.code }).toEqual({ exit: 2, status: "failed", code })
  expect(`${diagnostic.message} ${diagnostic.hint}`).toContain(words)
  expect(stderr).not.toMatch(/^\s+at /m)
})

it.each([
  "--secret key=hunter2hunter2",
  "--secret=key=hunter2hunter2",
  "--secret key hunter2hunter2",
  "--secret hunter2hunter2",
  "--secret hunter2hunter2==",
  "--input key=hunter2hunter2",
  "--secrte=key=hunter2hunter2",
])("%s is refused without being echoed", async (flag) => {
  const { exit, stdout, stderr } = await workspace(FILES).json(`run flow.yaml --input n=1 ${flag}`)
  expect(exit).toBe(2)
  expect(stdout + stderr).not.toContain("hunter2")
})

it("a value may look like a flag, and a site's text cannot drive the terminal", async () => {
  const space = workspace({
    "f.yaml": "name: f\ninputs: { t: { type: string } }\nsteps: [{ id: a, fail: '${{ input.t }}' }]",
  })
  expect((await space.cli(["run", "f.yaml", "--input", "t=-h \x1b[2J"])).stderr).toContain("flow.failed: -h \\u001b[2J")
})

it("doctor says what is wrong and how to mend it", async () => {
  const { json } = workspace()
  expect(await json("doctor")).toMatchObject({
    exit: 0,
    checks: expect.arrayContaining([{ name: "browser", ok: true, detail: expect.stringContaining("sandbox") }]),
  })
  expect(await json("doctor --browser /no/such")).toMatchObject({
    exit: 1,
    diagnostic: { code: "doctor.failed", hint: expect.stringContaining("Install Chromium") },
  })
})
