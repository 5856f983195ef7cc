import { NEVER, serve } from "./site.js"

/**
 * A site that takes orders and finds them. `fates` says what becomes of the next ones: "stored" or "dropped", alone,
 * ", with an error" or ", with no reply".
 * Its search finds nothing while it `isBlind` and for the next `lag` looks, and fails while it `isDown`.
 */
export const orderBook = async () => {
  const book = { orders: [], fates: [], lag: 0, isBlind: false, isDown: false }
  const site = await serve({
    "/order": ({ body }) => {
      const fate = book.fates.shift() ?? "stored"
      if (fate.startsWith("stored")) book.orders.push({ ...JSON.parse(body), number: book.orders.length + 1 })
      if (fate.endsWith("no reply")) return NEVER
      return fate === "stored" ? { json: book.orders.at(-1) } : { status: 502 }
    },
    "/find": ({ query }) => {
      if (book.isDown) return { status: 503 }
      const isHidden = book.isBlind || book.lag-- > 0
      return { json: book.orders.filter(({ ref }) => !isHidden && ref === query.get("ref")) }
    },
  })
  /** A step that places an order, whose reference is an input or the `item`. */
  const step = (verify = {}, ref = "input.ref") => ({
    id: "order",
    use: "http:post",
    with: {
      url: `${site.origin}/order`,
      json: { ref: `\${{ ${ref} }}`, ...(ref !== "item" && { item: "${{ input.item }}" }) },
    },
    verify: {
      use: "http:get",
      with: { url: `${site.origin}/find?ref=\${{ ${ref} }}` },
      done: "${{ size(result.body) > 0 }}",
      ...verify,
    },
  })
  const looks = () => site.requests.filter(({ path }) => path.startsWith("/find")).length
  return Object.assign(book, { origin: site.origin, posts: site.posts, step, looks })
}
