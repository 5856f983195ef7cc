/* A page gets ready for paper before it is searched for secrets, and must not do so again when it is printed. */

let isReady = false

/** A window calls its listeners in the order in which they were added, so this comes before the page's own. */
export const watchPrinting = (): void => {
  addEventListener("beforeprint", (event) => {
    if (isReady) event.stopImmediatePropagation()
    isReady = false
  })
}

export const announcePrinting = (): void => {
  isReady = false
  dispatchEvent(new Event("beforeprint"))
  isReady = true
}
