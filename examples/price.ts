import { Tool } from "browserflow"
import { browser } from "browserflow/browser"
import { Live } from "browserflow/node"
import { Effect } from "effect"

const search = Tool.call(browser.tool("search-price@^1"), { query: "keyboard" })
const { price } = await Effect.runPromise(Effect.provide(search, Live.layer()))
console.log(price.amount) // 42.5
