import type { ComponentChildren, VNode } from "preact"
import { useId } from "preact/hooks"
import type { InputSpec, SecretView } from "../../../app/desk/Views.js"
import { isList, type Json, type JsonObject, own } from "../../../core/domain/Json.js"
import { link } from "../Route.js"
import { Notice } from "../Widgets.js"
import { type Action, type Failure, send, useAction } from "./Send.js"

/* The parts of every form. A field keeps its own text, and is read when the form is sent. */

export const Refused = ({ failure }: { readonly failure: Failure | undefined }): VNode => (
  <div role="alert" class="refused">
    {failure && <Notice tone="failed" diagnostic={failure} />}
  </div>
)

/** The second click of a double click would start the work again, or land on a button that has just moved there. */
const isRepeat = ({ detail, target }: MouseEvent): boolean => detail > 1 && target instanceof HTMLButtonElement

/** So would a key that is held down. */
const ignoreHeld = (event: KeyboardEvent): void => {
  if (event.repeat && event.key === "Enter" && !(event.target instanceof HTMLTextAreaElement)) event.preventDefault()
}

interface FormProps {
  readonly label: string
  readonly onSend: (data: FormData, key: string, form: HTMLFormElement) => Promise<unknown>
  readonly class?: string
  readonly children: ComponentChildren
}

export const Form = ({ label, onSend, class: kind = "form", children }: FormProps): VNode => {
  const { run, isBusy, failure } = useAction()
  return (
    <form
      class={kind}
      aria-label={label}
      aria-busy={isBusy}
      autocomplete="off"
      onClickCapture={(event) => isRepeat(event) && event.preventDefault()}
      onKeyDown={ignoreHeld}
      onSubmit={(event) => {
        event.preventDefault()
        const form = event.currentTarget
        run((key) => onSend(new FormData(form, event.submitter), key, form))
      }}
    >
      {children}
      <Refused failure={failure} />
    </form>
  )
}

interface ButtonProps {
  readonly action: Action
  readonly onPress: (key: string) => Promise<unknown>
  /** Where its text alone does not say what it acts on. */
  readonly label?: string
  readonly class?: string
  readonly children: ComponentChildren
}

/** It is never disabled, which would take the keyboard's focus from it. */
export const Button = ({ action, onPress, label, class: kind, children }: ButtonProps): VNode => (
  <button
    type="button"
    class={kind}
    aria-label={label}
    aria-busy={action.isBusy}
    onKeyDown={ignoreHeld}
    onClick={(event) => isRepeat(event) || action.run(onPress)}
  >
    {children}
  </button>
)

interface FieldProps {
  readonly label: ComponentChildren
  readonly help?: ComponentChildren
  /** Gets the attributes that tie the control to its label and its help. */
  readonly children: (tie: { readonly id: string; readonly "aria-describedby": string }) => VNode
}

export const Field = ({ label, help, children }: FieldProps): VNode => {
  const id = useId()
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children({ id, "aria-describedby": `${id}-help` })}
      <small id={`${id}-help`}>{help}</small>
    </div>
  )
}

export const textIn = (data: FormData, name: string): string => `${data.get(name) ?? ""}`

/** As it would be typed. */
export const asTyped = ({ separator }: InputSpec, value: Json | undefined): string => {
  if (value === undefined || typeof value === "string") return value ?? ""
  const isPlain = (item: Json): boolean => typeof item === "string" && !item.includes(`${separator}`)
  return separator && isList(value) && value.every(isPlain) ? value.join(separator) : JSON.stringify(value)
}

const helpFor = ({ type, separator, description }: InputSpec): string => {
  const list = separator ? `Items with ${separator} between them.` : 'A list in JSON, such as ["a", "b"].'
  return [description, own({ list, object: 'JSON, such as {"a": 1}.' }, type)].filter(Boolean).join(" ")
}

interface InputsProps {
  readonly inputs: Readonly<Record<string, InputSpec>>
  /** In place of the defaults. */
  readonly values?: JsonObject | undefined
}

/** A field for each input of a contract. */
export const Inputs = ({ inputs, values }: InputsProps): VNode => (
  <>
    {Object.entries(inputs).map(([name, input]) => {
      const { type, separator } = input
      const value = own(values, name) ?? input.default
      const text = {
        name: `input.${name}`,
        defaultValue: asTyped(input, value),
        required: input.default === undefined && !separator,
      }
      return type === "boolean" ? (
        <label key={name} class="checkable">
          <input type="checkbox" name={text.name} defaultChecked={value === true} /> {name}
          <small>{input.description}</small>
        </label>
      ) : (
        <Field key={name} label={name} help={helpFor(input)}>
          {(tie) =>
            (type === "list" && !separator) || type === "object" || text.defaultValue.includes("\n") ? (
              <textarea {...tie} {...text} rows={3} spellcheck={false} />
            ) : (
              <input {...tie} {...text} inputMode={type === "number" ? "decimal" : "text"} />
            )
          }
        </Field>
      )
    })}
  </>
)

/** What is no text and was left empty takes its default. */
export const inputsIn = (data: FormData, inputs: InputsProps["inputs"]): JsonObject =>
  Object.fromEntries(
    Object.entries(inputs).flatMap(([name, { type, separator }]): ReadonlyArray<readonly [string, Json]> => {
      const text = textIn(data, `input.${name}`)
      if (type === "boolean") return [[name, data.has(`input.${name}`)]]
      return text === "" && type !== "string" && !separator ? [] : [[name, text]]
    }),
  )

/** A field for each secret that this process lacks. */
export const MissingSecrets = ({ secrets }: { readonly secrets: ReadonlyArray<SecretView> }): VNode => (
  <>
    {secrets
      .filter(({ from }) => !from)
      .map(({ name }) => (
        <Field
          key={name}
          label={name}
          help={
            <>
              A secret. It is kept until browserflow stops, and never written down. Or{" "}
              <a href={link(["secrets"])}>name its source</a>.
            </>
          }
        >
          {(tie) => <input {...tie} type="password" name={`secret.${name}`} required />}
        </Field>
      ))}
  </>
)

export const enterSecrets = async (data: FormData): Promise<void> => {
  for (const [field, value] of data)
    if (field.startsWith("secret.")) await send("PUT", ["secrets", field.slice("secret.".length)], { value })
}
