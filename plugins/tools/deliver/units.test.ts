import { expect, test } from 'vitest'
import { docxOf, pdfOf, xlsxOf } from '#test/documents.ts'
import { startKernel } from '#test/kernel.ts'
import { writeFiles } from '#test/scene.ts'

const WEEK = [
  ['区域', '本周(万元)', '上周(万元)', '订单数'],
  ['华东', 362, 340.5, 120],
  ['华北', 210.5, 230, 95],
  ['华南', 98.2, 80, 41],
]
const filler = Array.from({ length: 12_000 }, (_, index) => [`门店${index}号店`, index + 0.5, index])

const SOURCES = {
  'week.xlsx': xlsxOf({ 销售: WEEK }),
  'note.xlsx': xlsxOf({
    表: [['销售统计'], [null, null, '单位：万元'], ['区域', '金额', '人数', '完成率'], ['华东', 362, 45, 87.5]],
    行: [
      ['指标', '本周', '环比(%)'],
      ['收入（万元）', 362, 6.3],
      ['退款（元）', 800, 1.5],
    ],
    列: [
      ['指标', '单位', '本周'],
      ['收入', '万元', 362],
      ['运量', '吨', 12],
    ],
    两表: [['单位：万元'], ['区域', '金额'], ['华东', 1], ['门店', '金额'], ['一店', 362]],
    冲突: [
      ['指标', '本周(万元)'],
      ['退款(元)', 362],
    ],
    裸: [
      ['区域', '金额'],
      ['华东', 362],
    ],
  }),
  'merged.xlsx': xlsxOf(
    {
      表: [
        ['区域', '收入(万元)', null],
        [null, '本周', '上周'],
        ['华东', 1, 362],
      ],
    },
    { merged: ['B1:C1'] },
  ),
  'long.xlsx': xlsxOf({ 表: [['门店', '金额(万元)', '订单数'], ...filler, ['末店', 362, 1]] }),
  'week.csv': 'Region;Umsatz (TEUR);Anteil\r\nOst;1.234,5;12,5 %\r\n',
  'week.docx': docxOf([
    '单位：万元',
    [
      ['区域', '金额'],
      ['华东', '362.0'],
    ],
    '本周新增客户 12，很好。',
  ]),
  'week.md':
    'Results (in thousands)\n\n| Item | 2026 | 2025 |\n|---|---|---|\n| Revenue | $3,620 | $3,405 |\n\n利润下降 5%。',
  'half.csv':
    '单位：万元,,,\n项目,本期（1-6月）,上年同期,增减(%)\n营业收入,10467.5,9256.1,13.09\n利润总额,453.2,404.8,11.96\n现金流量净额,-1087.7,743.9,-246.2\n净利润,-46,-155,70.3\n',
  'year.md': [
    'Operations (in millions, except per share amounts)',
    '| Item | 2026 | 2025 |\n|---|---|---|\n| Sales | $8,120 | $7,480 |\n| Net income | 937 | 969 |',
    '| Other | 26 | (56) |\n| Earnings per share | 6.08 | 6.13 |\n| Employees | 1,640 | 1,610 |',
    '\n单价 35 元/公斤，亏损 300 万元。Churn fell 5% to 12%.',
    '| $m | Plan |\n|---|---|\n| Costs | 12 |',
    '\n| ITEM | PLAN (USD THOUSANDS) |\n|---|---|\n| Rent | 3 |\n| | |\n| Fuel | 7 |',
  ].join('\n'),
  'rows.csv': 'Region,Revenue (thousands)\n,$\nEast,362\n',
  'points.csv': 'Region;Menge\nNord;1.250\n',
  'week.pdf': pdfOf(['单位：万元 华东 362.0']),
}

async function setUp() {
  const k = await startKernel({ files: SOURCES, settings: { mode: 'auto' } })
  const agent = await k.agent()
  return async (report, citations, more) => {
    writeFiles(k.cwd, { 'report.md': report })
    const cited = citations.map(([text, source, place]) => ({ text, source, place }))
    const { value } = await k.call(agent, 'deliver', {
      files: [{ path: 'report.md' }],
      citations: cited,
      gaps: [],
      ...more,
    })
    return { ...value, faults: value.checks.flatMap(({ fault }) => fault ?? []) }
  }
}

