/** Whether each word of a search is in one of the texts, whatever its case. */
export function holdsEveryWord(query: string, ...texts: (string | undefined)[]): boolean {
  const all = texts.join(' ').toLowerCase()
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => all.includes(word))
}
