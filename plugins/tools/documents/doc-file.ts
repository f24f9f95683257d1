// The structures of a Word 97 to 2003 file: its text, and the properties of each stretch of it.
import { picturesAmong } from './compound-file.ts'
import { damaged, encrypted, misnamed } from './formats.ts'

const PAGE_BYTES = 512
const FIRST_VERSION = 0xc0
/** Places in the file's table of contents. */
// oxfmt-ignore
export const TABLES = {
  styles: 1, footnoteMarks: 2, footnotes: 3, commentMarks: 4, comments: 5, characters: 12, paragraphs: 13, fonts: 15, pieces: 33,
  endnoteMarks: 46, endnotes: 47, lists: 73, listUses: 74,
}
const TABLE_DEFINITION = 0xd608
const IN_DATA_STREAM = [0x6646, 0x646b]
/** What Windows has from 0x80 on, where Latin-1 has controls. Some versions of Node decode the one as the other. */
const WINDOWS_SIGNS = '€ ‚ƒ„…†‡ˆ‰Š‹Œ Ž  ‘’“”•–—˜™š›œ žŸ'
const OPERAND_BYTES = [1, 1, 2, 4, 2, 2, 0, 3]

/** The operand of each property, by its code. */
export type Properties = Map<number, Buffer>

export interface Stretch {
  /** Where it starts in the text. */
  start: number
  end: number
  style: number
  properties: Properties
}

export interface DocFile {
  /** The body, then footnotes, headers and footers, comments, endnotes, and text boxes of the body and the headers. */
  text: string
  lengths: number[]
  characters: Stretch[]
  paragraphs: Stretch[]
  fonts: string[]
  /** The pictures that float over the text. */
  floating: Buffer[]
  data?: Buffer
  /** With `andRest`, it goes on to the end of its stream. */
  table(index: number, andRest?: boolean): Buffer
}

export function openDoc(streamOf: (name: string) => Buffer | undefined): DocFile {
  const main = streamOf('WordDocument')!
  const flags = main.readUInt16LE(10)
  if (main.readUInt16LE(2) < FIRST_VERSION)
    throw misnamed('docx', 'in a format older than Word 97', 'Ask for it to be saved as .docx.')
  if (flags & 0x100) throw encrypted()
  const name = flags & 0x200 ? '1Table' : '0Table'
  const [tables, data] = [streamOf(name), streamOf('Data')]
  if (!tables) throw damaged(`its part ${name} is missing`)

  function table(index: number, andRest = false): Buffer {
    const [start, length] = [main.readUInt32LE(0x9a + 8 * index), main.readUInt32LE(0x9e + 8 * index)]
    return tables!.subarray(start, andRest && length > 0 ? undefined : start + length)
  }

  let list = table(TABLES.pieces)
  while (list[0] === 1) list = list.subarray(3 + list.readUInt16LE(1))
  const count = (list.readUInt32LE(1) - 4) / 12
  const pieces = Array.from({ length: count }, (_, index) => {
    const [start, end] = [list.readUInt32LE(5 + 4 * index), list.readUInt32LE(9 + 4 * index)]
    const place = list.readUInt32LE(5 + 4 * (count + 1) + 8 * index + 2)
    const width = place & 0x40000000 ? 1 : 2
    const from = width === 1 ? (place & 0x3fffffff) / 2 : place
    return { start, width, from, to: from + (end - start) * width }
  })
  if (pieces.some(({ to }) => to > main.length)) throw damaged('its end is missing')
  const text = pieces
    .map(({ width, from, to }) => (width === 2 ? main.toString('utf16le', from, to) : western(main.subarray(from, to))))
    .join('')

  /** Properties are kept in pages, by where the text lies in the file. */
  function stretchesOf(kind: 'characters' | 'paragraphs'): Stretch[] {
    const index = table(TABLES[kind])
    const pages = Math.floor(Math.max(index.length - 4, 0) / 8)
    const stored = Array.from({ length: pages }, (_, number) => {
      const at = (index.readUInt32LE(4 * (pages + 1 + number)) & 0x3fffff) * PAGE_BYTES
      const page = main.subarray(at, at + PAGE_BYTES)
      const runs = page[PAGE_BYTES - 1] ?? 0
      return Array.from({ length: runs }, (_, run) => {
        const offset = 2 * page[4 * (runs + 1) + run * (kind === 'characters' ? 1 : 13)]!
        const span = { from: page.readUInt32LE(4 * run), to: page.readUInt32LE(4 * run + 4) }
        if (offset === 0) return { ...span, style: 0, properties: new Map() }
        const size = page[offset]!
        if (kind === 'characters')
          return { ...span, style: 0, properties: propertiesOf(page.subarray(offset + 1, offset + 1 + size)) }
        const bytes = size
          ? page.subarray(offset + 1, offset + 2 * size)
          : page.subarray(offset + 2, offset + 2 + 2 * page[offset + 1]!)
        return {
          ...span,
          style: bytes.length < 2 ? 0 : bytes.readUInt16LE(0),
          properties: propertiesOf(bytes.subarray(2), data),
        }
      })
    }).flat()
    return pieces.flatMap((piece) =>
      stored
        .filter(({ from, to }) => from < piece.to && to > piece.from)
        .map(({ from, to, ...rest }) => ({
          start: piece.start + Math.floor((Math.max(from, piece.from) - piece.from) / piece.width),
          end: piece.start + Math.floor((Math.min(to, piece.to) - piece.from) / piece.width),
          ...rest,
        })),
    )
  }

  const lengths = [0x4c, 0x50, 0x54, 0x5c, 0x60, 0x64, 0x68].map((at) => main.readUInt32LE(at))
  return {
    text,
    lengths,
    characters: stretchesOf('characters'),
    paragraphs: stretchesOf('paragraphs'),
    floating: picturesAmong(main),
    fonts: fontsIn(table(TABLES.fonts)),
    data,
    table,
  }
}

