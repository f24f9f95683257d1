// The page numbers of a table of contents. A trial copy with a tiny mark in each heading is laid out, and read back.
import type { Passage } from '#sdk'

export interface Contents {
  entries: number
  /** Where the template starts to count anew, the number of the content's first page. */
  firstNumber?: number
}

/** Mark 0 is where the content starts, and the entries count from 1. */
export function pageMark(index: number): string {
  return `<w:r><w:rPr><w:sz w:val="2"/></w:rPr><w:t>QZX${index}XZQ</w:t></w:r>`
}

/** It answers nothing unless it finds them all. */
export function headingPagesOf({ entries, firstNumber }: Contents, passages: Passage[]): number[] | undefined {
  const pages = new Map<number, number>()
  // A running header may repeat a heading on later pages.
  for (const { place, text } of [...passages].reverse())
    for (const [, index] of text.replaceAll(/[^\p{L}\d]/gu, '').matchAll(/QZX(\d+)XZQ/gi))
      pages.set(Number(index), Number(/\d+/.exec(place)))
  if (pages.size !== entries + 1) return undefined
  const offset = firstNumber === undefined ? 0 : firstNumber - pages.get(0)!
  return Array.from({ length: entries }, (_, index) => pages.get(index + 1)! + offset)
}
