import { strToU8, zipSync } from "fflate"
import { describe, expect, test } from "vitest"
import { inputsOf, readTable } from "../../../src/app/rows/Rows.js"
import { workspace } from "../../support/workspace.js"

const [string, number, boolean] = ["string", "number", "boolean"].map((type) => ({ type }))
const PEOPLE = { firstName: string, amount: number }
const CLEAN = [
  { firstName: "Zoë", amount: 1234.5 },
  { firstName: "007", amount: -2 },
]

/** The inputs and warnings, or the Diagnostic. */
const read = async (content, inputs = PEOPLE, { file = "rows.csv", given = {}, commits = false, ...options } = {}) => {
  const path = workspace({ [file]: content }).path(file)
  const compiled = { spec: { name: "flow", inputs, steps: [] }, tools: new Map([["tool", { readsOnly: !commits }]]) }
  try {
    const table = await readTable({ path, file, names: Object.keys(inputs), ...options })
    return { sample: table.sample, warnings: table.warnings, inputs: inputsOf(table, compiled, given) }
  } catch (error) {
    return error.toJSON()
  }
}
const column = async (input, cells, separator = ";") => {
  const result = await read(["a", ...cells].map((cell) => `${cell}${separator}x`).join("\n"), { a: input })
  return result.inputs?.map(({ a }) => a) ?? result.message
}

describe("text files", () => {
  test.each([
    ["clean", "firstName,amount\nZoë,1234.5\n007,-2\n"],
    ["a mark, CRLF and semicolons", "\ufeffFirst Name;AMOUNT\r\nZoë;1.234,50\r\n007;-2\r\n"],
    ["CR, tabs, other columns", "id\tamount\tfirst_name\r1\t1 234,5\tZoë\r2\t−2\t007"],
    ["Unicode text", Buffer.from("\ufefffirstName\tamount\r\nZoë\t1234.5\r\n007\t-2\r\n", "utf16le")],
    ["a sep= line", "sep=^\nfirstName^amount\nZoë^1234.5\n007^-2"],
    ["a title, empty rows", 'Amount\nBy: Ann, Bo, Cy\n\n,firstName,amount\n,,\n,Zoë,"$1,234.50"\n\n,007,-2\n,,\n'],
    ["typed spaces", 'firstName, amount\n "Zoë", "1,234.5"\n="007" , -2 '],
    ["a separator after every row", "firstName,amount\nZoë,1234.5,\n007,-2,"],
    ["JSON Lines", '{"First Name":"Zoë","amount":1234.5,"x":1}\r\n\r\n{"firstName":"007","amount":"-2"}\n'],
  ])("%s", async (_, content) => {
    expect(await read(content)).toMatchObject({ inputs: CLEAN, warnings: [], sample: { firstName: "Zoë" } })
  })

  test.each([
    ["Total,1232.5", "row 4: it is left out, as a totals line."],
    ["\nExported on 1 May", "row 5: it is left out, as a note."],
    ["firstName,amount", "row 4: it repeats the header, and is left out."],
  ])("leaves out %j with a warning", async (footer, message) => {
    const warnings = [{ code: "rows.left_out", message: `rows.csv, ${message}` }]
    expect(await read(`firstName,amount\nZoë,1234.5\n007,-2\n${footer}`)).toMatchObject({ inputs: CLEAN, warnings })
  })

  test.each([
    ["firstName,amount\nAnn,1\nTotal,7", "row 3: it may be a row, or a totals line"],
    ["firstName,amount\nAnn,1\n\nTotal,7", "row 4: it may be a row, or a totals line"],
    ["firstName,amount,city\nAnn,1,Ulm\nTotal,7,", "row 3: it may be a row, or a totals line"],
    ["firstName,amount\nAnn,1\nBo,2\nNorth Total,3\nCy,4", "row 4: it may be a row, or a subtotal"],
    ["firstName,amount\nAnn,1\n\nAsk Bo", "row 4: it may be a row, or a note"],
    ["firstName,amount\nAnn,12,5", "row 2: it has 3 cells, and the header has 2"],
    ["firstName,amount,note\nAnn,12,5,\nBo,1,", "row 2: it has 4 cells"],
    ['firstName,amount\n"A\nB",1\n"Bo,2\nCy,3', "row 3 (line 4): a cell starts with a quotation mark"],
    ["First Name,amount,first_name\na,1,b", 'columns 1 ("First Name") and 3 ("first_name") both'],
    ["firstName,amount\nAnn,1\namount,firstName\n2,Bo", "row 3: a second header"],
    ["firstName,amount\nAnn\n", 'row 2, column "amount": it is empty'],
    ["firstName,amonut\nAnn,1", 'no column is named "amount"'],
    ["Ann,1\nBo,2", "no column is named after an input (firstName, amount)"],
    ["firstName,amount\n,\n", "it has no rows"],
    ["", "it is empty"],
    ['{"firstName":"a","amount":1}\n{"firstName":', "line 2: it is not one JSON object"],
    [Buffer.from("d0cf11e0a1b11ae1", "hex"), "an old .xls workbook"],
    [Buffer.from(zipSync({ "content.xml": strToU8("<a/>") })), "an .ods"],
    [Buffer.from("firstName,amount\nZoë,1", "latin1"), "line 2: it is not utf-8 text"],
    [Buffer.from("firstName,amount\nAnn,1", "utf16le"), "line 1: it is not utf-8 text"],
  ])("refuses file %#", async (content, message) => {
    expect((await read(content)).message).toContain(message)
  })

  test("takes no row for a header, and no table for a title", async () => {
    expect((await read("query\nlamp\nquery", { query: string })).message).toContain(
      "row 3: it may be a row, or the header",
    )
    const inputs = { a: string, b: string, c: { ...string, default: "" } }
    expect((await read("a,b\n1,2\n\na,b,c\n3,4,5", inputs)).message).toContain("row 4: a second header")
    expect((await read("a,b,c\n3,4,5\n\nb,a\n1,2", inputs)).message).toContain("row 4: a second header")
    expect((await read("a,b\nAnn,1\nTotal,7\nBo,2", inputs)).inputs).toHaveLength(3)
  })

  test("limits the rows and the bytes", async () => {
    expect((await read(`a\n${"1\n".repeat(100_001)}`, { a: string })).message).toContain("more than 100,000 rows")
    expect((await read(Buffer.alloc(33 * 1024 * 1024))).message).toContain("larger than 32 MiB")
  })

  test("one column keeps its commas and line breaks", async () => {
    const { inputs } = await read('Query\nkeyboard, black\n"a,\r\n""b"""\n27" screen; flat', { query: string })
    expect(inputs.map(({ query }) => query)).toEqual(["keyboard, black", 'a,\n"b"', '27" screen; flat'])
  })

  test("--encoding", async () => {
    const as = (hex, encoding) => read(Buffer.from(`610a${hex}`, "hex"), { a: string }, { encoding })
    expect((await as("93fa967b", "Shift_JIS")).inputs).toEqual([{ a: "日本" }])
    expect((await as("80e9", "windows-1252")).inputs).toEqual([{ a: "€é" }])
    expect((await as("93fa967b")).hint).toContain("--encoding")
    expect((await as("c3a9", "latin1")).message).toContain("it is UTF-8")
    expect((await as("61", "klingon")).code).toBe("usage.invalid")
  })
})

