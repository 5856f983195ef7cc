import { describe, expect, it } from "vitest"
import { routeOf } from "../../../src/browser/outcome/Keys.js"
import { destinationOf } from "../../../src/core/domain/Address.js"
import { canonical, digestOf } from "../../../src/core/domain/Digest.js"
import { looksGenerated } from "../../../src/core/domain/Generated.js"

it("the canonical form sorts keys by UTF-16 code units, and writes numbers as ECMAScript does", () => {
  expect(canonical({ "\ufb33": 1e21, "😀": 4.5, "10": 0.000001, "9": "\u000f/", a: undefined })).toBe(
    '{"10":0.000001,"9":"\\u000f/","😀":4.5,"\ufb33":1e+21}',
  )
  expect(digestOf({})).toBe("sha256:44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a")
})

describe("the test vectors of RFC 8785", () => {
  it("primitives (section 3.2.2)", () => {
    const text = String.raw`{"numbers": [333333333.33333329, 1E30, 4.50, 2e-3, 0.000000000000000000000000001],
      "string": "\u20ac$\u000F\u000aA'\u0042\u0022\u005c\\\"\/", "literals": [null, true, false]}`
    expect(canonical(JSON.parse(text))).toBe(
      `{"literals":[null,true,false],"numbers":[333333333.3333333,1e+30,4.5,0.002,1e-27],"string":"€$\\u000f\\nA'B\\"\\\\\\\\\\"/"}`,
    )
  })

  it("the order of keys (section 3.2.3)", () => {
    const keys = { "\u20ac": 5, "\r": 1, "\ufb33": 7, 1: 2, "\ud83d\ude00": 6, "\u0080": 3, "\u00f6": 4 }
    expect(
      canonical(keys)
        .match(/(?<=:)\d/g)
        .join(""),
    ).toBe("1234567")
  })

  it.each([
    ["8000000000000000", "0"],
    ["0000000000000001", "5e-324"],
    ["7fefffffffffffff", "1.7976931348623157e+308"],
    ["4340000000000000", "9007199254740992"],
    ["4430000000000000", "295147905179352830000"],
    ["44b52d02c7e14af5", "9.999999999999997e+22"],
    ["44b52d02c7e14af6", "1e+23"],
    ["444b1ae4d6e2ef4f", "999999999999999900000"],
    ["444b1ae4d6e2ef50", "1e+21"],
    ["3eb0c6f7a0b5ed8c", "9.999999999999997e-7"],
    ["3eb0c6f7a0b5ed8d", "0.000001"],
    ["41b3de4355555554", "333333333.33333325"],
    ["becbf647612f3696", "-0.0000033333333333333333"],
    ["43143ff3c1cb0959", "1424953923781206.2"],
  ])("the number %s (appendix B)", (bits, text) =>
    expect(canonical(Buffer.from(bits, "hex").readDoubleBE())).toBe(text),
  )
})

it.each([
  "mui-31862",
  "css-1x9fh3",
  "sc-bdVaJa",
  ":r1:",
  "ember42",
  "Button_root__3xK9a",
  "9f86d081",
  "550e8400-e29b-41d4-a716-446655440000",
])("%s looks generated", (name) => expect(looksGenerated(name)).toBe(true))

it.each(["price", "search-button", "firstName", "address2", "col-md-12", "btnSubmitOrder", "nav-main", "oauth2"])(
  "%s does not",
  (name) => expect(looksGenerated(name)).toBe(false),
)

it.each([
  ["https://www.shop.test/a/?b=2&a=1&utm_source=x", "/a?a=1&b=2"],
  ["//other.test", "other.test/"],
  ["#top", "#top"],
  ["#", undefined],
  ["javascript:void(0)", undefined],
])("the destination of %s is %s", (href, wanted) => expect(destinationOf(href, "http://shop.test/")).toBe(wanted))

it("a request is known without its ids, its inputs, its query or the page's own origin", () => {
  const context = { origin: "http://a.test", values: ["Desk lamp"], scrub: (text) => text }
  expect(routeOf("http://a.test/users/17/9f86d081/orders/desk-lamp?t=1", context)).toBe("/users/*/*/orders/*")
})