const CASES = [
  [
    'week.xlsx',
    '销售!B2',
    {
      passes: ['362.0 万元', '3,620,000 元', '0.0362 亿元', '三百六十二万元', '¥362万', '362万'],
      fails: ['362.0 元', '362 亿元', '362 万美元', '362 个', '362%'],
      unchecked: ['362.0'],
    },
  ],
  ['week.xlsx', '销售!D2', { passes: ['120 单'], unchecked: ['120 万单', '120 元'] }],
  ['note.xlsx', '表!B4', { passes: ['362 万元'], fails: ['362 元'] }],
  ['note.xlsx', '表!C4', { passes: ['45 人'], unchecked: ['45 万元'] }],
  ['note.xlsx', '表!D4', { unchecked: ['87.5%', '87.5 万元'] }],
  ['note.xlsx', '行!B2', { passes: ['362 万元'], fails: ['362 元'] }],
  ['note.xlsx', '行!A3:C3', { passes: ['800 元', '1.5%'], fails: ['800 万元', '1.5 元'] }],
  ['note.xlsx', '列!C2:C3', { passes: ['362 万元', '12,000 千克'], fails: ['362 元', '12 千克'] }],
  ['note.xlsx', '两表!B5', { unchecked: ['362 万元', '362 元'], fails: ['363 万元'] }],
  ['note.xlsx', '冲突!B2', { unchecked: ['362 万元', '362 元'] }],
  ['note.xlsx', '裸!B2', { passes: ['362'], unchecked: ['362 元', '362 万元', '362万'] }],
  ['merged.xlsx', '表!C3', { passes: ['362 万元'], fails: ['362 元'] }],
  ['long.xlsx', '表!B12002', { passes: ['362 万元'], fails: ['362 元'] }],
  ['week.csv', 'line 2', { passes: ['€1,234,500', '12.5%'], fails: ['1,234.5 EUR', '125%'] }],
  ['week.docx', 'paragraph 3', { passes: ['362 万元'], fails: ['362 元'] }],
  ['week.docx', 'paragraph 4', { passes: ['12 家'] }],
  ['week.md', 'line 5', { passes: ['$3.62 million', '$3.4m'], fails: ['$3,620', '€3.62 million'] }],
  ['week.md', 'line 7', { passes: ['减少 5%'], fails: ['增长 5%'] }],
  ['half.csv', 'D3', { passes: ['增长 13.09%', '+13.1%'], fails: ['下降 13.09%', '13.09% 的降幅', '–13.09%'] }],
  ['half.csv', 'D6', { passes: ['亏损减少 70.3%'] }],
  ['half.csv', 'B4', { passes: ['盈利 453.2 万元'], fails: ['亏损 453.2 万元'] }],
  [
    'half.csv',
    'B5',
    { passes: ['净流出 1087.7 万元', '-1087.7 万元'], fails: ['净流入 1087.7 万元'], unchecked: ['为 1087.7 万元'] },
  ],
  [
    'half.csv',
    'line 3-5',
    {
      passes: [
        '本期营业收入 1.05 亿元',
        '超过 10,000 万元',
        '约 10,500 万元',
        '1 亿 468 万元',
        '本期较去年的 9256.1 万元',
      ],
      fails: ['超过 10,500 万元', '不足 1.04 亿元', '为 10,500 万元'],
      unchecked: ['本期营业收入 9256.1 万元', '利润总额 10467.5 万元'],
    },
  ],
  [
    'year.md',
    'line 4-8',
    {
      passes: ['$937m in 2026', 'EPS of $6.08', '1,640 employees', '$(56) million'],
      fails: ['a loss of $937m', '$6.08 million', '+$56m', '$(26) million'],
      unchecked: ['$969m in 2026', 'sales of $937m', '1,640 million'],
    },
  ],
  [
    'year.md',
    'line 10',
    {
      passes: ['35,000 元/吨', '每斤 17.5 元', '-300 万元', 'a 5% drop', 'fell to 12%'],
      fails: ['35 元/吨', '每吨 35 元', '盈利 300 万元', 'a 5% increase'],
      unchecked: ['fell by 12%'],
    },
  ],
  ['year.md', 'line 13', { passes: ['$12 million'], fails: ['$12'] }],
  ['year.md', 'line 19', { passes: ['$7,000'], fails: ['$7'] }],
  ['rows.csv', 'B3', { passes: ['$362,000'], fails: ['$362'] }],
  ['points.csv', 'B2', { unchecked: ['1.25', '1,250'], fails: ['1,350'] }],
  ['week.pdf', 'page 1', { passes: ['362 万元'], fails: ['362 元'] }],
]

test.each(CASES)('units are settled from %s, %s', async (source, place, expected) => {
  const deliver = await setUp()
  const claims = Object.values(expected)
    .flat()
    .map((figure, index) => `${'甲乙丙丁戊己庚辛壬癸子丑'[index]}：${figure}`)
  const report = await deliver(
    claims.join('\n'),
    claims.map((claim) => [claim, source, place]),
  )
  const outcomeOf = (claim, index) => {
    const check = report.checks.find(({ subject }) => subject === claim)
    const isListed = report.uncited.some((each) => each.place === `line ${index + 1}` && each.reason)
    return isListed ? 'unchecked' : check.fault ? 'fails' : 'passes'
  }
  const outcomes = claims.map((claim, index) => [outcomeOf(claim, index), claim.slice(2)])
  expect(outcomes).toEqual(Object.entries(expected).flatMap(([kind, all]) => all.map((figure) => [kind, figure])))
})

