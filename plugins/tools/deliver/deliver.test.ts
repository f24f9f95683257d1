import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { docxOf, pdfOf, xlsxOf } from '#test/documents.ts'
import { startKernel } from '#test/kernel.ts'
import { writeFiles } from '#test/scene.ts'
import { calling } from '#test/script.ts'

const SOURCES = {
  'notes.md': '周一：关闭 12 个工单。\n客户说：“速度快了很多”。\n周二：关闭 9 个工单。',
  'sales.xlsx': xlsxOf({
    销售: [
      ['区域', '金额'],
      ['华东', 12_034],
      ['华北', 8000],
    ],
  }),
  'costs.csv': '项目,数量,金额(元)\n服务器,120,300\n',
  'survey.pdf': pdfOf(['Cover', '满意度 87.4%']),
}

async function delivering(report, name = 'report.md') {
  const k = await startKernel({ files: { ...SOURCES, [name]: report }, settings: { mode: 'auto' } })
  const agent = await k.agent()
  async function deliver({ sections, citations = [], ...more } = {}) {
    const cited = citations.map(([text, source, place]) => ({ text, source, place }))
    const { value, content } = await k.call(agent, 'deliver', {
      files: [{ path: name, sections }],
      citations: cited,
      gaps: [],
      ...more,
    })
    return { ...value, text: textOf(content), faults: value.checks.flatMap(({ fault }) => fault ?? []) }
  }
  return { ...k, agent, deliver }
}

test('figures and quotations that stand at their places pass, and every other figure is listed', async () => {
  const { deliver } = await delivering(
    '# 周报\n## 2.1 进展\n周一关闭 **12** 个，周二关闭 9 个，共 21 个。\n华东 1.2万，服务器 300 元，满意度 87%。\n客户说"速度快了很多"。另有 12 人请假。',
  )
  const report = await deliver({
    sections: ['进展'],
    citations: [
      ['关闭 12 个', 'notes.md', 'line 1'],
      ['关闭9个', 'notes.md', 'line 3'],
      ['华东 1.2万', 'sales.xlsx', '销售!B2'],
      ['服务器 300', 'costs.csv', 'line 2'],
      ['满意度 87%', 'survey.pdf', 'page 2'],
      ['"速度快了很多"', 'notes.md', 'line 2'],
    ],
    totals: [{ text: '共 21 个', of: [12, 9] }],
  })
  expect(report).toMatchObject({
    passed: true,
    faults: [],
    uncited: [{ figure: '12 人', place: 'line 5' }],
    uncitedCount: 1,
  })
  expect(report.checks.filter(({ rounded }) => rounded).map(({ subject }) => subject)).toEqual([
    '华东 1.2万',
    '满意度 87%',
  ])
})

test('a figure that says in words what is a minus sign in its source is marked', async () => {
  const { deliver, cwd } = await delivering('We made a loss of 500, and the change was -30.')
  writeFiles(cwd, { 'books.md': 'Profit: -500\nChange: -30' })
  const citations = [
    ['loss of 500', 'books.md', 'line 1'],
    ['was -30', 'books.md', 'line 2'],
  ]
  const { checks } = await deliver({ citations })
  expect(checks.filter(({ unsigned }) => unsigned).map(({ subject }) => subject)).toEqual(['loss of 500'])
})

test('each way of being wrong, or of getting round the check, is sent back', async () => {
  const k = await delivering(
    '# 进展\n华东 12,043 元，华北 18000 元，关闭 12 个，共 30 个，满意度 87.4 元，“速度很快”。\n# 风险\n# 计划\n无',
  )
  k.model.script(calling('write', { file_path: 'made.md', content: '12,043' }), 'Made.')
  await k.turn(k.agent, 'Make one')
  writeFiles(k.cwd, { 'long.txt': '12043 and more words on this line\n'.repeat(1000) })
  const report = await k.deliver({
    sections: ['风险', '附录'],
    citations: [
      ['华东 12,043', 'sales.xlsx', '销售!A2:B2'],
      ['8000 元', 'sales.xlsx', '销售!B3'],
      ['关闭 12 个', 'notes.md', 'line 3'],
      ['满意度 87.4', 'survey.pdf', 'page 2'],
      ['“速度很快”', 'notes.md', 'line 2'],
      ['华东 12,043', 'made.md', 'line 1'],
      ['华东 12,043', 'report.md', 'line 2'],
      ['华东 12,043', 'long.txt', 'line 1-1000'],
      ['华东 12,043', 'survey.pdf', 'page 9'],
    ],
    totals: [{ text: '共 30 个', of: [12, 18] }],
  })
  const expected = [
    'is empty',
    'no such heading',
    '12,043 元 is not at that place, which has 12034',
    'not in the deliverable',
    'which has 9',
    'which has 87.4%',
    'not at that place',
    'no source',
    'no source',
    'too wide',
    '2 pages',
    'part 12 is not among',
  ]
  expect(report.faults).toEqual(expected.map((part) => expect.stringContaining(part)))
  expect(report.text).toMatch(/^Not delivered/)
})

test('the totals of a table are recomputed unasked, by row, column and subtotal', async () => {
  const table = [
    ['组', '周一', '周二', '合计', '完成率'],
    ['甲', '1', '2', '3', '50%'],
    ['乙', '1,000', '4', '1,005', '70%'],
    ['小计', '1,001', '6', '1,008', '60%'],
    ['丙', '0.5', '1', '1.5', '60%'],
    ['合计', '1,001.5', '8', '1,009.5', '60%'],
  ]
  const { deliver } = await delivering(docxOf([table]), 'report.docx')
  expect((await deliver()).faults).toEqual(['It says 1,005, and 1,000 + 4 is 1004.', 'It says 8, and 2 + 4 + 1 is 7.'])
})

test('a file that does not open is not delivered', async () => {
  const { deliver } = await delivering('not a document', 'report.docx')
  expect(await deliver()).toMatchObject({ passed: false, files: [{ fault: expect.stringContaining('report.docx') }] })
})
