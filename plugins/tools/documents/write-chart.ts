// The chart part, which is the same in Word, Excel and PowerPoint.
import { isChinese } from './looks.ts'
import { type Chart, isRound } from './write-chart-data.ts'
import { fill, type Inks } from './write-drawing.ts'
import { type Draft, officeType, xmlns } from './write-package.ts'
import { escaped, tag } from './xml.ts'

const AXES = '<c:axId val="1"/><c:axId val="2"/>'
const NO_LINE = '<a:ln><a:noFill/></a:ln>'
const MAX_MARKED_POINTS = 30
/** Once the accents are used up, they come again lighter, then darker. */
const SHADES = ['', '<a:lumMod val="60000"/><a:lumOff val="40000"/>', '<a:lumMod val="60000"/>']

/** Where a chart's data lies in a workbook, as formulas. */
export interface ChartCells {
  categories: string
  series: { name: string; values: string }[]
}

export interface ChartLook {
  inks: Inks
  /** Of its labels. */
  points: number
  /** In a sheet, the grid would show through. */
  isOpaque?: boolean
  /** In place of the theme's. */
  fonts?: { latin?: string; ea?: string }
}

const val = (name: string, value: string | number): string => tag(`c:${name}`, { val: value })

/** `workbook` is stored with a chart that is not in one itself. It answers the part's path. */
export function addChart(
  draft: Draft,
  chart: Chart,
  cells: ChartCells,
  look: ChartLook,
  workbook?: Uint8Array,
): string {
  const folder = draft.main.split('/')[0]
  const path = draft.add(`${folder}/charts/chart#.xml`, officeType('drawingml.chart'), '')
  const type = 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet'
  const link = workbook && draft.link(path, 'package', draft.add(`${folder}/embeddings/data#.xlsx`, type, workbook))
  const title = titleOf(chart)
  const hasLegend = chart.series.length > 1 || chart.kind === 'doughnut' || (isRound(chart) && !chart.hasLabels)
  const content = [
    title ? titleXml(title, look, { scale: 1.2, b: 1 }) : '',
    val('autoTitleDeleted', title ? 0 : 1),
    tag(
      'c:plotArea',
      {},
      `<c:layout/>${plotXml(chart, cells, look)}${axesXml(chart, look)}<c:spPr><a:noFill/></c:spPr>`,
    ),
    hasLegend ? tag('c:legend', {}, val('legendPos', 'b') + val('overlay', 0) + textXml(look)) : '',
    val('plotVisOnly', 1),
    val('dispBlanksAs', 'gap'),
  ]
  const space = [
    val('roundedCorners', 0),
    tag('c:chart', {}, content.join('')),
    tag('c:spPr', {}, look.isOpaque ? fill(look.inks.paper) + faintLine(40) : `<a:noFill/>${NO_LINE}`),
    textXml(look),
    link ? tag('c:externalData', { 'r:id': link }, val('autoUpdate', 0)) : '',
  ]
  draft.replace(path, tag('c:chartSpace', xmlns('c', 'a', 'r'), space.join('')))
  return path
}

/** A lone series has no legend to name it, and a pie has no axis for its unit. */
export function titleOf(chart: Chart): string {
  const { series, unit, title = series.length === 1 ? series[0]!.name : '' } = chart
  if (!unit || !isRound(chart) || title.includes(unit)) return title
  return isChinese(title + unit) ? `${title}（${unit}）` : `${title} (${unit})`
}

function runLook(
  name: string,
  { points, inks, fonts = {} }: ChartLook,
  { scale = 1, b = 0, color = inks.text } = {},
): string {
  const faces = Object.entries(fonts).map(([script, typeface]) => (typeface ? tag(`a:${script}`, { typeface }) : ''))
  return tag(name, { sz: Math.round(points * scale * 2) * 50, b }, fill(color) + faces.join(''))
}

function textXml(look: ChartLook, color?: string): string {
  const paragraph = `<a:p><a:pPr>${runLook('a:defRPr', look, { color })}</a:pPr><a:endParaRPr lang="en-US"/></a:p>`
  return `<c:txPr><a:bodyPr/><a:lstStyle/>${paragraph}</c:txPr>`
}

function titleXml(text: string, look: ChartLook, own: { scale?: number; b?: number; rot?: number } = {}): string {
  const run = `<a:r>${runLook('a:rPr', look, own)}<a:t>${escaped(text)}</a:t></a:r>`
  const body = tag('a:bodyPr', own.rot === undefined ? {} : { rot: own.rot, vert: 'horz' })
  const rich = `${body}<a:lstStyle/><a:p><a:pPr>${runLook('a:defRPr', look, own)}</a:pPr>${run}</a:p>`
  return `<c:title><c:tx><c:rich>${rich}</c:rich></c:tx>${val('overlay', 0)}</c:title>`
}

