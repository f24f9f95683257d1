// Files of other programs, of older ones and of careless ones.
import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { unzipSync, zipSync } from 'fflate'
import iconv from 'iconv-lite'
import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { docxOf, withParts, xlsxOf } from '#test/documents.ts'
import { startKernel } from '#test/kernel.ts'
import { onPath } from '../../../e2e/launch/machine.ts'
import { readOffice } from './read-office.ts'

async function reader(files) {
  const k = await startKernel({ files })
  const agent = await k.agent({ mode: 'full' })
  const call = async (name, args) => textOf((await k.call(agent, name, args)).content)
  return { k, call, read: (file_path, part) => call('read', { file_path, ...(part && { part }) }) }
}

const BOOK = xlsxOf({ a: [['名称', { value: 44197, style: 'date' }]] })
const RELATIONS = 'xl/_rels/workbook.xml.rels'
const firstRow = async (bytes) => (await readOffice('xlsx', bytes, {})).passages[0].text

test('parts are found however their producer spells them', async () => {
  const renamed = (rename, book = BOOK) =>
    zipSync(Object.fromEntries(Object.entries(unzipSync(book)).map(([path, bytes]) => [rename(path), bytes])))
  const retargeted = (from, to) => withParts(BOOK, { [RELATIONS]: (xml) => xml.replaceAll(from, to) })
  const sheet = 'xl/worksheets/sheet1.xml'
  for (const [name, bytes] of Object.entries({
    backslashes: renamed((path) => path.replaceAll('/', '\\')),
    case: renamed((path) => path.replace('sharedStrings', 'SharedStrings')),
    percents: renamed(
      (path) => path.replace('sharedStrings', '共享 1'),
      retargeted('sharedStrings.xml', encodeURI('共享 1.xml')),
    ),
    absolute: retargeted('"sharedStrings', '"\\xl\\sharedStrings'),
    rootless: retargeted('"/xl', '"xl'),
    strict: retargeted('schemas.openxmlformats.org/officeDocument/2006', 'purl.oclc.org/ooxml/officeDocument'),
    unlisted: retargeted(/<Relationship [^>]*(sharedStrings|styles)[^>]*>/g, ''),
    prefixes: withParts(BOOK, { [sheet]: (xml) => xml.replaceAll(/<(\/?)/g, '\n<$1x:').replaceAll(/ r="\w+"/g, '') }),
    wide: withParts(BOOK, { [sheet]: iconv.encode(Buffer.from(unzipSync(BOOK)[sheet]).toString(), 'utf16') }),
  }))
    expect.soft(await firstRow(bytes), name).toBe('名称 | 2021-01-01')
})

test('a part that is referred to and not found is an error', async () => {
  for (const path of ['xl/sharedStrings.xml', 'xl/styles.xml', 'xl/worksheets/sheet1.xml'])
    await expect(firstRow(withParts(BOOK, { [path]: null }))).rejects.toThrow(`its part ${path} is missing`)
  await expect(firstRow(withParts(BOOK, { 'xl/sharedStrings.xml': '<sst/>' }))).rejects.toThrow(
    'shared text 0 is missing',
  )
  const cut = withParts(BOOK, { 'xl/worksheets/sheet1.xml': (xml) => xml.slice(0, xml.indexOf('</row>')) })
  await expect(firstRow(cut)).rejects.toThrow('is damaged')
})

test('an xls file that counts from 1904 shows the same day', async () => {
  const record = (id, ...shorts) => Buffer.from(Uint16Array.of(id, 2 * shorts.length, ...shorts).buffer)
  const day = (44197 - 1462) * 4 + 2
  const globals = [
    record(0x809, 0x600, 5),
    record(0x22, 1),
    record(0xe0, 0, 14),
    record(0x85, 40, 0, 0, 0x101, 0x61),
    record(0x0a),
  ]
  const sheet = [record(0x809, 0x600, 16), record(0x27e, 0, 0, 0, day, day >> 16), record(0x0a)]
  expect(await firstRow(Buffer.concat([...globals, ...sheet]))).toBe('2021-01-01')
})

