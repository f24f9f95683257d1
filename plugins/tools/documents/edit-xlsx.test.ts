import { expect, test } from 'vitest'
import { relations, withParts, xlsxOf } from '#test/documents.ts'
import { editXlsx } from './edit-xlsx.ts'
import { OfficePackage } from './office-package.ts'
import { readOffice } from './read-office.ts'

const edit = (book, cells) => editXlsx(new OfficePackage('xlsx', book), cells)
const rowsOf = async (book, part) => (await readOffice('xlsx', book, { part })).passages.map(({ text }) => text)

test('formulas over long columns follow an edit, and any rows can be read', async () => {
  const count = 6000
  const amount = (row) => ({ xml: `<f t="shared" si="0"${row === 1 ? ` ref="C1:C${count}">B1*2</f>` : '/>'}<v>2</v>` })
  const rows = Array.from({ length: count }, (_, index) => [
    index % 2 ? '华东' : `第${index + 1}行`,
    1,
    amount(index + 1),
  ])
  const totals = [
    { formula: `SUM('Q1 销售'!C1:C${count})`, value: 2 * count },
    { formula: `SUMIF('Q1 销售'!A:A,"华东",'Q1 销售'!$C:$C)`, value: count },
    { formula: `MAX('Q1 销售'!C:C)+A1`, value: 2 + 2 * count },
    { formula: 'NOSUCH(Z9)', value: 7 },
  ]
  const { bytes, remarks } = edit(xlsxOf({ 总计: [totals], 'Q1 销售': rows }), {
    'Q1 销售!B5998': 51,
    'Q1 销售!B7000': 1,
  })
  expect(remarks).toEqual(['Formulas: 总计!A1 = 12100, 总计!B1 = 6100, 总计!C1 = 12202, Q1 销售!C5998 = 102.'])
  expect(await rowsOf(bytes, 'Q1 销售!A5998:C7000')).toEqual([
    '华东 | 51 | 102',
    '第5999行 | 1 | 2',
    '华东 | 1 | 2',
    ' | 1',
  ])
  expect(await rowsOf(bytes, '总计')).toEqual(['12100 | 6100 | 12202 | 7'])
})

test('an edit reaches formulas through names, tables and chains that run upwards', async () => {
  const book = withParts(
    xlsxOf({
      a: [
        ['数量', '金额', { formula: 'C2+1', value: 31 }],
        [1, { formula: 'T[[#This Row],[数量]]*单价', value: 10 }, { formula: 'SUM(T[金额])', value: 30 }],
        [2, { formula: 'T[[#This Row],[数量]]*单价', value: 20 }, 10, { formula: 'INDIRECT("C3")', value: 10 }],
      ],
    }),
    {
      'xl/workbook.xml': (xml) =>
        xml.replace('</sheets>', '$&<definedNames><definedName name="单价">a!$C$3</definedName></definedNames>'),
      'xl/worksheets/_rels/sheet1.xml.rels': relations([['table', '../table.xml']]),
      'xl/table.xml': '<table displayName="T" ref="A1:B3"><tableColumn name="数量"/><tableColumn name="金额"/></table>',
    },
  )
  const { bytes, remarks } = edit(book, { C3: 100 })
  expect(await rowsOf(bytes)).toEqual(['数量 | 金额 | 301', '1 | 100 | 300', '2 | 200 | 100 | 10'])
  expect(remarks[1]).toMatch(/may show old values.*: a!D3\.$/)
})

test('a sum passes over text, and an empty sheet takes cells', async () => {
  const book = withParts(xlsxOf({ a: [[1, 2, { formula: 'SUM(A1:B1)', value: 3 }]], b: [] }), {
    'xl/worksheets/sheet2.xml': '<worksheet><dimension ref="A1"/><sheetData/></worksheet>',
  })
  const { bytes } = edit(book, { 'a!A1': '12 件', 'b!B3': { formula: 'a!C1*2' }, 'b!B2': '两倍' })
  expect(await rowsOf(bytes)).toEqual(['12 件 | 2 | 2', '两倍', '4'])
})

test('a long running total follows its first cell', async () => {
  const rows = Array.from({ length: 3000 }, (_, row) => [row === 0 ? 1 : { formula: `A${row}+1`, value: row + 1 }])
  expect(await rowsOf(edit(xlsxOf({ a: rows }), { A1: 11 }).bytes, 'A3000')).toEqual(['3010'])
})
