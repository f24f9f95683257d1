// Reading three cells of a workbook of 200,000 rows by 10, and changing one, each in a new process.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate'
import { xlsxOf } from '../support/documents.ts'
import { createScene } from '../support/scene.ts'
import { calling } from '../support/script.ts'
import { type Figure, repeat } from './figures.ts'
import { runBridle } from './harnesses.ts'

const ROWS = 200_000
const RUNS = 5
const TARGET_MB = 300
const HEADINGS = ['订单号', '日期', '客户', '地区', '产品', '备注', '数量', '单价', '折扣', '金额']

const quantityOf = (row: number): number => 1 + ((row * 7919) % 97)
const priceOf = (row: number): number => ((row * 104_729) % 99_991) / 100
const amountOf = (row: number): number => Number((quantityOf(row) * priceOf(row)).toPrecision(15))
const total = (): number => Array.from({ length: ROWS - 1 }, (_, index) => amountOf(index + 2)).reduce((a, b) => a + b)

/** As Excel writes it: five columns of shared strings, two of them different in each row, and a shared formula. */
function largeWorkbook(): Buffer {
  const strings = new Map<string, number>()
  function cellXml(value: string | number, address: string): string {
    if (typeof value === 'number') return `<c r="${address}" s="${address.startsWith('B') ? 1 : 3}"><v>${value}</v></c>`
    if (!strings.has(value)) strings.set(value, strings.size)
    return `<c r="${address}" t="s"><v>${strings.get(value)}</v></c>`
  }
  const rows = Array.from({ length: ROWS }, (_, index) => {
    const row = index + 1
    const texts = [`客户${(row * 31) % 5000}有限公司`, `地区${row % 31}`, `产品 ${row % 400}`, `第${row}笔，已核对`]
    const values = [`SO-${row}`, 45_000 + (row % 1000), ...texts, quantityOf(row), priceOf(row), (row % 20) / 100]
    const cells = (row === 1 ? HEADINGS : values).map((value, column) => cellXml(value, 'ABCDEFGHIJ'[column]! + row))
    const formula = row === 2 ? `<f t="shared" ref="J2:J${ROWS}" si="0">G2*H2</f>` : '<f t="shared" si="0"/>'
    const amount = row === 1 ? '' : `<c r="J${row}" s="3">${formula}<v>${amountOf(row)}</v></c>`
    return `<row r="${row}" spans="1:10" ht="15" customHeight="1">${cells.join('')}${amount}</row>`
  })
  const parts = unzipSync(xlsxOf({ Orders: [], Total: [[{ formula: `SUM(Orders!J2:J${ROWS})`, value: total() }]] }))
  const fill = (path: string, end: string, content: string): void => {
    parts[path] = strToU8(strFromU8(parts[path]!).replace(end, () => content + end))
  }
  fill('xl/worksheets/sheet1.xml', '</sheetData>', rows.join(''))
  fill('xl/sharedStrings.xml', '</sst>', [...strings.keys()].map((text) => `<si><t>${text}</t></si>`).join(''))
  return Buffer.from(zipSync(parts))
}

export async function measureWorkbook(): Promise<Figure[]> {
  const original = largeWorkbook()
  const scene = await createScene({ files: { 'orders.xlsx': original } })
  const file_path = 'orders.xlsx'
  const reading = (row: number): ReturnType<typeof calling> =>
    calling('read', { file_path, part: `Orders!A${row}:C${row}` })

  async function measure(
    name: string,
    calls: ReturnType<typeof calling>[],
    expected: string,
    target?: number,
  ): Promise<Figure[]> {
    const runs = await repeat(RUNS, async () => {
      writeFileSync(join(scene.cwd, file_path), original)
      const { arrivals, requests, peakMiB } = await runBridle(scene, ['--mode', 'full'], [...calls, 'Done'])
      if (!requests.at(-1)!.includes(expected))
        throw new Error(`${name} did not give ${expected}: ${requests.at(-1)!.slice(-3000)}`)
      return { ms: arrivals.at(-1)! - arrivals.at(-2)!, megabytes: (peakMiB * 2 ** 20) / 1e6 }
    })
    return [
      { measure: name, samples: runs.map(({ ms }) => ms), unit: 'ms', target },
      { measure: 'its peak memory', samples: runs.map(({ megabytes }) => megabytes), unit: 'MB', target: TARGET_MB },
    ]
  }

  const row = ROWS - 10
  const sum = Math.floor(total() - amountOf(row) + 1000 * priceOf(row))
  const editing = calling('edit_document', { file_path, cells: { [`Orders!G${row}`]: 1000 } })
  try {
    return [
      ...(await measure('three cells near the start', [reading(2)], 'SO-2 ', 3000)),
      ...(await measure('three cells near the end', [reading(row)], `SO-${row}`, 3000)),
      ...(await measure('editing a cell that the total uses', [reading(row), editing], `Total!A1 = ${sum}`)),
    ]
  } finally {
    await scene.close()
  }
}
