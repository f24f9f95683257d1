import type { Replacement } from './edit-arguments.ts'
import { refused } from './formats.ts'
import { piecesOf, textOfPiece } from './read-docx.ts'
import { child, type Splice, tag, type XmlNode } from './xml.ts'
import { type Block, type Draft, notFound, quoted } from './edit-draft.ts'
import { isWord, slideRuns, wordContent } from './edit-runs.ts'

type Segment = { kind: 'kept' | 'del' | 'ins'; text: string }

/** A reviewer wants to see a whole word or number go, and not two of its digits. */
const WORDS = /\d+(?:[.,]\d+)*|\p{Script=Latin}+|[^]/gu

export function replace(draft: Draft, replacement: Replacement): void {
  const { old, all } = replacement
  if (old === '') throw refused('"old" is empty.')
  const having = draft.blocks('p').filter(({ text }) => text.includes(old))
  const originals = having.filter(({ copy }) => !copy)
  const count = originals.reduce((sum, { text }) => sum + text.split(old).length - 1, 0)
  if (count === 0) throw notFound(old)
  if (count > 1 && !all)
    throw refused(`${quoted(old)} occurs ${count} times. Give more of the text around it, or set "all".`)
  for (const { text } of originals) draft.note(text, text.split(old).join(replacement.new))
  // An entry of the table of contents follows only its own heading, and keeps its page number.
  const follows = ({ copy, text }: Block): boolean =>
    copy !== 'contents' || originals.some((original) => text.replace(/\t\d*$/, '').endsWith(original.text))
  for (const path of new Set(having.map((block) => block.path))) {
    const blocks = having.filter((block) => block.path === path && follows(block))
    draft.apply(
      path,
      blocks.flatMap((block) => splicesIn(draft, block, replacement)),
    )
  }
}

/** For each character of the text, what becomes of it. What the old and the new share at their ends is kept. */
function segmentsOf(text: string, { old, new: fresh }: Replacement, byWords: boolean): Segment[][] {
  const [from = [], to = []] = [old, fresh].map((each) => (byWords ? [...(each.match(WORDS) ?? [])] : Array.from(each)))
  let head = ''
  while (from.length > 0 && from[0] === to[0]) {
    head += from.shift()
    to.shift()
  }
  while (from.length > 0 && from.at(-1) === to.at(-1)) {
    from.pop()
    to.pop()
  }
  const units = text.split('').map((unit): Segment[] => [{ kind: 'kept', text: unit }])
  const added: Segment = { kind: 'ins', text: to.join('') }
  for (let at = text.indexOf(old); at >= 0; at = text.indexOf(old, at + old.length)) {
    const start = at + head.length
    const end = start + from.join('').length
    for (const [unit] of units.slice(start, end)) unit!.kind = 'del'
    // It takes the formatting of the first character that it replaces. In a review it stands after the last.
    if (end === at) units[at]!.unshift(added)
    else units[byWords || start === end ? end - 1 : start]!.push(added)
  }
  return units
}

function joined(segments: Segment[]): Segment[] {
  const result: Segment[] = []
  for (const { kind, text } of segments) {
    if (result.at(-1)?.kind === kind) result.at(-1)!.text += text
    else if (text) result.push({ kind, text })
  }
  return result
}

/** The elements around a piece, from the nearest to the paragraph. */
function parentsOf(piece: XmlNode, within: XmlNode): XmlNode[] {
  const next = within.children.find(({ start, end }) => start <= piece.start && piece.end <= end)!
  return next === piece ? [within] : [...parentsOf(piece, next), within]
}

function splicesIn(draft: Draft, block: Block, replacement: Replacement): Splice[] {
  const { node, text, copy } = block
  const { prefix } = node
  const units = segmentsOf(copy === 'contents' ? text.replace(/\t\d*$/, '') : text, replacement, Boolean(draft.tracker))
  let position = 0
  return piecesOf(node).flatMap((piece): Splice[] => {
    const segments = joined(units.slice(position, (position += textOfPiece(piece).length)).flat())
    if (segments.every(({ kind }) => kind === 'kept')) return []
    const [run, holder] = parentsOf(piece, node) as [XmlNode, XmlNode?]
    const now = segments.flatMap((segment) => (segment.kind === 'del' ? [] : segment.text)).join('')
    const over = ({ start, end }: XmlNode, source: string): Splice[] => [{ start, end, text: source }]
    if (!isWord(block.parents)) {
      const whole = run === node ? piece : run
      return over(whole, slideRuns(prefix, draft.source(block, child(whole, 'rPr')), now))
    }
    const { tracker } = draft
    if (!tracker) return over(piece, wordContent(piece.prefix, now))
    if (piece.prefix !== prefix) throw refused('a change within an equation cannot be tracked. Set "track" to false.')

    // The run is closed before each change, and opened again after it.
    const properties = draft.source(block, child(run, 'rPr'))
    const parts = segments.map(({ kind, text: words }) => {
      if (kind === 'kept') return wordContent(prefix, words)
      const content = tag(`${prefix}r`, {}, properties + wordContent(prefix, words, kind === 'del' ? 'delText' : 't'))
      let marked = tracker.mark(prefix, kind, content)
      if (kind === 'ins' && holder?.name === 'ins') {
        const id = { [`${prefix}id`]: tracker.attributes(prefix)[`${prefix}id`] }
        marked = `</${prefix}ins>${marked}${tag(`${prefix}ins`, { ...holder.attributes, ...id }).replace(/\/>$/, '>')}`
      }
      return `</${prefix}r>${marked}<${prefix}r>${properties}`
    })
    return over(piece, parts.join(''))
  })
}
