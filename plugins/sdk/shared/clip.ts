/** The start of a long text, with a mark that there was more. No character is cut in half. */
export function clip(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most).replace(/[\ud800-\udbff]$/, '')}…` : text
}

/** The same, with no line break or control character in it. */
export function oneLine(text: string, most = 160): string {
  return clip(
    text
      .slice(0, most * 2)
      .replaceAll(/[\s\p{Cc}]+/gu, ' ')
      .trim(),
    most,
  ).toWellFormed()
}
