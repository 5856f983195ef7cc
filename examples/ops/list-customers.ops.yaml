- { op: navigate, url: "http://127.0.0.1:4682/customers" }
- op: extract
  as: customers
  each: { css: tbody tr }
  fields:
    code: { target: { column: Code } }
    name: { target: { column: Name } }
  key: code
  next: { role: link, name: Next }
  do:
    - { op: click, target: { role: link, within: row } }
    - { op: extract, as: email, target: { label: Email } }
