import type { VNode } from "preact"
import { useEffect, useState } from "preact/hooks"
import type { Job, Preview, Task } from "../../../app/desk/Views.js"
import { own } from "../../../core/domain/Json.js"
import { showValue } from "../../../core/domain/Shown.js"
import { showCount } from "../Format.js"
import { Choice, Commit, Notice } from "../Widgets.js"
import { asTyped, enterSecrets, Form, MissingSecrets, Refused } from "./Form.js"
import { linkToJob } from "./Progress.js"
import { type Failure, failureOf, refuse, send } from "./Send.js"

const MAX_BYTES = 32 * 2 ** 20
/** A large file is not read again for each key that is pressed. */
const PAUSE_MS = 250

const ENCODINGS = ["utf-8", "windows-1252", "windows-1250", "windows-1251", "shift_jis", "gb18030", "big5", "euc-kr"]

type Texts = Readonly<Record<string, string>>

interface Options {
  readonly column?: Texts
  readonly input?: Texts
  readonly sheet?: string | undefined
  readonly hiddenRows?: string | undefined
  readonly encoding?: string | undefined
  readonly once?: string | undefined
}

/** A copy of a file as it was chosen, so that what is run is what was shown. */
interface Wish {
  readonly file: File
  readonly options: Options
}

const formOf = ({ file, options }: Wish): FormData => {
  const form = new FormData()
  form.set("rows", file)
  form.set("options", JSON.stringify(options))
  return form
}

const withText = (texts: Texts | undefined, name: string, text: string | undefined): Texts =>
  Object.fromEntries([
    ...Object.entries(texts ?? {}).filter(([other]) => other !== name),
    ...(text === undefined ? [] : [[name, text]]),
  ])

/** The form has a control for each option that a hint could name. */
const withoutOptions = (failure: Failure): Failure => ({
  ...failure,
  hint: failure.hint?.replace(/^.*--[a-z].*\n?/gm, ""),
})

const usePreview = (name: string, wish: Wish): { wish?: Wish; preview?: Preview; failure?: Failure } => {
  const [state, setState] = useState({})
  useEffect(() => {
    let isWanted = true
    const ask = async (): Promise<void> => {
      const answer = await send<Preview>("POST", ["tasks", name, "preview"], formOf(wish)).then(
        (preview) => ({ preview }),
        (error: unknown) => ({ failure: failureOf(error) }),
      )
      if (isWanted) setState({ wish, ...answer })
    }
    const timer = setTimeout(ask, PAUSE_MS)
    return () => {
      isWanted = false
      clearTimeout(timer)
    }
  }, [name, wish])
  return state
}

interface Props {
  readonly task: Task
  readonly preview: Preview
  readonly options: Options
  readonly change: (changes: Options) => void
}

const Reading = ({ task, preview: { sheets, diagnostic }, options, change }: Props): VNode => {
  const choice = (label: string, key: "sheet" | "hiddenRows" | "encoding" | "once", texts: Texts): VNode => (
    <div class="field">
      <span aria-hidden="true">{label}</span>
      <Choice
        label={label}
        options={Object.keys(texts)}
        texts={Object.values(texts)}
        value={options[key] ?? ""}
        onPick={(picked) => change({ [key]: picked || undefined, ...(key === "sheet" && { column: {} }) })}
      />
    </div>
  )
  const among = (none: string, names: ReadonlyArray<string>): Texts => ({
    "": none,
    ...Object.fromEntries(names.map((name) => [name, name])),
  })
  return (
    <div class="fields">
      {sheets.length > 1 && choice("Sheet", "sheet", among("The one that fits", sheets))}
      {(options.hiddenRows || diagnostic?.code === "rows.hidden") &&
        choice("Hidden rows", "hiddenRows", { "": "Choose…", skip: "Leave them out", run: "Run them too" })}
      {(options.encoding || diagnostic?.code === "rows.encoding") &&
        choice("Encoding", "encoding", among("Choose…", ENCODINGS))}
      {task.canCommit &&
        !task.isFlow &&
        choice("Skip rows that were done before", "once", {
          "": "No",
          ...Object.fromEntries(Object.keys(task.inputs).map((name) => [name, `Those with the same ${name}`])),
        })}
    </div>
  )
}

