// Written by "browserflow record". It gives browser.tool() the types of the Recordings in this folder.
import "browserflow/browser"

declare module "browserflow/browser" {
  interface RecordedTools {
    "search-price": RecordedTools["search-price@1.0.0"]
    "search-price@1": RecordedTools["search-price@1.0.0"]
    "search-price@1.0.0": {
      input: { query: string }
      output: { price: { amount: number; currency: string | null; text: string } }
      capabilities: "browser" | "net"
    }
  }
}
