inputs:
  code: { type: string }
  count: { type: number, default: 1 }
  vip: { type: boolean, default: false }
  tags: { type: list, separator: ";" }
  address: { type: object, default: {} }
ops:
  - { op: navigate, url: "http://127.0.0.1/${{ input.code }}/${{ input.count }}/${{ input.address.city }}" }
  - { op: extract, as: discount, type: number, target: { css: .discount }, when: "${{ input.vip }}" }
  - op: branch
    as: way
    cases:
      - { name: some, shows: { text: Some }, do: [{ op: extract, as: total, type: money, target: { css: .total } }] }
      - { name: none, shows: { text: None }, do: [{ op: extract, as: said, target: { css: p } }] }
  - op: extract
    as: orders
    each: { css: tr }
    fields: { id: { target: { css: .id } } }
    do:
      - op: forEach
        as: tagged
        items: ${{ input.tags }}
        do: [{ op: extract, as: count, type: number, target: { css: ".${{ item }}", within: row } }]
