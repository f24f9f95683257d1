import { BridleError } from '#sdk'
import type { LaidOut } from './jobs.ts'

/** `last` is infinite for one that is open. */
export type Range = [first: number, last: number]

const WORD = /pages?|slides?|[第页张]|幻灯片/gi
const RANGE = /^(\d+)(?:\s*([-–~])\s*(\d*))?$/

/** The pages that `part` names. */
export function rangesOf(part: string, path: string, sheets: LaidOut['sheets'] = []): Range[] {
  const at = sheets.findIndex(({ name }) => name.toLowerCase() === part.replace(/^'(.*)'$/, '$1').toLowerCase())
  if (at >= 0) return [[sheets[at]!.firstPage, (sheets[at + 1]?.firstPage ?? Infinity) - 1]]
  return (part || '1-').split(/[,，、]/).map((each): Range => {
    const [, first, dash, last] = RANGE.exec(each.replace(WORD, '').trim()) ?? []
    const range: Range = [Number(first), dash ? Number(last || Infinity) : Number(first)]
    if (range[0] >= 1 && range[1] >= range[0]) return range
    const names = sheets.map(({ name }) => name).join(', ')
    throw new BridleError(
      'DOCUMENT_NO_PART',
      names
        ? `${path} has no part “${part}”. Ask for a page, such as “page 2”, or for one of these sheets: ${names}.`
        : `${path} has no part “${part}”. Ask for pages or slides by number, such as “page 2” or “slide 3-5”.`,
    )
  })
}

/** The lowest so many of their numbers. */
export function firstNumbers(ranges: Range[], most: number): number[] {
  const all = ranges.flatMap(([first, last]) =>
    Array.from({ length: Math.min(last - first + 1, most) }, (_, index) => first + index),
  )
  return [...new Set(all)].toSorted((a, b) => a - b).slice(0, most)
}

/** As a `part`, without its word: what lies after one page, up to the last. */
export function restAfter(ranges: Range[], shown: number, count: number): string {
  return ranges
    .map(([first, last]): Range => [Math.max(first, shown + 1), Math.min(last, count)])
    .filter(([first, last]) => first <= last)
    .map(([first, last]) => (first === last ? first : `${first}-${last}`))
    .join(',')
}
