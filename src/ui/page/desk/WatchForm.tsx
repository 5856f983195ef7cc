import type { VNode } from "preact"
import { useState } from "preact/hooks"
import type { Task, WatchOptions } from "../../../app/desk/Views.js"
import { mapValues } from "../../../core/domain/Json.js"
import { Loaded, useAnswer } from "../Load.js"
import { link } from "../Route.js"
import { Icon } from "../Widgets.js"
import { Conditions, conditionIn } from "./Conditions.js"
import { enterSecrets, Field, Form, Inputs, inputsIn, MissingSecrets, textIn } from "./Form.js"
import { send } from "./Send.js"

const HOURLY = "0 * * * *"

const HowOften = ({ frequencies }: WatchOptions): VNode => {
  const [cron, setCron] = useState(HOURLY)
  return (
    <div class="fields">
      <Field label="How often">
        {(tie) => (
          <select {...tie} name="cron" value={cron} onChange={({ currentTarget }) => setCron(currentTarget.value)}>
            {frequencies.map((frequency) => (
              <option key={frequency.cron} value={frequency.cron}>
                {frequency.label}
              </option>
            ))}
            <option value="">At other times…</option>
          </select>
        )}
      </Field>
      {cron === "" && (
        <Field label="Times, as for cron">
          {(tie) => <input {...tie} name="otherCron" placeholder="30 7,19 * * *" required />}
        </Field>
      )}
    </div>
  )
}

const Where = ({ addresses, wasSent }: WatchOptions & { readonly wasSent: boolean }): VNode => {
  const [name, setName] = useState(addresses[0]?.name)
  const chosen = addresses.find((address) => address.name === name)
  return (
    <fieldset>
      <legend>Where to tell</legend>
      <select
        name="to"
        aria-label="Where to tell"
        hidden={addresses.length === 1 && !chosen?.from}
        value={name}
        onChange={({ currentTarget }) => setName(currentTarget.value)}
      >
        {addresses.map((address, index) => (
          <option key={address.name} value={address.name}>
            {address.from || index < addresses.length - 1 ? `The address in ${address.name}` : "A new address"}
          </option>
        ))}
      </select>
      {chosen && !chosen.from && (
        <Field
          key={name}
          label="Address"
          help={
            <>
              A webhook of Slack, Discord, Teams or Mattermost; <code>ntfys://ntfy.sh/TOPIC</code> for your phone; or{" "}
              <code>smtps://USER:PASSWORD@HOST?from=…&to=…</code> for mail. It is a secret, and is kept only until
              browserflow stops. To have it at each start, set <code>{chosen.variable}</code>.
            </>
          }
        >
          {(tie) => <input {...tie} type="password" name={`secret.${name}`} required />}
        </Field>
      )}
      <p class="buttons">
        {/* Not the form's first button, which Enter would press. */}
        <button type="submit" name="test" formNoValidate>
          Send a test
        </button>
        <span class="inline" role="status">
          {wasSent && (
            <>
              <Icon tone="succeeded" /> Sent.
            </>
          )}
        </span>
      </p>
    </fieldset>
  )
}

const Options = ({ task, options }: { readonly task: Task; readonly options: WatchOptions }): VNode => {
  const [wasSent, setSent] = useState(false)
  const start = async (data: FormData, key: string): Promise<void> => {
    const to = textIn(data, "to")
    setSent(false)
    await enterSecrets(data)
    if (data.has("test")) return send("POST", ["secrets", to, "test"]).then(() => setSent(true))
    const watch = {
      task: task.name,
      input: mapValues(inputsIn(data, task.inputs), String),
      cron: textIn(data, "cron") || textIn(data, "otherCron"),
      timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
      condition: conditionIn(data, options),
      to,
      title: textIn(data, "title"),
      allowCommits: data.has("allowCommits"),
    }
    await send("POST", ["watches"], watch, key)
    location.assign(link([]))
  }
  return (
    <Form label="Watch this" class="card form narrow" onSend={start}>
      <button type="submit" hidden />
      <Inputs inputs={task.inputs} values={options.input} />
      <MissingSecrets secrets={task.secrets} />
      <HowOften {...options} />
      <Conditions {...options} />
      <Where {...options} wasSent={wasSent} />
      <Field label="Title" help="Optional. It heads each message.">
        {(tie) => <input {...tie} name="title" maxLength={200} />}
      </Field>
      {options.canCommit && (
        <label class="checkable">
          <input type="checkbox" name="allowCommits" required /> {task.name} changes the site, and may do so at every
          look.
        </label>
      )}
      <p class="buttons">
        <button type="submit" class="primary">
          Start watching
        </button>
        <span class="dim">It takes its first look at once.</span>
      </p>
    </Form>
  )
}

/** The options are asked for once, so that nothing moves while the form is filled in. */
export const WatchForm = ({ task }: { readonly task: Task }): VNode => (
  <Loaded answer={useAnswer<WatchOptions>(["tasks", task.name, "watch"], () => false)}>
    {(options) => <Options task={task} options={options} />}
  </Loaded>
)
