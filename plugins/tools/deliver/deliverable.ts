import type { DocumentText } from '#sdk'
import { applyHeadings } from './headings.ts'
import { type Line, linesOf, type Placed } from './lines.ts'
import type { Check } from './report.ts'
import { patternOf, plain } from './words.ts'

/** A delivered file, as it reads when it is opened again. */
export class Deliverable {
  readonly lines: Line[]
  /** The rows of each table, sheet and chart. */
  readonly tables: Line[][]
  private readonly searched: string[]

  constructor(
    readonly path: string,
    private readonly document: DocumentText,
  ) {
    this.lines = applyHeadings(linesOf(document))
    this.searched = this.lines.map(({ text }) => plain(text))
    const rows = this.lines.filter(({ row }) => row)
    this.tables = [...Map.groupBy(rows, ({ row }) => row!.table).values()]
  }

  /**
   * The figures within each place where these words stand. The words may leave out a figure's currency or unit, but
   * none of its digits.
   */
  occurrences(words: string): Placed[][] {
    const pattern = patternOf(words)
    return this.lines.flatMap(({ figures }, index) => {
      const text = this.searched[index]!
      return [...text.matchAll(pattern)].flatMap(({ 0: { length }, index: start }) => {
        const end = start + length
        const touched = figures.filter((figure) => figure.start < end && figure.end > start)
        const leftOut = touched.map((figure) => text.slice(figure.start, start) + text.slice(end, figure.end))
        return leftOut.some((rest) => /\d/.test(rest)) ? [] : [touched]
      })
    })
  }

  /** The charts with these words in their title, and the tables that have them as their first row. */
  tablesNamed(words: string): Line[][] {
    const pattern = patternOf(words)
    return this.tables.filter(([first]) => {
      const { chart, text, figures } = first!
      const isHeadingRow = figures.length === 0 && !/[^\s|]/.test(plain(text).replace(pattern, ''))
      return isHeadingRow || plain(chart?.title ?? '').search(pattern) >= 0
    })
  }

  /** A heading with something under it, or a sheet. */
  checkSection(subject: string): Check {
    const isNamed = (text: string): boolean => patternOf(subject).test(plain(text))
    const isFilled = (index: number): boolean => {
      const { level } = this.lines[index]!
      const first = this.lines.find((line, at) => at > index && (!line.level || line.level <= level!))
      return first !== undefined && !first.level
    }
    const headings = this.lines.flatMap(({ level, text }, index) => (level && isNamed(text) ? index : []))
    if (headings.length > 0)
      return {
        kind: 'section',
        subject,
        fault: headings.some(isFilled) ? undefined : `The section is empty in ${this.path}.`,
      }
    const isSheet = this.lines.some(({ place, row }) => row && place.includes('!') && isNamed(row.table))
    // A PDF does not say which of its lines are headings.
    const isLine =
      this.document.format === 'pdf' &&
      this.lines.some(({ text }) => text.split('\n').some((line) => line.length < subject.length + 10 && isNamed(line)))
    return {
      kind: 'section',
      subject,
      fault: isSheet || isLine ? undefined : `${this.path} has no such heading or sheet.`,
    }
  }

  /** That it has at least as many as were asked for. */
  checkCount(what: 'charts' | 'pictures', wanted: number): Check {
    const found =
      what === 'charts'
        ? this.tables.filter(([first]) => first!.chart).length
        : this.lines.flatMap(({ text }) => text.match(/!\[[^\]]*\]\([^)]*\)/g) ?? []).length
    const fault =
      this.document.format === 'pdf'
        ? 'Charts and pictures cannot be counted in a PDF. Look at its pages, and deliver it without the count.'
        : `${this.path} has ${found}, and ${wanted} were asked for.`
    return { kind: what, subject: `${what}: ${wanted}`, count: found, fault: found >= wanted ? undefined : fault }
  }
}
