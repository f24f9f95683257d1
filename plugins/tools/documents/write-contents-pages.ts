import type { Passage } from '#sdk'

/** A heading that takes several lines is known by its first, if that is at least so long. */
const LEAST_FIRST_LINE = 12

/**
 * The page of each heading, from the text of a document's pages. Each is there twice: in the contents, and in its place.
 * It answers nothing unless it finds them all.
 */
export function headingPagesOf(headings: string[], passages: Passage[]): number[] | undefined {
  const bare = (text: string): string =>
    text
      .normalize('NFKC')
      .replaceAll(/\[\^\w+\]|\^\{\d+\}$|[^\p{L}\d]/gu, '')
      .toLowerCase()
  const lines = passages.flatMap(({ place, text }) =>
    text.split('\n').map((line) => ({ page: Number(/\d+/.exec(place)), text: bare(line) })),
  )
  const wanted = headings.map(bare)
  const isAt = (heading: string, { text }: { text: string }): boolean =>
    text === heading || (text.length >= LEAST_FIRST_LINE && heading.startsWith(text))
  const pages: number[] = []
  for (const line of lines)
    if (isAt(wanted[pages.length % wanted.length]!, line) && pages.length < 2 * wanted.length) pages.push(line.page)
  return pages.length === 2 * wanted.length ? pages.slice(wanted.length) : undefined
}
