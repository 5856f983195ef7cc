import { Schema } from "effect"
import { describe, expect, it } from "vitest"
import { http } from "../../../packages-std/http/index.js"
import { canonical } from "../../../src/core/domain/Digest.js"
import { draftOf } from "../../../src/core/flow/Builder.js"
import { compile } from "../../../src/core/flow/Compile.js"
import { fromPacks } from "../../../src/core/tool/Catalog.js"
import { named } from "../../../src/core/tool/Tool.js"
import { expr, Flow, Pack, Secret, Tool } from "../../../src/index.js"

const find = (version) =>
  Tool.make({
    ref: `acme:find@${version}`,
    capabilities: [],
    input: Schema.Struct({ query: Schema.String, key: Schema.optional(Secret.Ref) }),
    output: Schema.Struct({ rows: Schema.Array(Schema.Struct({ id: Schema.Number })) }),
    run: () => undefined,
  })
const catalog = fromPacks([
  http,
  Pack.make({ name: "acme", capabilities: [], tools: ["1.0.0", "1.10.0", "1.2.0", "2.0.0"].map(find) }),
])
const specOf = (flow) => compile(draftOf(typeof flow === "string" ? Flow.fromYaml(flow, "f.yaml") : flow), catalog).spec
const failureOf = (flow) => {
  try {
    return specOf(flow)
  } catch (error) {
    return error.toJSON()
  }
}
const HEAD = "name: f\ninputs: { q: { type: string }, token: { type: string, secret: true } }\nsteps:\n"

it("pins a range to the newest version that fits, and to its digest", () => {
  const [step] = specOf(`${HEAD}- { id: a, use: acme:find@^1.1, with: { query: x } }`).steps
  expect(step).toMatchObject({ use: "acme:find@1.10.0", digest: find("1.10.0").contract.provenance.source_digest })
})

it("a FlowSpec compiles to itself, unless a Tool no longer has its digest", () => {
  const spec = specOf(
    `${HEAD}- { id: my-step, use: acme:find, with: { query: "\${{input.q}}!" } }\noutput: \${{ steps.my-step.rows }}`,
  )
  expect(specOf(JSON.stringify(spec))).toEqual(spec)
  expect(failureOf(JSON.stringify(spec).replace("sha256:", "sha256:0")).code).toBe("tool.digest_mismatch")
  expect(failureOf(JSON.stringify({ ...spec, format: 3, novelty: 1 })).code).toBe("format.too_new")
})

it("a function that cannot take its operand is refused, but not in a FlowSpec that is stored", () => {
  const flow = (source) => ({ name: "f", inputs: { tags: { type: "list" } }, steps: [], output: `\${{ ${source} }}` })
  const wrong = flow("input.tags.startsWith('a')")
  expect(failureOf(JSON.stringify(wrong)).code).toBe("flow.type_mismatch")
  expect(specOf(JSON.stringify({ ...wrong, format: 1 })).name).toBe("f")
  expect(specOf(JSON.stringify(flow("input.tags.indexOf('a')"))).output).toBe('${{ input.tags.indexOf("a") }}')
})

