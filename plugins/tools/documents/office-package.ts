import { posix } from 'node:path'
import { unescape } from 'node:querystring'
import { damaged, misnamed, requireSignature } from './formats.ts'
import type { OfficeFormat } from './jobs.ts'
import { parseXml, prefixed, spliced, type XmlNode } from './xml.ts'
import { entriesOf, pack, unpack, unpackInPieces, type ZipEntry, zipped } from './zip.ts'

const USUAL_MAIN: Record<OfficeFormat, string> = {
  docx: 'word/document.xml',
  xlsx: 'xl/workbook.xml',
  pptx: 'ppt/presentation.xml',
}

export interface Relation {
  id: string
  /** The last word of its type, such as `worksheet`. */
  kind: string
  /** As the zip spells it, if it is there. */
  path: string
  /** It leads out of the file, and `path` is its address. */
  isExternal: boolean
}

/** The zip of XML parts that an Office file is. A part is found however its producer spelled its name. */
export class OfficePackage {
  readonly main: string
  private readonly parts: Map<string, ZipEntry>
  private readonly knownRelations = new Map<string, Relation[]>()

  constructor(format: OfficeFormat, bytes: Uint8Array) {
    requireSignature(format, bytes)
    this.parts = new Map(entriesOf(bytes).map((entry) => [keyOf(entry.name), entry]))
    const main = this.related('', 'officeDocument')[0] ?? Object.values(USUAL_MAIN).find((path) => this.has(path))
    if (!main || main.endsWith('.bin'))
      throw misnamed(format, 'another kind of zip archive', `Ask for it to be saved as .${format}.`)
    const [actual = format] =
      Object.entries(USUAL_MAIN).find(([, path]) => posix.dirname(path) === posix.dirname(keyOf(main))) ?? []
    if (actual !== format) throw misnamed(format, `a ${actual} file`, `Copy it to a name that ends in .${actual}.`)
    this.main = main
  }

  has(path: string): boolean {
    return this.parts.has(keyOf(path))
  }

  paths(): string[] {
    return [...this.parts.values()].map(({ name }) => name)
  }

  bytes(path: string): Buffer {
    return unpack(this.entry(path))
  }

  source(path: string): string {
    const bytes = this.bytes(path)
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes)
  }

  /** An XML part as UTF-8, a piece at a time. */
  *pieces(path: string): Iterable<Buffer> {
    let isFirst = true
    for (const piece of unpackInPieces(this.entry(path))) {
      if (isFirst && encodingOf(piece) !== 'utf-8') return yield asUtf8(this.source(path))
      isFirst &&= piece.length === 0
      yield piece
    }
  }

  xml(path: string): XmlNode {
    return parseXml(this.source(path))
  }

  replace(path: string, source: string): void {
    // What is written must parse, or the whole change fails.
    parseXml(source, () => true)
    this.put(path, [asUtf8(source)])
  }

  /** Adds or replaces a part. */
  put(path: string, pieces: Iterable<Uint8Array>): void {
    this.parts.set(keyOf(path), pack(this.spelled(path), pieces))
    this.knownRelations.clear()
  }

  /** Takes out a part of the main one, with every mention of it. */
  remove(path: string): void {
    this.parts.delete(keyOf(path))
    const nameOf = (target: string): string => posix.basename(keyOf(target))
    for (const list of ['[Content_Types].xml', relationsPath(this.main)]) {
      const mentions = this.xml(list).children.filter(
        ({ attributes: { PartName, Target } }) => nameOf(PartName ?? Target ?? '') === nameOf(path),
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
    return zipped([...this.parts.values()])
  }

  relations(from: string): Relation[] {
    const list = relationsPath(from)
    if (!this.has(list)) return []
    const relations =
      this.knownRelations.get(list) ??
      this.xml(list).children.map(({ attributes: { Id = '', Type = '', Target = '', TargetMode } }) => {
        const isExternal = TargetMode === 'External'
        const path = isExternal ? Target : this.resolve(from, Target.replaceAll('\\', '/'))
        return { id: Id, kind: posix.basename(Type), path, isExternal }
      })
    this.knownRelations.set(list, relations)
    return relations
  }

  /** Also those that are missing, so that reading one is an error. */
  related(from: string, ...kinds: string[]): string[] {
    return this.relations(from).flatMap(({ kind, path, isExternal }) =>
      kinds.includes(kind) && !isExternal ? [path] : [],
    )
  }

  relatedXml(from: string, kind: string): XmlNode | undefined {
    const [path] = this.related(from, kind)
    return path ? this.xml(path) : undefined
  }

  /** The part that an element of `from` names in an attribute such as `r:id`. */
  target(from: string, node: XmlNode, attribute = 'id'): string {
    const id = prefixed(node, attribute)
    const relation = this.relations(from).find((each) => each.id === id)
    if (!relation) throw damaged(`its part ${id ?? node.name} of ${from} is missing`)
    return relation.path
  }

  /** Some producers leave the first slash off a path from the root. */
  private resolve(from: string, target: string): string {
    const path = posix.resolve('/', posix.dirname(from), target).slice(1)
    return this.spelled(!this.has(path) && this.has(target) ? target : path)
  }

  private spelled(path: string): string {
    return this.parts.get(keyOf(path))?.name ?? path
  }

  private entry(path: string): ZipEntry {
    const entry = this.parts.get(keyOf(path))
    if (!entry) throw damaged(`its part ${path} is missing`)
    return entry
  }
}

function keyOf(path: string): string {
  return unescape(path).replaceAll('\\', '/').toLowerCase()
}

function relationsPath(part: string): string {
  return posix.join(posix.dirname(part), '_rels', `${posix.basename(part)}.rels`)
}

function encodingOf([first]: Uint8Array): string {
  return first === 0xff ? 'utf-16le' : first === 0xfe ? 'utf-16be' : 'utf-8'
}

function asUtf8(source: string): Buffer {
  return Buffer.from(source.replace(/^(<\?xml[^>]*encoding=.)utf-16(?:[bl]e)?/i, '$1UTF-8'))
}
