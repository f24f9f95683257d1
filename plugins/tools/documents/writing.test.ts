import { execFile } from 'node:child_process'
import { appendFileSync, cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { strFromU8, unzipSync } from 'fflate'
import { expect, test } from 'vitest'
import { type JsonObject, textOf } from '#sdk'
import { docxOf, xlsxOf } from '#test/documents.ts'
import { logged, startKernel } from '#test/kernel.ts'
import { calling } from '#test/script.ts'
import { onPath } from '../../../e2e/launch/machine.ts'
import { editText } from './edit-text.ts'
import { editXlsx } from './edit-xlsx.ts'
import { OfficePackage } from './office-package.ts'
import { writeXlsx } from './write-xlsx.ts'

const REPORT = `# 项目周报 Weekly report

2026 年第 10 周，工期 3~5 天或 7~9 天

## 本周进展

- 完成**接口联调**，见 [文档](https://example.com/?a=1&b=2)
  - R&D <review> \`npm test\`
- Second item

3. Third
4. Fourth

| 地区 | 收入 |
|---|--:|
| 华东 | 1,280 |

Notes: 先讲结论`

const SHEETS = [
  {
    name: '销售 Q1',
    rows: [
      ['地区', '收入', '占比', '日期'],
      ['华东', { value: 1280, format: '#,##0' }, { formula: 'B2/B4', format: '0.0%' }, { date: '2026-03-02' }],
      ['=1+1', 720, { formula: '=SUMIF(B2:B3,">1000")' }, { formula: 'EDATE(D2,1)', format: 'yyyy-mm-dd' }],
      ['合计', { formula: 'SUM(B2:B3)' }, { formula: 'IF(B4>1,CONCAT(A2,"!"),"no")' }],
    ],
  },
  { name: 'Sum', rows: [[{ formula: "ROUND('销售 Q1'!B4/3,1)" }, { formula: 'A1/0' }]] },
]
const RUNS =
  '<w:p><w:r><w:t>收入 1</w:t></w:r><w:r><w:rPr><w:b/></w:rPr><w:t>20 万</w:t></w:r><w:r><w:t>元</w:t></w:r></w:p>'

const partsOf = (bytes: Uint8Array) =>
  Object.fromEntries(Object.entries(unzipSync(bytes)).map(([path, part]) => [path, strFromU8(part)]))

async function writer(files: Record<string, Buffer> = {}, mode: 'full' | 'ask' = 'full') {
  const k = await startKernel({ files })
  const agent = await k.agent({ mode })
  const run = async (tool: string, file_path: string, args: object = {}) =>
    textOf((await k.call(agent, tool, { file_path, ...args } as JsonObject)).content)
  return { k, agent, run, bytes: (name: string) => readFileSync(join(k.cwd, name)) }
}

test('Markdown becomes real headings, lists, tables and notes, and a long slide goes on', async () => {
  const { run, bytes } = await writer()
  await run('write_document', 'out/a.docx', { markdown: REPORT })
  expect(await run('read', 'out/a.docx')).toMatch(
    /1\t# 项目周报.*\n.*3~5 天或 7~9 天\n.*\t# 本周进展\n.*\t- 完成接口联调，见 文档\n.*\t {2}- R&D <review> npm test\n[^]*\| 华东 \| 1,280 \|/,
  )
  expect(partsOf(bytes('out/a.docx'))['word/styles.xml']).toContain('w:eastAsia="Microsoft YaHei"')
  expect(
    await run('write_document', 'a.pptx', { markdown: `${REPORT}\n\n## Long\n${'- item\n'.repeat(15)}Notes: last` }),
  ).toContain('It has 4 slides')
  expect(await run('read', 'a.pptx', { part: 'slide 2-4' })).toMatch(
    /slide 2\t# 本周进展\nslide 2\t- 完成接口联调，见 文档\n[^]*\| 华东 \| 1,280 \|\nslide 2\t\(speaker notes\) 先讲结论\n[^]*\(speaker notes\) last\nslide 4\t# Long/,
  )
})

test('formulas get their values, text stays text, and a bad cell is named', () => {
  const { bytes, remarks } = writeXlsx(SHEETS)
  expect(remarks.join().replaceAll('销售 Q1!', '')).toBe(
    'Formulas: C2 = 0.64, C3 = 1280, D3 = 46114, B4 = 2000, C4 = 华东!, Sum!A1 = 666.7, Sum!B1 = #DIV/0!.',
  )
  expect(partsOf(bytes)['xl/worksheets/sheet1.xml']).toMatch(/<c r="A3" s="\d" t="inlineStr"><is><t[^>]*>=1\+1</)
  const one = (cell: unknown) => () => writeXlsx([{ name: 'a', rows: [[cell]] }])
  expect(one({ formula: 'A1+1' })().remarks).toEqual([expect.stringMatching(/^Not worked out.*a!A1/)])
  expect(one({ formula: 'WEBSERVICE(B1)' })).toThrow('a!A1 reaches outside')
  expect(one({ formula: 'SUM(B1' })).toThrow('not complete')
  expect(one({ date: '2026-02-30' })).toThrow('not a real one')
  expect(one([1])).toThrow('a!A1 must be text')
  expect(() => writeXlsx([{ name: 'a/b', rows: [] }])).toThrow('cannot name a sheet')
})

test('text is replaced across runs, which keep their formatting', () => {
  const original = docxOf([{ xml: RUNS }, 'a a'])
  const edit = (old: string, fresh: string, all?: boolean) =>
    partsOf(editText(new OfficePackage('docx', original), 'docx', { replace: [{ old, new: fresh, all }] }).bytes)
  const { 'word/document.xml': body, ...rest } = edit('收入 120 万元', '收入 135 万元')
  expect(body).toContain(RUNS.replace('<w:t>20', '<w:t xml:space="preserve">35'))
  expect(partsOf(original)).toMatchObject(rest)
  expect(edit('120 万元', '$&<')['word/document.xml']).toContain('收入 $&#38;&#60;</w:t>')
  expect(edit('a', 'ab', true)['word/document.xml']).toContain('>ab ab<')
  expect(() => edit('a', 'b')).toThrow('occurs 2 times')
  expect(() => edit('121', 'b')).toThrow('is not in it')
})

test('cells keep their styles, totals follow, and other parts stay byte for byte', () => {
  const shared = [
    { xml: '<f t="shared" si="0" ref="A3:B3">A1*2</f><v>2</v>' },
    { xml: '<f t="shared" si="0"/><v>4</v>' },
  ]
  const original = xlsxOf(
    { a: [[{ value: 1, style: 'thousands' }, 2], [], shared], b: [[{ formula: 'a!A1+1', value: 2 }]], c: [['x']] },
    { merged: ['D1:E1'], calcChain: 'A3', parts: { 'xl/charts/chart1.xml': '<chart  a="1"/>' } },
  )
  const edit = (cells: Record<string, unknown>, from: Uint8Array = original) =>
    editXlsx(new OfficePackage('xlsx', from), cells)
  const { bytes, after, remarks } = edit({ 'a!A1': 1500, 'a!C5': '=A1' })
  expect(after).toBe('a!A1  1,500.00\na!C5  =A1\n')
  expect(remarks).toEqual(['Formulas: a!A3 = 3000, b!A1 = 1501.'])
  const [before, now] = [partsOf(original), partsOf(bytes)]
  expect(Object.keys(before).filter((path) => before[path] !== now[path])).toEqual([
    'xl/worksheets/sheet1.xml',
    'xl/worksheets/sheet2.xml',
  ])
  const unshared = JSON.stringify(partsOf(edit({ 'a!A3': 5 }).bytes))
  expect(unshared).toContain('<f>B1*2</f>')
  expect(unshared).not.toContain('calcChain')
  expect(() => edit({ 'a!E1': 1 })).toThrow('merged into D1:E1')
  expect(() => edit({ 'z!A1': 1 })).toThrow('Its sheets are a, b, c')
  const foreign = edit({ A1: 2 }, xlsxOf({ a: [[1, { formula: 'NOSUCH(A1)', value: 9 }]] }))
  expect(foreign.remarks).toEqual([expect.stringMatching(/may show old values.*a!B1/)])
  expect(partsOf(foreign.bytes)['xl/workbook.xml']).toContain('fullCalcOnLoad')
})

test('a change needs a read, is shown before approval, and can be reconciled and undone', async () => {
  const original = docxOf([{ xml: RUNS }])
  const { k, agent, run, bytes } = await writer({ 'a.docx': original }, 'ask')
  const asked = k.answer('allowed-once')
  const args = { file_path: 'a.docx', replace: [{ old: '120', new: '135' }] }
  expect(await run('edit_document', 'a.docx', args)).toContain('has not been read')
  expect(await run('write_document', 'a.docx', { markdown: 'a' })).toContain('has not been read')
  expect(await run('write_document', 'a.xlsx', { markdown: 'a' })).toContain('needs "sheets"')
  k.model.script(calling('read', { file_path: 'a.docx' }), calling('edit_document', args), 'Done')
  await k.turn(agent, 'Fix it')
  expect(asked).toMatchObject([{ preview: { patch: expect.stringContaining('-收入 120 万元\n+收入 135 万元') } }])

  const { evidence } = logged(agent, 'tool/start').at(-1)!
  const outcome = () =>
    k.ctx.tools.reconcile(agent, { name: 'edit_document', arguments: JSON.stringify(args), evidence })
  expect(await outcome()).toBe('done')
  await k.ctx.checkpoints.revert(agent, { direction: 'undo', turn: 1 })
  expect(bytes('a.docx')).toEqual(original)
  expect(await outcome()).toBe('not-done')
  appendFileSync(join(k.cwd, 'a.docx'), ' ')
  expect(await outcome()).toBe('unknown')
  expect(await run('edit_document', 'a.docx', args)).toContain('has changed since it was read')
})

test.skipIf(!onPath('soffice'))(
  'LibreOffice opens each kind of written and edited file',
  async () => {
    const { k, run, bytes } = await writer({ 'theirs.docx': docxOf([{ xml: RUNS }]) })
    await run('write_document', 'text.docx', { markdown: REPORT })
    await run('write_document', 'deck.pptx', { markdown: REPORT })
    await run('write_document', 'book.xlsx', { sheets: SHEETS })
    writeFileSync(join(k.cwd, 'changed.xlsx'), bytes('book.xlsx'))
    for (const name of ['theirs.docx', 'changed.xlsx']) await run('read', name)
    await run('edit_document', 'theirs.docx', { replace: [{ old: '120', new: '135' }] })
    await run('edit_document', 'changed.xlsx', { cells: { B3: 3720, A6: { date: '2026-12-31' } } })
    const shown = {
      'text.docx': ['项目周报', '4.Fourth', '1,280'],
      'deck.pptx': ['本周进展', '接口联调', '1,280'],
      'book.xlsx': ['=1+1', '64.0%', '2026-04-02', '华东!', '666.7'],
      'theirs.docx': ['收入135万元'],
      'changed.xlsx': ['25.6%', '1666.7', '2026-12-31'],
    }
    const profile = `-env:UserInstallation=${pathToFileURL(join(k.cwd, 'profile'))}`
    await promisify(execFile)('soffice', [profile, '--headless', '--convert-to', 'pdf', ...Object.keys(shown)], {
      cwd: k.cwd,
    })
    for (const [name, texts] of Object.entries(shown)) {
      const pdf = name.replace(/\w+$/, 'pdf')
      if (process.env.BRIDLE_SHOTS && existsSync(join(k.cwd, pdf)))
        cpSync(join(k.cwd, pdf), join(process.env.BRIDLE_SHOTS, pdf))
      const text = (await run('read', pdf)).replaceAll(/\s/g, '')
      for (const each of texts) expect.soft(text, name).toContain(each)
    }
  },
  90_000,
)
