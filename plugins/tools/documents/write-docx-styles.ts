// The styles of a Word file. A template's own are found by name, since their ids differ by language.
import { FONTS, type Palette, tinted } from './looks.ts'
import { textOver } from './write-drawing.ts'
import type { Draft } from './write-package.ts'
import { child, findAll, prefixed, tag, type XmlNode } from './xml.ts'

export const INDENT = 420
/** A Chinese template's body text often starts two characters in, which most other paragraphs must not. */
const FLUSH = '<w:ind w:left="0" w:firstLineChars="0" w:firstLine="0"/>'
export const CODE_FONT = `<w:rFonts w:ascii="${FONTS.code}" w:hAnsi="${FONTS.code}" w:cs="${FONTS.code}"/>`
const HEADING_POINTS = [15, 12.5, 11, 11, 11, 11]
const MUTED = '<w:color w:val="5F6875"/>'

export const wordValue = (node: XmlNode | undefined, ...path: string[]): string | undefined =>
  prefixed(child(node, ...path), 'val')

const size = (points: number): string => `<w:sz w:val="${2 * points}"/><w:szCs w:val="${2 * points}"/>`
const spacing = (before: number, after: number): string =>
  `<w:spacing w:before="${before}" w:after="${after}" w:line="240" w:lineRule="auto"/>`

interface Definition {
  type?: 'character' | 'table'
  paragraph?: string
  run?: string
  rest?: string
}

function definitionsOf({ accent1 = '', dk2 = '' }: Palette): Record<string, Definition> {
  const dark = `<w:b/><w:color w:val="${dk2}" w:themeColor="text2"/>`
  const accent = `w:color="${accent1}" w:themeColor="accent1"`
  const shade = `<w:shd w:val="clear" w:color="auto" w:fill="${tinted(accent1, 0x10 / 255)}" w:themeFill="accent1" w:themeFillTint="10"/>`
  const levels = (count: number, name: string, define: (index: number) => Definition): [string, Definition][] =>
    Array.from({ length: count }, (_, index) => [`${name} ${index + 1}`, define(index)])
  const contentsName = { paragraph: `<w:keepNext/>${spacing(240, 120)}${FLUSH}`, run: dark + size(12.5) }
  const rule = (side: string): string => `<w:${side} w:val="single" w:sz="4" w:space="0" w:color="CDD3DC"/>`
  const margins = Object.entries({ top: 50, left: 110, bottom: 50, right: 110 }).map(
    ([side, width]) => `<w:${side} w:w="${width}" w:type="dxa"/>`,
  )
  return {
    ...Object.fromEntries([
      ...levels(6, 'heading', (index) => ({
        paragraph: `<w:keepNext/><w:keepLines/>${spacing(index === 0 ? 360 : 240, 120)}${FLUSH}<w:outlineLvl w:val="${index}"/>`,
        run: dark + size(HEADING_POINTS[index]!),
      })),
      ...levels(3, 'toc', (index) => ({
        paragraph: `${spacing(0, 70)}<w:ind w:left="${index * INDENT}" w:firstLineChars="0" w:firstLine="0"/>`,
      })),
    ]),
    Title: {
      paragraph: `<w:keepNext/><w:pBdr><w:bottom w:val="single" w:sz="12" w:space="8" ${accent}/></w:pBdr>${spacing(0, 240)}${FLUSH}`,
      run: dark + size(24),
    },
    'TOC Heading': contentsName,
    'Contents Name': contentsName,
    'List Paragraph': { paragraph: '<w:spacing w:after="70"/>' },
    Quote: {
      paragraph: `<w:pBdr><w:left w:val="single" w:sz="24" w:space="8" ${accent}/></w:pBdr>${shade}<w:spacing w:before="160" w:after="160"/><w:ind w:left="220" w:firstLineChars="0" w:firstLine="0"/>`,
    },
    Code: { paragraph: `${shade}${spacing(120, 160)}${FLUSH}<w:jc w:val="left"/>`, run: CODE_FONT + size(9.5) },
    // A fixed line height would cut a picture off.
    Figure: { paragraph: `${spacing(160, 120)}${FLUSH}<w:jc w:val="center"/>` },
    caption: { paragraph: `${spacing(0, 200)}${FLUSH}`, run: MUTED + size(9) },
    'Table Text': { paragraph: `<w:snapToGrid w:val="0"/>${spacing(20, 20)}${FLUSH}`, run: size(10) },
    'footnote text': { paragraph: `<w:snapToGrid w:val="0"/>${spacing(0, 40)}${FLUSH}`, run: size(9) },
    footer: { paragraph: `${spacing(0, 0)}<w:jc w:val="center"/>`, run: MUTED + size(9) },
    'footnote reference': { type: 'character', run: '<w:vertAlign w:val="superscript"/>' },
    Hyperlink: { type: 'character', run: '<w:color w:val="2160C4" w:themeColor="hyperlink"/><w:u w:val="single"/>' },
    'Report Table': {
      type: 'table',
      rest: [
        `<w:tblPr><w:tblStyleRowBandSize w:val="1"/><w:tblBorders>${rule('bottom')}${rule('insideH')}</w:tblBorders><w:tblCellMar>${margins.join('')}</w:tblCellMar></w:tblPr>`,
        `<w:tblStylePr w:type="firstRow"><w:rPr><w:b/><w:color w:val="${textOver(accent1)}"/></w:rPr><w:tcPr><w:shd w:val="clear" w:color="auto" w:fill="${accent1}" w:themeFill="accent1"/></w:tcPr></w:tblStylePr>`,
        `<w:tblStylePr w:type="band2Horz"><w:tcPr>${shade}</w:tcPr></w:tblStylePr>`,
      ].join(''),
    },
  }
}

