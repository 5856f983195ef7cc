- { op: navigate, url: "http://127.0.0.1:4682/articles/find?sku=${{ input.sku }}" }
- op: extract
  as: articles
  each: { css: tr }
  fields:
    number: { target: { css: .number }, type: number }
  empty: { text: No such article. }
