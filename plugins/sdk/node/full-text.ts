// Text and queries for SQLite's FTS5, in any script.

/** Scripts without spaces are indexed a character at a time, so a word of any length is a phrase of characters. */
export function indexable(text: string): string {
  return text.normalize('NFKC').replaceAll(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu, ' $& ')
}

/** As the user typed them. */
export function typedWords(query: string): string[] {
  return query.split(/\s+/).filter((word) => /[\p{L}\p{N}]/u.test(word))
}

/** Those of a sentence, which in Chinese has no spaces between them. Single letters count only where there is no more. */
export function wordsOf(query: string): string[] {
  const segments = [...new Intl.Segmenter('zh', { granularity: 'word' }).segment(query)]
  const words = [
    ...new Set([...typedWords(query), ...segments.flatMap(({ segment, isWordLike }) => (isWordLike ? segment : []))]),
  ]
  return words.some(({ length }) => length > 1) ? words.filter(({ length }) => length > 1) : words
}

/** Each word matches by its beginning, and none is ever taken for an operator. */
export function matchQuery(words: string[], joiner: 'AND' | 'OR'): string {
  return words.map((word) => `"${indexable(word).replaceAll(/["\0]/g, ' ')}"*`).join(` ${joiner} `)
}

/** One line of the text, from just before the first of the words that it holds. */
export function snippetOf(text: string, words: string[], length: number): string {
  const lower = text.toLowerCase()
  const place = words.map((word) => lower.indexOf(word.toLowerCase())).find((index) => index >= 0) ?? 0
  const start = Math.max(place - Math.round(length / 6), 0)
  return (
    (start > 0 ? '…' : '') +
    text
      .slice(start, start + length)
      .replaceAll(/\s+/g, ' ')
      .toWellFormed()
  )
}
