// The portal's customers: a list with a search and pages, and a form for each.
const TAGS = ["north", "south", "b2b", "retail"]
const COMPANIES = ["", "Harbour Foods", "Marlow & Sons"]
const PER_PAGE = 5

export const escaped = (value) => `${value}`.replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`)

export const firstCustomers = () =>
  Array.from({ length: 12 }, (_, index) => ({
    code: `C${101 + index}`,
    name: `Shop ${index + 1}`,
    email: `shop${index + 1}@example.com`,
    company: "",
    tags: [],
    vip: false,
  }))

const listOf = (customers, query) => {
  const [search, page] = [query.get("q") ?? "", Number(query.get("page"))]
  const found = customers.filter(({ code }) => code.includes(search))
  const rows = found
    .slice(page * PER_PAGE, (page + 1) * PER_PAGE)
    .map(
      ({ code, name }) =>
        `<tr><td><a href="/customers/${encodeURIComponent(code)}">${escaped(code)}</a><td>${escaped(name)}`,
    )
  const next = new URLSearchParams({ q: search, page: page + 1 })
  return `${rows.length > 0 ? `<table><thead><tr><th>Code<th>Name<tbody>${rows.join("")}</table>` : "<p>No customers found.</p>"}
<p>${found.length > (page + 1) * PER_PAGE ? `<a href="?${escaped(next)}">Next</a>` : ""} <a href="/customers/new">Add</a></p>`
}

const formOf = ({ code = "", name = "", email = "", company = "", tags = [], vip = false }) => {
  const line = (label, value) =>
    `<p><label>${label} <input name="${label.toLowerCase()}" value="${escaped(value)}"></label></p>`
  const options = (all, chosen) =>
    all.map((each) => `<option${chosen.includes(each) ? " selected" : ""}>${escaped(each)}</option>`).join("")
  return `<form method="post">${line("Code", code)}${line("Name", name)}${line("Email", email)}
<p><label for="company">Company</label> <select id="company" name="company">${options(COMPANIES, [company])}</select></p>
<p><label for="tags">Tags</label> <select id="tags" name="tags" multiple>${options(TAGS, tags)}</select></p>
<p><label><input type="checkbox" name="vip"${vip ? " checked" : ""}> VIP</label></p><button>Save</button></form>`
}

/** Gives the title and the body of a page under /customers. `sent` is the form of a POST. */
export const customersPage = (customers, { pathname, searchParams }, sent) => {
  if (pathname === "/customers") return ["Customers", listOf(customers, searchParams)]
  const known = customers.find(({ code }) => pathname === `/customers/${encodeURIComponent(code)}`)
  if (!sent) return [known ? "Customer" : "New customer", formOf(known ?? {})]
  const customer = { ...Object.fromEntries(sent), tags: sent.getAll("tags"), vip: sent.has("vip") }
  if (known) Object.assign(known, customer)
  else customers.push(customer)
  return ["Customers", `<p role="status">The customer ${escaped(customer.code)} was saved.</p>`]
}
