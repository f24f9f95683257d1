import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { strFromU8, unzipSync } from 'fflate'
import iconv from 'iconv-lite'
import { expect, test } from './support/app.ts'
import { docxOf, pdfOf, xlsxOf } from './support/documents.ts'
import { calling } from './support/script.ts'
import { BRAND_COLOR, slidesTemplate, wordTemplate } from './support/templates.ts'
import { approval, expectAccessible, send, shoot } from './support/window.ts'

// Wednesday has no notes.
const NOTES = {
  'notes/周一.md': '# 12月21日\n\n关闭了 12 个工单。客户说：“导出快了很多”。\n',
  'notes/tuesday.docx': docxOf(['# Tuesday', 'We closed 9 tickets.']),
  'notes/周四.xlsx': xlsxOf({
    销售: [
      ['区域', '上周(万元)', '本周(万元)'],
      ['华东', 340.5, 362],
      ['华北', 230, 210.5],
      ['华南', 80, 98.2],
    ],
  }),
  'notes/friday.pdf': pdfOf(['Survey', '客户满意度 87.4%']),
  'notes/费用.csv': iconv.encode('项目,金额(元)\r\n服务器租用,3200\r\n差旅,1800\r\n市场推广,5000\r\n', 'gbk'),
}
const TEMPLATES = { '模板.docx': wordTemplate('示例公司 · 销售部'), '模板.pptx': slidesTemplate('示例公司 · 销售部') }

const chart = (...lines) => ['```chart', ...lines, '```'].join('\n')
const SALES = chart(
  'type: column',
  'title: 各区域销售额',
  'unit: 万元',
  '| 区域 | 上周 | 本周 |',
  '|---|---|---|',
  '| 华东 | 340.5 | 362.0 |',
  '| 华北 | 230.0 | 210.5 |',
  '| 华南 | 80.0 | 98.2 |',
)
const COSTS = chart(
  'type: doughnut',
  'title: 本周费用',
  'unit: 元',
  '| 项目 | 金额 |',
  '|---|---|',
  '| 市场推广 | 5,000 |',
  '| 服务器租用 | 3,200 |',
  '| 差旅 | 1,800 |',
)
const TABLE = `| 区域 | 上周(万元) | 本周(万元) | 环比 |
|---|--:|--:|--:|
| 华东 | 340.5 | 362.0 | +6.3% |
| 华北 | 230.0 | 210.5 | -8.5% |
| 华南 | 80.0 | 98.2 | +22.8% |
| **合计** | **650.5** | **670.7** | **+3.1%** |`

// The script plants a wrong unit: 元 for 万元.
const REPORT = `# 第52周周报
12月21日至25日

## 本周进展

销售额 670.7 万元，增长 3.1%，其中华东 362.0 元。周一关闭 12 个工单，周二关闭 9 个，共 21 个。客户说：“导出快了很多”。满意度为 87.4%，预计下周增长 15%。

## 销售

${TABLE}

${SALES}

## 缺失

周三没有记录。`

const DECK = `# 第52周周报
销售部 · 12月21日至25日

## 销售额增长，客户评价良好
- **670.7 万元** 本周销售额
- **21 个** 关闭的工单
- **87.4%** 客户满意度

## 华东领先，华北回落
${SALES}
- 华东仍是最大的市场
- 华南增长最快
- 华北需要查明原因

## 各区域明细
${TABLE}

## 市场推广占费用的一半
${COSTS}
- 推广是最大的一项
- 服务器租用次之

## 下周计划与风险
### 计划
- 走访华北的主要客户
- 继续跟进华南的新订单
### 风险
- 周三没有记录
- 华北可能继续下滑`

const DELIVERY = (east) =>
  calling('deliver', {
    files: [
      { path: '周报.docx', sections: ['本周进展', '销售', '缺失'], charts: 1 },
      { path: '周报.pptx', charts: 2 },
    ],
    citations: [
      ['关闭 12 个', 'notes/周一.md', 'line 3'],
      ['“导出快了很多”', 'notes/周一.md', 'line 3'],
      ['关闭 9 个', 'notes/tuesday.docx', 'paragraph 2'],
      ['87.4%', 'notes/friday.pdf', 'page 2'],
      [`其中华东 ${east}`, 'notes/周四.xlsx', '销售!C2'],
      ['区域 上周(万元) 本周(万元) 环比', 'notes/周四.xlsx', '销售!A1:C4'],
      ['本周费用', 'notes/费用.csv', 'line 1-4'],
    ].map(([text, source, place]) => ({ text, source, place })),
    totals: [
      { text: '21 个', of: [12, 9] },
      { text: '670.7 万元', of: [362, 210.5, 98.2] },
    ],
    derived: [{ text: '增长 3.1%', kind: 'growth', of: [670.7, 650.5] }],
    gaps: ['周三（12月23日）没有记录'],
  })

