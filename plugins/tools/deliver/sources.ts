// A cited place, read together with the headings and notes that say what its figures count.
import type { DocumentQuery, DocumentText, Passage } from '#sdk'
import { applyHeadings } from './headings.ts'
import { columnOf, type Line, linesOf, type Placed } from './lines.ts'
import { plain } from './words.ts'

/** In a wider place, nearly any figure could be found. */
const MAX_PLACE_CHARS = 8000
/** A file up to this length is read once, whole. Of a longer one, only the start and what is near the place. */
const WHOLE_CHARS = 300_000
const START_CHARS = 10_000
const NEAR = { row: 100, page: 1, after: 3 }

export interface Cited {
  lines: Line[]
  figures: Placed[]
}

/** The same for a row of a sheet, whichever of its columns were read. */
const keyOf = ({ place }: Pick<Passage, 'place'>): string => place.replace(/![A-Z]+(\d+)(:[A-Z]+\d+)?$/, '!$1')

function numberOf({ place }: Passage): number {
  return Number(/\d+$/.exec(place)?.[0])
}

export class Source {
  private whole?: Promise<Map<string, Line[]> | undefined>

  constructor(private readonly read: (query: DocumentQuery) => Promise<DocumentText>) {}

  async at(place: string): Promise<Cited> {
    const ready = await this.fromWhole(place)
    if (ready) return ready
    const cited = await this.read({ part: place, maxChars: 4 * MAX_PLACE_CHARS })
    const { passages } = cited
    const several = new Set(passages.map(keyOf)).size > 1
    if (several && (cited.next || passages.reduce((sum, { text }) => sum + text.length, 0) > MAX_PLACE_CHARS))
      throw new Error('That place is too wide to check against. Name the page, line or cells.')
    if (passages.length === 0) return { lines: [], figures: [] }

    this.whole ??= this.read({ maxChars: WHOLE_CHARS }).then((all) => (all.next ? undefined : linesByKey(all)))
    const whole = await this.whole
    const known = whole?.has(keyOf(passages[0]!)) ? whole : linesByKey(await this.around(cited))
    const found = [...Map.groupBy(passages, keyOf)].map(([key, [passage]]) => {
      const lines = known.get(key) ?? []
      const figures = lines.flatMap((line) => line.figures)
      const isPartOfRow = (cited.format === 'xlsx' || cited.format === 'csv') && !passage!.chart
      return { lines, figures: isPartOfRow ? figures.filter((figure) => isAmong(figure, passage!)) : figures }
    })
    return { lines: found.flatMap(({ lines }) => lines), figures: found.flatMap(({ figures }) => figures) }
  }

  /** One line, page or cell of a file that has been read whole need not be read again. */
  private async fromWhole(place: string): Promise<Cited | undefined> {
    const [isOne, letters] = /^(?:line|paragraph|page) \d+$|!([A-Z]+)\d+$/.exec(place) ?? []
    const lines = (isOne && (await this.whole)?.get(keyOf({ place }))) || []
    const figures = lines
      .flatMap((line) => line.figures)
      .filter(({ cell }) => !letters || cell?.column === columnOf(letters))
    return figures.length > 0 ? { lines, figures } : undefined
  }

  private async around(cited: DocumentText): Promise<DocumentText> {
    const [first, last] = [cited.passages[0]!, cited.passages.at(-1)!]
    if (first.chart) return cited
    const sheet = cited.format === 'xlsx' ? first.row!.table : undefined
    const from = Math.max(numberOf(first) - (/^(page|slide) /.test(first.place) ? NEAR.page : NEAR.row), 1)
    const to = numberOf(last) + NEAR.after
    const start = await this.read({ part: sheet, maxChars: START_CHARS })
    const near = await this.read({ part: sheet ? `${sheet}!A${from}:XFD${to}` : `${from}-${to}` })
    const before = start.passages.filter((passage) => numberOf(passage) < from && !passage.chart)
    return { ...near, passages: [...before, ...near.passages] }
  }
}

function linesByKey(document: DocumentText): Map<string, Line[]> {
  return Map.groupBy(applyHeadings(linesOf(document)), keyOf)
}

function isAmong({ cell }: Placed, cited: Passage): boolean {
  const [{ row }] = linesOf({ format: 'csv', passages: [cited] }) as [Line]
  const hasAddresses = cited.row!.cells[0]?.address !== undefined
  return row!.cells.some(({ column, text }) => (hasAddresses ? column === cell!.column : text === plain(cell!.text)))
}
