- { op: navigate, url: "http://127.0.0.1:4682/" }
- op: extract
  as: invoices
  each: { css: tbody tr }
  fields:
    number: { target: { css: .number } }
    total: { target: { css: .total }, type: money }
