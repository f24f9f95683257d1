import {
  Markdown,
  type MarkdownTheme,
  type SelectListTheme,
  visibleWidth,
  wrapTextWithAnsi,
} from '@earendil-works/pi-tui'
import { revealHidden } from '#sdk/ui/approval-words'
import { hunksOf, translateNotes, printable } from '#sdk/front-end'
import { orUndefined } from '#sdk/shared'

export type Paint = (text: string) => string

const attribute =
  (on: number, off: number): Paint =>
  (text) =>
    `\x1b[${on}m${text}\x1b[${off}m`
/** The terminal's own palette, which suits its background. */
const colour = (code: number): Paint => (process.env.NO_COLOR ? plain : attribute(code, 39))

export function plain(text: string): string {
  return text
}
export const bold = attribute(1, 22)
export const dim = attribute(2, 22)
export const red = colour(31)
export const green = colour(32)
export const yellow = colour(33)
export const accent = colour(36)
const italic = attribute(3, 23)
const underline = attribute(4, 24)

export const LIST_THEME: SelectListTheme = {
  selectedPrefix: accent,
  selectedText: accent,
  description: dim,
  scrollInfo: dim,
  noMatch: dim,
}

const MARKDOWN_THEME: MarkdownTheme = {
  heading: bold,
  link: accent,
  linkUrl: dim,
  code: accent,
  codeBlock: plain,
  codeBlockBorder: dim,
  quote: italic,
  quoteBorder: dim,
  hr: dim,
  listBullet: dim,
  bold,
  italic,
  strikethrough: attribute(9, 29),
  underline,
}

/** All text from a model, a tool or a file passes through here before it is painted. */
export function inert(text: string): string {
  return printable(text).replaceAll('\t', '    ')
}

export function inertLine(text: string): string {
  return inert(text).replaceAll('\n', ' ')
}

/** Painted text, wrapped after a mark. */
export function hanging(mark: string, text: string, width: number): string[] {
  const lines = wrapTextWithAnsi(text, Math.max(2, width - visibleWidth(mark)))
  return lines.map((line, index) => (index === 0 ? mark : ' '.repeat(visibleWidth(mark))) + line)
}

/** Text whose every character counts. The bar keeps it from passing for Bridle's own words, and ↪ marks a wrapped line. */
export function exact(text: string, width: number, paint: Paint = plain): string[] {
  const lines = inert(revealHidden(text)).split('\n')
  return lines.flatMap((line) =>
    cut(line, width - 2).map((part, index) => dim(index === 0 ? '│ ' : '↪ ') + paint(part)),
  )
}

/** Unlike wrapping, it drops no space, and moves one that would be lost at the edge to the next line. */
function cut(line: string, width: number): string[] {
  const parts: string[] = []
  let [part, used] = ['', 0]
  for (const character of line) {
    const cells = visibleWidth(character)
    if (used + cells > width) {
      const kept = part.trimEnd() || part
      parts.push(kept)
      part = part.slice(kept.length)
      used = visibleWidth(part)
    }
    part += character
    used += cells
  }
  return [...parts, part]
}

export function diffLines(patch: string, width: number): string[] {
  const paints: Record<string, Paint> = { '+': green, '-': red }
  return hunksOf(translateNotes(patch)).flatMap((lines, index) => [
    ...(index > 0 ? [dim('⋮')] : []),
    ...lines.flatMap((line) => exact(line, width, paints[line.charAt(0)] ?? dim)),
  ])
}

export function markdownLines(text: string, width: number): string[] {
  const markdown = new Markdown(inert(text), 0, 0, MARKDOWN_THEME, undefined, { renderLatex: false })
  // The parser runs out of stack on quotes or lists that are nested thousands deep.
  return orUndefined(() => markdown.render(width).map((line) => line.trimEnd())) ?? hanging('', inert(text), width)
}
