import type { Browser } from "playwright-core"

const CHUNK_BYTES = 4 * 1024 * 1024

/**
 * Reads a file on the browser's machine. Over CDP, that is where a download lands, and asking the site again might
 * repeat a commit. A file input is the one way that a browser has of handing over a file of its own.
 */
export async function* readThroughBrowser(browser: Browser, path: string): AsyncIterable<Buffer> {
  const context = await browser.newContext()
  try {
    const page = await context.newPage()
    const cdp = await context.newCDPSession(page)
    await page.setContent("<input type=file>")
    const { root } = await cdp.send("DOM.getDocument")
    const { nodeId } = await cdp.send("DOM.querySelector", { nodeId: root.nodeId, selector: "input" })
    await cdp.send("DOM.setFileInputFiles", { nodeId, files: [path] })
    for (let start = 0; ; start += CHUNK_BYTES) {
      const chunk = await page.evaluate(
        (range) =>
          new Promise<string>((resolve, reject) => {
            const reader = new FileReader()
            reader.onload = () => resolve(`${reader.result}`.replace(/^[^,]*,?/, ""))
            reader.onerror = () => reject(reader.error)
            reader.readAsDataURL(
              document.querySelector("input")?.files?.[0]?.slice(range.start, range.end) ?? new Blob(),
            )
          }),
        { start, end: start + CHUNK_BYTES },
      )
      if (chunk === "") return
      yield Buffer.from(chunk, "base64")
    }
  } finally {
    await context.close()
  }
}
