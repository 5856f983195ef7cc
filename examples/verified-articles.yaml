# Keys one row of a spreadsheet into the portal, and looks for it there. However often a batch is killed, resume ends it.
name: verified-articles
inputs:
  sku: { type: string }
  name: { type: string }
  price: { type: number }
  password: { type: string, secret: true }
  seed: { type: string, secret: true }
steps:
  - id: add
    once: ${{ input.sku }}
    use: browser:add-article@^1
    with: ${{ input }}
    verify:
      use: browser:find-article@^1
      with: ${{ input }}
      done: ${{ size(result.articles) > 0 }}
      output: { number: "${{ result.articles[0].number }}" }
      absentAfter: 3s
output:
  number: "${{ steps.add == null ? null : steps.add.number }}"