test('a report and a deck are written from notes and templates, a wrong unit is caught, and a gap is reported', async ({
  launch,
}) => {
  test.slow()
  const app = await launch({ files: { ...NOTES, ...TEMPLATES } })
  const { page, model, cwd } = app
  model.script(
    calling('skill', { name: 'weekly-report' }),
    { calls: Object.keys(NOTES).map((file_path) => ({ name: 'read', args: { file_path } })) },
    calling('write', { file_path: 'notes/周三.md', content: 'Made up' }),
    calling('write_document', { file_path: '周报.docx', markdown: REPORT, template: '模板.docx' }),
    calling('write_document', { file_path: '周报.pptx', markdown: DECK, template: '模板.pptx' }),
    DELIVERY('362.0 元'),
    calling('edit_document', { file_path: '周报.docx', replace: [{ old: '362.0 元', new: '362.0 万元' }] }),
    DELIVERY('362.0 万元'),
    '周报已写好，缺少周三的记录。',
  )
  await page.getByRole('button', { name: 'Attach' }).click()
  await page.getByRole('menuitem', { name: 'Leave originals alone' }).click()
  await page.getByRole('checkbox', { name: 'notes/' }).click()
  await page.getByRole('button', { name: 'Done' }).click()
  await send(page, '用公司的模板，把本周的笔记整理成周报和幻灯片')
  await expect(approval(page)).toContainText('周三没有记录')
  await approval(page).getByRole('button', { name: 'Allow for this session' }).click()
  await expect(page.getByText('周报已写好')).toBeVisible({ timeout: 60_000 })

  const resultOf = (request) => model.requests[request].body.messages.at(-1).content
  for (const words of ['关闭了 12 个工单', 'We closed 9', '340.5', '客户满意度 87.4%', '服务器租用'])
    expect(model.requests[2].raw).toContain(words)
  expect(resultOf(3)).toContain('read-only for this session')
  expect(resultOf(6)).toMatch(/^Not delivered.*\n.*362\.0 元 is not at that place, which has 362 \(万元\)\.\n[^-]/)
  await expect(page.getByRole('button', { name: /^Deliver Sent back/ })).toBeVisible()

  const card = page.getByRole('region', { name: 'Delivery' })
  await expect(card).toContainText(/2 files reopened · 3 sections present · 31 figures found .* 3 charts present/)
  await expect(card).toContainText(/1 figure was not checked15%/)
  await expect(card).toContainText('周三（12月23日）没有记录')
  for (const name of ['周报.docx', '周报.pptx']) {
    const parts = Object.values(unzipSync(readFileSync(join(cwd, name)))).map((bytes) => strFromU8(bytes))
    for (const kept of ['示例公司 · 销售部', BRAND_COLOR]) expect(parts.join('')).toContain(kept)
    if (process.env.BRIDLE_SHOTS) cpSync(join(cwd, name), join(process.env.BRIDLE_SHOTS, name))
  }
  await card.getByRole('button', { name: 'Open', exact: true }).first().click()
  await expect(page.getByRole('figure', { name: /^Page 1 of/ })).toContainText(/362\.0\s*万元/, { timeout: 60_000 })
  await shoot(app, 'weekly-report')
  await card.getByRole('button', { name: 'Open', exact: true }).last().click()
  await expect(page.getByRole('figure', { name: 'Slide 1 of 6' })).toContainText('周报', { timeout: 60_000 })
  await card.getByText(/^What was checked/).click()
  await shoot(app, 'weekly-deck')
  await expectAccessible(page)
  for (const [path, bytes] of Object.entries(NOTES)) expect(readFileSync(join(cwd, path))).toEqual(Buffer.from(bytes))
})
