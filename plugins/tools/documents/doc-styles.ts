// The styles and lists of a Word 97 to 2003 file.
import { type DocFile, type Properties, propertiesOf, type Stretch, TABLES } from './doc-file.ts'
import { type List, type ListLevel, nextLabel } from './list-numbers.ts'
import type { Content } from './parts.ts'

const [OUTLINE_LEVEL, LIST, LIST_DEPTH] = [0x2640, 0x460b, 0x260a]
const TITLE = 62
const PARAGRAPH_STYLE = 1
// oxfmt-ignore
const FORMATS: Record<number, string> = {
  1: 'upperRoman', 2: 'lowerRoman', 3: 'upperLetter', 4: 'lowerLetter', 5: 'ordinal', 10: 'ideographDigital',
  11: 'japaneseCounting', 14: 'decimalFullWidth', 18: 'decimalEnclosedCircle', 22: 'decimalZero', 23: 'bullet',
  26: 'decimalEnclosedFullstop', 27: 'decimalEnclosedParen', 28: 'decimalEnclosedCircle', 29: 'ideographEnclosedCircle',
  30: 'ideographTraditional', 31: 'ideographZodiac', 33: 'taiwaneseCounting', 34: 'ideographLegalTraditional',
  35: 'taiwaneseCounting', 37: 'chineseCounting', 38: 'chineseLegalSimplified', 39: 'chineseCounting', 255: 'none',
}

interface Style {
  /** Word's own number for it: 1 to 9 are the headings. */
  builtIn: number
  basedOn: number
  properties: Properties
}

export interface DocStyles {
  /** It counts the items of lists, so it is asked once for each paragraph, in order. */
  roleOf(paragraph: Stretch | undefined): Pick<Content, 'level' | 'item' | 'label'>
  /** From a style or one that it is based on. */
  inherited(style: number | undefined, code: number): Buffer | undefined
}

export function docStylesOf(file: DocFile): DocStyles {
  const styles = stylesIn(file.table(TABLES.styles))
  const lists = listsIn(file.table(TABLES.lists, true), file.table(TABLES.listUses))

  function inherited(index: number | undefined, code: number): Buffer | undefined {
    const seen = new Set<Style>()
    for (let style = styles[index ?? -1]; style && !seen.has(style); style = styles[style.basedOn]) {
      if (style.properties.has(code)) return style.properties.get(code)
      seen.add(style)
    }
    return undefined
  }

  return {
    inherited,
    roleOf(paragraph) {
      const property = (code: number): Buffer | undefined =>
        paragraph?.properties.get(code) ?? inherited(paragraph?.style, code)
      const list = lists[Math.abs(property(LIST)?.readInt16LE(0) ?? 0) - 1]
      const depth = Math.min(property(LIST_DEPTH)?.[0] ?? 0, 8)
      const label = list && nextLabel(list, depth)
      const { builtIn = 0 } = styles[paragraph?.style ?? 0] ?? {}
      const level =
        builtIn === TITLE ? 1 : builtIn >= 1 && builtIn <= 9 ? builtIn : (property(OUTLINE_LEVEL)?.[0] ?? 9) + 1
      return { ...(level <= 9 ? { level } : list && { item: depth + 1 }), ...(label && { label }) }
    },
  }
}

function stylesIn(sheet: Buffer): (Style | undefined)[] {
  if (sheet.length < 6) return []
  const styles: (Style | undefined)[] = []
  const nameAt = sheet.readUInt16LE(4)
  for (let at = 2 + sheet.readUInt16LE(0); at + 2 <= sheet.length && styles.length < sheet.readUInt16LE(2);) {
    const style = sheet.subarray(at + 2, (at += 2 + sheet.readUInt16LE(at)))
    if (style.length < nameAt + 2) {
      styles.push(undefined)
      continue
    }
    const properties: Properties = new Map()
    // The properties of a paragraph come first, after the style's own number, and then those of its characters.
    let skip = (style[2]! & 15) === PARAGRAPH_STYLE ? 2 : 0
    for (let next = nameAt + 4 + 2 * style.readUInt16LE(nameAt); next + 2 <= style.length; skip = 0) {
      const size = style.readUInt16LE(next)
      for (const entry of propertiesOf(style.subarray(next + 2 + skip, next + 2 + size))) properties.set(...entry)
      next += 2 + size + (size % 2)
    }
    styles.push({ builtIn: style.readUInt16LE(0) & 0xfff, basedOn: style.readUInt16LE(2) >> 4, properties })
  }
  return styles
}

function listsIn(definitions: Buffer, uses: Buffer): List[] {
  if (definitions.length < 2 || uses.length < 4) return []
  let at = 0

  function nextLevel(bytes: Buffer): ListLevel {
    const head = bytes.subarray(at, at + 28)
    const text = at + 28 + head[24]! + head[25]!
    at = text + 2 + 2 * bytes.readUInt16LE(text)
    const pattern = Array.from(bytes.toString('utf16le', text + 2, at), (sign) =>
      sign < '\t' ? `%${sign.charCodeAt(0) + 1}` : sign,
    )
    return {
      start: head.readInt32LE(0),
      format: FORMATS[head[4]!] ?? 'decimal',
      pattern: pattern.join(''),
      isLegal: (head[5]! & 4) > 0,
      restartsAfter: head[5]! & 8 ? head[26] : undefined,
    }
  }

  const count = definitions.readUInt16LE(0)
  at = 2 + 28 * count
  const byId = new Map(
    Array.from({ length: count }, (_, index) => {
      const depths = definitions[2 + 28 * index + 26]! & 1 ? 1 : 9
      const levels = Array.from({ length: depths }, () => nextLevel(definitions))
      return [definitions.readInt32LE(2 + 28 * index), { levels, counts: [] }]
    }),
  )
  at = 4 + 16 * uses.readUInt32LE(0)
  return Array.from({ length: Math.min(uses.readUInt32LE(0), uses.length / 16) }, (_, index): List => {
    const { levels = [], counts = [] } = byId.get(uses.readInt32LE(4 + 16 * index)) ?? {}
    const list = { levels: [...levels], counts, restarts: new Set<number>() }
    at += 4
    for (let left = uses[4 + 16 * index + 12]!; left > 0 && at + 8 <= uses.length; left--) {
      const [start, flags] = [uses.readInt32LE(at), uses[at + 4]!]
      const [depth, startsAgain, hasOwnFormat] = [flags & 15, flags & 0x10, flags & 0x20]
      at += 8
      if (hasOwnFormat) list.levels[depth] = nextLevel(uses)
      else if (startsAgain && levels[depth]) list.levels[depth] = { ...levels[depth], start }
      if (startsAgain) list.restarts.add(depth)
    }
    return list
  })
}
