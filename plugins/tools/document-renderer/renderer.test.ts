import { once } from 'node:events'
import { readdirSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { deflateSync } from 'node:zlib'
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate'
import { describe, expect, onTestFinished, test } from 'vitest'
import { docxOf, pdfOf, relations, xlsxOf, zipOf } from '#test/documents.ts'
import { startKernel } from '#test/kernel.ts'
import { startSshServer } from '#test/ssh.ts'
import { findBrowser, hasBubblewrap, hasSsh, onPath } from '../../../e2e/launch/machine.ts'
import { featuresOf } from './features.ts'

const configured = (config) => ({ id: 'document-renderer', config })
const BUILT_IN = configured({ useLibreOffice: false })
const NO_BROWSER = { id: 'chromium', disabled: true }
const CHART = '```chart\ntype: column\ntitle: 长期收入\n| 地区 | 收入 |\n| 西北 | 1287 |\n| 华南 | 960 |\n```'

const fileOf = (path, bytes) => ({ path, format: path.split('.').at(-1), bytes: Buffer.from(bytes) })
const textOf = ({ content }) => content.map((block) => block.text ?? `<${block.attachment.name}>`).join('\n')

async function start(options) {
  const k = await startKernel({ settings: { mode: 'full' }, ...options })
  const agent = await k.agent()
  const { fs } = agent.workspace
  const targetAt = (path) => fs.resolve(path, { cwd: k.cwd })
  return {
    k,
    renderer: k.ctx.documentRenderer,
    view: async (file_path, part) => textOf(await k.call(agent, 'view_document', { file_path, part })),
    async write(file_path, content) {
      expect(await k.call(agent, 'write_document', { file_path, ...content })).toMatchObject({ isError: false })
      return fileOf(file_path, await fs.readBytes(await targetAt(file_path)))
    },
    /** By page, and with no spaces. */
    async textIn({ bytes }) {
      writeFileSync(join(k.cwd, 'printed.pdf'), bytes)
      const { passages } = await k.ctx.documents.read(agent.workspace, await targetAt('printed.pdf'))
      const pages = Map.groupBy(passages, ({ place }) => place)
      return [...pages.values()].map((page) => page.map(({ text }) => text.replaceAll(/\s/g, '')).join(''))
    },
    async grid(path) {
      const values = k.client().watch('documents.preview', { cwd: k.cwd, path })
      await expect.poll(() => values, { timeout: 30_000 }).toHaveLength(1)
      const parts = unzipSync(Buffer.from(values[0].base64, 'base64'))
      return { gaps: values[0].gaps, sheet: strFromU8(parts['xl/worksheets/sheet1.xml']), parts }
    },
  }
}

function edited({ bytes, ...file }, part, change) {
  const parts = unzipSync(bytes)
  return { ...file, bytes: zipSync({ ...parts, [part]: strToU8(change(strFromU8(parts[part]))) }) }
}

function odsLinkingTo(pictures) {
  const type = 'application/vnd.oasis.opendocument.spreadsheet'
  const space = (name) =>
    `xmlns:${name}="urn:oasis:names:tc:opendocument:xmlns:${{ draw: 'drawing', svg: 'svg-compatible' }[name] ?? name}:1.0"`
  const frames = pictures.map(
    (href) => `<draw:frame svg:width="5cm" svg:height="2cm"><draw:image xlink:href="${href}"/></draw:frame>`,
  )
  const parts = {
    mimetype: type,
    'META-INF/manifest.xml': `<manifest:manifest ${space('manifest')}><manifest:file-entry manifest:full-path="/" manifest:media-type="${type}"/><manifest:file-entry manifest:full-path="content.xml" manifest:media-type="text/xml"/></manifest:manifest>`,
    'content.xml': `<office:document-content ${['office', 'table', 'text', 'draw', 'svg'].map(space).join(' ')} xmlns:xlink="http://www.w3.org/1999/xlink"><office:body><office:spreadsheet><table:table><table:shapes>${frames.join('')}</table:shapes><table:table-row><table:table-cell><text:p>Report</text:p></table:table-cell></table:table-row></table:table></office:spreadsheet></office:body></office:document-content>`,
  }
  return zipOf(parts)
}

describe('a PDF', () => {
  const content = (source) => deflateSync(Buffer.from(source, 'latin1'))
  const picture = (filter, data) => content(`595 0 0 842 0 0 cm BI /W 8 /H 2 /BPC 1 /CS /G ${filter} ID ${data} EI`)

  test('is drawn with no browser, with a font that it only names and a scan that is compressed', async () => {
    const { renderer } = await start({ patch: [BUILT_IN, NO_BROWSER] })
    const fax = picture('/F [/AHx /CCF] /DP [null <</K -1 /Columns 8>>]', '36F0>')
    const file = fileOf('a.pdf', pdfOf(['收入', '支出', '', fax, picture('/F /AHx', 'F0F0>')]))
    const { count, pages, gaps } = await renderer.draw(file, [1, 2, 3, 4, 5, 9])
    const [first, second, blank, scanned, plain] = pages.map(({ png }) => Buffer.from(png).toString('base64'))
    expect([count, pages.length]).toEqual([5, 5])
    // A machine with no Chinese font says so.
    expect(new Set([first, second, blank]).size).toBe(gaps.length > 0 ? 1 : 3)
    expect(scanned).toBe(plain)
    expect(plain).not.toBe(blank)
  })

  test('is looked at a few pages at a time, and a wrong part or file is explained', async () => {
    const files = { 'a.pdf': pdfOf([...'12345678']), 'cut.pdf': '%PDF-1.4', 'a.txt': 'a' }
    const { view } = await start({ files })
    expect(await view('a.pdf')).toMatch(
      /^a.pdf: page 1, 2, 3, 4, 5, 6 of 8.\n\[Go on with part "page 7-8".]\n<a.pdf, page 1>/,
    )
    expect(await view('a.pdf', 'pages 2, 8-')).toBe('a.pdf: page 2, 8 of 8.\n<a.pdf, page 2>\n<a.pdf, page 8>')
    expect(await view('a.pdf', 'page 9')).toContain('Its last is number 8.')
    expect(await view('a.pdf', 'the end')).toContain('Ask for pages or slides by number')
    expect(await view('cut.pdf')).toContain('cut.pdf is damaged')
    expect(await view('a.txt')).toContain('a.txt is not a PDF')
  })

  test('is not shown where reading it is denied, and a model that cannot see is told so', async () => {
    const { k, view } = await start({
      files: { 'a.pdf': pdfOf(['a']), 'secret/b.pdf': pdfOf(['b']) },
      models: [{ input: ['text'] }],
      policy: 'deny:\n  - read: "**/secret/**"\n',
    })
    expect(await view('secret/b.pdf')).toMatch(/policy/)
    k.model.script({ calls: [{ name: 'view_document', args: { file_path: 'a.pdf' } }] }, 'Done.')
    await k.turn(await k.agent(), 'Look')
    expect(JSON.stringify(k.model.requests.at(-1))).toContain('a.pdf, page 1: left out, as this model reads only text')
  })
})

test('with nothing to lay it out, or with bad bytes, a file gets its remedy', async () => {
  const { renderer } = await start({ patch: [BUILT_IN, NO_BROWSER] })
  const toPdf = (path, bytes) => renderer.toPdf(fileOf(path, bytes))
  const locked = Buffer.concat([Buffer.from('D0CF11E0', 'hex'), Buffer.from('EncryptedPackage', 'utf16le')])
  const many = zipSync(
    Object.fromEntries(Array.from({ length: 10_001 }, (_, name) => [`p${name}`, new Uint8Array()])),
    { level: 0 },
  )
  await expect(toPdf('a.docx', docxOf(['a']))).rejects.toThrow('install LibreOffice, or Chrome, Edge or Chromium')
  await expect(toPdf('a.docx', 'plain')).rejects.toMatchObject({ code: 'DOCUMENT_DAMAGED' })
  await expect(toPdf('a.docx', locked)).rejects.toMatchObject({ code: 'DOCUMENT_ENCRYPTED' })
  await expect(toPdf('a.docx', many)).rejects.toMatchObject({ code: 'DOCUMENT_TOO_LARGE' })
})

test.each([
  [String.raw`x^2 + \sin y`, ['equations']],
  [String.raw`\mathbf{v}`, ['equations', 'styledEquations']],
  [String.raw`\mathbb{R}`, ['equations', 'styledEquations']],
  [String.raw`\boxed{x}`, ['equations', 'styledEquations']],
])('what LibreOffice would drop from %s is noticed', async (equation, features) => {
  const { write } = await start()
  expect(featuresOf((await write('a.docx', { markdown: `$${equation}$` })).bytes)).toEqual(features)
})

test('a linked picture is cut out of the copy that is drawn, and a hyperlink stays', async () => {
  const links = relations([
    ['image', 'file:///a.png" TargetMode="External'],
    ['hyperlink', 'https://a.example" TargetMode="External'],
  ])
  const path = 'xl/worksheets/_rels/sheet1.xml.rels'
  const { grid } = await start({ files: { 'a.xlsx': xlsxOf({ S: [[1]] }, { parts: { [path]: links } }) } })
  const { gaps, parts } = await grid('a.xlsx')
  expect(strFromU8(parts[path]).match(/(?<=Target=")[^"]+/g)).toEqual(['https://a.example'])
  expect(gaps).toEqual(['Pictures and objects that the file only links to are left out.'])
})

test('the grid gets the start of a long sheet, and values for formulas that have none', async () => {
  const long = xlsxOf({ 明细: Array.from({ length: 20_005 }, (_, row) => [row]) }, { merged: ['B1:C1'] })
  const parts = Object.entries(unzipSync(xlsxOf({ S: [[21, { formula: 'A1*2' }, { formula: '"共"&A1' }]] })))
  const odd = zipSync(Object.fromEntries(parts.map(([path, part]) => [path.replaceAll('/', '\\'), part])))
  const { grid } = await start({ files: { 'long.xlsx': long, 'odd.xlsx': odd } })
  expect(await grid('long.xlsx')).toMatchObject({
    gaps: ['The sheet 明细 is shown up to row 20000 of 20005.'],
    sheet: expect.stringMatching(/<v>19999<\/v><\/c><\/row><\/sheetData><mergeCells>/),
  })
  expect(await grid('odd.xlsx')).toMatchObject({ gaps: [], sheet: expect.stringMatching(/<v>42<.*<v>&#20849;21</) })
})

describe.for([
  { way: 'LibreOffice', patch: [NO_BROWSER], isThere: onPath('soffice') },
  { way: 'the browser', patch: [BUILT_IN], isThere: findBrowser() },
])('$way', { timeout: 90_000 }, ({ patch, isThere }) => {
  test.skipIf(!isThere)('prints pages and slides with their charts as text, hidden slides too', async () => {
    const { renderer, write, textIn } = await start({ patch })
    const report = await write('a.docx', { markdown: `# 周报\n\n${CHART}` })
    const printed = await renderer.toPdf(report)
    expect(printed.gaps).toEqual([])
    expect(await textIn(printed)).toEqual([expect.stringMatching(/^(?=.*周报)(?=.*长期收入)(?=.*西北)(?=.*1,287)/)])
    expect((await renderer.toPdf({ ...report, path: 'copy.docx' })).bytes).toBe(printed.bytes)

    const deck = await write('a.pptx', { markdown: `# 周报\n\n## 进展\n\n${CHART}` })
    const hidden = edited(deck, 'ppt/slides/slide1.xml', (xml) => xml.replace('<p:sld ', '<p:sld show="0" '))
    expect(await textIn(await renderer.toPdf(hidden))).toEqual([
      expect.stringContaining('周报'),
      expect.stringContaining('1,287'),
    ])
  })

  test.skipIf(!isThere)('is ended by Stop and by the time limit', async () => {
    const { renderer } = await start({ patch: [...patch, configured({ ...patch[0].config, maxSeconds: 1 })] })
    const file = fileOf('long.docx', docxOf(Array.from({ length: 60_000 }, (_, number) => `第 ${number} 段`)))
    const stop = new AbortController()
    const [limited, stopped] = [renderer.toPdf(file), renderer.toPdf(file, stop.signal)]
    stop.abort(new Error('Stopped'))
    await expect(stopped).rejects.toThrow('Stopped')
    await expect(limited).rejects.toThrow('long.docx takes more than 1 s to lay out')
  })
})

test.skipIf(!findBrowser())('a picture that cannot be decoded costs only itself', { timeout: 60_000 }, async () => {
  const gif = Buffer.from('R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7', 'base64')
  const { write, renderer, textIn } = await start({ patch: [BUILT_IN], files: { 'logo.gif': gif } })
  const file = await write('a.docx', { markdown: 'Still here\n\n![](logo.gif)' })
  const printed = await renderer.toPdf(edited(file, 'word/media/picture1.gif', () => '%PDF-1.3'))
  expect(printed.gaps).toEqual([expect.stringContaining('A picture is left out')])
  expect(await textIn(printed)).toEqual([expect.stringContaining('Stillhere')])
})

test.skipIf(!findBrowser())('a sheet is looked at by its name', { timeout: 60_000 }, async () => {
  const long = Array.from({ length: 70 }, (_, row) => [row])
  const { view } = await start({
    files: { 'a.xlsx': xlsxOf({ 明细: long, 旧: [['x']], 汇总: [['y']] }, { hidden: ['旧'] }) },
  })
  expect(await view('a.xlsx', '汇总')).toBe(
    'a.xlsx: page 3 of 3.\nSheets: 明细 (from page 1), 汇总 (from page 3).\n<a.xlsx, page 3>',
  )
})

describe.skipIf(!onPath('soffice'))('LibreOffice', { timeout: 90_000 }, () => {
  test.for([
    { where: 'in the sandbox', patch: [], canRun: hasBubblewrap() },
    { where: 'without a sandbox', patch: [{ id: 'sandbox', disabled: true }], canRun: true },
  ])('loads nothing that a file links to, $where', async ({ patch, canRun }, { skip }) => {
    skip(!canRun)
    const requests = []
    const server = createServer((request, response) => (requests.push(request.url), response.end()))
    await once(server.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => void server.close())
    const svg = '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="50"><text y="20">Private</text></svg>'
    const { k, renderer, textIn } = await start({ patch, files: { 'private.svg': svg } })
    const address = `http://127.0.0.1:${server.address().port}`
    const sources = [`${address}/a.png`, pathToFileURL(join(k.cwd, 'private.svg'))]
    const html = `<html><head><link rel="stylesheet" href="${address}/a.css"></head><body>Report${sources.map((source) => `<img src="${source}">`).join('')}`
    const page = await renderer.toPdf(fileOf('a.doc', html)).then(textIn, ({ code }) => code)
    expect(page).toEqual(patch.length > 0 ? 'NO_RENDERER' : ['Report'])
    const printed = await renderer.toPdf(fileOf('a.ods', odsLinkingTo(sources)))
    expect(await textIn(printed)).toEqual([expect.stringMatching(/^(?!.*Private).*Report/)])
    expect(printed.gaps).toEqual(['Pictures and objects that the file only links to are left out.'])
    expect(requests).toEqual([])
    await k.stop()
    expect(readdirSync(join(k.home, 'tmp')).filter((name) => name.startsWith('libreoffice'))).toEqual([])
  })

  test.skipIf(!hasSsh())('draws a file of a workspace over SSH', async () => {
    const server = await startSshServer()
    onTestFinished(server.close)
    const { k } = await start({
      files: { 'a.docx': docxOf(['远程']) },
      env: { BRIDLE_SSH_CONFIG: server.config },
      patch: [NO_BROWSER],
    })
    const agent = await k.ctx.agents.create({ cwd: `ssh://box${k.cwd}` })
    expect(textOf(await k.call(agent, 'view_document', { file_path: 'a.docx' }))).toBe(
      'a.docx: page 1 of 1.\n<a.docx, page 1>',
    )
  })
})