const table = (rows) => rows.map((row, index) => `| ${row.join(' | ')} |${index ? '' : '\n|---|'}`).join('\n')

test('the report’s own headings count too, and values in the wrong column are caught', async () => {
  const deliver = await setUp()
  const wrongUnit = await deliver(
    table([
      ['区域', '本周(元)'],
      ['华东', '362.0'],
    ]),
    [['华东 362.0', 'week.xlsx', '销售!A2:D2']],
  )
  expect(wrongUnit.faults).toEqual(['362.0 (元) is not at that place, which has 362 (万元).'])
  const swapped = await deliver(table([WEEK[0], ['华东', 340.5, 362, 120], WEEK[2]]), [
    [WEEK[0].join(' '), 'week.xlsx', '销售!A1:D4'],
  ])
  expect(swapped.faults).toEqual([
    expect.stringMatching(/^340.5 .* has 362 /),
    expect.stringMatching(/^362 .* has 340.5 /),
  ])
  expect(swapped.checks).toHaveLength(6)
})

test('growth, share, difference and average in a table are recomputed unasked', async () => {
  const deliver = await setUp()
  const heading = ['区域', '本周(万元)', '上周(万元)', '环比', '增量(万元)', '占比']
  const rows = [
    ['华东', '362.0', '340.5', '+6.3%', '21.5', '54.0%'],
    ['华北', '210.5', '230.0', '8.5%', '-19.5', '31.4%'],
    ['华南', '98.2', '80.0', '22.8%', '18.2', '16.4%'],
    ['合计', '670.7', '650.6', '3.1%', '20.2', '100%'],
    ['平均', '223.6', '216.8', '', '', ''],
  ]
  const report = await deliver(table([heading, ...rows]), [[heading.join(' '), 'week.xlsx', '销售']])
  expect(report.faults).toEqual([
    'It says 650.6 (万元), and 340.5 + 230.0 + 80.0 is 650.5 万元.',
    'It says 8.5%, and (210.5 − 230.0) ÷ 230.0 is -8.4783%.',
    'It says 16.4%, and 98.2 ÷ 670.7 is 14.641%.',
  ])
  expect(report.uncited).toEqual([])
})

test.each([
  ['增长 6.3%', 'growth', [362, 340.5], undefined],
  ['增长 6.4%', 'growth', [362, 340.5], 'is 6.3142%'],
  ['下降 6.3%', 'growth', [362, 340.5], 'is 6.3142%'],
  ['下降 8.5%', 'growth', [210.5, 230], undefined],
  ['增长 8.5%', 'growth', [210.5, 230], 'is -8.4783%'],
  ['多出 21.5 万元', 'difference', [3_620_000, 340.5], undefined],
  ['多出 21.5 元', 'difference', [362, 340.5], 'is 21.5 万元'],
  ['是其 58%', 'share', [210.5, 362], undefined],
  ['平均 286.3 万元', 'average', [362, 210.5], undefined],
  ['增长 20.7%', 'growth', [362, 300], 'part 300 is not among'],
])('%s is checked as the %s of %j', async (text, kind, of, fault) => {
  const deliver = await setUp()
  const citations = [['华东 362.0 万元', 'week.xlsx', '销售!A2:C3']]
  const report = await deliver(`华东 362.0 万元，${text}。`, citations, { derived: [{ text, kind, of }] })
  expect(report.faults.map((each) => each.includes(fault))).toEqual(fault ? [true] : [])
  expect(report.checks.at(-1).kind).toBe('derived')
})

test('a growth that is worked out from this week to the last does not pass', async () => {
  const deliver = await setUp()
  const derived = [{ text: '下降 5.9%', kind: 'growth', of: [340.5, 362] }]
  const report = await deliver('华东 362.0 万元，下降 5.9%。', [['华东 362.0 万元', 'week.xlsx', '销售!A2:C2']], {
    derived,
  })
  expect(report.uncited).toMatchObject([{ figure: '5.9%', reason: expect.stringContaining('backwards') }])
})

test('a quotation is shown as its source has it, and may not end inside a number', async () => {
  const deliver = await setUp()
  const report = await deliver('他说“新增客户 12，很好”，又说“新增客户 1”。', [
    ['“新增客户 12，很好”', 'week.docx', 'paragraph 4'],
    ['“新增客户 1”', 'week.docx', 'paragraph 4'],
  ])
  const quotations = report.checks.filter(({ kind }) => kind === 'quotation')
  expect(quotations).toMatchObject([
    { evidence: '本周新增客户 12，很好。' },
    { fault: 'These words are not at that place.' },
  ])
})
