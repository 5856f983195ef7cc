import { expect, it } from "vitest"
import { destinationOf, requestKey } from "../../src/domain/Address.js"
import { canonical, digestOf } from "../../src/domain/Digest.js"
import { looksGenerated } from "../../src/domain/Generated.js"

it("the canonical form sorts keys by UTF-16 code units, and writes numbers as ECMAScript does", () => {
  expect(canonical({ "\ufb33": 1e21, "😀": 4.5, "10": 0.000001, "9": "\u000f/", a: undefined })).toBe(
    '{"10":0.000001,"9":"\\u000f/","😀":4.5,"\ufb33":1e+21}',
  )
  expect(digestOf({})).toBe("sha256:44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a")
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

it("a request is known without its ids, its query or the page's own origin", () =>
  expect(requestKey("get", "http://a.test/users/17/9f86d081/orders?t=1", "http://a.test")).toBe(
    "GET /users/*/*/orders",
  ))
