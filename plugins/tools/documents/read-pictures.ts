import type { DocumentQuery, DocumentText } from '#sdk'
import { BridleError } from '#sdk/errors'
import { counted, listed, spanOf } from './parts.ts'

const MARK = /!\[[^\]\n]*\]\(picture (\d+)\)/g
const MAX_DESCRIPTION_CHARS = 300

/** `picture 2-5`, or `Sales!picture 2`. */
export function picturesAsked(part = ''): string | undefined {
  return /^(?:.*!)?\s*((?:pictures?|图片?)\s*\d.*)$/i.exec(part)?.[1]
}

/** The pictures of a file, numbered as they are met. One that is used twice has one number. */
export class Pictures {
  private readonly numbers = new Map<string, number>()
  private readonly keys: string[] = []

  /** `load` gives nothing for a picture that is only linked to, or missing. */
  constructor(private readonly load: (key: string) => Uint8Array | undefined) {}

  numberOf(key: string): number {
    if (!this.numbers.has(key)) this.numbers.set(key, this.keys.push(key))
    return this.numbers.get(key)!
  }

  mark(key: string, description = ''): string {
    const words = description.replaceAll(/[\s[\]]+/g, ' ').trim()
    return `![${words.slice(0, MAX_DESCRIPTION_CHARS)}](picture ${this.numberOf(key)})`
  }

  /** The pictures that the query names, or else what `read` finds, with the first of the pictures that it marks. */
  async alongWith(
    format: DocumentText['format'],
    { part, maxPictures = 0 }: DocumentQuery,
    read: () => Promise<Omit<DocumentText, 'format'>>,
  ): Promise<DocumentText> {
    const asked = picturesAsked(part)
    const found = { format, ...(asked ? this.named(asked) : await read()) }
    const marks = found.passages.flatMap(({ text }) => [...text.matchAll(MARK)].map(([, number]) => Number(number)))
    const numbers = [...new Set(marks)].filter((number) => this.keys[number - 1] !== undefined)
    if (numbers.length === 0) return found
    if (maxPictures === 0) {
      if (format === 'docx' && !asked && !part && found.passages.every(({ text }) => !text.replaceAll(MARK, '').trim()))
        throw new BridleError(
          'DOCUMENT_SCANNED',
          'holds only pictures, as a scanned file does. Ask for a copy with text.',
        )
      return { ...found, gaps: [...found.gaps, `What is in its pictures is not read. It has ${numbers.length}.`] }
    }
    const pictures = numbers.slice(0, maxPictures).flatMap((number) => {
      const bytes = this.load(this.keys[number - 1]!)
      if (!bytes) found.gaps.push(`Picture ${number} is only linked to, or is missing from the file.`)
      return bytes ? [{ name: `picture ${number}`, bytes: new Uint8Array(bytes) }] : []
    })
    if (numbers.length > maxPictures) found.gaps.push(morePictures(numbers.slice(maxPictures)))
    return { ...found, pictures }
  }

  private named(part: string): Omit<DocumentText, 'format'> {
    const [first, last] = spanOf(part, 'picture', this.keys.length)
    const passages = this.keys
      .slice(first - 1, last)
      .map((key) => ({ place: `picture ${this.numberOf(key)}`, text: this.mark(key) }))
    return { outline: counted(this.keys.length, 'picture'), passages, gaps: [] }
  }
}

function morePictures(numbers: number[]): string {
  const sorted = numbers.toSorted((a, b) => a - b)
  const span = [...new Set([sorted[0], sorted.at(-1)])].join('-')
  return `Not shown yet: picture ${listed(sorted)}. Read part "picture ${span}".`
}
