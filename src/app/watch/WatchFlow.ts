import { Document, isCollection, isMap, isSeq, visit } from "yaml"
import { mapValues, own } from "../../core/domain/Json.js"
import { member } from "../../core/flow/Cel.js"
import { embed, verbatim } from "../../core/flow/Expression.js"
import type { FlowSpec, StepSpec } from "../../core/flow/FlowSpec.js"
import { isOwnSecret } from "../World.js"
import { invalid, newsOf } from "./News.js"
import type { WatchRequest } from "./Request.js"
import type { Watched } from "./Subject.js"

/** While so much waits for a message, the last look stays the one to compare with, so that memory cannot overflow. */
const MAX_UNTOLD = 10_000

/** By step, the comment above it. */
const COMMENTS: Readonly<Record<string, string>> = {
  news: "What is new since the last look. It stays in memory until a message has told it.",
  failed: "Told once, and tried again at the next failure if it could not be sent.",
}

/** It shows nothing of what it refuses, since that may be the address itself. */
export const checkSecretName = (to: string): void => {
  if (!/^[a-z][a-z\d_]{0,59}$/i.test(to))
    throw invalid(
      "a watch takes the name of the secret that holds the address, such as alerts, and never the address itself.",
      "A name has letters, digits and _.",
    )
  if (isOwnSecret(to)) throw invalid(`the secret "${to}" is one that browserflow uses itself.`, "Choose another name.")
}

/** The Flow of a watch. The inputs are defaults, which are never read as templates, so it also runs by itself. */
export const watchFlow = (name: string, title: string, request: WatchRequest, watched: Watched): FlowSpec => {
  const { condition, to, cron, timezone = Intl.DateTimeFormat().resolvedOptions().timeZone } = request
  checkSecretName(to)
  const namesake = own(watched.inputs, to)
  if (namesake && !namesake.secret)
    throw invalid(`"${to}" is an input of ${watched.name}.`, "Give the secret another name.")
  const news = condition.kind === "failure" ? undefined : newsOf(condition, watched.output, timezone)
  const tellsFailures = !news || request.tellsFailures !== false
  const send = (
    id: string,
    when: string,
    ending: string,
    message: object,
    remember: StepSpec["remember"],
  ): StepSpec => ({
    id,
    when: embed(when),
    use: "notify:send@1",
    with: { to: embed(member("input", to)), title: verbatim(`${title}${ending}`), ...message },
    retry: { attempts: 3 },
    remember,
  })
  const given = mapValues(watched.inputs, (_, input) => embed(member("input", input)))
  const read: StepSpec = {
    id: "read",
    use: watched.use,
    with: Object.keys(given).length > 0 ? given : undefined,
    retry: { attempts: 2 },
  }
  const compare: ReadonlyArray<StepSpec> = news
    ? [
        { id: "value", transform: embed(news.value) },
        {
          id: "news",
          when: embed(`size(memory.untold) < ${MAX_UNTOLD}`),
          transform: embed(news.found),
          remember: {
            ...(condition.kind === "change" && { hasLooked: true }),
            seen: embed("steps.value"),
            untold: embed("memory.untold + result"),
          },
        },
      ]
    : []
  const recovery = { text: "The latest Run has succeeded." }
  const recovered = send("recovered", "memory.isFailing", " works again", recovery, { isFailing: false })
  const tell = news ? [send("tell", "size(memory.untold) > 0", "", news.message, { untold: [] })] : []
  const failure = { text: `${embed("error.code")}: ${embed("error.message")}\nYou will be told when it works again.` }
  // A message that fails says nothing of the site.
  const isFirstFailure = `!memory.isFailing${news ? ' && error.step != "tell"' : ""}`
  return {
    name,
    description: `${title}: tells when ${[news?.summary, tellsFailures && "it fails"].filter(Boolean).join(", and when ")}`,
    schedule: { cron, timezone },
    inputs: { ...watched.inputs, [to]: { type: "string", secret: true } },
    memory: {
      ...(condition.kind === "change" && { hasLooked: false }),
      ...(news && { seen: null, untold: [] }),
      ...(tellsFailures && { isFailing: false }),
    },
    steps: [read, ...compare, ...(tellsFailures ? [recovered] : []), ...tell],
    onFailure: tellsFailures
      ? [send("failed", isFirstFailure, " is failing", failure, { isFailing: true })]
      : undefined,
    output: embed("steps.read"),
  }
}

/** As a person would write it: settings on one line, and comments where a step needs one. */
export const toYaml = (flow: FlowSpec): string => {
  const document = new Document(flow, { aliasDuplicateObjects: false })
  document.commentBefore =
    " A watch, which every Rider of this workspace keeps. It is an ordinary Flow, and yours to edit."
  const [inputs, ...sections] = ["inputs", "steps", "onFailure"].map((key) => document.get(key))
  const steps = sections.flatMap((section) => (isSeq(section) ? section.items.filter(isMap) : []))
  const settings = [
    document.get("schedule"),
    document.get("memory"),
    ...(isMap(inputs) ? inputs.items.map(({ value }) => value) : []),
    ...steps.map((step) => step.get("retry")),
  ]
  for (const setting of settings.filter(isCollection)) setting.flow = true
  for (const step of steps) {
    const comment = own(COMMENTS, `${step.get("id")}`)
    if (comment) step.commentBefore = ` ${comment}`
  }
  // Without quotes, this key would merge its value into the object.
  visit(document, {
    Scalar: (_, scalar) => {
      if (scalar.value === "<<") scalar.type = "QUOTE_DOUBLE"
    },
  })
  return document.toString({ lineWidth: 0 })
}
