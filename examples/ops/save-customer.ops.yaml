inputs:
  code: { type: string }
  name: { type: string }
  email: { type: string, default: "" }
  company: { type: string, default: "" }
  vip: { type: boolean, default: false }
  tags: { type: list, separator: ";" }
ops:
  - { op: navigate, url: "http://127.0.0.1:4682/customers?q=${{ input.code }}" }
  - op: branch
    as: way
    cases:
      - name: update
        shows: { role: link, name: "${{ input.code }}" }
        do:
          - { op: click, target: { role: link, name: "${{ input.code }}" } }
      - name: create
        shows: { text: No customers found. }
        do:
          - { op: click, target: { role: link, name: Add } }
          - { op: fill, target: { label: Code }, value: "${{ input.code }}" }
  - { op: fill, target: { label: Name }, value: "${{ input.name }}" }
  - { op: fill, target: { label: Email }, value: "${{ input.email }}", when: "${{ input.email != '' }}" }
  - { op: select, target: { label: Company }, value: "${{ input.company }}", when: "${{ input.company != '' }}" }
  - { op: select, target: { label: Tags }, value: "${{ input.tags }}" }
  - { op: check, target: { label: VIP }, checked: "${{ input.vip }}" }
  - { op: click, target: { role: button, name: Save } }
