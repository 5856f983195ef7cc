// The sites that rows are keyed into. Each gives its Recordings, its Flow, and `stored()`: the key of every record that
// it holds, learned without browserflow.
import { readFileSync } from "node:fs"
import { PORT, SECRETS, startPortal } from "../../examples/portal.mjs"

const example = (file) => readFileSync(new URL(`../../examples/${file}`, import.meta.url), "utf8")

export const portalSite = async () => {
  const portal = await startPortal(0)
  const ops = (name) => example(`ops/${name}.ops.yaml`).replaceAll(PORT, new URL(portal.origin).port)
  return {
    env: SECRETS,
    recordings: (key) => [
      ["portal-login", ops("portal-login"), "--secret password --secret seed"],
      ["add-article", ops("add-article"), `--login portal-login --input sku=${key} --input name=Lamp --input price=1`],
      ["find-article", ops("find-article"), `--login portal-login --input sku=${key}`],
    ],
    flow: example("verified-articles.yaml"),
    rowOf: (key) => ({ sku: key, name: "Cable", price: 7.9 }),
    stored: async () => portal.articles.map(({ sku }) => sku),
  }
}

/** Logs in over plain HTTP, and gives a function that reads pages. */
const djangoReader = async (admin, username, password) => {
  const cookies = new Map()
  const ask = async (path, init) => {
    const headers = { cookie: [...cookies.values()].join("; "), referer: admin.href }
    const reply = await fetch(new URL(path, admin), { ...init, headers, redirect: "manual" })
    for (const cookie of reply.headers.getSetCookie()) cookies.set(cookie.split("=")[0], cookie.split(";")[0])
    return reply
  }
  const [, csrfmiddlewaretoken] =
    /name="csrfmiddlewaretoken" value="(\w+)"/.exec(await (await ask("login/")).text()) ?? []
  const body = new URLSearchParams({ username, password, csrfmiddlewaretoken })
  if ((await ask("login/", { method: "POST", body })).status !== 302) throw new Error(`${admin} refuses that login`)
  return async (path) => (await ask(path)).text()
}

/** `model` needs no other field than `field`, and its list must show that one first. */
export const djangoSite = async ({ django, user, model, field }, password) => {
  const admin = new URL(django.replace(/\/?$/, "/"))
  const read = await djangoReader(admin, user, password)
  const open = (path) => ({ op: "navigate", url: `${admin}${path}` })
  const fill = (name, value) => ({ op: "fill", target: { css: `#id_${name}` }, value })
  const submit = { op: "click", target: { css: "form input[type=submit]", nth: 0 } }
  const list = {
    op: "extract",
    as: "records",
    each: { css: "#result_list tbody tr" },
    fields: { key: { target: { css: "th" } } },
    empty: { css: "#changelist-form:not(:has(#result_list)) .paginator" },
  }
  const key = "${{ input.key }}"
  const json = (...ops) => JSON.stringify(ops)
  const step = {
    id: "add",
    once: key,
    use: "browser:add",
    with: "${{ input }}",
    verify: {
      use: "browser:find",
      with: "${{ input }}",
      done: "${{ result.records.exists(record, record.key == input.key) }}",
      absentAfter: "3s",
    },
  }
  const inputs = { key: { type: "string" }, password: { type: "string", secret: true } }
  return {
    env: { BROWSERFLOW_SECRET_PASSWORD: password },
    recordings: (first) => [
      [
        "login",
        json(
          open(`login/?next=${admin.pathname}`),
          fill("username", user),
          fill("password", "${{ input.password }}"),
          submit,
        ),
        "--secret password",
      ],
      [
        "add",
        json(open(`${model}/add/`), fill(field, key), { op: "click", target: { role: "button", name: "Save" } }),
        `--login login --input key=${first}`,
      ],
      ["find", json(open(`${model}/?${field}=${key}`), list), `--login login --input key=${first}`],
    ],
    flow: JSON.stringify({ name: "faults", inputs, steps: [step] }),
    rowOf: (key) => ({ key }),
    stored: async () => {
      const keys = new Map()
      // Django's first page is 0 or 1, by its version. Past the last, it redirects or shows the same again.
      for (let page = 0, known = -1; page < 3 || keys.size > known; page++) {
        known = keys.size
        for (const [, id, text] of (await read(`${model}/?p=${page}`)).matchAll(
          /<th[^>]*><a href="[^"]*\/(\w+)\/change\/[^>]*>([^<]*)/g,
        ))
          keys.set(id, text)
      }
      return [...keys.values()]
    },
  }
}
