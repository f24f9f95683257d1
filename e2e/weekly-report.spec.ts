import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import iconv from 'iconv-lite'
import { expect, test } from './support/app.ts'
import { docxOf, pdfOf, xlsxOf } from './support/documents.ts'
import { calling } from './support/script.ts'
import { approval, expectAccessible, send, shoot } from './support/window.ts'

// Wednesday has no notes.
const NOTES = {
  'notes/周一.md': '# 12月21日\n\n关闭了 12 个工单。客户说：“导出快了很多”。\n',
  'notes/tuesday.docx': docxOf(['# Tuesday', 'We closed 9 tickets.']),
  'notes/周四.xlsx': xlsxOf({
    销售: [
      ['区域', '金额'],
      ['华东', 12_034],
      ['华北', 8000],
    ],
  }),
  'notes/friday.pdf': pdfOf(['Survey', '客户满意度 87.4%']),
  'notes/费用.csv': iconv.encode('项目,金额\r\n服务器租用费用,3200\r\n', 'gbk'),
}

// The script plants a wrong number: 12,043 for 12,034.
const REPORT = `# 第52周周报

## 本周进展

周一关闭 12 个工单，周二关闭 9 个，共 21 个。客户说：“导出快了很多”。满意度为 87.4%，服务器费用 3,200 元，预计下周增长 15%。

## 销售

| 区域 | 金额 |
|---|---|
| 华东 | 12,043 |
| 华北 | 8,000 |
| 合计 | 20,034 |

## 缺失

周三没有记录。`

const DELIVERY = (east) =>
  calling('deliver', {
    files: [{ path: '周报.docx', sections: ['本周进展', '销售', '缺失'] }],
    citations: [
      ['关闭 12 个', 'notes/周一.md', 'line 3'],
      ['“导出快了很多”', 'notes/周一.md', 'line 3'],
      ['关闭 9 个', 'notes/tuesday.docx', 'paragraph 2'],
      ['满意度为 87.4%', 'notes/friday.pdf', 'page 2'],
      ['费用 3,200 元', 'notes/费用.csv', 'line 2'],
      [`华东 ${east}`, 'notes/周四.xlsx', '销售!B2'],
      ['华北 8,000', 'notes/周四.xlsx', '销售!B3'],
    ].map(([text, source, place]) => ({ text, source, place })),
    totals: [{ text: '共 21 个', of: [12, 9] }],
    gaps: ['周三（12月23日）没有记录'],
  })

test('a weekly report is written from mixed notes, its wrong number is caught, and its gap is reported', async ({
  launch,
}) => {
  const app = await launch({ files: NOTES })
  const { page, model, cwd } = app
  model.script(
    calling('skill', { name: 'weekly-report' }),
    { calls: Object.keys(NOTES).map((file_path) => ({ name: 'read', args: { file_path } })) },
    calling('write', { file_path: 'notes/周三.md', content: 'Made up' }),
    calling('write_document', { file_path: '周报.docx', markdown: REPORT }),
    DELIVERY('12,043'),
    calling('edit_document', { file_path: '周报.docx', replace: [{ old: '12,043', new: '12,034' }] }),
    DELIVERY('12,034'),
    '周报已写好，缺少周三的记录。',
  )
  await page.getByRole('button', { name: 'Attach' }).click()
  await page.getByRole('menuitem', { name: 'Leave originals alone' }).click()
  await page.getByRole('checkbox', { name: 'notes/' }).click()
  await page.getByRole('button', { name: 'Done' }).click()
  await send(page, '把本周的项目笔记整理成周报')
  await expect(approval(page)).toContainText('周三没有记录')
  await approval(page).getByRole('button', { name: 'Allow for this session' }).click()
  await expect(page.getByText('周报已写好')).toBeVisible({ timeout: 45_000 })

  for (const words of ['关闭了 12 个工单', 'We closed 9', '12034', '客户满意度 87.4%', '服务器租用费用'])
    expect(model.requests[2].raw).toContain(words)
  expect(model.requests[5].body.messages.at(-1).content).toMatch(
    /^Not delivered[^]*12,043 is not at that place, which has 12034[^]*12,043 \+ 8,000 is 20043/,
  )
  await expect(page.getByRole('button', { name: /^Deliver Sent back/ })).toBeVisible()

  const card = page.getByRole('region', { name: 'Delivery' })
  await expect(card).toContainText(
    '3 sections present · 6 figures found at their sources · 1 quotation found · 2 totals recomputed',
  )
  await expect(card).toContainText(/1 figure has no source, and was not checked15%/)
  await expect(card).toContainText('周三（12月23日）没有记录')
  await card.getByRole('button', { name: 'Open', exact: true }).click()
  await expect(page.getByRole('cell', { name: '12,034' })).toBeVisible()
  await shoot(app, 'weekly-report')
  await expectAccessible(page)
  for (const [path, bytes] of Object.entries(NOTES)) expect(readFileSync(join(cwd, path))).toEqual(Buffer.from(bytes))
  expect(model.requests[3].body.messages.at(-1).content).toContain('read-only for this session')
})
