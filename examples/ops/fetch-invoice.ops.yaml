- { op: navigate, url: "http://127.0.0.1:4682/" }
- op: download
  as: file
  to: invoices
  target: { role: link, name: Download, within: { role: row, has: { text: "${{ input.number }}" } } }
