// The Word file that content is put into: the user's template, or a built-in one.
import type { ThemeName } from './arguments.ts'
import { addTheme, FONTS, type Palette, paletteOf } from './looks.ts'
import { listed } from './parts.ts'
import { WordStyles, wordValue } from './write-docx-styles.ts'
import { emu, type Size } from './write-drawing.ts'
import { Draft, kindOf, officeType, xmlns } from './write-package.ts'
import { child, findAll, innerOf, prefixed, tag, type XmlNode } from './xml.ts'

const MARKER = /^\{\{\s*(content|正文)\s*\}\}$/i
const TWIPS_PER_POINT = 20
const MOST_LOGO_POINTS = 110
const A4 =
  '<w:pgSz w:w="11906" w:h="16838"/><w:pgMar w:top="1360" w:right="1360" w:bottom="1360" w:left="1360" w:header="720" w:footer="720" w:gutter="0"/>'
/** The parts that only the text of a document leads to. */
const OF_TEXT =
  /^(image|hyperlink|chart(Ex)?|oleObject|package|diagram\w+|header|footer|aFChunk|control|hdphoto|subDocument|video)$/
const OF_COMMENTS = /^(comments\w*|people)$/

export interface WordTemplate {
  draft: Draft
  palette: Palette
  styles: WordStyles
  /** The room for text on a page, in points. */
  page: Size
  /** If its pages are counted anew from where the content goes. */
  firstPageNumber?: number
  /** The style of its sample table, if it has one. */
  tableStyle?: XmlNode
  /** The style of its body text, where that is not the default one. */
  bodyStyle?: string

  remarks: string[]
  fill(content: string): void
}

/** The main part's only one of this kind, which is added if it has none. */
export function wordPart(draft: Draft, kind: string, content = '', root = kind): string {
  const [existing] = draft.linked(draft.main, kind)
  if (existing) return existing
  const path = draft.add(
    `word/${kind}.xml`,
    officeType(`wordprocessingml.${kind}`),
    tag(`w:${root}`, xmlns('w'), content),
  )
  draft.link(draft.main, kind, path)
  return path
}

