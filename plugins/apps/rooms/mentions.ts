interface Named {
  id: string
  name: string
}

/** A Chinese keyboard may give the wide one. */
const SIGN = /[@＠]/g
const LATIN = /[\p{Script=Latin}\d_]/u

/** As in `joe@example.org`. No address has the wide sign, or goes on in Chinese. */
function isInAddress(text: string, sign: number): boolean {
  return sign > 0 && /^\w@\p{ASCII}?$/u.test(text.slice(sign - 1, sign + 2))
}

/** Chinese has no spaces, so only a Latin name needs its word to end with it. */
function startsWithName(text: string, name: string): boolean {
  if (text.slice(0, name.length).toLowerCase() !== name.toLowerCase()) return false
  return !(LATIN.test(name.at(-1)!) && LATIN.test(text.charAt(name.length)))
}

/** The ids of the members that a text mentions, each once. Where two names fit, the longer one is meant. */
export function mentionsIn(text: string, members: Named[]): string[] {
  const longestFirst = members.toSorted((a, b) => b.name.length - a.name.length)
  const ids = new Set<string>()
  let endOfLast = 0
  for (const { index } of text.matchAll(SIGN)) {
    if (index !== endOfLast && isInAddress(text, index)) continue
    const member = longestFirst.find(({ name }) => startsWithName(text.slice(index + 1), name))
    if (!member) continue
    ids.add(member.id)
    endOfLast = index + 1 + member.name.length
  }
  return [...ids]
}

/** The mention that is being typed at the end of a text: where its `@` is, and what follows. */
export function mentionBegun(text: string): { start: number; query: string } | undefined {
  const start = [...text.matchAll(SIGN)].findLast(({ index }) => !isInAddress(text, index))?.index
  return start === undefined ? undefined : { start, query: text.slice(start + 1) }
}
