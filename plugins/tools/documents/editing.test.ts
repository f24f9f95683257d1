import { execFile } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { strFromU8, unzipSync } from 'fflate'
import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { docxOf } from '#test/documents.ts'
import { startKernel } from '#test/kernel.ts'
import { onPath } from '../../../e2e/launch/machine.ts'

const run = (text, look = '') => `<w:r><w:rPr>${look}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`
const THEIRS = docxOf([
  '# 进展',
  {
    xml: `<w:p><w:pPr><w:jc w:val="both"/></w:pPr>${run('收入 12,')}${run('043', '<w:b/>')}${run(' 万元，符合预期')}</w:p>`,
  },
  { xml: `<w:p><w:ins w:id="7" w:author="李">${run('待审的 old 文字')}</w:ins></w:p>` },
  '过时的一段',
  [
    ['区域', '金额'],
    ['华东', '1'],
    ['华北', '2'],
  ],
  '结尾',
])
const CHANGES = {
  replace: [
    { old: '12,043', new: '12,034' },
    { old: 'old', new: 'new <&>' },
  ],
  insert: [
    { after: '进展', text: '第一句\n第二句' },
    { before: '结尾', text: '风险', like: '进展' },
    { after: '华北 | 2', cells: ['华南', '3'] },
  ],
  remove: [{ paragraph: '过时' }, { row: '华东' }],
}
const CHANGED = [
  '进展',
  '第一句',
  '第二句',
  '收入 12,034 万元，符合预期',
  '待审的 new <&> 文字',
  '区域 | 金额',
  '华北 | 2',
  '华南 | 3',
  '风险',
  '结尾',
]

async function editor(files) {
  const k = await startKernel({ files, settings: { mode: 'auto' } })
  const agent = await k.agent()
  const call = async (name, file_path, args) => textOf((await k.call(agent, name, { file_path, ...args })).content)
  for (const path of Object.keys(files)) await call('read', path)
  async function passages(path) {
    const { workspace } = agent
    return (await k.ctx.documents.read(workspace, await workspace.fs.resolve(path, { cwd: k.cwd }))).passages
  }
  const bytes = (path) => readFileSync(join(k.cwd, path))
  return { k, call, passages, bytes, part: (path, name) => strFromU8(unzipSync(bytes(path))[name]) }
}

test.each([false, true])('paragraphs and rows are added and removed (tracked: %s)', async (track) => {
  const { call, passages, part } = await editor({ 'a.docx': THEIRS })
  expect(await call('edit_document', 'a.docx', { ...CHANGES, track })).toMatch(/^Changed/)
  const now = await passages('a.docx')
  expect(now.map(({ text }) => text)).toEqual(CHANGED)
  expect(now.filter(({ level }) => level).map(({ text }) => text)).toEqual(['进展', '风险'])
  const xml = part('a.docx', 'word/document.xml')
  expect(xml.match(/<w:jc w:val="both"\/>/g)).toHaveLength(3)
  expect(xml.includes('w:author="Bridle"')).toBe(track)
  const ids = xml.match(/w:id="\d+"/g)
  expect(new Set(ids).size).toBe(ids.length)
})

test.skipIf(!onPath('soffice'))(
  'LibreOffice sees each tracked change as Bridle’s, with the old text kept',
  async () => {
    const { k, call } = await editor({ 'a.docx': THEIRS })
    await call('edit_document', 'a.docx', { ...CHANGES, track: true })
    const profile = `-env:UserInstallation=${pathToFileURL(join(k.cwd, 'profile'))}`
    await promisify(execFile)('soffice', [profile, '--headless', '--convert-to', 'fodt', 'a.docx'], { cwd: k.cwd })
    const flat = readFileSync(join(k.cwd, 'a.fodt'), 'utf8')
    const deleted = [...flat.matchAll(/<text:deletion>(.*?)<\/text:deletion>/gs)].map(([, each]) => each)
    expect(deleted.every((each) => each.includes('Bridle'))).toBe(true)
    expect(flat.replaceAll(/<[^>]+>/g, '')).toMatch(/^(?=.*043)(?=.*过时的一段)(?=.*华东)(?=.*华南)/s)
    expect(deleted.length).toBeGreaterThanOrEqual(3)
  },
  90_000,
)

