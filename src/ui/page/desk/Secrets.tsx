import type { VNode } from "preact"
import { useState } from "preact/hooks"
import type { UsedSecret } from "../../../app/desk/Views.js"
import { Loaded, useAnswer } from "../Load.js"
import { useTitle } from "../Route.js"
import { Choice, Empty, Icon } from "../Widgets.js"
import { Button, Form, Refused, textIn } from "./Form.js"
import { send, useAction } from "./Send.js"

const KINDS = { value: "Its value", env: "A variable", file: "A file" }

const stateOf = ({ from }: UsedSecret): string =>
  from === undefined ? "Missing" : from === "value" ? "Entered, until browserflow stops" : `Read from ${from}`

const Secret = ({ secret }: { readonly secret: UsedSecret }): VNode => {
  const { name, variable, from, isEntered, usedBy } = secret
  const [kind, setKind] = useState("value")
  const action = useAction()
  const enter = async (data: FormData, _: string, form: HTMLFormElement): Promise<void> => {
    const text = textIn(data, "text")
    await send("PUT", ["secrets", name], kind === "value" ? { value: text } : { source: `${kind}:${text.trim()}` })
    for (const input of form.querySelectorAll("input")) input.value = ""
  }
  return (
    <li class="item">
      <Icon tone={from ? "succeeded" : "warning"} />
      <div class="about">
        <h2>{name}</h2>
        <p role="status">{stateOf(secret)}</p>
        <p class="dim">
          {usedBy.length > 0 && `For ${usedBy.join(", ")}. `}
          {(!from || isEntered) && (
            <>
              To have it at each start, set <code>{variable}</code>.
            </>
          )}
        </p>
      </div>
      <Form label={`The secret ${name}`} class="inline" onSend={enter}>
        <Choice
          label={`How to give ${name}`}
          options={Object.keys(KINDS)}
          texts={Object.values(KINDS)}
          value={kind}
          onPick={setKind}
        />
        {kind === "value" ? (
          <input key={kind} name="text" type="password" aria-label={name} required />
        ) : (
          <input
            key={kind}
            name="text"
            aria-label={name}
            placeholder={kind === "env" ? "BROWSERFLOW_SECRET_…" : "secrets/…"}
            required
          />
        )}
        <button type="submit">Use it</button>
        {isEntered && (
          <Button action={action} label={`Forget ${name}`} onPress={() => send("DELETE", ["secrets", name])}>
            Forget
          </Button>
        )}
        <Refused failure={action.failure} />
      </Form>
    </li>
  )
}

export const SecretsPage = (): VNode => {
  useTitle("Secrets")
  return (
    <main class="page desk">
      <header class="title">
        <div>
          <h1>Secrets</h1>
          <p class="dim">
            Passwords, tokens and the addresses of messages. None is ever shown or written down. For a password manager,
            start with <code>browserflow ui --secret NAME=cmd:COMMAND</code>.
          </p>
        </div>
      </header>
      <Loaded answer={useAnswer<ReadonlyArray<UsedSecret>>(["secrets"])}>
        {(secrets) =>
          secrets.length > 0 ? (
            <ul class="card">
              {secrets.map((secret) => (
                <Secret key={secret.name} secret={secret} />
              ))}
            </ul>
          ) : (
            <Empty title="No task needs a secret" />
          )
        }
      </Loaded>
    </main>
  )
}
