/* A list of claims, each with a page of its own and a form that approves it. */

const PER_PAGE = 2

const rowOf = ({ id, state }) =>
  `<tr><td class=id><a href="/claim?id=${id}">${id}</a></td><td class=state>${state}</td>
  <td><form method=post action=/approve><button name=id value=${id}>Approve</button></form></td></tr>`

/** How each kind of list gets from one page to the next. */
const PAGERS = {
  links: (rows, page) =>
    `<table>${rows.slice(page * PER_PAGE, (page + 1) * PER_PAGE).join("")}</table>
    ${rows.length > (page + 1) * PER_PAGE ? `<a href="/?page=${page + 1}">Next</a>` : ""}`,
  script: (rows, _, from = "page * size") => `<table></table><a href="#" id=next>Next</a><script>
    const [rows, size] = [${JSON.stringify(rows)}, ${PER_PAGE}]
    let page = 0
    const draw = () => {
      document.querySelector("table").innerHTML = rows.slice(${from}, (page + 1) * size).join("")
      next.hidden = rows.length <= (page + 1) * size
    }
    next.onclick = (event) => (event.preventDefault(), page++, draw())
    draw()</script>`,
  more: (rows) => PAGERS.script(rows, 0, "0"),
}

/** What becomes of the list once a claim is approved. */
const MOVES = {
  stays: (all) => all,
  leaves: (all, claim) => all.filter((each) => each !== claim),
  "goes last": (all, claim) => [...all.filter((each) => each !== claim), claim],
  "turns the order round": (all) => all.toReversed(),
  "gets a copy": (all, claim) => [{ id: `${claim.id}c`, state: "open" }, ...all],
}

export const claims = ({ count = 5, pager = "links", move = "stays", answer } = {}) => {
  const desk = { approved: [], all: Array.from({ length: count }, (_, at) => ({ id: `M${at + 1}`, state: "open" })) }
  desk.pages = {
    "/": ({ query }) =>
      `<h1>Claims</h1>${query.has("done") ? `<p role=status>Claim ${query.get("done")} was approved.</p>` : ""}
      ${PAGERS[pager](desk.all.map(rowOf), Number(query.get("page")))}`,
    "/claim": ({ query }) =>
      `<h1>Claim ${query.get("id")}</h1><dl><dt>Owner</dt><dd class=owner>Owner of ${query.get("id")}</dd></dl>
      <form method=post action=/approve><button name=id value=${query.get("id")}>Approve</button></form>`,
    "/approve": ({ body }) => {
      const claim = desk.all.find(({ id }) => `id=${id}` === body)
      const other = answer?.(claim.id)
      if (other) return other
      claim.state = "approved"
      desk.approved.push(claim.id)
      desk.all = MOVES[move](desk.all, claim)
      return { status: 303, headers: { location: `/?done=${claim.id}` } }
    },
  }
  return desk
}

export const eachClaim = (ops, more = {}) => ({
  op: "extract",
  as: "value",
  each: { css: "tr" },
  fields: { id: { target: { css: ".id" } }, state: { target: { css: ".state" } } },
  key: "id",
  next: { role: "link", name: "Next" },
  do: ops,
  ...more,
})

export const OPEN_CLAIM = { op: "click", target: { role: "link", within: "row" } }
export const READ_OWNER = { op: "extract", as: "owner", target: { css: ".owner" } }
export const APPROVE = { op: "click", target: { role: "button", name: "Approve" } }
export const APPROVE_IN_ROW = { op: "click", target: { role: "button", name: "Approve", within: "row" } }
