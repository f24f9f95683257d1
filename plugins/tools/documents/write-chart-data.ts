// A chart on its way from the model into a file.
import { isValidFormat } from 'numfmt'
import { refused } from './formats.ts'

const KINDS = ['column', 'bar', 'line', 'area', 'pie', 'doughnut', 'scatter'] as const
const KEYS = ['type', 'title', 'unit', 'format', 'labels']
const MAX_SERIES = 24
const MAX_POINTS = 4000
/** With more, labels would cover one another. */
const MAX_LABELLED = 24
const NUMBER = /^([-+−]?)((?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.(\d+))?)\s?(%?)$/
const NO_VALUE = /^(|[-–—/]|n\/?a)$/i
const SWITCH: Record<string, boolean> = { yes: true, true: true, on: true, no: false, false: false, off: false }

export interface ChartData {
  /** What the categories are. */
  heading: string
  /** A scatter chart has numbers. */
  categories: (string | number)[]
  series: { name: string; values: (number | undefined)[] }[]
  format: string
}

export interface Chart extends ChartData {
  kind: (typeof KINDS)[number]
  isStacked: boolean
  title?: string
  unit?: string
  hasLabels: boolean
}

/** The content of a `chart` block: lines of `key: value`, and a table. */
export function parseChart(source: string): Chart {
  const options: Record<string, string> = {}
  const rows: string[][] = []
  for (const line of source.split('\n').map((each) => each.trim())) {
    const [, key, value = ''] = /^([a-z_ -]+)[:：](.*)$/i.exec(line) ?? []
    if (key && (rows.length === 0 || !line.includes('|'))) options[key.trim().toLowerCase()] = unquoted(value.trim())
    else if (line.includes('|')) rows.push(cellsOf(line))
    else if (line)
      throw refused(
        `a chart has the line "${line.slice(0, 60)}". Write lines such as "type: column", then a Markdown table with a column for each series.`,
      )
  }
  if (rows[1]?.every((cell) => /^:?-+:?$/.test(cell))) rows.splice(1, 1)
  return chartOf(options, (isScatter) => dataOf(rows, isScatter))
}

export function cellsOf(line: string): string[] {
  return line
    .trim()
    .replaceAll(/^\||(?<!\\)\|$/g, '')
    .split(/(?<!\\)\|/)
    .map((cell) =>
      cell
        .trim()
        .replaceAll('\\|', '|')
        .replace(/^\*\*(.*)\*\*$/, '$1'),
    )
}

function unquoted(value: string): string {
  return value.replace(/^"([^"]*)"$|^'([^']*)'$/, '$1$2')
}

function dataOf([[heading = '', ...names] = [], ...rows]: string[][], isScatter: boolean): ChartData {
  const uneven = rows.find((row) => row.length !== names.length + 1)
  if (uneven) throw refused(`the chart's row "${uneven[0]}" does not have as many cells as its header.`)
  const series = names.map((name, index) => ({ name, values: rows.map((row) => numberOf(row[index + 1]!)) }))
  const written = rows.flatMap((row) => row.slice(1)).filter((cell) => !NO_VALUE.test(cell))
  const percents = written.filter((cell) => cell.endsWith('%')).length
  if (percents > 0 && percents < written.length)
    throw refused('a chart mixes percentages with other numbers, and has only one axis. Make two charts.')
  const decimals = written.reduce((most, cell) => Math.max(most, NUMBER.exec(cell)![3]?.length ?? 0), 0)
  const fraction = decimals > 0 ? `.${'0'.repeat(decimals)}` : ''
  const categories = rows.map(([first = '']) => (isScatter ? (numberOf(first) ?? first) : first))
  return { heading, categories, series, format: percents > 0 ? `0${fraction}%` : `#,##0${fraction}` }
}

function numberOf(cell: string): number | undefined {
  if (NO_VALUE.test(cell)) return undefined
  const [, sign, digits, , percent] = NUMBER.exec(cell) ?? []
  const value = Number(`${sign && sign !== '+' ? '-' : ''}${digits?.replaceAll(',', '')}${percent ? 'e-2' : ''}`)
  if (Number.isFinite(value)) return value
  throw refused(`"${cell.slice(0, 60)}" in a chart is not a number such as 1,280.5 or 12%. Give its unit as "unit".`)
}

export function chartOf(options: Record<string, unknown>, read: (isScatter: boolean) => ChartData): Chart {
  const unknown = Object.keys(options).find((key) => !KEYS.includes(key))
  if (unknown) throw refused(`a chart has no "${unknown}". It takes ${KEYS.join(', ')}, and its data.`)
  const { type, title, unit, format, labels } = Object.fromEntries(
    Object.entries(options).map(([key, value]) => [key, String(value ?? '') || undefined]),
  )
  const isStacked = /stacked/i.test(type ?? '')
  const name = (type ?? '')
    .toLowerCase()
    .replaceAll(/stacked|chart|[\s_-]/g, '')
    .replace('donut', 'doughnut')
  const kind = KINDS.find((each) => each === (name || 'column'))
  if (!kind || (isStacked && !['column', 'bar', 'area'].includes(kind)))
    throw refused(`there is no chart of type "${type}". Use ${KINDS.join(', ')}, or stacked column, bar or area.`)
  if (format && (!/[0#]|^general$/i.test(format) || !isValidFormat(format)))
    throw refused(`the chart's format "${format}" is not a number format such as "#,##0.00" or "0.0%".`)
  const isLabelled = labels ? SWITCH[labels.toLowerCase()] : undefined
  if (labels && typeof isLabelled !== 'boolean') throw refused('the "labels" of a chart must be yes or no.')

  const data = read(kind === 'scatter')
  const values = data.series.flatMap((each) => each.values).filter((value) => value !== undefined)
  if (values.length === 0)
    throw refused('a chart has no numbers. Give a header row, a column of categories, and a column for each series.')
  if (data.series.length > MAX_SERIES || data.categories.length > MAX_POINTS)
    throw refused(`a chart can have ${MAX_SERIES} series of ${MAX_POINTS} points. Sum them up, or split it.`)
  if (isRound({ kind }) && (data.series.length > 1 || values.some((value) => value < 0)))
    throw refused('a pie shows one series, with no negative numbers. Use a column chart.')
  if (kind === 'scatter' && data.categories.some((each) => typeof each !== 'number'))
    throw refused('a scatter chart needs numbers in its first column. Use a line chart.')
  const isSparse = values.length <= (kind === 'line' && data.series.length > 1 ? MAX_LABELLED / 2 : MAX_LABELLED)
  const hasLabels = isLabelled ?? (isSparse && kind !== 'scatter' && kind !== 'area')
  return { ...data, kind, isStacked, title, unit, format: format ?? data.format, hasLabels }
}

export function isRound({ kind }: Pick<Chart, 'kind'>): boolean {
  return kind === 'pie' || kind === 'doughnut'
}
