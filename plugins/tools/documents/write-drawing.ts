// The drawing markup that Word, Excel and PowerPoint share. Lengths are in points.
import { contrastOf, type Palette } from './looks.ts'
import { NAMESPACES } from './write-package.ts'
import { tag } from './xml.ts'

export const EMU_PER_POINT = 12_700

export interface Size {
  w: number
  h: number
}
export type Box = Size & { x: number; y: number }

/** Colours that show on the page, as markup that follows the theme. */
export interface Inks {
  text: string
  paper: string
  /** Never empty. `over` is for text on the accent. */
  accents: { name: string; over: string }[]
  /** For thin lines. */
  rule: string
  /** For large text. */
  strong: string
}

export function emu(points: number): number {
  return Math.round(points * EMU_PER_POINT)
}

export function extent({ w, h }: Size): { cx: number; cy: number } {
  return { cx: emu(Math.max(0, w)), cy: emu(Math.max(0, h)) }
}

export function transform(box: Box, name = 'a:xfrm', attributes = {}): string {
  return tag(name, attributes, tag('a:off', { x: emu(box.x), y: emu(box.y) }) + tag('a:ext', extent(box)))
}

export const RECTANGLE = '<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>'

export function themeColor(val: string, opacity?: number): string {
  return tag('a:schemeClr', { val }, opacity ? tag('a:alpha', { val: Math.round(opacity * 100_000) }) : '')
}

export function fill(color: string): string {
  return `<a:solidFill>${color}</a:solidFill>`
}

export function inksOf(palette: Palette, paper = palette.lt1!, text = themeColor('tx1')): Inks {
  const all = [1, 2, 3, 4, 5, 6].map((number) => `accent${number}`)
  const visible = all.filter((name) => contrastOf(palette[name]!, paper) > 1.5)
  const accents = (visible.length > 0 ? visible : all).map((name) => ({
    name,
    over: tag('a:srgbClr', { val: textOver(palette[name]!) }),
  }))
  const strong = accents.slice(0, 2).find(({ name }) => contrastOf(palette[name]!, paper) >= 3)
  return {
    text,
    paper: tag('a:srgbClr', { val: paper }),
    accents,
    rule: tag('a:srgbClr', { val: textOver(paper) === 'FFFFFF' ? '4A5568' : 'CDD3DC' }),
    strong: strong ? themeColor(strong.name) : text,
  }
}

export function textOver(color: string): string {
  return contrastOf(color, 'FFFFFF') >= 3 ? 'FFFFFF' : '1A1A1A'
}

export function graphic(uri: string, content: string): string {
  return tag('a:graphic', {}, tag('a:graphicData', { uri }, content))
}

export function chartGraphic(linkId: string): string {
  return graphic(NAMESPACES.c, tag('c:chart', { 'xmlns:c': NAMESPACES.c, 'r:id': linkId }))
}