const Columns = ({ task, preview: { headers, columns }, options, change }: Props): VNode => (
  <table class="glance matches">
    <caption>Where each input comes from</caption>
    <thead>
      <tr>
        <th>Input</th>
        <th>Column</th>
        <th>Where there is no cell</th>
      </tr>
    </thead>
    <tbody>
      {Object.entries(task.inputs).map(([name, input]) => {
        const header = own(options.column, name) ?? own(columns, name) ?? ""
        const given = own(options.input, name)
        const give = (text: string | undefined): void => change({ input: withText(options.input, name, text) })
        // A column that is named after the input is read unless another is chosen.
        const none = header && !own(options.column, name) ? [] : [""]
        return (
          <tr key={name}>
            <th scope="row">{name}</th>
            <td>
              <Choice
                label={`Column for ${name}`}
                options={[...none, ...headers]}
                texts={[...none.map(() => "None"), ...headers]}
                value={header}
                onPick={(picked) => change({ column: withText(options.column, name, picked || undefined) })}
              />
            </td>
            <td>
              <span class="inline">
                <Choice
                  label={`Without a cell for ${name}`}
                  options={["", "given"]}
                  texts={[input.default === undefined ? "Refuse" : "Its default", "This value:"]}
                  value={given === undefined ? "" : "given"}
                  onPick={(picked) => give(picked ? asTyped(input, input.default) : undefined)}
                />
                {given !== undefined && (
                  <input
                    aria-label={`Value for ${name}`}
                    defaultValue={given}
                    onInput={({ currentTarget }) => give(currentTarget.value)}
                  />
                )}
              </span>
            </td>
          </tr>
        )
      })}
    </tbody>
  </table>
)

const FirstRows = ({ task, preview: { first, rows } }: Pick<Props, "task" | "preview">): VNode => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and the keyboard must be able to do that.
  <div class="scrolls" tabIndex={0}>
    <table class="glance">
      <caption>
        {rows > first.length ? `The first ${first.length} of ${showCount(rows, "row")}` : "What will be run"}
      </caption>
      <thead>
        <tr>
          {["Row", ...Object.keys(task.inputs)].map((name, index) => (
            <th key={index}>{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {first.map((input, index) => (
          <tr key={index}>
            <td class="dim">{index + 1}</td>
            {Object.keys(task.inputs).map((name) => (
              <td key={name}>
                <bdi>{showValue(own(input, name))}</bdi>
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  </div>
)

const Matching = ({ task, file }: { readonly task: Task; readonly file: File }): VNode => {
  const [wish, setWish] = useState<Wish>({ file, options: {} })
  const { wish: shown, preview, failure } = usePreview(task.name, wish)
  if (!preview) return failure ? <Refused failure={failure} /> : <p class="loading">Reading it…</p>
  const { diagnostic, warnings, rows, headers } = preview
  const change = (changes: Options): void => setWish({ file, options: { ...wish.options, ...changes } })
  const props = { task, preview, options: wish.options, change }
  const start = async (data: FormData, key: string): Promise<void> => {
    if (shown !== wish) refuse("The rows are still being read.", "Look at them once they show, and then run them.")
    await enterSecrets(data)
    const path = ["tasks", task.name, "batches"]
    location.assign(linkToJob(await send<Job>("POST", path, formOf(wish), task.canCommit ? key : undefined)))
  }
  return (
    <>
      <Reading {...props} />
      {headers.length > 0 && <Columns {...props} />}
      <Refused failure={diagnostic && withoutOptions(diagnostic)} />
      {warnings.map((warning) => (
        <Notice key={warning.message} tone="warning" diagnostic={warning} />
      ))}
      {!diagnostic && (
        <Form label="Run the rows" onSend={start}>
          <FirstRows task={task} preview={preview} />
          <MissingSecrets secrets={task.secrets} />
          <p class="buttons">
            <button type="submit" class="primary">
              Run {showCount(rows, "row")}
            </button>
            {task.canCommit && (
              <span class="dim">
                <Commit /> Each row changes something outside.
              </span>
            )}
          </p>
        </Form>
      )}
    </>
  )
}

/** A batch from a spreadsheet. Nothing runs until its rows have been shown. */
export const RowsForm = ({ task }: { readonly task: Task }): VNode => {
  const [{ file, number, failure }, setChosen] = useState<{ file?: File; number: number; failure?: Failure }>({
    number: 0,
  })
  const choose = async (input: HTMLInputElement): Promise<void> => {
    const [chosen] = input.files ?? []
    if (!chosen) return
    try {
      if (chosen.size > MAX_BYTES) refuse("The file is larger than 32 MiB.", "Split it into several files.")
      setChosen({ file: new File([await chosen.arrayBuffer()], chosen.name), number: number + 1 })
    } catch (error) {
      setChosen({ failure: failureOf(error), number })
    }
    // So that the same file can be chosen again, once it is mended.
    input.value = ""
  }
  return (
    <div class="card form">
      <label class={file ? "drop has-file" : "drop"}>
        <input
          type="file"
          aria-label="Spreadsheet"
          accept=".csv,.tsv,.txt,.xlsx,.jsonl,.ndjson"
          onChange={({ currentTarget }) => choose(currentTarget)}
        />
        <b>{file ? file.name : "Choose a spreadsheet, or drop it here"}</b>
        <span class="dim">{file ? "Choose another" : "xlsx or CSV, with a header and a row for each Run"}</span>
      </label>
      <Refused failure={failure} />
      {file && <Matching key={number} task={task} file={file} />}
    </div>
  )
}
