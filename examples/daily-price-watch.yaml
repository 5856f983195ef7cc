name: daily-price-watch
inputs:
  query: { type: string }
  threshold: { type: number, default: 50 }
  webhook: { type: string, secret: true }
steps:
  - id: lookup
    use: browser:search-price@^1
    with:
      query: ${{ input.query }}
    retry: { attempts: 3, delay: 2s }
  - id: deal
    transform:
      price: ${{ steps.lookup.price.amount }}
      cheap: ${{ steps.lookup.price.amount < input.threshold }}
  - id: notify
    when: ${{ steps.deal.cheap }}
    use: http:post@1
    with:
      url: ${{ input.webhook }}
      json: { text: "${{ input.query }} is now ${{ steps.deal.price }}" }
output:
  price: ${{ steps.deal.price }}
