import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { unzipSync } from 'fflate'
import { expect, test } from 'vitest'
import { type JsonObject, textOf } from '#sdk'
import { docxOf } from '#test/documents.ts'
import { startKernel } from '#test/kernel.ts'
import { onPath } from '../../../e2e/launch/machine.ts'

const GIF = Buffer.from('R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7', 'base64')
const CHART = '```chart\ntitle: 收入\nunit: 万元\n| 地区 | 本周 |\n| 华东 | 362.0 |\n```\n'

async function writer(files: Record<string, Buffer>, mode: 'full' | 'ask' | 'auto' = 'full') {
  const k = await startKernel({ files })
  const agent = await k.agent({ mode })
  const call = async (name: string, args: object) => textOf((await k.call(agent, name, args as JsonObject)).content)
  return { k, call, write: (file_path: string, args: object) => call('write_document', { file_path, ...args }) }
}

test("the approval shows a chart's data and the pictures, found by names that only look the same", async () => {
  const { k, write } = await writer({ '图/Shot 9.41\u202fAM.gif': GIF, '模板（新）.dotx': docxOf(['a']) }, 'ask')
  const asked = k.answer('allowed-once')
  const markdown = `## 销售\n${CHART}![仓库](图/Shot%209.41 AM.gif)`
  expect(await write('a.docx', { markdown, template: '模板(新).dotx' })).toContain('Created')
  expect(asked[0].preview.patch).toMatch(/chart\) 收入 · 万元\n\+ \| 本周\n\+华东 \| 362.0\n\+!\[仓库\]/)
  expect(Buffer.from(unzipSync(readFileSync(join(k.cwd, 'a.docx')))['word/media/picture1.gif'])).toEqual(GIF)
})

test('pictures and templates are reads, which policy and the edge of the workspace hold back', async () => {
  const { k, write } = await writer({ 'private/a.gif': GIF, 'private/t.docx': docxOf(['a']) }, 'auto')
  writeFileSync(join(k.home, 'policy.yaml'), 'deny: [{ read: "**/private/**", reason: Not these }]')
  const asked = k.answer({ outcome: 'rejected' })
  symlinkSync('private/a.gif', join(k.cwd, 'link.gif'))
  expect(await write('a.pptx', { markdown: '![](private/a.gif)' })).toContain('Not these')
  expect(await write('a.pptx', { markdown: '| a |\n|---|\n| ![](<link.gif> "b") |' })).toContain('Not these')
  expect(await write('a.docx', { markdown: 'a', template: 'private/t.docx' })).toContain('Not these')
  expect(await write('a.xlsx', { sheets: [{ name: 'a', rows: [], pictures: [{ path: 'link.gif' }] }] })).toContain(
    'Not these',
  )
  expect(await write('code.docx', { markdown: '```\n![](private/a.gif)\n```' })).toContain('Created')
  expect(asked).toEqual([])

  writeFileSync(join(k.cwd, '../outside.gif'), GIF)
  await write('a.docx', { markdown: '![](../outside.gif)' })
  expect(asked).toMatchObject([{ cause: 'outside-workspace' }])
  expect(['docx', 'pptx', 'xlsx'].filter((format) => existsSync(join(k.cwd, `a.${format}`)))).toEqual([])
})

test('an argument that the format has no use for fails the write', async () => {
  const { k, write } = await writer({ 't.docx': docxOf(['a']) })
  const sheets = [{ name: 'a', rows: [[1]] }]
  expect(await write('a.docx', { markdown: 'a', sheets })).toContain('no use for "sheets"')
  expect(await write('a.xlsx', { markdown: 'a', sheets })).toContain('no use for "markdown"')
  expect(await write('a.xlsx', { sheets: [{ ...sheets[0], merges: ['A1:B1'] }] })).toContain('merges')
  expect(await write('a.docx', { markdown: 'a', footer: 'b' })).toContain('"footer"')
  expect(await write('a.docx', { markdown: 'a', theme: 'red', template: 't.docx' })).toContain('Leave "theme" out')
  expect(await write('a.pptx', { markdown: 'a', template: 't.docx' })).toContain('must be a .pptx or .potx')
  expect(await write('a.docx', { markdown: '![](no.png)' })).toContain('there is no picture no.png')
  expect(['docx', 'pptx', 'xlsx'].filter((format) => existsSync(join(k.cwd, `a.${format}`)))).toEqual([])
})

test("a sheet's chart and picture are read back", async () => {
  const { call, write } = await writer({ 'a.gif': GIF })
  const charts = [{ type: 'bar', title: '收入', unit: '万元', labels: false, range: 'A1:B2', at: 'D2' }]
  const pictures = [{ path: 'a.gif', at: 'D20', description: '仓库' }]
  await write('a.xlsx', {
    sheets: [
      {
        name: 'S',
        rows: [
          ['地区', '本周'],
          ['华东', 362],
        ],
        charts,
        pictures,
      },
    ],
    theme: 'green',
  })
  expect(await call('read', { file_path: 'a.xlsx' })).toMatch(
    /D20\t!\[仓库\][^]*bar chart: 收入; value axis: 万元[^]*华东 \| 362/,
  )
})

test.skipIf(!onPath('soffice'))(
  'a PDF is made of a document or of slides, and its contents name the right pages',
  async () => {
    const { call, write } = await writer({})
    const markdown = `# 周报\n[TOC]\n## 摘要\n收入\n\n<!-- pagebreak -->\n## 收入\n${CHART}`
    expect(await write('a.pdf', { markdown })).toBe('Created a.pdf.')
    const text = await call('read', { file_path: 'a.pdf' })
    expect(text).toMatch(/摘要[. ]+1\n[^]*收入[. ]+2\n[^]*362\.0/)
    expect(text).not.toContain('QZX')
    await write('b.pdf', { markdown: `# 周报\n## 收入\n${CHART}`, slides: true })
    expect(await call('read', { file_path: 'b.pdf', part: 'page 2' })).toContain('362.0')
  },
  90_000,
)
