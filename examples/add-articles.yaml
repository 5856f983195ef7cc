# Keys one row of a spreadsheet into the portal. No SKU is entered twice, however often the file is run.
name: add-articles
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
output:
  number: "${{ steps.add == null ? null : steps.add.number }}"
