import type { VNode } from "preact"
import type { ElementView, PartView } from "../../app/runs/Views.js"
import { Icon, Section } from "./Widgets.js"

const UNIQUE = { page: "unique", row: "unique in its row", no: "not unique" }

const CLUE_NAMES: Readonly<Record<string, string>> = { nameAttribute: "name=", testId: "test id", target: "as written" }

interface Vote {
  readonly tone: "succeeded" | "failed" | "warning" | "skipped"
  readonly text: string
}

const voteOf = ({ abstained, diagnostic, status }: PartView, index: number): Vote | undefined => {
  if (abstained)
    return abstained.includes(index) ? { tone: "warning", text: "abstained" } : { tone: "succeeded", text: "found it" }
  if (diagnostic?.code === "tool.browser.locator_missing")
    return { tone: status === "failed" ? "failed" : "skipped", text: "not found" }
  return diagnostic?.code === "tool.browser.locator_ambiguous" ? { tone: "failed", text: "undecided" } : undefined
}

interface Props {
  readonly element: ElementView
  /** What became of it in a Run. */
  readonly part?: PartView | undefined
}

/** An element as it was recorded: the locators that were chosen, why, and what they were chosen from. */
export const RecordedElement = ({ element: { side, target, locators, evidence }, part }: Props): VNode => {
  if (side.startsWith("case "))
    return (
      <Section title={`${side}: taken where this shows`}>
        <code>{target}</code>
      </Section>
    )
  const why = evidence
    ? "it says which element is meant, so it runs as written"
    : "it was never recorded, so it runs as written"
  const clue = (kinds: RegExp): string | undefined => evidence?.clues.find(({ by }) => kinds.test(by))?.value
  const [name, caption] = [clue(/^(name|text|label)$/), clue(/^(caption|column)$/)]
  return (
    <>
      {evidence && (
        <Section title={side === "to" ? "Recorded destination" : "Recorded element"}>
          <p class="recorded">
            <span class="markup">
              &lt;{clue(/^kind$/) ?? evidence.tag}
              {evidence.role && evidence.role !== evidence.tag && <span class="dim"> role={evidence.role}</span>}&gt;
            </span>{" "}
            <bdi>{name}</bdi>
            {!name && caption && <span class="dim">known by "{caption}"</span>}
            {evidence.row && <span class="dim"> beside {evidence.row.map((text) => `"${text}"`).join(" and ")}</span>}
          </p>
        </Section>
      )}
      <Section title={locators.length > 0 ? "Locators, best first" : "Target"}>
        <ol class="locators">
          {(locators.length > 0 ? locators : [{ text: target, why }]).map(({ text, why }, index) => {
            const vote = part && voteOf(part, index)
            return (
              <li key={text}>
                {vote ? <Icon tone={vote.tone} /> : <span class="rank">{index + 1}</span>}
                <code>{text}</code>
                {vote && <span class={`vote ${vote.tone}`}>{vote.text}</span>}
                {why && <p class="dim">{why}</p>}
              </li>
            )
          })}
        </ol>
      </Section>
      {evidence && evidence.clues.length > 0 && (
        <Section title="Evidence when recorded">
          <table class="evidence">
            <tbody>
              {evidence.clues.map(({ by, value = target, unique, chosen }) => (
                <tr key={by}>
                  <th scope="row">{CLUE_NAMES[by] ?? by}</th>
                  <td>
                    <code>{value}</code>
                  </td>
                  <td>{chosen ? <span class="tag chosen">chosen</span> : <span class="dim">{UNIQUE[unique]}</span>}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </Section>
      )}
    </>
  )
}