describe("a mistake has a code, a line, a column and a hint", () => {
  it.each([
    ["- { id: a, transform: '${{ steps.b }}' }", "flow.step_unknown", 28, 'no step "b"'],
    ["- { id: a, transform: '${{ steps.a }}' }", "flow.step_unknown", 28, "has not run"],
    ["- { id: a, transform: 'x ${{ 1 + input.qq }}' }", "flow.input_unknown", 34, 'Did you mean "q"?'],
    ["- { id: a, use: acme:fnid }", "tool.unknown", 17, 'Did you mean "acme:find"?'],
    ["- { id: a, use: acme:find@3 }", "tool.unknown", 17, "1.0.0, 1.2.0, 1.10.0, 2.0.0"],
    ["- { id: a, use: find }", "tool.ref_invalid", 17, "kind:name@version"],
    ["- { id: a, use: acme:find }", "flow.input_missing", 3, '"query"'],
    ["- { id: a, use: acme:find, with: { qeury: x } }", "flow.input_unknown", 36, 'Did you mean "query"?'],
    ["- { id: a, use: acme:find, with: { query: [x] } }", "flow.type_mismatch", 43, "must be string"],
    ["- { id: a, use: acme:find, with: { query: x, key: plain } }", "flow.type_mismatch", 51, "takes only a secret"],
    ["- { id: a, use: acme:find, with: { query: '${{ input.token }}' } }", "flow.secret_in_expression", 48, '"token"'],
    [
      "- { id: a, use: http:get, with: { url: 'http://x/${{ input.token }}' } }",
      "flow.secret_in_expression",
      54,
      '"token"',
    ],
    [
      "- { id: a, use: http:post, with: { url: x, json: ['${{ input.token }}'] } }",
      "flow.secret_in_expression",
      56,
      '"token"',
    ],
    ["- { id: a, transform: '${{ size(input[\"token\"]) }}' }", "flow.secret_in_expression", 23, '"token"'],
    ["- { id: a, transform: '${{ input }}' }", "flow.secret_in_expression", 28, '"token"'],
    ["- { id: a, transform: '${{ item }}' }", "flow.expression_invalid", 28, "has each"],
    ["- { id: a, transform: '${{ 1 + }}' }", "flow.expression_invalid", 28, "is not valid"],
    ["- { id: a, transform: '${{ floor(1) }}' }", "flow.expression_invalid", 28, "floor"],
    ["- { id: a, transform: 1, when: input.q == 1 }", "flow.type_mismatch", 32, "${{ … }}"],
    ["- { id: a, transform: 1, wehn: true }", "flow.invalid", 26, 'Did you mean "when"?'],
    ["- { id: a }", "flow.invalid", 3, "exactly one of"],
    ["- { id: a, use: http:get, retry: { attempts: 2, delay: soon } }", "flow.invalid", 56, "500ms"],
    ["- { id: a, id: b }", "flow.invalid", 12, "twice"],
  ])("%s", (step, code, column, words) => {
    const failure = failureOf(HEAD + step)
    expect(failure).toMatchObject({ code, file: "f.yaml", line: 4, column })
    expect(`${failure.message} ${failure.hint}`).toContain(words)
  })

  it("a field that a step's output lacks, also of an item", () => {
    const steps =
      "- { id: a, use: acme:find, with: { query: x } }\n- { id: b, each: '${{ steps.a.rows }}', transform: '${{ item.di }}' }"
    expect(failureOf(HEAD + steps)).toMatchObject({ code: "flow.field_unknown", line: 5 })
  })

  it("in TypeScript too", () => {
    const flow = Flow.make("f").transform("a", (c) => c.steps.b)
    expect(failureOf(flow)).toMatchObject({
      code: "flow.step_unknown",
      file: expect.stringContaining("compile.test.ts"),
      line: expect.any(Number),
    })
  })
})

it.each([
  [
    "an alias bomb",
    `a: &a [x, x, x, x, x, x, x, x, x]\n${[..."bcdefghi"].map((name, index) => `${name}: &${name} [${Array(9).fill(`*${"abcdefgh"[index]}`)}]`).join("\n")}`,
    "alias",
  ],
  ["an alias of itself", "a: &a [*a]", "nested"],
  ["deep nesting", `${"[".repeat(20_000)}${"]".repeat(20_000)}`, "nested"],
  ["too many steps", HEAD + "- { id: a, transform: 1 }\n".repeat(1001), "1000 steps"],
  ["a long expression", `${HEAD}- { id: a, transform: '\${{ ${"1+".repeat(3000)}1 }}' }`, "4000 characters"],
])("%s is refused", (_, text, words) => expect(failureOf(text).message).toContain(words))

it("TypeScript compiles to the same bytes as YAML", () => {
  const yaml = `${HEAD}
- { id: a, use: acme:find@1, with: { query: "q=\${{ input.q }}", key: "\${{ input.token }}" } }
- id: b
  each: \${{ steps.a.rows }}
  when: \${{ item.id > 1 && input.q != 'it\\'s' }}
  once: \${{ item.id }}
  use: http:post
  with: { url: "\${{ input.token }}", json: { first: "\${{ steps.a.rows[0].id }}" } }
- { id: c, fail: None, when: "\${{ size(steps.b) == 0 }}" }
onFailure:
- { id: d, transform: "\${{ error.code }}" }
output: { sent: "\${{ steps.b }}" }`
  const flow = Flow.make("f", { inputs: { q: { type: "string" }, token: { type: "string", secret: true } } })
    .step(
      "a",
      named("acme:find@1").with((c) => ({ query: `q=${c.input.q}`, key: c.input.token })),
    )
    .each((c) => c.steps.a.rows)
    .step(
      "b",
      http.post.with((c) => ({ url: c.input.token, json: { first: c.steps.a.rows[0].id } })),
      (c) => ({ once: c.item.id, when: expr`${expr`${c.item.id} > 1`} && ${c.input.q} != ${"it's"}` }),
    )
    .fail("c", "None", (c) => ({ when: expr`size(${c.steps.b}) == 0` }))
    .onFailure((handlers) => handlers.transform("d", (c) => c.error.code))
    .output((c) => ({ sent: c.steps.b }))
  expect(canonical(specOf(flow))).toBe(canonical(specOf(yaml)))
})

