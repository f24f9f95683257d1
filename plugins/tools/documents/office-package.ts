import { posix } from 'node:path'
import { strToU8, unzipSync, zipSync } from 'fflate'
import { BridleError } from '#sdk/errors'
import { damaged, encrypted, MIB, misnamed, requireSignature } from './formats.ts'
import type { OfficeFormat } from './jobs.ts'
import { parseXml, spliced, type XmlNode } from './xml.ts'

const MAX_UNPACKED_BYTES = 256 * MIB
const MAX_PARTS = 10_000
const MAIN_FOLDERS: Record<string, OfficeFormat> = { word: 'docx', xl: 'xlsx', ppt: 'pptx' }

export interface Relation {
  id: string
  /** The last word of its type, such as `worksheet`. */
  kind: string
  path: string
}

/** The zip of XML parts that an Office file is. */
export class OfficePackage {
  readonly main: string
  private readonly parts: Record<string, Uint8Array>

  constructor(format: OfficeFormat, bytes: Uint8Array) {
    requireSignature(format, bytes)
    if (bytes[6]! & 1) throw encrypted()
    requireModestSize(bytes)
    this.parts = unzipSync(bytes)
    const main = this.related('', 'officeDocument')[0]
    if (!main) throw misnamed(format, 'another kind of zip archive', `Ask for it to be saved as .${format}.`)
    const actual = MAIN_FOLDERS[posix.dirname(main)] ?? format
    if (actual !== format) throw misnamed(format, `a ${actual} file`, `Copy it to a name that ends in .${actual}.`)
    this.main = main
  }

  source(path: string): string {
    const bytes = this.parts[path]
    if (!bytes) throw damaged(`its part ${path} is missing`)
    return new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8', { fatal: true }).decode(bytes)
  }

  xml(path: string): XmlNode {
    return parseXml(this.source(path))
  }

  replace(path: string, source: string): void {
    // What is written must parse, or the whole change fails.
    parseXml(source, () => true)
    this.parts[path] = strToU8(source.replace(/^(<\?xml[^>]*encoding=.)utf-16/i, '$1UTF-8'))
  }

  /** Takes out a part of the main one, with every mention of it. */
  remove(path: string): void {
    delete this.parts[path]
    for (const list of ['[Content_Types].xml', relationsPath(this.main)]) {
      const mentions = this.xml(list).children.filter(
        ({ attributes: { PartName, Target } }) => posix.basename(PartName ?? Target ?? '') === posix.basename(path),
      )
      this.replace(
        list,
        spliced(
          this.source(list),
          mentions.map(({ start, end }) => ({ start, end, text: '' })),
        ),
      )
    }
  }

  toBytes(): Uint8Array {
    return zipSync(this.parts)
  }

  relations(from: string): Relation[] {
    const path = relationsPath(from)
    if (!this.parts[path]) return []
    return this.xml(path).children.map(({ attributes: { Id = '', Type = '', Target = '' } }) => ({
      id: Id,
      kind: posix.basename(Type),
      path: posix.resolve('/', posix.dirname(from), Target).slice(1),
    }))
  }

  related(from: string, ...kinds: string[]): string[] {
    return this.relations(from).flatMap(({ kind, path }) => (kinds.includes(kind) && this.parts[path] ? [path] : []))
  }

  relatedXml(from: string, kind: string): XmlNode | undefined {
    const [path] = this.related(from, kind)
    return path ? this.xml(path) : undefined
  }
}

function relationsPath(part: string): string {
  return posix.join(posix.dirname(part), '_rels', `${posix.basename(part)}.rels`)
}

/** No part is unpacked past the size that it declares, so the declared sizes can be trusted. */
function requireModestSize(bytes: Uint8Array): void {
  let size = 0
  let count = 0
  unzipSync(bytes, {
    filter(part) {
      size += Math.max(part.originalSize, part.size)
      if (size <= MAX_UNPACKED_BYTES && ++count <= MAX_PARTS) return false
      const limit = `${MAX_UNPACKED_BYTES / MIB} MiB or ${MAX_PARTS} parts`
      throw new BridleError('DOCUMENT_TOO_LARGE', `unpacks to more than ${limit}, which is the limit. Have it split.`)
    },
  })
}
