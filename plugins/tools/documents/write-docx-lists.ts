// The numbering of a Word file: that of new lists, and that which a template gives its headings.
import type { Item } from './blocks.ts'
import { INDENT, wordValue } from './write-docx-styles.ts'
import { wordPart, type WordTemplate } from './write-docx-template.ts'
import { child, findAll, prefixed, spliced, tag, type XmlNode } from './xml.ts'

const LEVELS = [0, 1, 2, 3, 4, 5, 6, 7, 8]
const CHINESE_DIGITS = '〇一二三四五六七八九'

export class WordLists {
  private readonly template: WordTemplate
  private readonly existing: XmlNode | undefined
  private readonly ids = new Map<Item['list'], number>()
  private readonly firstId: number
  private readonly counts: number[] = []

  constructor(template: WordTemplate) {
    const { draft } = template
    this.template = template
    this.existing = draft.xml(draft.linked(draft.main, 'numbering')[0])
    const ids = findAll(this.existing, 'abstractNum', 'num').map((each) =>
      Number(prefixed(each, 'abstractNumId') ?? prefixed(each, 'numId')),
    )
    this.firstId = ids.reduce((most, id) => Math.max(most, id || 0), 0) + 1
  }

  /** The properties of a paragraph that is this item. */
  propertiesOf({ list, depth }: Item): string {
    if (!this.ids.has(list)) this.ids.set(list, this.firstId + 2 + this.ids.size)
    const id = list.start === undefined ? this.firstId : this.ids.get(list)
    return `<w:numPr><w:ilvl w:val="${depth}"/><w:numId w:val="${id}"/></w:numPr>${indentOf(depth)}`
  }

  /** The number that the template puts before the next heading, which has this level. */
  nextHeadingLabel(level: number): string {
    const numbering = child(this.template.styles.own(`heading ${level}`), 'pPr', 'numPr')
    const named = (name: string, key: string, id?: string): XmlNode | undefined =>
      findAll(this.existing, name).find((each) => prefixed(each, key) === id)
    const abstractId = wordValue(named('num', 'numId', wordValue(numbering, 'numId')), 'abstractNumId')
    const levels = findAll(named('abstractNum', 'abstractNumId', abstractId), 'lvl')
    if (levels.length === 0) return ''
    const depth = Number(wordValue(numbering, 'ilvl') ?? 0)
    this.counts.length = depth + 1
    this.counts[depth] = (this.counts[depth] ?? Number(wordValue(levels[depth], 'start') ?? 1) - 1) + 1
    return (wordValue(levels[depth], 'lvlText') ?? '').replaceAll(/%(\d)/g, (_, digit: string) =>
      numeral(
        this.counts[Number(digit) - 1] ?? 1,
        child(levels[depth], 'isLgl') ? '' : wordValue(levels[Number(digit) - 1], 'numFmt'),
      ),
    )
  }

  save(): void {
    if (this.ids.size === 0) return
    const { draft } = this.template
    const [bullets, numbers] = [this.firstId, this.firstId + 1]
    const abstract = (id: number, levelOf: (level: number) => [format: string, text: string]): string => {
      const levels = LEVELS.map((level) => {
        const [format, text] = levelOf(level)
        const content = `<w:start w:val="1"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/><w:lvlJc w:val="left"/><w:pPr>${indentOf(level)}</w:pPr>`
        return tag(
          'w:lvl',
          { 'w:ilvl': level },
          content +
            (format === 'bullet' ? '<w:rPr><w:rFonts w:ascii="Arial" w:hAnsi="Arial" w:hint="default"/></w:rPr>' : ''),
        )
      })
      return tag(
        'w:abstractNum',
        { 'w:abstractNumId': id },
        `<w:multiLevelType w:val="hybridMultilevel"/>${levels.join('')}`,
      )
    }
    const abstracts =
      abstract(bullets, (level) => ['bullet', level % 2 ? '–' : '•']) +
      abstract(numbers, (level) => ['decimal', `%${level + 1}.`])
    const instance = (id: number, of: number, overrides = ''): string =>
      `<w:num w:numId="${id}"><w:abstractNumId w:val="${of}"/>${overrides}</w:num>`
    const numbered = [...this.ids].map(([{ start }, id]) => {
      const restart = (level: number): string =>
        `<w:lvlOverride w:ilvl="${level}"><w:startOverride w:val="${start}"/></w:lvlOverride>`
      return start === undefined ? '' : instance(id, numbers, LEVELS.map(restart).join(''))
    })
    // The schema wants every abstract numbering before the first instance.
    draft.rewrite(wordPart(draft, 'numbering'), ['w'], (inner, root) => {
      const before = (...names: string[]): number =>
        (root.children.find(({ name }) => names.includes(name))?.start ?? root.inner + inner.length) - root.inner
      const [first, last] = [before('num', 'numIdMacAtCleanup'), before('numIdMacAtCleanup')]
      return spliced(inner, [
        { start: first, end: first, text: abstracts },
        { start: last, end: last, text: instance(bullets, bullets) + numbered.join('') },
      ])
    })
  }
}

function indentOf(depth: number): string {
  return `<w:ind w:leftChars="0" w:left="${INDENT * (depth + 1)}" w:hanging="${INDENT - 80}" w:firstLineChars="0"/>`
}

function numeral(count: number, format = ''): string {
  if (/^(chinese|japanese|taiwanese|ideograph)/.test(format) && count < 100) {
    const [tens, ones] = [Math.floor(count / 10), count % 10]
    return (tens > 1 ? CHINESE_DIGITS[tens]! : '') + (tens > 0 ? '十' : '') + (ones > 0 ? CHINESE_DIGITS[ones] : '')
  }
  const units = ['', 'I', 'II', 'III', 'IV', 'V', 'VI', 'VII', 'VIII', 'IX']
  const upper = format.endsWith('Roman')
    ? 'X'.repeat(count / 10) + units[count % 10]
    : format.endsWith('Letter')
      ? String.fromCharCode(65 + ((count - 1) % 26))
      : String(count)
  return format.startsWith('lower') ? upper.toLowerCase() : upper
}
