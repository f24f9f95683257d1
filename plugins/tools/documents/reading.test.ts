import { randomBytes } from 'node:crypto'
import { truncateSync } from 'node:fs'
import { join } from 'node:path'
import { deflateSync } from 'node:zlib'
import iconv from 'iconv-lite'
import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { docxOf, pdfOf, xlsxOf, zipOf } from '#test/documents.ts'
import { startKernel } from '#test/kernel.ts'
import { readCsv } from './read-text.ts'
import { runJob } from './threads.ts'

async function reader(files: Record<string, string | Buffer>) {
  const k = await startKernel({ files })
  const agent = await k.agent({ mode: 'full' })
  const read = async (file_path: string, part?: string) =>
    textOf((await k.call(agent, 'read', { file_path, ...(part && { part }) })).content)
  return { k, agent, read }
}

test('a Chinese PDF is read by page, says how to go on, and names its scanned pages', async () => {
  const full = Array.from({ length: 50 }, () => '本周完成接口联调'.repeat(5)).join('\n')
  const { read } = await reader({ 'a.pdf': pdfOf(['周报 Weekly\n收入 1,280 万元', null, ...Array(20).fill(full)]) })
  const start = await read('a.pdf')
  expect(start).toMatch(/^\[pdf: 22 pages\]\npage 1\t周报 Weekly\n收入 1,280 万元\npage 3\t本周/)
  expect(start).toMatch(/\[No text on page 2: scanned, or blank.\]\n\[More follows. Continue with part "page 18-22".\]/)
  expect((await read('a.pdf', '第21–99页')).match(/^page \d+|More/gm)).toEqual(['page 21', 'page 22'])
  expect(await read('a.pdf', 'page 23')).toMatch(/a.pdf has no "page 23". It has 22 pages/)
})

test('a Word file shows headings, tables and tracked changes as accepted', async () => {
  const xml =
    '<w:p><w:r><w:t>共</w:t></w:r><w:del><w:r><w:delText>12</w:delText></w:r></w:del><w:ins><w:r><w:t>15</w:t></w:r></w:ins><w:r><w:t>项</w:t></w:r></w:p><w:p/>'
  const { read } = await reader({
    'a.docx': docxOf([
      '# 进展',
      { xml },
      [
        ['名称', 'a|b'],
        ['R&D', ''],
      ],
    ]),
  })
  expect((await read('a.docx')).split('\n')).toEqual([
    '[docx: 4 paragraphs]',
    'paragraph 1\t# 进展',
    'paragraph 2\t共15项',
    'paragraph 3\t| 名称 | a\\|b |',
    'paragraph 4\t| R&D |  |',
    '[The text is shown with 2 tracked changes accepted.]',
  ])
})

test('a workbook shows values as Excel does, with formulas, merged cells and hidden sheets', async () => {
  const book = xlsxOf(
    {
      'Q1 销售': [
        ['标题'],
        [
          { value: 46083, style: 'date' },
          { value: 0.125, style: 'percent' },
          { value: 1234.5, style: 'thousands' },
          { value: 46083, style: 'chineseDate' },
          123456789012,
        ],
        [{ formula: 'C2*2', value: 7 }, { formula: 'C2+A3' }, { formula: 'NOSUCH(1)' }, { formula: 'SUM(B3:C3)' }],
        [{ xml: '<f t="shared" si="0" ref="A4:B4">A3+$A$3</f><v>14</v>' }, { xml: '<f t="shared" si="0"/>' }],
      ],
      底稿: [['秘']],
      Long: Array.from({ length: 3000 }, (_, row) => [row]),
    },
    { hidden: ['底稿'], merged: ['A1:C1'] },
  )
  const { read } = await reader({ 'a.xlsx': book })
  const all = await read('a.xlsx')
  expect(all.split('\n').slice(0, 6)).toEqual([
    '[xlsx: sheets: Q1 销售 (A1:E4), 底稿 (A1, hidden), Long (A1:A3000)]',
    'Q1 销售!A1\t| A1:C1: 标题 |',
    'Q1 销售!A2:E2\t| A2: 2026-03-02 | B2: 12.50% | C2: 1,234.50 | D2: 2026-03-02 | E2: 123456789012 |',
    'Q1 销售!A3:D3\t| A3: 7 {=C2*2} | B3: 1241.5 {=C2+A3} | C3:  {=NOSUCH(1)} | D3:  {=SUM(B3:C3)} |',
    'Q1 销售!A4:B4\t| A4: 14 {=A3+$A$3} | B4: 1248.5 {=B3+$A$3} |',
    'Long!A1\t| A1: 0 |',
  ])
  expect(all).toMatch(/could not be worked out: Q1 销售!C3, Q1 销售!D3[^]*Continue with part "Long!A\d+:A3000"/)
  expect(await read('a.xlsx', '底稿')).toContain('底稿!A1\t| A1: 秘 |')
  expect(await read('a.xlsx', "'Q1 销售'!B1")).toContain('A1:C1: 标题')
  expect(await read('a.xlsx', 'Q2!A1')).toMatch(/has no "Q2!A1". It has sheets: Q1/)
})

