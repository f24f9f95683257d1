/** The start of a long text, with a mark that there was more. No character is cut in half. */
export function clip(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most).replace(/[\ud800-\udbff]$/, '')}…` : text
}