test('what systems export as .xls is read as a sheet, and is searched', async () => {
  const { read, call } = await reader({
    'html.xls': iconv.encode(
      '<meta charset=gb2312><style>td{}</style><p>单位：万元<table><tr><td><table><tr><th rowspan=2>地区<th colspan=2>面积 m<sup>2</sup><tr><td>本周<td>上周<tr><td>华东<td>&nbsp;<td x:num="1280">1,280</table></table>',
      'gbk',
    ),
    'xml.xls': `<?xml version="1.0"?><Workbook xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet"><Styles><Style ss:ID="p"><NumberFormat ss:Format="Percent"/></Style></Styles>
      <Worksheet ss:Name="销售"><Table><Row ss:Index="2"><Cell ss:MergeAcross="1"><Data ss:Type="String">R&D</Data></Cell><Cell><Data ss:Type="DateTime">2021-01-01T00:00:00.000</Data></Cell>
      <Cell ss:Index="5" ss:StyleID="p" ss:Formula="=RC[-2]/R1C1"><Data ss:Type="Number">0.125</Data></Cell></Row></Table></Worksheet></Workbook>`,
    'tabs.xls': iconv.encode('地区\t本周\t上周\r\n华东\t\t1,280\r\n', 'utf16'),
    'jp.csv': iconv.encode('名前,年齢,住所\n佐藤太郎,30,東京\n三木英子,25,大阪\n髙橋淳,35,名古屋\n', 'cp932'),
  })
  expect((await read('html.xls')).split('\n')).toEqual([
    '[HTML table: sheets: Sheet1 (A1:C4)]',
    'Sheet1!A1\t| A1: 单位：万元 |',
    'Sheet1!A2:B2\t| A2:A3: 地区 | B2:C2: 面积 m^{2} |',
    'Sheet1!A3:C3\t| B3: 本周 | C3: 上周 |',
    'Sheet1!A4:C4\t| A4: 华东 | C4: 1,280 |',
  ])
  expect(await read('xml.xls')).toContain('销售!A2:E2\t| A2:B2: R&D | C2: 2021-01-01 | E2: 12.50% {=C2/$A$1} |')
  expect(await read('tabs.xls', 'Sheet1!A2:C2')).toContain('| A2: 华东 | C2: 1,280 |')
  expect(await read('jp.csv', 'line 1')).toMatch(/\| 名前 \| 年齢 \| 住所 \|\n\[The encoding seems to be Shift_JIS/)
  expect(await call('grep', { pattern: '单位' })).toMatch(/html.xls[^]*单位：万元/)
})

test.skipIf(!onPath('soffice'))(
  'xls, ods and doc files, as LibreOffice saves them, read like the files that they were made from',
  async () => {
    const power =
      '<w:p><w:r><w:t>10</w:t></w:r><w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>-6</w:t></w:r><w:r><w:rPr><w:strike/></w:rPr><w:t>旧</w:t></w:r></w:p>'
    // Enough text that an xls file has to continue it over several records.
    const long = Array.from({ length: 600 }, (_, row) => [`第${row}行`, `row ${row} of the list`])
    const { k, read, call } = await reader({
      'a.xlsx': withParts(
        xlsxOf(
          {
            销售: [['标题'], [{ value: 44197, style: 'date' }, { value: 0.125, style: 'percent' }, -1234.56]],
            long,
            底稿: [[1]],
          },
          { merged: ['A1:C1'], hidden: ['底稿'] },
        ),
        {
          'xl/styles.xml': (xml) =>
            xml
              .replace('<fonts>', '<numFmts><numFmt numFmtId="164" formatCode="yyyy-mm-dd"/></numFmts>$&')
              .replace('"14"', '"164"'),
        },
      ),
      'a.docx': docxOf([
        '# 进展 “Q1”',
        { xml: power },
        [
          ['名称', '', '金额'],
          ['', 'R&D', '12'],
        ],
        'End',
      ]),
    })
    const profile = `-env:UserInstallation=${pathToFileURL(join(k.cwd, 'profile'))}`
    const body = async (...args) => (await read(...args)).split('\n').filter((line) => line.includes('\t'))
    for (const [to, from] of Object.entries({ xls: 'a.xlsx', ods: 'a.xlsx', doc: 'a.docx' })) {
      await promisify(execFile)('soffice', [profile, '--headless', '--convert-to', to, from], { cwd: k.cwd })
      for (const part of to === 'doc' ? [undefined] : ['销售', 'long!A200:B600'])
        expect.soft(await body(`a.${to}`, part), to).toEqual(await body(from, part))
    }
    expect(await read('a.xls', 'A2')).toMatch(/^\[xls: .*底稿 \(A1, hidden\)\]\n销售!A2\t\| A2: 2021-01-01 \|/)
    expect(await read('a.doc')).toContain('10^{-6}~~旧~~')
    expect(await call('grep', { pattern: '第599行', glob: '*.ods' })).toContain('long!A600')
  },
  90_000,
)
