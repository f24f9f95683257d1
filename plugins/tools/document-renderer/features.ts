import { strFromU8, unzipSync } from 'fflate'
import type { Feature } from './jobs.ts'

const BY_NAME: [Feature, RegExp][] = [
  ['newCharts', /\/chartEx\d*\.xml$/i],
  ['media', /\.(mp[34]|m4[av]|mov|avi|wmv|wma|wav|glb)$/i],
  ['ink', /\/ink\d*\.xml$/i],
  ['controls', /\/(activeX|ctrlProps)\//i],
  ['oddPictures', /\/media\/.*\.(pi?ct|pcz|eps|emz|wmz|pdf)$/i],
]
const BY_CONTENT: [Feature, RegExp][] = [
  ['equations', /<\w+:oMath[\s>]/],
  ['styledEquations', /<\w+:(borderBox[\s>]|scr \w+:val="(?!roman)|sty \w+:val="b)/],
  ['insertedFiles', /<\w+:altChunk\s/],
  ['sheetHeaders', /<(\w+:)?odd(Header|Footer)>[^<]/],
]
const CONTENT = /^(word|ppt\/slides|xl\/(drawings|worksheets))\/[^/]+\.xml$/
/** A larger sheet is not unpacked only for this. */
const MAX_SHEET_BYTES = 4 * 2 ** 20

/** What an Office file holds that not every way of drawing can show. */
export function featuresOf(bytes: Uint8Array): Feature[] {
  const names: string[] = []
  const parts = unzipSync(bytes, {
    filter: ({ name, originalSize }) => (
      names.push(name),
      CONTENT.test(name) && (!name.startsWith('xl/') || originalSize < MAX_SHEET_BYTES)
    ),
  })
  const sources = Object.values(parts).map((part) => strFromU8(part))
  const count = (pattern: RegExp): number => names.filter((name) => pattern.test(name)).length
  return [
    ...BY_NAME.filter(([, pattern]) => count(pattern) > 0).map(([feature]) => feature),
    ...BY_CONTENT.filter(([, pattern]) => sources.some((source) => pattern.test(source))).map(([feature]) => feature),
    ...(count(/diagrams\/data\d*\.xml$/) > count(/diagrams\/drawing\d*\.xml$/) ? ['emptyDiagrams' as const] : []),
  ]
}