/** A grey that shows on light and dark pages alike. */
function faintLine(percent: number): string {
  return `<a:ln w="6350">${fill(`<a:srgbClr val="8A94A3"><a:alpha val="${percent * 1000}"/></a:srgbClr>`)}</a:ln>`
}

function reference(formula: string, values: (string | number | undefined)[], format?: string): string {
  const points = values.map((value, idx) =>
    value === undefined ? '' : tag('c:pt', { idx }, `<c:v>${escaped(String(value))}</c:v>`),
  )
  const kind = format ? 'num' : 'str'
  const cache =
    (format ? tag('c:formatCode', {}, escaped(format)) : '') + val('ptCount', values.length) + points.join('')
  return tag(`c:${kind}Ref`, {}, tag('c:f', {}, escaped(formula)) + tag(`c:${kind}Cache`, {}, cache))
}

function accentOf({ inks: { accents } }: ChartLook, index: number): { paint: string; over: string } {
  const { name, over } = accents[index % accents.length]!
  const shade = SHADES[Math.floor(index / accents.length) % SHADES.length]
  return { paint: fill(tag('a:schemeClr', { val: name }, shade)), over }
}

function labelsXml(chart: Chart, look: ChartLook, index: number): string {
  const { kind, isStacked, format, hasLabels } = chart
  if (!hasLabels) return ''
  const position = { column: 'outEnd', bar: 'outEnd', line: 't', scatter: 't', pie: 'outEnd', area: '', doughnut: '' }[
    kind
  ]
  const shown = { LegendKey: 0, Val: 1, CatName: Number(kind === 'pie'), SerName: 0, Percent: 0, BubbleSize: 0 }
  const lookOf = (color?: string): string =>
    [
      tag('c:numFmt', { formatCode: format, sourceLinked: 0 }),
      `<c:spPr><a:noFill/>${NO_LINE}</c:spPr>`,
      textXml(look, color),
      position ? val('dLblPos', isStacked ? 'ctr' : position) : '',
      ...Object.entries(shown).map(([name, isShown]) => val(`show${name}`, isShown)),
      kind === 'pie' ? '<c:separator>\n</c:separator>' : '',
    ].join('')
  const own = chart.categories.map((_, point) =>
    kind === 'doughnut' ? tag('c:dLbl', {}, val('idx', point) + lookOf(accentOf(look, point).over)) : '',
  )
  return tag('c:dLbls', {}, own.join('') + lookOf(isStacked ? accentOf(look, index).over : undefined))
}

function seriesXml(chart: Chart, cells: ChartCells, look: ChartLook, index: number): string {
  const { kind, categories, format } = chart
  const { name, values } = chart.series[index]!
  const { paint } = accentOf(look, index)
  const isMarked = kind === 'scatter' || categories.length <= MAX_MARKED_POINTS
  const dot = `${val('symbol', 'circle')}${val('size', 7)}<c:spPr>${paint}${NO_LINE}</c:spPr>`
  const marker = tag('c:marker', {}, isMarked ? dot : val('symbol', 'none'))
  const slice = (_: unknown, point: number): string =>
    `<c:dPt>${val('idx', point)}${val('bubble3D', 0)}<c:spPr>${accentOf(look, point).paint}<a:ln w="12700">${fill(look.inks.paper)}</a:ln></c:spPr></c:dPt>`
  // Areas that are not stacked would hide one another.
  const isSeeThrough = kind === 'area' && !chart.isStacked && chart.series.length > 1
  const area = isSeeThrough
    ? paint.replace(/(<a:schemeClr [^>]*)\/>/, '$1><a:alpha val="60000"/></a:schemeClr>')
    : paint
  const looks = {
    line: `<c:spPr><a:ln w="28575" cap="rnd">${paint}<a:round/></a:ln></c:spPr>${marker}`,
    scatter: `<c:spPr><a:ln w="19050"><a:noFill/></a:ln></c:spPr>${marker}`,
    area: `<c:spPr>${area}</c:spPr>`,
    column: `<c:spPr>${paint}</c:spPr>${val('invertIfNegative', 0)}`,
  }
  const [x, y] = kind === 'scatter' ? ['c:xVal', 'c:yVal'] : ['c:cat', 'c:val']
  const content = [
    val('idx', index) + val('order', index),
    tag('c:tx', {}, reference(cells.series[index]!.name, [name])),
    kind === 'pie' || kind === 'doughnut' ? categories.map(slice).join('') : looks[kind === 'bar' ? 'column' : kind],
    labelsXml(chart, look, index),
    tag(x, {}, reference(cells.categories, categories, kind === 'scatter' ? 'General' : undefined)),
    tag(y, {}, reference(cells.series[index]!.values, values, format)),
    kind === 'line' || kind === 'scatter' ? val('smooth', 0) : '',
  ]
  return tag('c:ser', {}, content.join(''))
}