describe("values", () => {
  test("a column settles its decimal mark", async () => {
    expect(await column(number, ["1,234", "2,5"])).toEqual([1.234, 2.5])
    expect(await column(number, ["1,234", "2.5"])).toEqual([1234, 2.5])
    expect(await column(number, ["1.234", "1.000.000"])).toEqual([1234, 1e6])
    expect(await column(number, ["1'234.5", "12,50 €", "-$3", ".5", "0,125", "1E3"])).toEqual([
      1234.5, 12.5, -3, 0.5, 0.125, 1000,
    ])
    expect(await column(number, ["1.234"], ",")).toEqual([1.234])
    for (const cells of [["1,234", "7"], ["1.234"], ["1,234", "2,5", "2.5"]])
      expect(await column(number, cells)).toMatch(/row 2, column "a": .* does not settle/)
    expect(await column(number, ['"1,234"'], ",")).toContain("does not settle")
  })

  test.each(["15%", "12 kg", "A-17", "1-2", "n/a", "(5)", "1,2,3", "5k", "12345678901234567890"])(
    "%s is no number",
    async (cell) => expect(await column(number, [cell])).toContain("cannot be used"),
  )

  test("booleans, text and JSON", async () => {
    expect(await column(boolean, ["TRUE", "no", "Y", "0", "WAHR"])).toEqual([true, false, true, false, true])
    expect(await column(boolean, ["maybe"])).toContain("true or false")
    const texts = ["007", "12345678901234567890", "1.50", "true", "1E5"]
    expect(await column(string, texts)).toEqual(texts)
    expect(await column(string, ["1.23457E+15"])).toContain("cut this long number short")
    expect(await column({ type: "list" }, ['"[1, ""a""]"'])).toEqual([[1, "a"]])
  })

  test("an empty cell takes --input, then the default", async () => {
    const inputs = { a: string, b: { ...number, default: 5 }, c: string, d: string }
    const result = await read("a,b,c\nx,,\ny,1,z", inputs, { given: { c: "C", d: "D" } })
    expect(result.inputs).toEqual([
      { a: "x", b: 5, c: "C", d: "D" },
      { a: "y", b: 1, c: "z", d: "D" },
    ])
  })

  test("names every row to mend", async () => {
    expect((await read("firstName,amount\na,x\nb,1\nc,\nd,y")).hint).toContain("2 more rows to mend: row 4, row 5.")
  })

  test("refuses a secret's column without showing it", async () => {
    const result = await read("user,API Token\nann,hunter2", { user: string, apiToken: { ...string, secret: true } })
    expect(result.code).toBe("secret.literal")
    expect(JSON.stringify(result)).not.toContain("hunter2")
  })
})

