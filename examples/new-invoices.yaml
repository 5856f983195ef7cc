# Fetches each invoice that no Run has fetched before, into invoices/.
name: new-invoices
schedule: { cron: "0 7 * * 1-5", timezone: Europe/Berlin }
inputs:
  password: { type: string, secret: true }
  seed: { type: string, secret: true }
steps:
  - id: list
    use: browser:list-invoices@^1
    with:
      password: ${{ input.password }}
      seed: ${{ input.seed }}
  - id: fetch
    each: ${{ steps.list.invoices }}
    once: ${{ item.number }}
    use: browser:fetch-invoice@^1
    with:
      number: ${{ item.number }}
      password: ${{ input.password }}
      seed: ${{ input.seed }}
output:
  fetched: ${{ steps.fetch.filter(each, each != null).map(each, each.file.path) }}
