import { damaged } from './formats.ts'
import { marked, type Run, scriptNamed } from './marks.ts'
import type { Cell } from './workbook.ts'
import { child, findAll, isOn, parseXml, type XmlNode } from './xml.ts'

type Text = Pick<Cell, 'value' | 'shown'>

const ITEM = /<(?:[\w.-]+:)?si[\s>/]/g
const ITEM_END = /^<[^>]*\/>|<\/(?:[\w.-]+:)?si\s*>/
const PLAIN = /^<si><t>([^<&_\r]*)<\/t><\/si>/

/** The texts that a workbook's cells refer to by number. They stay bytes, and are unpacked only as far as needed. */
export class SharedStrings {
  private pieces?: Iterator<Buffer>
  /** Each holds whole items. */
  private readonly blocks: { first: number; bytes: Buffer; starts: Uint32Array }[] = []
  private count = 0
  private rest = ''
  private isDone = false

  constructor(private readonly open: () => Iterable<Buffer>) {}

  at(index: number): Text {
    while (index >= this.count && !this.isDone) this.readOn()
    if (!(index >= 0 && index < this.count)) throw damaged(`its shared text ${index} is missing`)
    let [low, high] = [0, this.blocks.length - 1]
    while (low < high) {
      const middle = Math.ceil((low + high) / 2)
      if (this.blocks[middle]!.first <= index) low = middle
      else high = middle - 1
    }
    const { first, bytes, starts } = this.blocks[low]!
    const source = bytes.toString('utf8', starts[index - first], starts[index - first + 1])
    const plain = PLAIN.exec(source)
    if (plain) return { value: plain[1] }
    const end = ITEM_END.exec(source)
    return stringOf(parseXml(end ? source.slice(0, end.index + end[0].length) : source))
  }

  private readOn(): void {
    this.pieces ??= this.open()[Symbol.iterator]()
    const { done = false, value } = this.pieces.next()
    const text = this.rest + (done ? '' : value.toString('latin1'))
    const starts = Array.from(text.matchAll(ITEM), ({ index }) => index)
    // The last item may go on in the next piece.
    const end = done ? text.length : (starts.pop() ?? 0)
    if (starts.length > 0)
      this.blocks.push({
        first: this.count,
        bytes: Buffer.from(text.slice(0, end), 'latin1'),
        starts: Uint32Array.from(starts),
      })
    this.count += starts.length
    this.rest = text.slice(end)
    this.isDone = done
  }
}

/** Phonetic guides are left out. */
export function stringOf(item: XmlNode): Text {
  const runs = item.children
    .filter(({ name }) => name === 't' || name === 'r')
    .map((run): Run => {
      const texts = run.name === 't' ? [run] : findAll(run, 't')
      return { text: unescaped(texts.map(({ text }) => text).join('')), ...lookOf(child(run, 'rPr')) }
    })
  const value = runs.map(({ text }) => text).join('')
  return findAll(item, 'rPr').length > 0 ? { value, shown: marked(runs) } : { value }
}

export function lookOf(font: XmlNode | undefined): Omit<Run, 'text'> {
  const strike = child(font, 'strike')
  return {
    script: scriptNamed(child(font, 'vertAlign')?.attributes.val),
    struck: strike !== undefined && isOn(strike.attributes.val ?? '1'),
  }
}

export function unescaped(text: string): string {
  return text.replaceAll(/_x([\dA-F]{4})_/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)))
}