describe("columns", () => {
  const ORDER = { item: string, quantity: { ...number, default: 1 } }
  const quantities = async (content, options) => {
    const { inputs, code } = await read(content, ORDER, options)
    return inputs?.map(({ quantity }) => quantity) ?? code
  }

  test.each(["Qty", "Quantity (pcs)", "quantitiy", "Order quantity", "QTY ordered", "Quant."])(
    "%s is refused beside a default, until --column or --input settles it",
    async (header) => {
      const file = `item,${header}\nlamp,50`
      const { code, hint } = await read(file, ORDER)
      expect(code).toBe("rows.column_unused")
      expect(hint).toMatch(/--column quantity=.+\n.*--input quantity=1$/)
      expect(await quantities(file, { column: { quantity: header } })).toEqual([50])
      expect(await quantities(file, { given: { quantity: 1 } })).toEqual([1])
    },
  )

  test.each([
    ["item,Menge\nlamp,50", false, [1]],
    ["item,Menge\nlamp,50", true, "rows.column_unused"],
    ["item,\nlamp,50", true, "rows.column_unused"],
    ["item,Qty\nlamp,", true, [1]],
    ["item\nlamp", true, [1]],
    ["item,quantity,note\nlamp,,urgent", true, [1]],
    ["item,quantity,Qty\nlamp,2,50", true, [2]],
    ['{"item":"a","quantity":2}\n{"item":"b","qty":50}', false, "rows.column_unused"],
  ])("%j, where the Flow commits (%s), gives %j", async (file, commits, wanted) =>
    expect(await quantities(file, { commits })).toEqual(wanted),
  )

  test.each([
    ["Article;quantity;Menge\nlamp;2;50", { item: "article", quantity: "Menge" }, { item: "lamp", quantity: 50 }],
    ["item,Qty ($),Qty (€)\nlamp,2,50", { quantity: "Qty (€)" }, { item: "lamp", quantity: 50 }],
    ["item,quantity\n7,8", { item: "quantity", quantity: "item" }, { item: "8", quantity: 7 }],
    ["item,#\n7,8", { quantity: "#" }, { item: "7", quantity: 8 }],
    ["item\n7", { quantity: "item" }, { item: "7", quantity: 7 }],
    ['{"item":"lamp","Menge":50}', { quantity: "Menge" }, { item: "lamp", quantity: 50 }],
  ])("%j is read by the columns %j", async (file, column, wanted) =>
    expect((await read(file, ORDER, { column })).inputs).toEqual([wanted]),
  )

  test("--column must name an input that is no secret, and a column", async () => {
    const as = (column) => read("item,Menge\nlamp,50", { ...ORDER, key: { ...string, secret: true } }, { column })
    expect(await as({ quantity: "Mange" })).toMatchObject({ code: "rows.invalid", hint: 'Did you mean "Menge"?' })
    expect(await as({ quantiy: "Menge" })).toMatchObject({ code: "input.unknown", hint: 'Did you mean "quantity"?' })
    expect((await as({ key: "Menge" })).code).toBe("secret.literal")
  })
})

