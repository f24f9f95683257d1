// What written documents look like.
import type { ThemeName } from './arguments.ts'
import { type Draft, officeType, xmlns } from './write-package.ts'
import { child, tag, type XmlNode } from './xml.ts'

/** Every system has Arial, or a font of the same widths, so text takes the room that was worked out for it. */
export const FONTS = { latin: 'Arial', eastAsian: 'Microsoft YaHei', code: 'Consolas' }

/** `dk1` is text, `lt1` the paper, `dk2` headings and covers, and `lt2` a shade. */
const SLOTS = ['dk1', 'lt1', 'dk2', 'lt2', ...[1, 2, 3, 4, 5, 6].map((each) => `accent${each}`), 'hlink', 'folHlink']
const THEMES: Record<ThemeName, string> = {
  blue: '1F2937 FFFFFF 14305A EEF3FA 2160C4 F0A030 2A9D8F 8B9BB4 D1495B 7B61B8 2160C4 7B61B8',
  green: '1E2B29 FFFFFF 0F3D38 EDF6F3 14796B E3A72F 4C86C6 93ABA5 D2643F 7D6BA8 14796B 7D6BA8',
  red: '2B2523 FFFFFF 6E1619 FAF2EE B3262B D9A441 44546A B5A49A 3F8F8B DD7A4B B3262B 44546A',
  dark: '111A2B F3F6FB 1B2A45 C9D6EA 5AAEFF FFC457 4FD6B0 9AA9C4 FF8080 B79CFF 8CC6FF B79CFF',
}

/** Six hex digits by slot, such as `accent1`. */
export type Palette = Record<string, string>

export function addTheme(draft: Draft, from: string, name: ThemeName): string {
  const colors = THEMES[name].split(' ').map((val, index) => tag(`a:${SLOTS[index]}`, {}, tag('a:srgbClr', { val })))
  const faces = `<a:latin typeface="${FONTS.latin}"/><a:ea typeface="${FONTS.eastAsian}"/><a:cs typeface=""/><a:font script="Hans" typeface="${FONTS.eastAsian}"/>`
  const fill = '<a:solidFill><a:schemeClr val="phClr"/></a:solidFill>'
  const formats = [
    tag('a:fillStyleLst', {}, fill.repeat(3)),
    tag('a:lnStyleLst', {}, `<a:ln w="9525">${fill}</a:ln>`.repeat(3)),
    tag('a:effectStyleLst', {}, '<a:effectStyle><a:effectLst/></a:effectStyle>'.repeat(3)),
    tag('a:bgFillStyleLst', {}, fill.repeat(3)),
  ]
  const elements = [
    tag('a:clrScheme', { name }, colors.join('')),
    tag('a:fontScheme', { name }, `<a:majorFont>${faces}</a:majorFont><a:minorFont>${faces}</a:minorFont>`),
    tag('a:fmtScheme', { name }, formats.join('')),
  ]
  const xml = tag('a:theme', { ...xmlns('a'), name }, tag('a:themeElements', {}, elements.join('')))
  const path = draft.add(`${draft.main.split('/')[0]}/theme/theme#.xml`, officeType('theme'), xml)
  draft.link(from, 'theme', path)
  return path
}

export function paletteOf(theme: XmlNode | undefined): Palette {
  const own = child(theme, 'themeElements', 'clrScheme')
  return Object.fromEntries(
    THEMES.blue.split(' ').map((fallback, index) => {
      const { lastClr, val = '' } = child(own, SLOTS[index]!)?.children[0]?.attributes ?? {}
      return [SLOTS[index], lastClr ?? (/^[\da-f]{6}$/i.test(val) ? val : fallback)]
    }),
  )
}

/** From 1 for two equal colours to 21 for black on white, as WCAG counts it. */
export function contrastOf(first: string, second: string): number {
  const [a, b] = [first, second].map((color) =>
    [0.2126, 0.7152, 0.0722].reduce((sum, part, index) => sum + part * (channelOf(color, index) / 255) ** 2.2, 0.05),
  )
  return Math.max(a! / b!, b! / a!)
}

/** A colour with only this share of it left, and the rest white. */
export function tinted(color: string, share: number): string {
  const channels = [0, 1, 2].map((index) => Math.round(255 - (255 - channelOf(color, index)) * share))
  return Buffer.from(channels).toString('hex').toUpperCase()
}

function channelOf(color: string, index: number): number {
  return Number.parseInt(color.slice(2 * index, 2 * index + 2), 16)
}

export function isChinese(text: string): boolean {
  return /\p{Script=Han}/u.test(text)
}

/** Of its longest line, in Latin letters. A Chinese character takes two. */
export function widthOf(text: string): number {
  return text.split('\n').reduce((most, line) => Math.max(most, line.replaceAll(/[\u2E80-\uFFEF]/g, 'xx').length), 0)
}
