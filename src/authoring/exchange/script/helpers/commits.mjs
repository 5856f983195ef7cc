/**
 * Does what changes something on the site, and fails unless that is confirmed: its `writes` are sent, every write is
 * answered below 400, and the page shows what it should `expect` or gives the recorded `answer`, where "…" is a blank.
 */
export async function commit(page, act, { writes = [], expect, answer, entered = [], allow = [] } = {}) {
  const answers = newAnswers()
  const look = async (kind) => {
    for (const frame of framesOf(page)) {
      const scene = await frame.evaluate(sceneInPage).catch(ifPageHasGone)
      if (scene) answers.hear(0, { kind, scene }, frame)
    }
    for (const alert of dialogs.alerts) answers.noteAlert(0, alert)
  }
  const { action } = seen
  seen.commits.add(action)
  // Where recording has not seen the writes, another site's may be the one that counts.
  const mayWrite = ({ method, isNeeded, isBackground }) =>
    method !== "GET" && !isBackground && (isNeeded || writes.length === 0)
  const isWrite = (request) => request.action === action && (isAmong(writes, request) || mayWrite(request))
  await look("before")
  const result = await act()
  let hasShown = false
  await until(async () => {
    // A message may show for only a moment, so the page is watched all along.
    hasShown ||= expect && (await expect.count().catch(ifPageHasGone)) > 0
    const work = await unfinished(page)
    await look("after")
    if (work) return work
    const sent = [...seen.requests.values()].filter(isWrite)
    const open = sent.find(({ status }) => status === undefined)
    if (open && !allow.includes(0)) return `${showRequest(open)} has no reply`
    await idle(page, { allow, matters: (request) => isWrite(request) || isTrouble(request) })
    const unsent = writes.find((key) => !sent.some((request) => matches(request, key)))
    if (unsent) return `${unsent} has not been sent`
    if (expect) return !hasShown && `${expect} has not shown`
    // After an error that is allowed, the page says something else than it does for a success.
    const isAccepted = sent.every(({ status }) => status > 0 && status < 400)
    return answer && isAccepted && doubtAboutAnswer(answer, answers.to([0]), textsIn(entered), PAGE.locale)
  }).catch((error) => {
    throw new Error(`${error.message} The change is not confirmed, and may or may not have been made.`)
  })
  await settle(page, { allow })
  return result
}

/** The texts and numbers anywhere in a value. */
export function textsIn(value) {
  if (typeof value === "object") return Object.values(value ?? {}).flatMap(textsIn)
  return typeof value === "boolean" ? [] : [`${value}`]
}