describe("xlsx", () => {
  const text = (value) => `<c t="inlineStr"><is><t>${value}</t></is></c>`
  const rows = (...lines) => lines.map((cells) => `<row>${cells}</row>`).join("")
  const workbook = (sheets, formats = [], settings = "") => {
    const names = Object.keys(sheets)
    const each = (list, make) => list.map(make).join("")
    const parts = {
      "xl/workbook.xml": `<workbook><sheets>${each(names, (name) => `<sheet name="${name}" r:id="${name}" state="${name === "hidden" ? name : "visible"}"/>`)}</sheets>${settings}</workbook>`,
      "xl/_rels/workbook.xml.rels": `<Relationships>${each([...names, "styles", "sharedStrings"], (name) => `<Relationship Id="${name}" Type="x/${name}" Target="${name}.xml"/>`)}</Relationships>`,
      "xl/styles.xml": `<styleSheet><numFmts>${each(
        formats.filter((code) => typeof code === "string"),
        (code) => `<numFmt numFmtId="164" formatCode='${code}'/>`,
      )}</numFmts><cellXfs><xf numFmtId="${formats.find(Number.isInteger) ?? 164}"/><xf numFmtId="14"/></cellXfs></styleSheet>`,
      "xl/sharedStrings.xml":
        "<sst><si><r><t>東</t></r><r><t>京 &amp; &#x1F600;</t></r><rPh><t>トウ</t></rPh></si></sst>",
      ...Object.fromEntries(names.map((name) => [`xl/${name}.xml`, `<worksheet>${sheets[name]}</worksheet>`])),
    }
    return Buffer.from(zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)]))))
  }
  const cell = async (xml, format = "General", input = string) => {
    const result = await read(workbook({ one: rows(text("a"), xml) }, [format]), { a: input })
    return result.inputs?.[0].a ?? result.message
  }

  test.each([
    ["0.30000000000000004", "General", "0.3"],
    ["1E-7", "General", "0.0000001"],
    ["123456789012345", "0", "123456789012345"],
    ["7", "000", "007"],
    ["12345", "000", "12345"],
    ["12345678", "000\\-00\\-0000", "012-34-5678"],
    ["12.5", '#,##0.00\\ "kms";[Red]0', "12.50"],
    ["12.555", "0.00", "12.555"],
    ["0.07", "0%", "7%"],
    ["45352", "[$-F800]dddd, mmmm dd, yyyy", "2024-03-01"],
    ["45352.354166666664", "dd.mm.yyyy hh:mm", "2024-03-01T08:30:00"],
    ["0.354166666666", "h:mm AM/PM", "08:30"],
    ["1.5", "[h]:mm:ss", "36:00:00"],
    ...[34, 35, 52, 55, 56, 71, 81].map((id) => ["45352", id, "2024-03-01"]),
    ["0.5", 34, "12:00"],
    ["0.5", 55, "12:00"],
    ["0.5", 56, "12:00:00"],
    ["45352.5", 77, "2024-03-01T12:00:00"],
    ["0.07", 67, "7%"],
    ["45352.5", 55, expect.stringContaining("a date in some languages and a time in others")],
  ])("%s formatted as %s is %s", async (stored, format, shown) => {
    expect(await cell(`<c><v>${stored}</v></c>`, format)).toEqual(shown)
  })

  test("strings, formulas and errors", async () => {
    expect(await cell('<c t="s"><v>0</v></c>')).toBe("東京 & 😀")
    expect(await cell('<c s="1"><v>45352</v></c>')).toBe("2024-03-01")
    expect(await cell("<c><f>0.1+0.2</f><v>0.30000000000000004</v></c>", "0%", number)).toBe(0.3)
    expect(await cell("<c><v>1.234</v></c>", "General", number)).toBe(1.234)
    expect(await cell('<c t="b"><v>0</v></c>', "General", boolean)).toBe(false)
    expect(await cell('<c t="e"><f>1/0</f><v>#DIV/0!</v></c>')).toContain('row 2, column "a": "#DIV/0!"')
    expect(await cell("<c><f>1+1</f><v/></c>")).toContain("never calculated")
    expect(await cell("<c><v>1.23456789012345E+18</v></c>")).toContain("only 15 digits")
  })

  test.each([
    ['<calcPr fullCalcOnLoad="1"/>', "", false],
    ['<calcPr calcMode="manual" calcOnSave="0"/>', "", false],
    ['<calcPr calcCompleted="0"/>', "", false],
    ["", '<sheetCalcPr fullCalcOnLoad="true"/>', false],
    ['<calcPr calcId="191029" calcMode="manual"/>', "", true],
  ])("under %s%s, a formula's stored value counts: %s", async (ofBook, ofSheet, counts) => {
    const sheet = rows(
      text("a"),
      "<c><v>5</v></c>",
      '<c r="A3"><f t="array" ref="A3:A4">B1:B2*3</f><v>6</v></c>',
      '<c r="A4"><v>9</v></c>',
      '<c r="A5"><v>7</v></c>',
    )
    expect(await read(workbook({ one: sheet + ofSheet }, [], ofBook), { a: number })).toMatchObject(
      counts
        ? { inputs: [5, 6, 9, 7].map((a) => ({ a })) }
        : {
            message: expect.stringMatching(/row 3.*"=B1:B2\*3".*never calculated/),
            hint: "1 more row to mend: row 4.",
          },
    )
  })

  describe("the sheet", () => {
    const INPUTS = { name: string, note: { ...string, default: "" } }
    const SHEETS = {
      readme: rows(text("Read me"), text("first")),
      hidden: rows(text("name"), text("hidden")),
      wide: rows(text("name") + text("note"), text("wide") + text("x")),
      may: rows(text("name"), text("may")),
      june: rows(text("name"), text("june")),
      blank: rows(text("name")),
      near: rows(text("Full name"), text("near")),
    }
    const pick = async (names, active, sheet) => {
      const view = `<bookViews><workbookView activeTab="${names.indexOf(active)}"/></bookViews>`
      const book = workbook(Object.fromEntries(names.map((name) => [name, SHEETS[name]])), [], view)
      const { inputs, hint } = await read(book, INPUTS, { sheet })
      return inputs?.[0].name ?? hint
    }

    test.each([
      [["readme", "hidden", "blank", "may"], "readme", "may"],
      [["may", "wide"], "wide", "wide"],
      [["wide", "may"], "may", 'Name one: --sheet "may"'],
      [["may", "june"], "june", 'Name one: --sheet "june"'],
      [["may", "blank"], "blank", 'Name one: --sheet "blank"'],
      [["may", "near"], "near", 'Name one: --sheet "near"'],
      [["readme", "wide", "may"], "readme", 'Name one: --sheet "may"'],
    ])("among %j, opening on %s, is %s", async (names, active, wanted) =>
      expect(await pick(names, active)).toBe(wanted),
    )

    test.each([
      ["MAY", "may"],
      ["hidden", "hidden"],
      ["juni", 'Did you mean "june"?'],
    ])("named %s is %s", async (sheet, wanted) =>
      expect(await pick(["hidden", "may", "june"], "june", sheet)).toBe(wanted),
    )
  })

  test.each(['hidden="1"', 'ht="0"'])("fills a merged cell down, and asks about a row with %s", async (attribute) => {
    const sheet = `${rows(text("a") + text("b"), text("x") + text("1"))}<row ${attribute}><c r="B3"><v>2</v></c></row><mergeCell ref="A2:A3"/>`
    const as = (hiddenRows) => read(workbook({ sheet }), { a: string, b: number }, { hiddenRows })
    expect(await as()).toMatchObject({ code: "rows.hidden", message: expect.stringContaining("row 3") })
    expect((await as("skip")).inputs).toEqual([{ a: "x", b: 1 }])
    expect((await as("run")).inputs).toEqual([
      { a: "x", b: 1 },
      { a: "x", b: 2 },
    ])
  })

  test.each([{ sheet: "May" }, { hiddenRows: "skip" }])("a CSV file does not take %j", async (option) =>
    expect((await read("a\n1", { a: string }, option)).message).toContain("no xlsx workbook"),
  )

  test("refuses one that is cut off, or unpacks to too much", async () => {
    const bytes = workbook({ one: Array.from({ length: 200_000 }, (_, index) => index).join() })
    expect((await read(bytes.subarray(0, 200))).message).toContain("damaged")
    const SIZE_FIELD = 24
    bytes.writeUInt32LE(257 * 2 ** 20, bytes.lastIndexOf("PK\x01\x02") + SIZE_FIELD)
    expect((await read(bytes)).message).toContain("unpacks to more than 256 MiB")
  })
})