it.each([
  (c) => c.input.n * 2,
  (c) => c.input.n + 1,
  (c) => c.input.n && expr`true`,
  (c) => (c.input.n ? "yes" : "no"),
  (c) => ({ ...c.input.n }),
  (c) => JSON.stringify(c.input.n),
])("JavaScript's own use of a reference is refused: %s", (callback) =>
  expect(failureOf(Flow.make("f", { inputs: { n: { type: "number" } } }).transform("a", callback)).code).toBe(
    "flow.invalid",
  ),
)

describe("all of a Flow's inputs", () => {
  const inputs = { query: { type: "string" }, key: { type: "string", secret: true }, other: { type: "number" } }
  const giving = (given, more) =>
    JSON.stringify({ name: "f", inputs: { ...inputs, ...more }, steps: [{ id: "a", use: "acme:find", with: given }] })
  const built = (input) => specOf(Flow.make("f", { inputs }).step("a", named("acme:find").with(input)))

  it("compile to those that the Tool takes, in YAML and in TypeScript", () => {
    const listed = specOf(giving({ query: "${{ input.query }}", key: "${{ input.key }}" }))
    expect([specOf(giving("${{input}}")), built((c) => c.input)]).toEqual([listed, listed])
    const changed = specOf(giving({ query: "x", key: "${{ input.key }}" }))
    expect(specOf(giving({ query: "x", "...": "${{ input }}" }))).toEqual(changed)
    expect(built((c) => ({ ...c.input, query: "x" }))).toEqual(changed)
  })

  it.each([
    [giving("${{ input }}", { query: undefined }), 'needs the input "query"'],
    [giving("${{ input }}", { key: undefined, kye: inputs.key }), 'would be given no "key"'],
    [giving("${{ input }}", { query: inputs.key }), "may only be a whole value"],
    [giving("${{ steps }}"), "only ${{ input }} can stand"],
    [Flow.make("f", { inputs }).output((c) => ({ ...c.input })), "only directly under with"],
  ])("are checked as listed ones are: %#", (flow, message) => expect(failureOf(flow).message).toContain(message))
})

it("verify and a used Flow compile to the same bytes from TypeScript, in format 2, and that compiles to itself", () => {
  const inputs = { query: { type: "string" } }
  const inner = Flow.make("inner", { inputs })
    .step(
      "a",
      http.post.with((c) => ({ url: c.input.query })),
    )
    .verify(
      named("acme:find").with((c) => c.input),
      (c) => ({ done: expr`size(${c.result.rows}) > 0`, absentAfter: "5s" }),
    )
  const outer = Flow.make("outer", { inputs }).step(
    "b",
    inner.with((c) => c.input),
  )
  const head = "inputs: { query: { type: string } }\nsteps:\n"
  const innerText = `name: inner\n${head}- id: a\n  use: http:post\n  with: { url: "\${{ input.query }}" }
  verify: { use: acme:find, with: "\${{ input }}", done: "\${{ size(result.rows) > 0 }}", absentAfter: 5s }`
  const outerText = (more = "") => `name: outer\n${head}- { id: b, use: inner.yaml, with: "\${{ input }}"${more} }`
  const written = (more) => Flow.fromYaml(outerText(more), "f.yaml", { "inner.yaml": Flow.fromYaml(innerText) })
  const spec = specOf(outer)
  expect([specOf(written()), specOf(JSON.stringify(spec))].map(canonical)).toEqual(Array(2).fill(canonical(spec)))
  expect([spec.format, specOf(inner).format, specOf(Flow.make("plain")).format]).toEqual([2, 2, 1])
  expect(failureOf(outerText()).message).toContain('"inner.yaml" is not at hand')
  expect(failureOf(written(", verify: { use: acme:find, done: x }")).message).toContain("on the step inside flow:inner")
})
