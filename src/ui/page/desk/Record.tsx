import type { VNode } from "preact"
import { useState } from "preact/hooks"
import type { Task } from "../../../app/desk/Views.js"
import { useAnswer } from "../Load.js"
import { useTitle } from "../Route.js"
import { Field, Form, textIn } from "./Form.js"
import { linkToJob } from "./Progress.js"
import { carryOut, refuse } from "./Send.js"

/** Without a scheme, as people write an address. This machine seldom has a certificate. */
const addressOf = (text: string): string =>
  /^[a-z][a-z\d+.-]*:\/\//i.test(text)
    ? text
    : `${/^(localhost|127\.0\.0\.1)\b/.test(text) ? "http" : "https"}://${text}`

const examplesIn = (data: FormData): Readonly<Record<string, string>> => {
  const examples = data.getAll("example")
  const pairs = data
    .getAll("input")
    .map((name, index) => [`${name}`.trim(), `${examples[index]}`] as const)
    .filter((pair) => pair.some(Boolean))
  if (pairs.some((pair) => !pair.every(Boolean))) refuse("Each input needs a name and an example.")
  if (new Set(pairs.map(([name]) => name)).size < pairs.length) refuse("Two inputs have the same name.")
  return Object.fromEntries(pairs)
}

const start = async (data: FormData, key: string): Promise<void> => {
  const [url = "", name, description, login] = ["url", "name", "description", "login"].map((field) =>
    textIn(data, field).trim(),
  )
  const wanted = { url: addressOf(url), name, description, inputs: examplesIn(data), login: login || undefined }
  // What fails before the window opens is said here, where the form can be corrected.
  location.assign(linkToJob(await carryOut(["recordings"], wanted, key)))
}

export const RecordPage = (): VNode => {
  useTitle("Record a task")
  const tasks = useAnswer<ReadonlyArray<Task>>(["tasks"]).value?.filter(({ isFlow }) => !isFlow) ?? []
  const logins = tasks.filter(({ secrets }) => secrets.length > 0)
  const [count, setCount] = useState(1)
  const [name, setName] = useState("")
  return (
    <main class="page desk narrow">
      <header class="title">
        <div>
          <h1>Record a task</h1>
          <p class="dim">A window opens, and you do the task in it once. From then on browserflow does it for you.</p>
        </div>
      </header>
      <Form label="Record a task" class="card form" onSend={start}>
        <Field label="Address" help="The page where the task begins.">
          {(tie) => <input {...tie} name="url" inputMode="url" placeholder="https://shop.example/" required />}
        </Field>
        <Field
          label="Name"
          help={
            tasks.some((task) => task.name === name)
              ? `${name} exists. This will be its next version, and the earlier ones are kept.`
              : "Letters, digits and dashes."
          }
        >
          {(tie) => (
            <input
              {...tie}
              name="name"
              placeholder="search-price"
              pattern="[A-Za-z][\w\-]*"
              required
              onInput={({ currentTarget }) => setName(currentTarget.value)}
            />
          )}
        </Field>
        <Field label="What it does" help="Optional.">
          {(tie) => <input {...tie} name="description" placeholder="Search for a product and read its price" />}
        </Field>
        <fieldset>
          <legend>Inputs</legend>
          <small>
            What differs from Run to Run. Type the example in the window, and a Run types its own value there. A
            password needs none: it becomes a secret by itself.
          </small>
          {Array.from({ length: count }, (_, index) => (
            <span key={index} class="inline">
              <input name="input" aria-label={`Name of input ${index + 1}`} placeholder="Name, such as query" />
              <input name="example" aria-label={`Example of input ${index + 1}`} placeholder="Example, such as lamp" />
            </span>
          ))}
          <button type="button" onClick={() => setCount(count + 1)}>
            Add an input
          </button>
        </fieldset>
        {logins.length > 0 && (
          <Field label="Start logged in" help="By a task that logs in.">
            {(tie) => (
              <select {...tie} name="login">
                <option value="">No</option>
                {logins.map((login) => (
                  <option key={login.name}>{login.name}</option>
                ))}
              </select>
            )}
          </Field>
        )}
        <p class="buttons">
          <button type="submit" class="primary">
            Open the window
          </button>
          <span class="dim">What you do there is really done.</span>
        </p>
      </Form>
    </main>
  )
}
