import { expect, it, onTestFinished, vi } from "vitest"
import { parse, renderText } from "../../../src/core/flow/Expression.js"

const variables = { n: 7, price: 12.5, word: "hello", nums: [1, 2, 3], none: null, row: { "a-b": 1, constructor: "x" } }

it.each([
  ["${{ 7 / 2 }}", 3.5],
  ["${{ n % 4 + price * 2 }}", 28],
  ["${{ size(nums) / 2 }}", 1.5],
  ["${{ nums[n - 6] == 2 && 2 in nums }}", true],
  ["${{ nums[size(nums) - 1] }}", 3],
  ["${{ word.substring(1, n - 4) }}", "el"],
  ["${{ int(price) + 0.5 }}", 12.5],
  ["${{ n > 5 ? 'many' : null }}", "many"],
  ["${{ none == null || price < none.price }}", true],
  ["${{ nums.filter(x, x > 1).map(x, {'v': x / 2}) }}", [{ v: 1 }, { v: 1.5 }]],
  ["${{ has(row.c) }}", false],
  ["${{ 10 - (4 - 1) }}", 7],
  ["${{ 0.0000000001 * 10 }}", 1e-9],
  ["${{ {'a': {'b': '}}'}} }}", { a: { b: "}}" } }],
  ["${{ n }} of ${{ nums }}, ${{ none }}", "7 of [1,2,3], null"],
  ["${{ string(n) + '!' }}", "7!"],
  ["${{ [nums.indexOf(2), nums.indexOf(9), [row, 1, row].lastIndexOf(row), word.indexOf('l', 3)] }}", [1, -1, 2, 3]],
  ["${{ nums.contains(3) && word.contains('ell') }}", true],
  ["${{ [int('-12'), int(-0.5), uint('7'), double('1e3'), double(n)] }}", [-12, 0, 7, 1000, 7]],
  ["${{ timestamp('2026-03-04') }}", "2026-03-04T00:00:00.000Z"],
  ["${{ timestamp('2026-03-04T15:07:00.5+01:00') }}", "2026-03-04T14:07:00.500Z"],
  ["${{ int(timestamp('Wed, 04 Mar 2026 15:07:09 GMT')) == int(timestamp(1772636829)) }}", true],
  ["${{ string(timestamp('2026-03-04T01:00:00') - timestamp('2026-03-04')) }}", "3600s"],
  ["${{ (timestamp('2026-03-04') - timestamp('2026-03-01')).getHours() }}", 72],
  ["${{ [nums.sum(), sum([]), sum([0.1, 0.2]), sum([1000.1, -1000]), sum([1e-7, 2e-7])] }}", [6, 0, 0.3, 0.1, 3e-7]],
  ["${{ [nums.min(), max(nums), min(n, price), max('a', 'b')] }}", [1, 3, 7, "b"]],
  ["${{ [timestamp(5), timestamp(9)].max().getSeconds() }}", 9],
  ["${{ [10, 9, 1].sort() + sort(['b', 'B', 'a']).reverse() }}", [1, 9, 10, "b", "a", "B"]],
  ["${{ ['bb', 'c', 'aa'].sortBy(n, size(n)) }}", ["c", "bb", "aa"]],
  ["${{ nums.sortBy(x, -x)[0] + nums.sum() / 2 }}", 6],
  ["${{ zip(range(size(nums)), nums).map(pair, pair[0] * pair[1]) }}", [0, 2, 6]],
  ["${{ word.replace('l', '$&.') }}", "he$&.$&.o"],
  ["${{ [round(price), round(-price), round(1.005, 2), round(-0.2)] }}", [13, -13, 1.01, 0]],
  ["${{ [formatNumber(1234.5, 2), formatNumber(-0.001, 2), formatNumber(n, 0)] }}", ["1234.50", "0.00", "7"]],
  ["${{ formatNumber(1234.5, 2, 'de-DE') }}", "1.234,50"],
  ["${{ formatNumber(price, {'style': 'currency', 'currency': 'GBP'}, 'en-GB') }}", "£12.50"],
  ["${{ formatNumber(n, {'minimumIntegerDigits': 5}) }}", "00007"],
  ["${{ formatDate('2026-03-04T15:07:09Z', 'dd.MM.yyyy HH:mm:ss, M/d/yy h a') }}", "04.03.2026 15:07:09, 3/4/26 3 PM"],
  ["${{ formatDate(timestamp('2026-03-04') - duration('24h'), \"EEE d 'of' MMM ''yy\") }}", "Tue 3 of Mar '26"],
  ["${{ formatDate('2026-03-04T23:30:00Z', 'EEEE, d. MMMM', 'Europe/Berlin', 'de') }}", "Donnerstag, 5. März"],
  ["${{ ['d MMMM', 'MMMM'].map(p, formatDate('2026-03-04', p, 'America/New_York', 'pl')) }}", ["4 marca", "marzec"]],
  ["${{ '${{' }} stays", "${{ stays"],
])("%s is %j", (text, wanted) => expect(renderText(text, variables)).toEqual(wanted))