export function openWordTemplate(bytes: Uint8Array | undefined, theme: ThemeName): WordTemplate {
  const draft = new Draft('docx', bytes)
  const { main } = draft
  const palette = paletteOf(draft.xml(draft.linked(main, 'theme')[0] ?? addTheme(draft, main, theme)))
  const styles = new WordStyles(draft, wordPart(draft, 'styles', baseStyles()), palette)
  const compatibility = {
    'w:name': 'compatibilityMode',
    'w:uri': 'http://schemas.microsoft.com/office/word',
    'w:val': 15,
  }
  wordPart(draft, 'settings', tag('w:compat', {}, tag('w:compatSetting', compatibility)))
  if (!bytes) startBlank(draft, styles)

  const source = draft.source(main)
  const body = child(draft.xml(main), 'body')
  const blocks = body?.children ?? []
  const sourceOf = (nodes: XmlNode[]): string => nodes.map(({ start, end }) => source.slice(start, end)).join('')
  const marker = blocks.findIndex((block) => block.name !== 'tbl' && MARKER.test(textOf(block).trim()))
  const keepsText = marker >= 0
  const sections = sectionsOf(blocks)
  // A cover or an appendix may have a page of its own, so the section with the most text is the one to follow.
  const section = keepsText
    ? sections.find(({ end }) => end >= marker)
    : sections.toSorted((a, b) => b.length - a.length || b.end - a.end)[0]
  const firstText = blocks.findIndex(
    (block) => textOf(block).trim() || findAll(block, 'sectPr').length > 0 || block.name !== 'p',
  )
  const letterhead = blocks
    .slice(0, Math.max(0, firstText))
    .filter((block) => findAll(block, 'blip', 'imagedata').length > 0 && !isTall(block))
  const before = keepsText ? sourceOf(blocks.slice(0, marker)) : sourceOf(letterhead)
  const after = keepsText
    ? sourceOf(findAll(blocks[marker], 'sectPr')).replace(/.+/s, '<w:p><w:pPr>$&</w:pPr></w:p>') +
      sourceOf(blocks.slice(marker + 1))
    : soleSection(sections.slice(0, sections.indexOf(section!) + 1), sourceOf, draft)
  if (!keepsText) {
    const kept = before + after + sourceOf(findAll(draft.xml(main), 'background'))
    draft.unlink(
      main,
      (link) => OF_COMMENTS.test(kindOf(link)) || (OF_TEXT.test(kindOf(link)) && !kept.includes(`"${link.id}"`)),
    )
    dropNotes(draft)
  }
  const blanks = keepsText
    ? blocks.flatMap((block, index) => (index === marker ? [] : (textOf(block).match(/\{\{[^{}]{1,40}\}\}/g) ?? [])))
    : []
  const start = prefixed(child(section?.node, 'pgNumType'), 'start')
  const isLeftOut = !keepsText && blocks.some((block) => textOf(block).trim())
  return {
    draft,
    palette,
    styles,
    page: pageOf(section?.node),
    firstPageNumber: start === undefined ? undefined : Number(start),
    tableStyle: findAll(body, 'tbl')
      .map((table) => styles.byId(wordValue(table, 'tblPr', 'tblStyle')))
      .find((style) => style && child(style, 'tblStylePr')),
    bodyStyle: keepsText ? wordValue(blocks[marker], 'pPr', 'pStyle') : bodyStyleOf(blocks, styles),
    remarks: isLeftOut
      ? [
          "The template's own text was left out. To keep it, the template needs a paragraph {{content}} where the new text goes.",
        ]
      : blanks.length > 0
        ? [`The template's ${listed(blanks)} must still be filled in, with edit_document.`]
        : [],
    fill(content) {
      draft.rewrite(main, ['w', 'r', 'wp', 'a', 'pic', 'm'], (_, root, whole) => {
        const others = root.children.filter(({ name }) => name !== 'body')
        return (
          others.map(({ start, end }) => whole.slice(start, end)).join('') + tag('w:body', {}, before + content + after)
        )
      })
      styles.save()
    },
  }
}

function baseStyles(): string {
  const fonts = `<w:rFonts w:ascii="${FONTS.latin}" w:hAnsi="${FONTS.latin}" w:eastAsia="${FONTS.eastAsian}" w:cs="${FONTS.latin}"/>`
  const run = `${fonts}<w:sz w:val="21"/><w:szCs w:val="21"/><w:lang w:val="en-US" w:eastAsia="zh-CN"/>`
  const paragraph = '<w:spacing w:after="130" w:line="276" w:lineRule="auto"/>'
  return [
    `<w:docDefaults><w:rPrDefault><w:rPr>${run}</w:rPr></w:rPrDefault><w:pPrDefault><w:pPr>${paragraph}</w:pPr></w:pPrDefault></w:docDefaults>`,
    '<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/><w:pPr><w:widowControl/></w:pPr></w:style>',
  ].join('')
}

function startBlank(draft: Draft, styles: WordStyles): void {
  for (const level of [1, 2, 3]) styles.idOf(`heading ${level}`)
  const number = `<w:p><w:pPr><w:pStyle w:val="${styles.idOf('footer')}"/></w:pPr>${fieldXml('PAGE', '')}</w:p>`
  const footer = wordPart(draft, 'footer', number, 'ftr')
  const { id } = draft.linksOf(draft.main).find(({ target }) => target === footer)!
  const section = `<w:sectPr><w:footerReference w:type="default" r:id="${id}"/>${A4}</w:sectPr>`
  draft.replace(draft.main, tag('w:document', xmlns('w', 'r'), tag('w:body', {}, section)))
}

export function fieldMark(type: 'begin' | 'separate' | 'end'): string {
  return `<w:r><w:fldChar w:fldCharType="${type}"/></w:r>`
}

export function fieldStart(code: string): string {
  return `${fieldMark('begin')}<w:r><w:instrText xml:space="preserve"> ${code} </w:instrText></w:r>${fieldMark('separate')}`
}