test('CSV is raw and editable, and a part of it is read as records in any encoding', async () => {
  const text = '名称;金额;备注\r\n服务器采购;1,5;"第一行\r\n第二行"\r\n办公用品;2,5;本周完成\r\n'
  const { k, agent, read } = await reader({
    'gbk.csv': iconv.encode(text, 'gbk'),
    'wide.csv': iconv.encode(text, 'utf16'),
    'a.md': 'a\n\nb\n',
  })
  for (const file of ['gbk.csv', 'wide.csv'])
    expect(await read(file, 'line 3-4')).toContain(
      '[csv: 3 rows on 4 lines]\nline 2\t| 服务器采购 | 1,5 | 第一行\\n第二行 |\nline 4\t| 办公用品 | 2,5 | 本周完成 |',
    )
  expect(await read('gbk.csv')).toContain('2\t服务器采购;1,5;"第一行\n3\t第二行"')
  expect((await k.call(agent, 'edit', { file_path: 'gbk.csv', old_string: '2,5', new_string: '3,5' })).isError).toBe(
    false,
  )
  expect(await read('a.md', 'line 2-3')).toBe('[text: 3 lines]\nline 3\tb')
  expect(readCsv(text, { part: 'B3' }).passages).toMatchObject([{ place: 'line 4', text: '2,5' }])
  expect(readCsv('sep=|\na|b,c', {}).passages).toMatchObject([{ place: 'line 2', text: 'a | b,c' }])
  expect(readCsv('a,b\n"c,d\ne,f', {}).gaps).toEqual([expect.stringContaining('on line 2 is not closed')])
})

test('a file that cannot be read says why', async () => {
  const old = Buffer.from('d0cf11e0a1b11ae1', 'hex')
  const bomb = zipOf({ 'a.xml': randomBytes(400_000).toString('hex') })
  bomb.writeUInt32LE(300 * 2 ** 20, bomb.indexOf('PK\x01\x02') + 24)
  const key = `<${'ab'.repeat(32)}>`
  const cases: Record<string, [string | Buffer, RegExp]> = {
    'blank.pdf': [pdfOf(['']), /it is scanned, or blank/],
    'locked.pdf': [
      pdfOf(['a'], `/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O${key}/U${key}>>`),
      /is encrypted/,
    ],
    'cut.pdf': [pdfOf(['a']).subarray(0, 60), /is damaged/],
    'cut.docx': [docxOf(['a']).subarray(0, 400), /is damaged/],
    'locked.xlsx': [Buffer.concat([old, Buffer.from('EncryptedPackage', 'utf16le')]), /is encrypted/],
    'old.ppt': [old, /old Office format/],
    'page.xlsx': ['<html><table>', /a web page/],
    'sheet.docx': [xlsxOf({ a: [] }), /not a docx file but a xlsx file/],
    'bomb.pptx': [bomb, /unpacks to more than 256 MiB/],
    'huge.pdf': ['', /over the limit of 64 MiB/],
  }
  const { k, read } = await reader(Object.fromEntries(Object.entries(cases).map(([name, [bytes]]) => [name, bytes])))
  truncateSync(join(k.cwd, 'huge.pdf'), 65 * 2 ** 20)
  for (const [name, [, message]] of Object.entries(cases)) expect.soft(await read(name), name).toMatch(message)
})

test('a parser that swells or runs on is ended by its limits or by Stop, and the next file is read', async () => {
  const bytes = pdfOf([deflateSync(Buffer.alloc(100 * 2 ** 20, 'q Q '), { level: 1 })])
  const run = (options: object) => runJob('readPdf', { bytes }, { path: 'a.pdf', ...options })
  await expect(run({ limits: { seconds: 60, memoryMb: 90 } })).rejects.toThrow('a.pdf needs more than 90 MiB')
  await expect(run({ limits: { seconds: 0.1, memoryMb: 1024 } })).rejects.toThrow('needs more than 0.1 s')
  await expect(run({ signal: AbortSignal.timeout(100) })).rejects.toMatchObject({ name: 'TimeoutError' })
  expect((await runJob('read', { format: 'text', text: 'a' }, { path: 'a' })).outline).toBe('1 line')
})