it.each([
  ["${{ 1 / 0 }}", "Infinity"],
  ["${{ row.c }}", "No such key: c"],
  ["${{ n == 9007199254740993 }}", "must be in quotes"],
  ["${{ int('') }}", 'int() takes a whole number of up to 15 digits, not ""'],
  ["${{ int('0b11') }}", "int() takes"],
  ["${{ int('9007199254740993') }}", "int() takes"],
  ["${{ int(nums) }}", "'int(list"],
  ["${{ double('0x10') }}", "double() takes"],
  ["${{ timestamp('2026-02-30T00:00:00Z') }}", "that exists"],
  ["${{ timestamp('2026-03-04T24:00:00Z') }}", "that exists"],
  ["${{ timestamp('March 4, 2026 10:00:00') }}", "that exists"],
  ["${{ timestamp(0).getHours('Mars/Base') }}", "no time zone"],
  ["${{ sum([1, '2']) }}", 'sum() takes only numbers, not "2"'],
  ["${{ min([]) }}", "at least one value"],
  ["${{ [1, 'a'].sort() }}", "only numbers, only texts"],
  ["${{ [row].sortBy(r, r) }}", "sortBy() takes"],
  ["${{ zip(nums, [1]) }}", "not of 3 and 1"],
  ["${{ range(1e9) }}", "from 0 to 100000"],
  ["${{ formatNumber(1 / 0, 2) }}", "Infinity"],
  ["${{ formatNumber(1, 2, 'xx') }}", "a language such as de-DE"],
  ["${{ formatNumber(1, {'curency': 'EUR'}) }}", 'option "curency"'],
  ["${{ formatDate('2026-03-04', 'DD.MM.YYYY') }}", 'not "DD"'],
  ["${{ formatDate('2026-03-04', 'd', 'de-DE') }}", "no time zone"],
  ["${{ now() }}", "only in a Flow"],
  ["${{ word + n }}", "no such overload"],
  [`\${{ '${"a".repeat(50)}!'.matches('^(a+)+$') }}`, "stopped after 2 s"],
  [`\${{ ${"[1,2,3,4,5,6,7,8,9].all(x, ".repeat(12)}true${")".repeat(12)} }}`, "stopped after 2 s"],
])("%s fails", (text, reason) => expect(() => renderText(text, variables)).toThrow(reason))

it.each(["America/New_York", "Australia/Lord_Howe", "UTC"])("a time is the same on a machine in %s", (zone) => {
  vi.stubEnv("TZ", zone)
  onTestFinished(() => vi.unstubAllEnvs())
  const parts = (time, ...calls) => calls.map((call) => renderText(`\${{ timestamp('${time}').${call} }}`, {}))
  expect(parts("2026-03-08T02:30:00Z", "getHours('UTC')", "getHours('Asia/Tokyo')", "getMinutes('+05:45')")).toEqual([
    2, 11, 15,
  ])
  expect(parts("2026-07-01T23:30:00.000", "getHours()", "getDayOfYear()", "getDayOfYear('Europe/Berlin')")).toEqual([
    23, 181, 182,
  ])
})

it.each(["text.substring(0, 2)", "text.split('[')[0]", "text.replace('[secret:pw]001', '')", "bytes(text).base64()"])(
  "%s does not cut scrubbed text",
  (cut) => {
    const text = "99[secret:pw]001"
    expect(() => renderText(`\${{ ${cut} }}`, { text })).toThrow(expect.objectContaining({ code: "secret.scrubbed" }))
    expect(renderText(`\${{ ${cut} }}`, { text, error: {} })).toMatch(/^(99|OTlb.*)$/)
  },
)

it("an expression has one spelling", () => {
  const sources = ["((a['b']))+( 2.0*c )>1&&d=='x'", `a.b + 2 * c > 1 && d == "x"`]
  expect(sources.map((source) => parse(source).source)).toEqual([sources[1], sources[1]])
})