export function fieldXml(code: string, result: string, look = ''): string {
  return `${fieldStart(code)}<w:r>${look}<w:t>${result}</w:t></w:r>${fieldMark('end')}`
}

/** A picture in the text that is higher than a logo would be belongs to the sample. */
function isTall(block: XmlNode): boolean {
  return findAll(block, 'inline').some((each) => Number(child(each, 'extent')?.attributes.cy) > emu(MOST_LOGO_POINTS))
}

function textOf(node: XmlNode): string {
  return findAll(node, 't')
    .map(({ text }) => text)
    .join('')
}

interface Section {
  node: XmlNode
  /** The index of its last block. */
  end: number
  length: number
}

function sectionsOf(blocks: XmlNode[]): Section[] {
  let length = 0
  return blocks.flatMap((block, end) => {
    length += textOf(block).length
    const node = block.name === 'sectPr' ? block : findAll(block, 'sectPr')[0]
    if (!node) return []
    const section = { node, end, length }
    length = 0
    return [section]
  })
}

/** The last of these, with the headers and footers that it inherits from the others. */
function soleSection(sections: Section[], sourceOf: (nodes: XmlNode[]) => string, draft: Draft): string {
  const own = sections.at(-1)?.node.children ?? []
  const isReference = ({ name }: XmlNode): boolean => name.endsWith('Reference')
  const references = new Map(
    sections
      .flatMap(({ node }) => node.children.filter(isReference))
      .map((each) => [each.name + prefixed(each, 'type'), each]),
  )
  // A first page with nothing in its header was a cover. The text now starts there, and needs the usual header.
  const firstId = prefixed(references.get('headerReferencefirst'), 'id')
  const hasLetterhead =
    findAll(draft.xml(draft.linksOf(draft.main).find(({ id }) => id === firstId)?.target), 't', 'drawing', 'pict')
      .length > 0
  const rest = own.filter(
    (each) => !isReference(each) && each.name !== 'type' && (each.name !== 'titlePg' || hasLetterhead),
  )
  return tag('w:sectPr', {}, sourceOf([...references.values()]) + (rest.length > 0 ? sourceOf(rest) : A4))
}

function pageOf(section: XmlNode | undefined): Size {
  const points = (element: string, name: string, usual: number): number =>
    Math.abs(Number(prefixed(child(section, element), name) ?? usual) || 0) / TWIPS_PER_POINT
  const margins = (...sides: string[]): number => sides.reduce((sum, side) => sum + points('pgMar', side, 1360), 0)
  const columns = Number(prefixed(child(section, 'cols'), 'num') ?? 1) || 1
  const width = points('pgSz', 'w', 11_906) - margins('left', 'right') - points('pgMar', 'gutter', 0)
  return {
    w: Math.max(72, (width - (columns - 1) * points('cols', 'space', 720)) / columns),
    h: Math.max(72, points('pgSz', 'h', 16_838) - margins('top', 'bottom')),
  }
}

/** The style that most of the sample text has, unless that is a heading, a list or the like. */
function bodyStyleOf(blocks: XmlNode[], styles: WordStyles): string | undefined {
  const lengths = new Map<string | undefined, number>()
  for (const block of blocks.filter(({ name }) => name === 'p')) {
    const id = wordValue(block, 'pPr', 'pStyle')
    lengths.set(id, (lengths.get(id) ?? 0) + textOf(block).length)
  }
  const [id] = [...lengths].toSorted((a, b) => b[1] - a[1])[0] ?? []
  return /body|text|normal|正文|内容/i.test(wordValue(styles.byId(id), 'name') ?? '') ? id : undefined
}

/** Only the separators stay. */
function dropNotes(draft: Draft): void {
  for (const path of ['footnotes', 'endnotes'].flatMap((kind) => draft.linked(draft.main, kind))) {
    draft.unlink(path, () => true)
    draft.rewrite(path, [], (_, root, source) =>
      root.children
        .filter((note) => (prefixed(note, 'type') ?? 'normal') !== 'normal')
        .map((note) => tag(note.prefix + note.name, note.attributes, innerOf(source, note)))
        .join(''),
    )
  }
}