export class WordStyles {
  private readonly styles: XmlNode[]
  private readonly ids: Map<string, string>
  private readonly definitions: Record<string, Definition>
  private readonly added: string[] = []
  private readonly draft: Draft
  private readonly path: string

  constructor(draft: Draft, path: string, palette: Palette) {
    this.draft = draft
    this.path = path
    this.styles = findAll(draft.xml(path), 'style')
    this.ids = new Map(
      this.styles.map((style) => [wordValue(style, 'name')?.toLowerCase() ?? '', prefixed(style, 'styleId') ?? '']),
    )
    this.definitions = definitionsOf(palette)
  }

  byId(id: string | undefined): XmlNode | undefined {
    return this.styles.find((style) => prefixed(style, 'styleId') === id)
  }

  /** The template's own style of this name. */
  own(name: string): XmlNode | undefined {
    return this.byId(this.ids.get(name.toLowerCase()))
  }

  /** The fonts of body text, where they are not the theme's. */
  bodyFonts(): { latin?: string; ea?: string } {
    const defaults = child(this.draft.xml(this.path), 'docDefaults', 'rPrDefault')
    const sets = [this.own('Normal'), defaults].map((each) => child(each, 'rPr', 'rFonts'))
    const named = (script: string): string | undefined =>
      sets
        .map((set) => (prefixed(set, `${script}Theme`) ? '' : prefixed(set, script)))
        .find((name) => name !== undefined)
    return { latin: named('ascii'), ea: named('eastAsia') }
  }

  /** The style is added if the file lacks it. */
  idOf(name: string): string {
    const known = this.ids.get(name.toLowerCase())
    if (known) return known
    let id = name.replaceAll(/(?:^| )(.)/g, (_, letter: string) => letter.toUpperCase())
    while (this.byId(id)) id += 'x'
    const { type = 'paragraph', paragraph, run, rest = '' } = this.definitions[name]!
    const usual = this.styles.find(
      (style) => prefixed(style, 'type') === type && /^(1|true|on)$/.test(prefixed(style, 'default') ?? ''),
    )
    const base = prefixed(usual, 'styleId')
    const content = [
      tag('w:name', { 'w:val': name }),
      base ? tag('w:basedOn', { 'w:val': base }) : '',
      base && /^(heading|Title)/.test(name) ? tag('w:next', { 'w:val': base }) : '',
      type === 'paragraph' ? '<w:qFormat/>' : '',
      paragraph ? tag('w:pPr', {}, paragraph) : '',
      run ? tag('w:rPr', {}, run) : '',
      rest,
    ]
    this.added.push(tag('w:style', { 'w:type': type, 'w:styleId': id }, content.join('')))
    this.ids.set(name.toLowerCase(), id)
    return id
  }

  save(): void {
    this.draft.rewrite(this.path, ['w'], (inner) => inner + this.added.join(''))
  }
}
