import { Readable } from "node:stream"
import type { Frame, JSHandle } from "playwright-core"
import type { ActionOf, DownloadedFile } from "../../core/capability/Browser.js"
import { Diagnostic } from "../../core/domain/Diagnostic.js"
import { codeOf, reasonOf } from "../../host/Files.js"
import type { Call } from "../Call.js"
import { failure, summaryOf } from "../Failures.js"
import type { Actor } from "./Actor.js"
import { prepare } from "./Guards.js"
import { secretOnPaper } from "./Paper.js"
import { folderFor, save } from "./Transfers.js"

/** Laying out a long page is our own work, and no sign of one that hangs. */
const PRINTING_MS = 120_000

/** A PDF keeps where its links lead. Takes the address off those that hold a secret, and gives a way to put it back. */
const disarmLinks = async ({ session }: Call, frame: Frame): Promise<JSHandle<() => void>> => {
  const links = frame.locator("a[href]")
  const addresses = await links.evaluateAll((all: Array<HTMLAnchorElement>) => all.map(({ href }) => `${href}`))
  const secret = addresses.filter((address) => session.scrubber.text(address) !== address)
  const found = await frame.evaluateHandle((): Array<() => void> => [])
  await links.evaluateAll(
    (all: Array<HTMLAnchorElement>, [wanted, undo]) => {
      for (const link of all.filter(({ href }) => wanted.includes(href))) {
        const written = link.getAttribute("href") ?? ""
        link.setAttribute("href", "about:blank")
        undo.push(() => link.setAttribute("href", written))
      }
    },
    [secret, found] as const,
  )
  return found.evaluateHandle((undo) => () => {
    for (const each of undo) each()
  })
}

const pdfOf = async (call: Call): Promise<Buffer> => {
  const { page } = call.session
  await page.emulateMedia({ media: "print" })
  // A frame that has yet to load has no document to ask.
  const frames = page.frames().filter((frame) => frame.url() !== "")
  await Promise.all(frames.map((frame) => call.ask(frame, "announcePrinting")))
  const restorers = await Promise.all(frames.map((frame) => disarmLinks(call, frame)))
  const secret = await secretOnPaper(call.session, frames)
  if (secret)
    throw new Diagnostic({
      code: "secret.shown",
      message: `${secret}, so the page was not printed.`,
      hint: "Print a page without it, or empty its field first. If the page has that text by chance, choose a less guessable secret.",
    })
  const pdf = await page.pdf({ format: "A4", preferCSSPageSize: true, printBackground: true })
  // A page may close itself, or drop a frame, once it is printed.
  await Promise.allSettled([
    ...restorers.map((restorer) => restorer.evaluate((restore) => restore())),
    page.emulateMedia({ media: null }),
  ])
  return pdf
}

export const print = async (actor: Actor, { name, to }: ActionOf<"print">): Promise<DownloadedFile> => {
  const { call } = actor
  const { folders } = actor.means
  const folder = folderFor(folders, to)
  await prepare(call)
  try {
    const title = await call.bounded(call.session.page.title())
    const content = Readable.from([await call.bounded(pdfOf(call), PRINTING_MS)])
    const file = await save({ name: `${title.trim() || name}.pdf`, content }, folder, folders.workspace)
    call.restart()
    return file
  } catch (error) {
    if (Diagnostic.is(error)) throw error
    call.session.check()
    throw failure("print_failed", `the page was not printed: ${codeOf(error) ? reasonOf(error) : summaryOf(error)}.`)
  }
}
