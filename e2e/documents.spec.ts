import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './support/app.ts'
import { docxOf, pdfOf, xlsxOf } from './support/documents.ts'
import { calling } from './support/script.ts'
import { composer, expectAccessible, inspectThemes, openFile, send, shoot } from './support/window.ts'

const BUILT_IN = { id: 'document-renderer', config: { useLibreOffice: false } }
const PAGE_BREAK = { xml: '<w:p><w:r><w:br w:type="page"/></w:r></w:p>' }
const CHART = '```chart\ntype: column\ntitle: 各区收入\n| 地区 | 收入 |\n| 华东 | 1280 |\n| 华南 | 960 |\n```'

const A4 = { xml: '<w:sectPr><w:pgSz w:w="11906" w:h="16838"/></w:sectPr>' }
const chapters = (word) => docxOf([...[1, 2, 3, 4, 5].flatMap((n) => [PAGE_BREAK, `${word} ${n}`]).slice(1), A4])

test('the agent looks at the slides that it wrote, and the user at the same in a preview', async ({ launch }) => {
  const app = await launch({
    files: { 'a.pdf': pdfOf(['收入增长']), 'cut.docx': docxOf(['a']).subarray(0, 200) },
    settings: { mode: 'full' },
    models: [{ input: ['text', 'image'] }],
    patch: [BUILT_IN],
  })
  const { page, model } = app
  model.script(
    calling('read', { file_path: 'a.pdf' }),
    calling('write_document', {
      file_path: 'd.pptx',
      markdown: `# 周报\n\n## 本周进展\n\n华东领先\n\n${CHART}\n\nNotes: 先讲结论`,
    }),
    calling('view_document', { file_path: 'd.pptx' }),
    'All written',
  )
  await send(page, 'Write the report')
  await expect(page.getByText('All written').first()).toBeVisible({ timeout: 45_000 })
  expect(JSON.stringify(model.requests)).toContain('收入增长')
  expect(JSON.stringify(model.requests.at(-1))).toContain('d.pptx: slide 1, 2 of 2.')
  await expect(page.getByRole('img', { name: 'd.pptx, slide 2' })).toBeVisible()

  await openFile(page, 'd.pptx')
  const slide = page.getByRole('figure', { name: 'Slide 2 of 2' })
  await expect(slide).toContainText('各区收入')
  await expect(page.getByRole('document', { name: 'd.pptx' })).toContainText('Speaker notes 先讲结论')
  await slide.getByText('本周进展').click({ clickCount: 3 })
  expect(await page.evaluate(() => String(getSelection()))).toContain('本周进展')
  await inspectThemes(app, 'documents-pptx')
  await openFile(page, 'cut.docx')
  await expect(page.getByRole('tabpanel', { name: 'cut.docx' }).getByRole('alert')).toContainText('cut.docx is damaged')
})

test('previews follow their files, and keep their places over a restart', async ({ launch }) => {
  const workbook = (revenue) =>
    xlsxOf({ 备注: [['待核对']], 销售: [[{ value: revenue, style: 'thousands' }], [{ formula: 'A1*2' }]] })
  const app = await launch({ files: { 'b.xlsx': workbook(1280), 'c.docx': chapters('Draft') }, patch: [BUILT_IN] })
  let { page } = app
  async function expectCell(row, text) {
    await expect(async () => {
      await page.getByRole('region', { name: /Cells of b.xlsx/ }).click({ position: { x: 70, y: 12 + 20 * row } })
      await expect(page.getByRole('status', { name: 'Selected cell' })).toHaveText(text, { timeout: 500 })
    }).toPass()
  }

  await expect(composer(page)).toBeVisible()
  await openFile(page, 'b.xlsx')
  await expectCell(1, 'A1 待核对')
  await page.getByRole('radio', { name: '销售' }).click()
  await expectCell(1, 'A1 1,280.00')
  await expectCell(2, 'A2 2560 =A1*2')
  await shoot(app, 'documents-xlsx')
  await expectAccessible(page)
  writeFileSync(join(app.cwd, 'b.xlsx'), workbook(5))
  await expectCell(2, 'A2 10 =A1*2')
  await page.getByRole('tab', { name: 'b.xlsx' }).dblclick()

  await openFile(page, 'c.docx')
  await page.getByRole('figure', { name: 'Page 4 of 5' }).evaluate((figure) => figure.scrollIntoView())
  await expect(page.getByText('Draft 4')).toBeInViewport()
  writeFileSync(join(app.cwd, 'c.docx'), chapters('Final'))
  await expect(page.getByText('Final 4')).toBeInViewport()

  page = await app.restart()
  await expect(page.getByText('Final 4')).toBeInViewport()
  await openFile(page, 'b.xlsx')
  await expect(page.getByRole('radio', { name: '销售' })).toBeChecked()
  await openFile(page, 'c.docx')
  await expect(page.getByText('Final 4')).toBeInViewport()
})

test('with nothing to lay a file out, its text is shown with what to install @browser', async ({ launch }) => {
  const { page } = await launch({
    files: { 'c.docx': docxOf(['# 本周进展']) },
    patch: [BUILT_IN, { id: 'chromium', config: { program: '/nowhere/chrome' } }],
  })
  await expect(composer(page)).toBeVisible()
  await openFile(page, 'c.docx')
  await expect(page.getByRole('article', { name: 'c.docx' }).getByRole('heading')).toHaveText('本周进展')
  await expect(page.getByText('install LibreOffice, or Chrome, Edge or Chromium')).toBeVisible()
})
