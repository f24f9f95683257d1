// Makes a workbook quick to draw, and gives formulas that were saved without a value theirs.
import { posix } from 'node:path'
import { decodeXML, encodeXML } from 'entities'
import { strFromU8, unzipSync, type Unzipped, zipSync } from 'fflate'
import type { Jobs, SheetLimits } from './jobs.ts'

const ROW_OR_CELL = /<(?:\w+:)?(row|c)[\s>/]/g
const FORMULA = /<(?:\w+:)?f(?:\s[^<>]*\/>|[\s>][^<]*<\/(?:\w+:)?f>)/g
const UNCOMPUTED = /<c\s([^<>]*)>(<f[\s>][^<]*(?:<\/f>)?)(<v\s*\/>|<v><\/v>)?<\/c>/g

function attribute(tag: string, name: string): string {
  return decodeXML(new RegExp(`(?:^|\\s)${name}=(["'])(.*?)\\1`).exec(tag)?.[2] ?? '')
}

/** The name of each sheet, by the path of its part. */
function sheetNames(parts: Unzipped): Map<string, string> {
  const tags = (path: string, name: string): string[] =>
    (parts[path] && strFromU8(parts[path]).match(new RegExp(`<(\\w+:)?${name}\\s("[^"]*"|[^<>"])*`, 'g'))) ?? []
  const targets = new Map(
    tags('xl/_rels/workbook.xml.rels', 'Relationship').map((tag) => [attribute(tag, 'Id'), attribute(tag, 'Target')]),
  )
  const pathOf = (tag: string): string => posix.resolve('/xl', targets.get(attribute(tag, '\\w+:id')) ?? '').slice(1)
  return new Map(tags('xl/workbook.xml', 'sheet').map((tag) => [pathOf(tag), attribute(tag, 'name')]))
}

function withFirstRows(
  xml: string,
  { maxRows, maxCells }: SheetLimits,
): { xml: string; shown: number; all: number } | undefined {
  let [rows, cells, last] = [0, 0, 0]
  const numberAt = (index: number): number => Number(attribute(xml.slice(index, xml.indexOf('>', index)), 'r'))
  for (const { 0: tag, 1: name, index } of xml.matchAll(ROW_OR_CELL)) {
    if (name === 'c') cells++
    else if (rows < maxRows && cells < maxCells) [rows, last] = [rows + 1, index]
    else {
      const end = xml.lastIndexOf('<', xml.lastIndexOf('sheetData>'))
      // Rows that are only formatted often go on to the end of the sheet.
      const lastValue = Math.max(xml.lastIndexOf('v>', end), xml.lastIndexOf('is>', end), xml.lastIndexOf('f>', end))
      const lastRow = xml.lastIndexOf(tag.slice(0, -1), lastValue)
      const shown = numberAt(last) || rows
      const all = lastValue < index ? shown : numberAt(lastRow) || xml.split(tag.slice(0, -1)).length - 1
      return { xml: xml.slice(0, index) + xml.slice(end), shown, all }
    }
  }
  return undefined
}

export function trim({ bytes, values, ...limits }: Parameters<Jobs['trim']>[0]): ReturnType<Jobs['trim']> {
  const parts = unzipSync(bytes)
  const gaps: string[] = []
  const uncomputed = new Set<string>()
  const sources = new Map<string, string>()
  let isChanged = false

  for (const [path, name] of sheetNames(parts)) {
    const part = parts[path]
    // One character for each byte leaves the text as it is, in any encoding that has ASCII in it.
    const whole = part && Buffer.from(part.buffer, part.byteOffset, part.length).toString('latin1')
    if (!whole) continue
    const cut = withFirstRows(whole, limits)
    if (cut && cut.all > cut.shown) gaps.push(`The sheet ${name} is shown up to row ${cut.shown} of ${cut.all}.`)
    const xml = (cut?.xml ?? whole).replace(UNCOMPUTED, (cell, attributes: string, formula: string, empty?: string) => {
      if (empty && attribute(attributes, 't') === 'str') return cell
      const value = values?.get(name)?.get(attribute(attributes, 'r'))
      if (value === undefined) return (uncomputed.add(name), cell)
      const type = typeof value === 'string' ? ' t="str"' : ''
      return `<c ${attributes.replace(/(^|\s)t=(["']).*?\2/, '')}${type}>${formula}<v>${encodeXML(String(value))}</v></c>`
    })
    isChanged ||= xml !== whole
    sources.set(path, xml)
  }
  if (!isChanged) return { bytes, gaps, uncomputed: [...uncomputed] }
  const dropsFormulas = limits.dropsFormulas && gaps.length > 0
  for (const [path, xml] of sources) parts[path] = Buffer.from(dropsFormulas ? xml.replace(FORMULA, '') : xml, 'latin1')
  return { bytes: zipSync(parts, { level: 1 }), gaps, uncomputed: [...uncomputed] }
}
