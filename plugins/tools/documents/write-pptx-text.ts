// Text on a slide: how much room it takes, and its markup. Lengths are in points.
import { FONTS, isChinese } from './looks.ts'
import type { Line } from './slides.ts'
import { emu, fill } from './write-drawing.ts'
import { plain, type Span } from './write-spans.ts'
import { escaped, tag } from './xml.ts'

/** A word, with its space, or one character of a script that breaks anywhere. */
const UNBROKEN = /[\u2E80-\uFFEF][，。、；：！？）”]?|[^\s\u2E80-\uFFEF]+ ?|\s/gu
/** The least room above a paragraph, in ems. */
export const LEAST_GAP = 0.4
/** The size of a key figure's unit, as a share of its number's. */
export const UNIT_SHARE = 0.5

/** In ems. No font is at hand, so these are the widths of Arial's kinds of letter, with a little to spare. */
export function emsOf(text: string): number {
  let ems = 0
  for (const letter of text)
    ems +=
      letter > '\u2013'
        ? 1.02
        : /[ijlftr.,:;!'|() -]/.test(letter)
          ? 0.31
          : /[mwMW%@]/.test(letter)
            ? 0.9
            : /[A-Z]/.test(letter)
              ? 0.72
              : 0.58
  return ems
}

export function heightOf(spans: Span[], points: number, width: number, isBold = false): number {
  const text = plain(spans)
  const room = Math.max(1, width / points / (isBold || spans.some(({ bold }) => bold) ? 1.05 : 1))
  const isCode = spans.every(({ code }) => code)
  let lines = 0
  for (const line of text.split('\n')) {
    let used = 0
    for (const [word] of line.matchAll(UNBROKEN)) {
      const ems = isCode ? Math.max(emsOf(word), word.length * 0.61) : emsOf(word)
      if (used > 0 && used + ems > room) [lines, used] = [lines + 1, 0]
      lines += Math.floor(ems / (room + 0.01))
      used += ems % (room + 0.01)
    }
    lines++
  }
  return lines * points * (isChinese(text) ? 1.34 : 1.2)
}

function sizeOf({ kind, indent, isHeading }: Line, points: number): number {
  const share = kind === 'code' ? 0.75 : isHeading ? 1.1 : indent > 0 ? 0.86 : 1
  return Math.round(points * share)
}

function marginOf({ item, indent }: Line, points: number): { left: number; hanging: number } {
  const hanging = item ? points * (item.list.start === undefined ? 1.05 : 1.8) : 0
  return { left: Math.min(indent, 5) * points * 1.05 + hanging, hanging }
}

/** The share of the gap that stands above a line. */
function gapShare(lines: Line[], index: number): number {
  const { kind, indent, isHeading } = lines[index]!
  if (index === 0 || (kind === 'code' && lines[index - 1]!.kind === 'code')) return 0
  return isHeading ? 1.5 : indent > 0 ? 0.45 : 1
}

export function heightOfLines(lines: Line[], points: number, width: number, gap = LEAST_GAP): number {
  return lines.reduce((sum, line, index) => {
    const own = heightOf(line.spans, sizeOf(line, points), width - marginOf(line, points).left, line.isHeading)
    return sum + own + gapShare(lines, index) * gap * points
  }, 0)
}

export interface RunLook {
  points?: number
  color?: string
  /** The colour of bold text. */
  strong?: string
  isBold?: boolean
  isItalic?: boolean
  /** It answers the id of a link to this address. */
  linkTo(address: string): string
}

export function runsXml(spans: Span[], { points, color, strong, isBold, isItalic, linkTo }: RunLook): string {
  const shared = { lang: isChinese(plain(spans)) ? 'zh-CN' : 'en-US', sz: points && Math.round(points * 2) * 50 }
  const runs = spans.flatMap(({ text, bold = isBold, italic = isItalic, strike, code, script, link, isUnit }) => {
    const ink = (bold && strong) || color
    const attributes = {
      ...shared,
      ...(isUnit && points && { sz: Math.round(points * UNIT_SHARE) * 100 }),
      b: bold ? 1 : undefined,
      i: italic ? 1 : undefined,
      strike: strike && 'sngStrike',
      baseline: script && (script === 'sup' ? 30_000 : -25_000),
    }
    const look = [
      ink && fill(ink),
      code && `<a:latin typeface="${FONTS.code}"/>`,
      link && tag('a:hlinkClick', { 'r:id': linkTo(link) }),
    ]
    return text.split('\n').map((line, index) => {
      const run = line && `<a:r>${tag('a:rPr', attributes, look.join(''))}<a:t>${escaped(line)}</a:t></a:r>`
      return (index > 0 ? tag('a:br', {}, tag('a:rPr', shared)) : '') + run
    })
  })
  return runs.join('') + tag('a:endParaRPr', shared)
}

/** `line` fixes the height of a line, which otherwise depends on the fonts in it. */
export function spacingXml(before: number, line?: number): string {
  const height = line ? tag('a:spcPts', { val: Math.round(line * 100) }) : '<a:spcPct val="100000"/>'
  return `<a:lnSpc>${height}</a:lnSpc><a:spcBef><a:spcPts val="${Math.round(before * 100)}"/></a:spcBef><a:spcAft><a:spcPts val="0"/></a:spcAft>`
}

/** In a placeholder, `hasBullets` tells at which depths it brings bullets of its own. */
export function linesXml(
  lines: Line[],
  look: RunLook & { points: number },
  gap: number,
  hasBullets?: boolean[],
): string {
  const paragraphs = lines.map((line, index) => {
    const { item, kind, isHeading, spans } = line
    const { left, hanging } = marginOf(line, look.points)
    // A list that came from the slide before goes on counting.
    const skipped = lines.find((each) => each.item?.list === item?.list)?.item?.index ?? 0
    const start = item?.list.start
    const bullet = !item
      ? '<a:buNone/>'
      : start !== undefined
        ? `<a:buSzTx/><a:buFont typeface="+mj-lt"/><a:buAutoNum type="arabicPeriod" startAt="${Math.min(32_767, Math.max(1, start + skipped))}"/>`
        : hasBullets?.[item.depth]
          ? ''
          : `<a:buFont typeface="Arial"/><a:buChar char="${item.depth % 2 ? '–' : '•'}"/>`
    const place = {
      marL: emu(left),
      lvl: item?.depth || undefined,
      indent: emu(-hanging),
      algn: hasBullets ? undefined : 'l',
    }
    const properties = tag('a:pPr', place, spacingXml(gapShare(lines, index) * gap * look.points) + bullet)
    const own = {
      points: sizeOf(line, look.points),
      isBold: isHeading,
      isItalic: kind === 'quote' && !isChinese(plain(spans)),
    }
    return `<a:p>${properties}${runsXml(spans, { ...look, ...own })}</a:p>`
  })
  return paragraphs.join('')
}
