import type { DocumentText, Passage } from '#sdk'
import { type Figure, figuresIn, plain } from './figures.ts'
import type { Check } from './report.ts'

/** A figure where it stands. It is `settled` once a check has spoken of it, for or against. */
export interface Stated extends Figure {
  path: string
  place: string
  context: string
  /** In a row of a table. */
  column?: number
  settled?: 'passed' | 'failed'
}

export interface Line extends Pick<Passage, 'place' | 'level'> {
  text: string
  figures: Stated[]
  row?: { table: string; cells: string[] }
}

const CONTEXT_CHARS = 30
const SEPARATOR = ' | '

/** Markdown has its headings and tables in its text. */
function withStructure(passages: Passage[]): Passage[] {
  let table = 0
  return passages.flatMap((passage, index): Passage[] => {
    const text = passage.text.trim()
    const [, marks] = /^(#{1,6})\s/.exec(text) ?? []
    if (!text.startsWith('|')) return [{ ...passage, level: marks?.length }]
    if (/^[|:\s-]+$/.test(text)) return []
    if (/^[|:\s-]+$/.test(passages[index + 1]?.text ?? '')) table++
    const cells = text
      .replaceAll(/^\||\|$/g, '')
      .split('|')
      .map((cell) => ({ text: cell.trim() }))
    return [{ ...passage, row: { table: String(table), cells } }]
  })
}

/** Matches the words whatever the spaces, the cell borders and the style of quotation marks between them. */
export function patternOf(words: string): RegExp {
  const letters = Array.from(plain(words).replaceAll(/[\s|]/g, ''), (letter) =>
    /["'“”‘’]/.test(letter) ? `["'“”‘’]` : letter.replace(/[\\^$.*+?()[\]{}/]/, '\\$&'),
  )
  return new RegExp(letters.join('[\\s|]*') || '(?!)', 'gi')
}

/** A delivered file, as it reads when it is opened again. */
export class Deliverable {
  readonly lines: Line[]

  constructor(
    readonly path: string,
    { format, passages }: DocumentText,
  ) {
    this.lines = (format === 'text' ? withStructure(passages) : passages).map(({ place, level, text: whole, row }) => {
      const cells = (row?.cells ?? [{ text: whole }]).map((cell) => plain(cell.text))
      const text = cells.join(SEPARATOR)
      let offset = 0
      const figures = cells.flatMap((cell, column) => {
        const from = offset
        offset += cell.length + SEPARATOR.length
        // The number of a heading, such as 2.1, is no figure.
        const own = figuresIn(cell).filter(({ start }) => !level || /[^#\s]/.test(cell.slice(0, start)))
        return own.map((figure) => {
          const [start, end] = [figure.start + from, figure.end + from]
          return {
            ...figure,
            start,
            end,
            path,
            place,
            column: row && column,
            context: text.slice(Math.max(start - CONTEXT_CHARS, 0), end + CONTEXT_CHARS).toWellFormed(),
          }
        })
      })
      return { place, level, text, figures, row: row && { table: row.table, cells } }
    })
  }

  /** The figures within each place where these words stand. Words that begin or end inside a number stand nowhere. */
  occurrences(words: string): Stated[][] {
    const pattern = patternOf(words)
    return this.lines.flatMap(({ text, figures }) =>
      [...text.matchAll(pattern)].flatMap(({ 0: { length }, index: start }) => {
        const touched = figures.filter((figure) => figure.start < start + length && figure.end > start)
        return touched.every((figure) => figure.start >= start && figure.end <= start + length) ? [touched] : []
      }),
    )
  }

  /** A heading with something under it, or a sheet. */
  checkSection(subject: string): Check {
    const isNamed = (text: string): boolean => patternOf(subject).test(text)
    const index = this.lines.findIndex(({ level, text }) => level && isNamed(text))
    const level = this.lines[index]?.level
    if (!level) {
      const isSheet = this.lines.some(({ place, row }) => row && place.includes('!') && isNamed(plain(row.table)))
      return { kind: 'section', subject, fault: isSheet ? undefined : `${this.path} has no such heading or sheet.` }
    }
    const first = this.lines.slice(index + 1).find((line) => !line.level || line.level <= level)
    return {
      kind: 'section',
      subject,
      fault: first && !first.level ? undefined : `The section is empty in ${this.path}.`,
    }
  }
}
