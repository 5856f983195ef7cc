# Looks up every product of products.csv each morning, and says only when one has become cheaper.
name: price-drops
schedule: { cron: "0 8 * * *", timezone: Europe/Berlin, rows: products.csv }
inputs:
  query: { type: string }
  webhook: { type: string, secret: true }
steps:
  - id: lookup
    use: browser:search-price@^1
    with:
      query: ${{ input.query }}
    retry: { attempts: 3, delay: 2s }
  - id: notify
    when: ${{ previous != null && steps.lookup.price.amount < previous.price }}
    use: http:post@1
    with:
      url: ${{ input.webhook }}
      json: { text: "${{ input.query }} fell from ${{ previous.price }} to ${{ steps.lookup.price.amount }}" }
onFailure:
  - id: alert
    when: ${{ error.consecutive == 3 }}
    use: http:post@1
    with:
      url: ${{ input.webhook }}
      json: { text: "${{ input.query }} has failed three times in a row: ${{ error.code }}" }
output:
  price: ${{ steps.lookup.price.amount }}
