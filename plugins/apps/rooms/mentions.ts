interface Named {
  id: string
  name: string
}

/** An `@` after a letter or digit belongs to an address. A Chinese keyboard may give the wide one. */
const SIGN = /(?<!\w)[@＠]/g
const LATIN = /[\p{Script=Latin}\d_]/u

/** Chinese has no spaces, so only a Latin name needs its word to end with it. */
function startsWithName(text: string, name: string): boolean {
  if (text.slice(0, name.length).toLowerCase() !== name.toLowerCase()) return false
  return !(LATIN.test(name.at(-1)!) && LATIN.test(text.charAt(name.length)))
}

/** The ids of the members that a text mentions, each once. Where two names fit, the longer one is meant. */
export function mentionsIn(text: string, members: Named[]): string[] {
  const longestFirst = members.toSorted((a, b) => b.name.length - a.name.length)
  const ids = [...text.matchAll(SIGN)].flatMap(
    ({ index }) => longestFirst.find(({ name }) => startsWithName(text.slice(index + 1), name))?.id ?? [],
  )
  return [...new Set(ids)]
}

/** The mention that is being typed at the end of a text: where its `@` is, and what follows. */
export function mentionBegun(text: string): { start: number; query: string } | undefined {
  const start = [...text.matchAll(SIGN)].at(-1)?.index
  return start === undefined ? undefined : { start, query: text.slice(start + 1) }
}
