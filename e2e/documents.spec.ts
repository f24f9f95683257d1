import { expect, test } from './support/app.ts'
import { docxOf, pdfOf, xlsxOf } from './support/documents.ts'
import { calling } from './support/script.ts'
import { expectAccessible, openFile, send, shoot } from './support/window.ts'

test('Office files that the agent writes and edits have previews', async ({ launch }) => {
  const app = await launch({
    files: {
      'a.pdf': pdfOf(['收入增长']),
      'b.xlsx': xlsxOf({
        销售: [
          ['地区', '收入'],
          ['华东', 1280],
        ],
        备注: [['待核对']],
      }),
      'cut.docx': docxOf(['a']).subarray(0, 200),
    },
    settings: { mode: 'full' },
  })
  const { page, model } = app
  const markdown = '## 本周进展\n\n- 接口联调\n\n| 地区 | 收入 |\n|---|---|\n| 华东 | 1,280 |\n\nNotes: 先讲结论'
  model.script(
    calling('read', { file_path: 'a.pdf' }),
    calling('read', { file_path: 'b.xlsx' }),
    calling('edit_document', { file_path: 'b.xlsx', cells: { B3: { formula: 'B2*2' } } }),
    calling('write_document', { file_path: 'c.docx', markdown }),
    calling('write_document', { file_path: 'd.pptx', markdown }),
    'All written',
  )
  await send(page, 'Write the report')
  await expect(page.getByText('All written').first()).toBeVisible({ timeout: 15_000 })
  expect(JSON.stringify(model.requests)).toContain('收入增长')
  await expect(page.getByRole('button', { name: /Edit document.*b.xlsx/ })).toBeVisible()

  await openFile(page, 'c.docx')
  await expect(page.getByRole('article', { name: 'c.docx' }).getByRole('heading')).toHaveText('本周进展')
  await openFile(page, 'd.pptx')
  await expect(page.getByRole('article', { name: 'd.pptx' })).toContainText('Speaker notes 先讲结论')
  await shoot(app, 'documents-pptx')
  await openFile(page, 'b.xlsx')
  await expect(page.getByRole('cell', { name: '2560' })).toBeVisible()
  await shoot(app, 'documents-xlsx')
  await expectAccessible(page)
  await page.getByRole('combobox', { name: 'Sheet' }).click()
  await page.getByRole('option', { name: '备注' }).click()
  await expect(page.getByRole('cell', { name: '待核对' })).toBeVisible()
  await openFile(page, 'cut.docx')
  await expect(page.getByRole('tabpanel', { name: 'cut.docx' }).getByRole('alert')).toContainText('cut.docx is damaged')
})
