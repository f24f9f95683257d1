// A docx or pptx while it is being changed: its paragraphs and rows, found by their words.
import { refused } from './formats.ts'
import type { OfficePackage } from './office-package.ts'
import { piecesOf, textOfPiece } from './read-docx.ts'
import { child, findAll, prefixed, type Splice, spliced, type XmlNode } from './xml.ts'
import type { Tracker } from './edit-tracker.ts'

/** A paragraph or a row. */
export interface Block {
  path: string
  node: XmlNode
  /** From the nearest outwards. */
  parents: XmlNode[]
  text: string
  /** Word stores a text box twice, once for old readers, and repeats the headings in a table of contents. */
  copy?: 'fallback' | 'contents'
}

export const quoted = (words: string): string => JSON.stringify(words.slice(0, 200))

export function textOf(node: XmlNode): string {
  if (node.name === 'tr') return findAll(node, 'tc').map(textOf).join(' | ')
  return node.name === 'p' ? piecesOf(node).map(textOfPiece).join('') : findAll(node, 'p').map(textOf).join('\n')
}

export function notFound(words: string): Error {
  return refused(
    `${quoted(words)} is not in it. Give exact text from one paragraph or cell, without the marks that read adds.`,
  )
}

function blocksIn(path: string, node: XmlNode, parents: XmlNode[]): Block[] {
  if (node.name === 'del' || child(node, 'trPr', 'del')) return []
  const around = [node, ...parents]
  const inside = node.children.flatMap((each) => blocksIn(path, each, around))
  if (node.name !== 'p' && node.name !== 'tr') return inside
  const isEntry =
    node.name === 'p' && findAll(node, 'hyperlink').some((link) => prefixed(link, 'anchor')?.startsWith('_Toc'))
  const copy = parents.some(({ name }) => name === 'Fallback') ? 'fallback' : isEntry ? 'contents' : undefined
  return [{ path, node, parents, text: textOf(node), copy }, ...inside]
}

export class Draft {
  /** The text of what has changed. */
  readonly change = { before: '', after: '' }
  readonly remarks = new Set<string>()
  private readonly parts = new Map<string, { source: string; blocks: Block[] }>()

  constructor(
    readonly file: OfficePackage,
    readonly paths: string[],
    readonly tracker?: Tracker,
  ) {}

  blocks(name: 'p' | 'tr'): Block[] {
    return this.paths.flatMap((path) => this.part(path).blocks.filter(({ node }) => node.name === name))
  }

  /** The one that has these words, and its copy for old readers. Where several have them, the one that has no others. */
  find(name: 'p' | 'tr', words: string): [Block, ...Block[]] {
    if (!words.trim()) throw refused('the words that name a paragraph or row are empty.')
    const having = this.blocks(name).filter(({ text, copy }) => copy !== 'contents' && text.includes(words))
    const whole = having.filter(({ text }) => text.trim() === words.trim())
    const found = whole.length > 0 ? whole : having
    const [first, ...others] = found.filter(({ copy }) => !copy)
    if (!first) throw name === 'p' ? notFound(words) : refused(`no table row has ${quoted(words)}.`)
    if (others.length > 0)
      throw refused(`${quoted(words)} occurs ${others.length + 1} times. Give more of the text around it.`)
    return [first, ...found.filter(({ copy }) => copy)]
  }

  /** An element as it is written. */
  source({ path }: Pick<Block, 'path'>, node: XmlNode | undefined): string {
    return node ? this.part(path).source.slice(node.start, node.end) : ''
  }

  apply(path: string, splices: Splice[]): void {
    if (splices.length === 0) return
    this.file.replace(path, spliced(this.part(path).source, splices))
    this.parts.delete(path)
  }

  note(before: string | undefined, after: string | undefined): void {
    if (before !== undefined) this.change.before += `${before}\n`
    if (after !== undefined) this.change.after += `${after}\n`
  }

  private part(path: string): { source: string; blocks: Block[] } {
    if (!this.parts.has(path))
      this.parts.set(path, { source: this.file.source(path), blocks: blocksIn(path, this.file.xml(path), []) })
    return this.parts.get(path)!
  }
}