test('a deck’s text, notes, bullets and rows are changed, slide by slide, and its chart stays', async () => {
  const { call, passages, bytes } = await editor({})
  const chart = '```chart\ntype: column\ntitle: 收入\n| 区域 | 本周 |\n|---|---|\n| 华东 | 1 |\n```'
  const markdown = `## 进展\n- 甲 **120** 件\n- 乙\n\nNotes: 说 120\n\n## 表\n| 区域 | 金额 |\n|---|---|\n| 华东 | 120 |\n| 华北 | 2 |\n\n## 图\n${chart}`
  await call('write_document', 'a.pptx', { markdown })
  const before = unzipSync(bytes('a.pptx'))
  expect(await call('edit_document', 'a.pptx', { replace: [{ old: '120', new: '135' }] })).toContain('occurs 3 times')
  await call('edit_document', 'a.pptx', {
    slide: 1,
    replace: [{ old: '120', new: '135', all: true }],
    insert: [{ after: '乙', text: '丙' }],
    remove: [{ paragraph: '乙' }],
  })
  await call('edit_document', 'a.pptx', {
    slide: 2,
    insert: [{ before: '华东', cells: ['华南', '3'] }],
    remove: [{ row: '华北' }],
  })
  const texts = (await passages('a.pptx')).filter(({ place }) => place !== 'slide 3').map(({ text }) => text)
  expect(texts).toEqual(['进展', '甲 135 件', '丙', '说 135', '表', '区域 | 金额', '华南 | 3', '华东 | 120'])
  const after = unzipSync(bytes('a.pptx'))
  const changed = Object.keys(before).filter((name) => strFromU8(before[name]) !== strFromU8(after[name]))
  expect(changed.map((name) => name.split('/')[1]).toSorted()).toEqual(['notesSlides', 'slides', 'slides'])
  const rows = Array.from({ length: 14 }, (_, index) => ({ after: '华南', cells: [`行${index}`, '1'] }))
  expect(await call('edit_document', 'a.pptx', { insert: rows })).toContain('runs past the bottom')
})

test('a heading takes its entry in the table of contents along', async () => {
  const { call, part } = await editor({})
  await call('write_document', 'a.docx', { markdown: '# 周报\n\n[TOC]\n\n## 旧标题\n正文' })
  expect(await call('edit_document', 'a.docx', { replace: [{ old: '旧标题', new: '新标题' }] })).toMatch(/^Changed/)
  expect(part('a.docx', 'word/document.xml').match(/[新旧]标题/g)).toEqual(['新标题', '新标题'])
}, 60_000)

test('what would lose more than was named, or cannot be done, changes nothing', async () => {
  const cell = (text, merge) => `<w:tc><w:tcPr>${merge}</w:tcPr><w:p>${run(text)}</w:p></w:tc>`
  const original = docxOf([
    { xml: `<w:p>${run('有注')}<w:r><w:fldChar w:fldCharType="begin"/></w:r></w:p>` },
    {
      xml: `<w:tbl><w:tr>${cell('组', '<w:vMerge w:val="restart"/>')}${cell('上', '')}</w:tr><w:tr>${cell('', '<w:vMerge/>')}${cell('下', '')}</w:tr></w:tbl>`,
    },
    '重复',
    '重复',
  ])
  const { call, bytes } = await editor({ 'a.docx': original })
  for (const [args, message] of [
    [{ remove: [{ paragraph: '重复' }] }, 'occurs 2 times'],
    [{ remove: [{ paragraph: '有注' }] }, 'also holds'],
    [{ remove: [{ row: '上' }] }, 'merged'],
    [{ insert: [{ after: '上', cells: ['a', 'b'] }] }, 'merged'],
    [{ insert: [{ after: '下', cells: ['a'] }] }, 'has 2 cells'],
    [{ insert: [{ text: 'a' }] }, 'either "after" or "before"'],
    [{ replace: [{ old: '上', new: '左' }], remove: [{ row: '有注' }] }, 'no table row'],
    [{ replace: [{ old: '上', new: '左' }], slide: 1 }, '"slide" cannot be used'],
  ])
    expect(await call('edit_document', 'a.docx', args)).toContain(message)
  expect(bytes('a.docx')).toEqual(original)
})
