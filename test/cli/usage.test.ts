import { execFileSync } from "node:child_process"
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
  ["runs --limit 1 --limit 2", "usage.invalid", "--limit is given twice"],
  ["runs --json=no", "usage.invalid", "takes no value"],
  ["rider --concurrency 0", "usage.invalid", "from 1 to 256"],
  ["resume last --assume maybe", "usage.invalid", "--assume takes done or not-done"],
  ["run flow.yaml --rate 2/s", "usage.invalid", "--rate goes with --rows"],
  ["--workspace .", "usage.invalid", "a command is missing"],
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
  "--hidden-rows hunter2hunter2",
  "--concurrency hunter2hunter2",
  "--queue=hunter2hunter2",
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

it("options may stand anywhere, in either spelling, and a value stays as it was typed", async () => {
  const text = { type: "string" }
  const { json } = workspace({
    "f.json": { name: "f", inputs: { a: text, b: text, c: text }, steps: [], output: "${{ input }}" },
  })
  const { output } = await json(["--input", "a= x ", "run", "--input=b=--y\n", "--trace", "f.json", "--input", "c="])
  expect(output).toEqual({ a: " x ", b: "--y\n", c: "" })
})

it("bash completes commands, options and choices, and no shell is offered an option that is refused", async () => {
  const { cli } = workspace()
  const scripts = await Promise.all(
    ["bash", "fish", "zsh"].map(async (shell) => (await cli(`--completions ${shell}`)).stdout),
  )
  const offered = (line) => {
    const call = `COMP_WORDS=(browserflow ${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _browserflow_bash_completions browserflow`
    return execFileSync("bash", ["-c", `${scripts[0]}\n${call}; echo \${COMPREPLY[@]}`], { encoding: "utf8" }).trim()
  }
  expect(["rep", "run --ver", "resume last --assume n"].map(offered)).toEqual([
    "repair replay",
    "--verbose",
    "not-done",
  ])
  for (const script of scripts) {
    expect(script).toContain("hidden-rows")
    expect(script).not.toMatch(/wizard|log-level/)
  }
})

it("--verbose says what is logged, without secrets, and nothing is said without it", async () => {
  const space = workspace({
    "rows.csv": "n\n1\n2",
    "f.json": {
      name: "f",
      inputs: { n: { type: "number" }, key: { type: "string", secret: true } },
      steps: [{ id: "a", use: "own:log", with: {} }],
    },
    "browserflow.config.ts": `import { Effect, Schema } from "effect"
      import { Pack, Tool } from "browserflow"
      const log = Tool.make({ ref: "own:log@1.0.0", input: Schema.Struct({}), output: Schema.Null, capabilities: [],
        run: () => Effect.as(Effect.logDebug("found hunter2hunter2"), null) })
      export default { packs: [Pack.make({ name: "own", capabilities: [], tools: [log] })] }`,
  })
  const env = { BROWSERFLOW_SECRET_KEY: "hunter2hunter2" }
  const line = "run f.json --rows rows.csv --rate 1/s"
  const { exit, stderr } = await space.json(`${line} --verbose`, { env })
  expect(exit, stderr).toBe(0)
  expect(stderr).toMatch(/^\[.* m?s\] waiting for .*, to keep to the rate$/m)
  expect(stderr).toContain("] found [secret:key]\n")
  expect((await space.json(line, { env })).stderr).not.toMatch(/waiting|found/)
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
