// An Office file while it is being put together, from nothing or from a template.
import { posix } from 'node:path'
import { strToU8, unzipSync, zipSync } from 'fflate'
import { BridleError, messageOf } from '#sdk/errors'
import { damaged, refused } from './formats.ts'
import type { OfficeFormat } from './jobs.ts'
import { OfficePackage } from './office-package.ts'
import { escaped, innerOf, parseXml, tag, type XmlNode } from './xml.ts'

const SCHEMAS = 'http://schemas.openxmlformats.org'
const DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
export const NAMESPACES = {
  a: `${SCHEMAS}/drawingml/2006/main`,
  c: `${SCHEMAS}/drawingml/2006/chart`,
  m: `${SCHEMAS}/officeDocument/2006/math`,
  p: `${SCHEMAS}/presentationml/2006/main`,
  pic: `${SCHEMAS}/drawingml/2006/picture`,
  r: `${SCHEMAS}/officeDocument/2006/relationships`,
  w: `${SCHEMAS}/wordprocessingml/2006/main`,
  wp: `${SCHEMAS}/drawingml/2006/wordprocessingDrawing`,
  x: `${SCHEMAS}/spreadsheetml/2006/main`,
  xdr: `${SCHEMAS}/drawingml/2006/spreadsheetDrawing`,
}
type Prefix = keyof typeof NAMESPACES

const MAINS: Record<OfficeFormat, { path: string; type: string }> = {
  docx: { path: 'word/document.xml', type: 'wordprocessingml.document.main' },
  xlsx: { path: 'xl/workbook.xml', type: 'spreadsheetml.sheet.main' },
  pptx: { path: 'ppt/presentation.xml', type: 'presentationml.presentation.main' },
}
/** What describes the template itself, or would run. */
const NOT_KEPT = /^(thumbnail|core-properties|extended-properties|origin|vbaProject|keyMapCustomizations|viewProps)$/

export interface Link {
  id: string
  type: string
  /** A part's path, or an address if it is external. */
  target: string
  isExternal?: boolean
}

export function xmlns(...prefixes: Prefix[]): Record<string, string> {
  return Object.fromEntries(prefixes.map((prefix) => [`xmlns:${prefix}`, NAMESPACES[prefix]]))
}

export function officeType(name: string): string {
  return `application/vnd.openxmlformats-officedocument.${name}+xml`
}

export function kindOf({ type }: Link): string {
  return posix.basename(type)
}

export class Draft {
  readonly main: string
  private readonly parts = new Map<string, { type: string; content: Uint8Array }>()
  /** By the part that they start from. The package's own are under the empty name. */
  private readonly links = new Map<string, Link[]>()
  private readonly lastNumbers = new Map<string, number>()

  constructor(format: OfficeFormat, template?: Uint8Array) {
    this.main = template ? this.load(format, template) : MAINS[format].path
    if (!template) this.link('', 'officeDocument', this.main)
    const content = this.parts.get(this.main)?.content ?? new Uint8Array()
    this.parts.set(this.main, { type: officeType(MAINS[format].type), content })
  }

  source(path: string): string {
    const { content } = this.partAt(path)
    return new TextDecoder(content[0] === 0xff ? 'utf-16le' : 'utf-8').decode(content)
  }

  xml(path: string | undefined): XmlNode | undefined {
    return path ? parseXml(this.source(path)) : undefined
  }

