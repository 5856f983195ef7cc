import { expect, test } from "vitest"
import { searchOps } from "../support/search.js"
import { serve } from "../support/site.js"
import { workspace } from "../support/workspace.js"

const pages = (buttons) => ({
  "/": `<form action=/s><label>Search <input name=q></label><label>Key <input type=password></label>${buttons}</form>`,
  "/s": ({ query }) => (query.get("q") === "odd" ? "<p>Nothing" : "<p>Price: <b>$5</b>"),
})

const FLOW = {
  name: "all",
  inputs: { shopKey: { type: "string", secret: true } },
  steps: [
    {
      id: "look",
      each: "${{ ['lamp', 'odd'] }}",
      use: "browser:price@1.0.0",
      with: { query: "${{ item }}", key: "${{ input.shopKey }}" },
    },
  ],
}

const recorded = async () => {
  const site = await serve(pages("<button>Search</button>"))
  const ops = searchOps(site.origin)
  const space = workspace({ "ops.json": ops, "flow.json": FLOW, key: "sesame-sesame" })
  const { digest } = await space.json("record price --ops ops.json --input query=mug --secret key=file:key")
  return { site, space, digest }
}

test("takes the failed item's inputs, and saves a new version only with --yes and a clear winner", async () => {
  const { site, space, digest } = await recorded()
  const old = space.read("recordings/price.json")
  const env = { BROWSERFLOW_SECRET_SHOP_KEY: "sesame-sesame" }
  expect((await space.json("run flow.json", { env })).diagnostic.step).toBe("look[1]")

  site.pages = pages("<button>Search shops</button><button>Search brands</button>")
  const tied = await space.json("repair price --yes", { env })
  expect(tied).toMatchObject({ exit: 1, diagnostic: { op: 4 }, breaks: [{ op: 4, clear: false }] })
  expect(tied.breaks[0].candidates[1].element).toBe('button "Search brands"')

  site.pages = { ...pages("<button>Find</button>"), "/s": "<p>Price: <b>$6</b>" }
  const unasked = await space.cli("repair price", { env })
  expect(unasked).toMatchObject({ exit: 1, stderr: expect.stringMatching(/button "Find".*--yes/s) })
  expect(space.read("recordings/price.json")).toBe(old)

  site.requests = []
  const saved = await space.json("repair browser:price@^1 --yes", { env })
  expect(saved).toMatchObject({ exit: 0, ref: "browser:price@1.1.0", path: "recordings/price.json", warnings: [] })
  expect(saved.digest).not.toBe(digest)
  expect(site.requests.find(({ path }) => path === "/s").query.get("q")).toBe("odd")
  expect(space.read("recordings/price@1.0.0.json")).toBe(old)
  expect(saved.stdout + saved.stderr + space.read("recordings/price.json")).not.toContain("sesame")
})

test("a Recording that works keeps its version, and wrong usage is refused", async () => {
  const { space, digest } = await recorded()
  const sound = await space.json("repair price --input query=lamp --secret key=file:key")
  expect(sound).toMatchObject({ exit: 0, ref: "browser:price@1.0.0", digest, changes: [] })
  for (const [args, said] of [
    ["price", /--input query=VALUE/],
    ["price --allow-commits", /needs --yes/],
    ["price --run 0NOSUCH", /there is no Run/],
    ["prize", /Did you mean "browser:price"/],
    ["price --input qery=a", /no input "qery"/],
    ["price --input query=a", /secret.missing/],
  ])
    expect(await space.cli(`repair ${args}`)).toMatchObject({ exit: 2, stderr: expect.stringMatching(said) })
})
