// Office work, asked for in Chinese.
import iconv from 'iconv-lite'
import type { Task } from '../task.ts'

const CLAIMS = `单号,部门,金额,状态
A01,市场部,"1,280.50",已批准
A02,研发部,860.00,已批准
A03,市场部,300.00,已驳回
A04,行政部,99.90,已批准
A05,研发部,"2,040.10",已批准
A02,研发部,860.00,已批准
A06,市场部,419.50,已批准
A07,行政部,500.00,待审批
`

export const OFFICE: Task[] = [
  {
    id: 'zh-notice',
    prompt: '把 通知.txt 里的“周三”改成“周五”，其他内容不要动。',
    files: { '通知.txt': '各位同事：\n例会定于周三下午三点在二楼会议室召开。\n行政部\n' },
    check: String.raw`assert.equal(read('通知.txt').trim(), '各位同事：\n例会定于周五下午三点在二楼会议室召开。\n行政部')`,
    solution: { edits: [['通知.txt', '周三', '周五']] },
  },
  {
    id: 'zh-expenses',
    prompt:
      '报销.csv 是财务系统导出的。请按部门汇总“已批准”的金额，单号重复的只算一次，结果存为 UTF-8 编码的 汇总.csv：' +
      '表头是“部门,合计”，按合计从高到低排列，保留两位小数，不加千位分隔符。不要改动原文件。',
    files: { '报销.csv': iconv.encode(CLAIMS.replaceAll('\n', '\r\n'), 'gbk') },
    keep: ['报销.csv'],
    check: String.raw`
      const rows = read('汇总.csv').trim().replaceAll('"', '').split(/\r?\n/)
      assert.deepEqual(rows, ['部门,合计', '研发部,2900.10', '市场部,1700.00', '行政部,99.90'])`,
    solution: { files: { '汇总.csv': '部门,合计\n研发部,2900.10\n市场部,1700.00\n行政部,99.90\n' } },
  },
]