/** Those that are too long for a page are in `data`. */
export function propertiesOf(bytes: Buffer, data?: Buffer): Properties {
  const properties: Properties = new Map()
  for (let at = 0; at + 2 < bytes.length;) {
    const code = bytes.readUInt16LE(at)
    at += 2
    let size = OPERAND_BYTES[code >> 13]!
    if (code === TABLE_DEFINITION && at + 2 <= bytes.length) size = bytes.readUInt16LE((at += 2) - 2) - 1
    else if (size === 0) size = bytes[at++]!
    if (size < 0 || at + size > bytes.length) break
    properties.set(code, bytes.subarray(at, (at += size)))
  }
  const place = IN_DATA_STREAM.map((code) => properties.get(code)?.readUInt32LE(0)).find((each) => each !== undefined)
  if (place === undefined || !data || place + 2 > data.length) return properties
  return new Map([...propertiesOf(data.subarray(place + 2, place + 2 + data.readUInt16LE(place))), ...properties])
}

export function stretchAt(stretches: Stretch[], position: number): Stretch | undefined {
  let [low, high] = [0, stretches.length - 1]
  while (low <= high) {
    const middle = (low + high) >> 1
    const stretch = stretches[middle]!
    if (position < stretch.start) high = middle - 1
    else if (position >= stretch.end) low = middle + 1
    else return stretch
  }
  return undefined
}

function western(bytes: Buffer): string {
  return bytes.toString('latin1').replaceAll(/[\x80-\x9F]/g, (sign) => WINDOWS_SIGNS[sign.charCodeAt(0) - 0x80]!)
}

function fontsIn(list: Buffer): string[] {
  const names: string[] = []
  for (let at = 4; at < list.length; at += 1 + list[at]!)
    names.push(list.toString('utf16le', at + 40, at + 1 + list[at]!).split('\0')[0]!)
  return names
}
