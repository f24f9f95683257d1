/** How much of its lines a note on a diff keeps. */
export const MAX_QUOTED_CHARS = 2000

/** Where quoted lines are now: at the nearest place that has them. */
export function lineOfQuote(
  { line, code }: { line: number; code: string },
  lines: (string | undefined)[],
): number | undefined {
  const wanted = code.split('\n')
  const isCut = code.length >= MAX_QUOTED_CHARS
  const isAt = (start: number): boolean =>
    wanted.every((text, index) => {
      const found = lines[start - 1 + index]
      return isCut && index === wanted.length - 1 ? found?.startsWith(text) : found === text
    })
  for (let distance = 0; distance < Math.max(line, lines.length); distance++) {
    const found = [line - distance, line + distance].find(isAt)
    if (found) return found
  }
  return undefined
}