function plotXml(chart: Chart, cells: ChartCells, look: ChartLook): string {
  const { kind, isStacked } = chart
  const series =
    val('varyColors', Number(isRound(chart))) +
    chart.series.map((_, index) => seriesXml(chart, cells, look, index)).join('')
  const grouping = (usual: string): string => val('grouping', isStacked ? 'stacked' : usual)
  switch (kind) {
    case 'column':
    case 'bar': {
      const gaps = val('gapWidth', 70) + val('overlap', isStacked ? 100 : -6)
      return tag('c:barChart', {}, val('barDir', kind.slice(0, 3)) + grouping('clustered') + series + gaps + AXES)
    }
    case 'line':
      return tag('c:lineChart', {}, grouping('standard') + series + val('marker', 1) + AXES)
    case 'area':
      return tag('c:areaChart', {}, grouping('standard') + series + AXES)
    case 'scatter':
      return tag('c:scatterChart', {}, val('scatterStyle', 'lineMarker') + series + AXES)
    case 'pie':
      return tag('c:pieChart', {}, series + val('firstSliceAng', 0))
    case 'doughnut':
      return tag('c:doughnutChart', {}, series + val('firstSliceAng', 0) + val('holeSize', 55))
  }
}

function axesXml(chart: Chart, look: ChartLook): string {
  if (isRound(chart)) return ''
  const { kind, unit, heading, format, series } = chart
  const isBar = kind === 'bar'
  const values = series.flatMap((each) => each.values).filter((value) => value !== undefined)
  // A program would start the axis higher up, and a small difference would look large.
  const isFromZero = kind !== 'line' && kind !== 'scatter' && values.every((value) => value >= 0)
  const ticks = val('majorTickMark', 'none') + val('minorTickMark', 'none')
  const across = [
    val('axId', 1),
    tag('c:scaling', {}, val('orientation', isBar ? 'maxMin' : 'minMax')),
    val('delete', 0) + val('axPos', isBar ? 'l' : 'b'),
    kind === 'scatter' && heading ? titleXml(heading, look) : '',
    `<c:numFmt formatCode="General" sourceLinked="0"/>${ticks}${val('tickLblPos', 'low')}`,
    tag('c:spPr', {}, faintLine(80)) + textXml(look),
    val('crossAx', 2) + val('crosses', 'autoZero'),
    kind === 'scatter' ? val('crossBetween', 'midCat') : val('auto', 0) + val('lblOffset', 100),
  ]
  // Where the steps of the axis are whole, they need no decimals.
  const [least, most] = values.reduce(
    ([a, b], value) => [Math.min(a!, value), Math.max(b!, value)],
    [Infinity, -Infinity],
  )
  const span = (most! - (isFromZero ? 0 : least!)) * (format.includes('%') ? 100 : 1)
  const isPlain = /^[#,]*0(\.0+)?%?$/.test(format)
  const up = [
    val('axId', 2),
    tag('c:scaling', {}, val('orientation', 'minMax') + (isFromZero ? val('min', 0) : '')),
    val('delete', 0) + val('axPos', isBar ? 'b' : 'l'),
    `<c:majorGridlines><c:spPr>${faintLine(28)}</c:spPr></c:majorGridlines>`,
    unit ? titleXml(unit, look, { rot: isBar || (isChinese(unit) && unit.length <= 3) ? 0 : -5_400_000 }) : '',
    tag('c:numFmt', { formatCode: isPlain && span >= 10 ? format.replace(/\.0+/, '') : format, sourceLinked: 0 }),
    `${ticks}${val('tickLblPos', 'nextTo')}<c:spPr>${NO_LINE}</c:spPr>${textXml(look)}`,
    val('crossAx', 1) + val('crosses', isBar ? 'max' : 'autoZero'),
    val('crossBetween', kind === 'area' || kind === 'scatter' ? 'midCat' : 'between'),
  ]
  return tag(kind === 'scatter' ? 'c:valAx' : 'c:catAx', {}, across.join('')) + tag('c:valAx', {}, up.join(''))
}
