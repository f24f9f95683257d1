// A chart's data as rows. Word, Excel and PowerPoint store charts alike.
import type { DocumentCell, Passage } from '#sdk'
import { DAYS_FROM_1900_TO_1904, shownNumber } from './number-formats.ts'
import { type Content, rowOf } from './parts.ts'
import { child, findAll, isOn, type XmlNode } from './xml.ts'

const MAX_POINTS = 1_048_576

type Points = (DocumentCell | undefined)[]
/** The cells that a reference such as `Sales!$B$2:$B$9` names, if they can be had: a list for each column. */
type CellsAt = (reference: string) => Points[] | undefined

interface Series {
  name: string
  categories: Points
  values: Points
  axis?: string
}

/** `cellsAt` comes before the copy that the chart keeps, which may be old or missing. */
export function chartRows(space: XmlNode, table: string, cellsAt?: CellsAt): Content[] {
  const dateOffset = isOn(child(space, 'date1904')?.attributes.val) ? DAYS_FROM_1900_TO_1904 : 0

  function cached(list: XmlNode, isNumeric: boolean): Points {
    const pattern = child(list, 'formatCode')?.text ?? list.attributes.formatCode
    const points: Points = []
    for (const point of findAll(list, 'pt')) {
      const { idx = points.length, formatCode = pattern } = point.attributes
      const text = (child(point, 'v') ?? point).text
      const value = isNumeric && text.trim() ? Number(text) : Number.NaN
      if (Number(idx) < MAX_POINTS)
        points[Number(idx)] = Number.isNaN(value)
          ? { text }
          : { text: shownNumber(value, formatCode, dateOffset), value }
    }
    return points
  }

  function pointsOf(source: XmlNode | undefined): Points {
    if (!source) return []
    const [reference] = findAll(source, 'f')
    const columns = reference && cellsAt?.(reference.text)
    if (columns) {
      const rows = columns[0]!.map((_, row) => columns.map((column) => column[row]))
      // Of several levels of categories, the points run along the longer side.
      return joinedLevels(rows.length < columns.length ? rows : columns)
    }
    const lists = findAll(source, 'numCache', 'numLit', 'strCache', 'strLit', 'lvl')
    if (lists.length === 0) return findAll(source, 'v').map(({ text }) => ({ text }))
    return joinedLevels(
      lists.toReversed().map((list) => cached(list, (list.name === 'lvl' ? source : list).name.startsWith('num'))),
    )
  }

  function textOf(holder: XmlNode | undefined): string | undefined {
    const source = child(holder, 'tx')
    const lines = findAll(source, 'p').map((paragraph) =>
      findAll(paragraph, 't', 'br')
        .map(({ name, text }) => (name === 'br' ? ' ' : text))
        .join(''),
    )
    const texts = lines.length > 0 ? lines : pointsOf(source).map((point) => point?.text)
    return texts.filter(Boolean).join(' ').trim() || undefined
  }

  const area = child(space, 'chart', 'plotArea')
  const plots = area?.children.filter(({ name }) => name.endsWith('Chart')) ?? []
  /** The first axis of a plot is that of its categories, and the second that of its values. */
  function axisTitle(plot: XmlNode | undefined, index: number): string | undefined {
    const ids = findAll(plot, 'axId').map(({ attributes }) => attributes.val)
    const axes = ids.flatMap((id) =>
      findAll(area, 'catAx', 'dateAx', 'valAx').filter((each) => child(each, 'axId')?.attributes.val === id),
    )
    const axis = axes.toSorted((a, b) => Number(a.name === 'valAx') - Number(b.name === 'valAx'))[index]
    // Its title would give the unit of scaled numbers, which these are not.
    return child(axis, 'dispUnits') ? undefined : textOf(child(axis, 'title'))
  }

  const all: Series[] = []
  const nameOf = (series: XmlNode): string => textOf(series) ?? `Series ${all.length + 1}`
  for (const plot of plots)
    for (const series of findAll(plot, 'ser')) {
      const own = (...names: string[]): Points => pointsOf(series.children.find((each) => names.includes(each.name)))
      const [name, categories, sizes] = [nameOf(series), own('cat', 'xVal'), own('bubbleSize')]
      all.push({ name, categories, values: own('val', 'yVal'), axis: axisTitle(plot, 1) })
      if (sizes.length > 0) all.push({ name: `${name} (size)`, categories, values: sizes })
    }
  // Waterfalls, funnels and the other kinds of Office 2016 keep their data apart from their series.
  const newer = findAll(child(area, 'plotAreaRegion'), 'series').filter((series) => child(series, 'dataId'))
  for (const series of newer) {
    const id = child(series, 'dataId')!.attributes.val
    const data = findAll(space, 'data').find(({ attributes }) => attributes.id === id)
    all.push({
      name: nameOf(series),
      categories: pointsOf(child(data, 'strDim')),
      values: pointsOf(child(data, 'numDim')),
    })
  }

  const kinds = [...plots.map(kindOf), ...newer.map(({ attributes }) => attributes.layoutId)]
  const title = textOf(child(space, 'chart', 'title'))
  const axis = all.every((series) => series.axis === all[0]!.axis) ? all[0]?.axis : undefined
  const chart: Passage['chart'] = {
    kind: [...new Set(kinds)].join(' and ') || 'empty',
    ...(title && { title }),
    ...(axis && { axis }),
  }
  const names = all.map((series) => ({ text: series.axis && !axis ? `${series.name} (${series.axis})` : series.name }))
  const rows = [[{ text: axisTitle(plots[0], 0) ?? '' }, ...names], ...byCategory(all)]
  return rows.map((cells) => ({ ...rowOf(table, cells), chart }))
}

function kindOf(plot: XmlNode): string {
  const kind = plot.name.replace(/(3D)?Chart$/, '').replace('ofPie', 'pie')
  return kind === 'bar' && child(plot, 'barDir')?.attributes.val !== 'bar' ? 'column' : kind
}

/** Groups of categories, from the outermost. A group is named only at its first point. */
function joinedLevels(levels: Points[]): Points {
  if (levels.length === 1) return levels[0]!
  const groups: string[] = []
  return Array.from({ length: Math.max(0, ...levels.map(({ length }) => length)) }, (_, index) => {
    for (const [depth, level] of levels.entries())
      if (level[index]?.text) groups.splice(depth, levels.length, level[index].text)
    return { text: groups.join(' / ') }
  })
}

/** The series of a scatter chart may each have categories of their own, so rows are matched by name. */
function byCategory(all: Series[]): DocumentCell[][] {
  const rows = new Map<string, DocumentCell[]>()
  const usual = all.find(({ categories }) => categories.length > 0)?.categories ?? []
  for (const [column, { categories: own, values }] of all.entries()) {
    const categories = own.length > 0 ? own : usual
    const seen = new Map<string, number>()
    for (let index = 0; index < Math.max(values.length, categories.length); index++) {
      if (!values[index]?.text && !categories[index]?.text) continue
      const category = categories[index] ?? { text: categories.length > 0 ? '' : String(index + 1) }
      const name = String(category.value ?? category.text)
      const key = `${seen.set(name, (seen.get(name) ?? 0) + 1).get(name)} ${name}`
      if (!rows.has(key)) rows.set(key, [category, ...all.map(() => ({ text: '' }))])
      rows.get(key)![column + 1] = values[index] ?? { text: '' }
    }
  }
  return [...rows.values()]
}