  /** `#` in the name becomes a number that no other part has. It answers the path. */
  add(name: string, type: string, content: string | Uint8Array): string {
    let path = name
    while (path.includes('#') || this.parts.has(path.toLowerCase()) || this.parts.has(path)) {
      this.lastNumbers.set(name, (this.lastNumbers.get(name) ?? 0) + 1)
      path = name.replace(/#?(?=\.\w+$)/, String(this.lastNumbers.get(name)))
    }
    this.parts.set(path, { type, content: typeof content === 'string' ? strToU8(DECLARATION + content) : content })
    return path
  }

  replace(path: string, xml: string): void {
    this.parts.get(path)!.content = strToU8(DECLARATION + xml)
  }

  /** Gives a part other content under the same root, which then also declares these prefixes. */
  rewrite(path: string, prefixes: Prefix[], change: (inner: string, root: XmlNode, source: string) => string): void {
    const source = this.source(path)
    const root = parseXml(source)
    const inner = change(innerOf(source, root), root, source)
    this.replace(path, tag(root.prefix + root.name, { ...xmlns(...prefixes), ...root.attributes }, inner))
  }

  /** It answers the link's id. */
  link(from: string, kind: string, target: string, isExternal?: boolean): string {
    const links = this.linksOf(from)
    const name = `${from} link`
    let id: string
    do {
      this.lastNumbers.set(name, (this.lastNumbers.get(name) ?? 0) + 1)
      id = `rId${this.lastNumbers.get(name)}`
    } while (this.lastNumbers.has(`${from} ${id}`))
    links.push({ id, type: kind.includes('/') ? kind : `${NAMESPACES.r}/${kind}`, target, isExternal })
    this.links.set(from, links)
    return id
  }

  linksOf(from: string): Link[] {
    return this.links.get(from) ?? []
  }

  linked(from: string, kind: string): string[] {
    return this.linksOf(from).flatMap((link) => (kindOf(link) === kind && !link.isExternal ? [link.target] : []))
  }

  unlink(from: string, isDropped: (link: Link) => boolean): void {
    this.links.set(
      from,
      this.linksOf(from).filter((link) => !isDropped(link)),
    )
  }

  /** A part that nothing leads to, such as a template's sample slide with its pictures, is left out. */
  toBytes(title = ''): Uint8Array {
    this.describe(title)
    const files: Record<string, Uint8Array> = {}
    const types = [
      tag('Default', { Extension: 'rels', ContentType: 'application/vnd.openxmlformats-package.relationships+xml' }),
      tag('Default', { Extension: 'xml', ContentType: 'application/xml' }),
    ]
    const reached = new Set([''])
    for (const path of reached) {
      if (path) {
        const part = this.partAt(path)
        files[path] = part.content
        types.push(tag('Override', { PartName: `/${path}`, ContentType: part.type }))
      }
      const links = this.linksOf(path).map(({ id, type, target, isExternal }) => {
        if (!isExternal) reached.add(target)
        const Target = isExternal ? target : posix.relative(`/${posix.dirname(path)}`, `/${target}`)
        return tag('Relationship', { Id: id, Type: type, Target, TargetMode: isExternal ? 'External' : undefined })
      })
      const list = tag('Relationships', { xmlns: `${SCHEMAS}/package/2006/relationships` }, links.join(''))
      if (links.length > 0) files[linksPath(path)] = strToU8(DECLARATION + list)
    }
    const list = tag('Types', { xmlns: `${SCHEMAS}/package/2006/content-types` }, types.join(''))
    return zipSync({ '[Content_Types].xml': strToU8(DECLARATION + list), ...files })
  }

  private partAt(path: string): { type: string; content: Uint8Array } {
    const part = this.parts.get(path)
    if (!part) throw refused(`its template lacks its part ${path}. Ask for another copy.`)
    return part
  }

  private describe(title: string): void {
    const names = {
      'xmlns:cp': `${SCHEMAS}/package/2006/metadata/core-properties`,
      'xmlns:dc': 'http://purl.org/dc/elements/1.1/',
    }
    const xml = tag('cp:coreProperties', names, `${tag('dc:title', {}, escaped(title))}<dc:creator>Bridle</dc:creator>`)
    this.parts.delete('docProps/core.xml')
    const path = this.add('docProps/core.xml', 'application/vnd.openxmlformats-package.core-properties+xml', xml)
    this.link('', `${SCHEMAS}/package/2006/relationships/metadata/core-properties`, path)
  }

  private load(format: OfficeFormat, bytes: Uint8Array): string {
    try {
      // It checks the kind and the size of the file.
      const { main } = new OfficePackage(format, bytes)
      const files = unzipSync(bytes)
      const paths = new Map(Object.keys(files).map((path) => [path.toLowerCase(), path]))
      const listed = (path: string): Record<string, string>[] => {
        const content = files[paths.get(path.toLowerCase()) ?? '']
        return content ? parseXml(new TextDecoder().decode(content)).children.map(({ attributes }) => attributes) : []
      }
      const types = new Map(
        listed('[Content_Types].xml').map((each) => [
          (each.PartName ?? each.Extension)?.toLowerCase(),
          each.ContentType,
        ]),
      )
      for (const path of ['', ...paths.values()]) {
        const type = types.get(`/${path.toLowerCase()}`) ?? types.get(path.split('.').at(-1)!.toLowerCase())
        if (path) this.parts.set(path, { type: type ?? 'application/octet-stream', content: files[path]! })
        const links = listed(linksPath(path)).flatMap(({ Id: id = '', Type: type = '', Target = '', TargetMode }) => {
          this.lastNumbers.set(`${path} ${id}`, 0)
          if (TargetMode === 'External') return [{ id, type, target: Target, isExternal: true }]
          const target = posix.resolve('/', posix.dirname(path), Target).slice(1)
          return NOT_KEPT.test(posix.basename(type))
            ? []
            : [{ id, type, target: paths.get(target.toLowerCase()) ?? target }]
        })
        this.links.set(path, links)
      }
      if (this.linksOf('').some(({ type }) => type.startsWith('http://purl.oclc.org')))
        throw refused(`the template is in the Strict Open XML format. Ask for it to be saved as a usual .${format}.`)
      return this.linked('', 'officeDocument')[0] ?? main
    } catch (error) {
      if (error instanceof BridleError && error.code === 'DOCUMENT_REFUSED') throw error
      throw refused(`its template ${(error instanceof BridleError ? error : damaged(messageOf(error))).message}`)
    }
  }
}

function linksPath(part: string): string {
  return posix.join(posix.dirname(part), '_rels', `${posix.basename(part)}.rels`)
}
