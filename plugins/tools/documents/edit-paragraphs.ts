// Adding and removing paragraphs.
import type { Insertion } from './edit-arguments.ts'
import { refused } from './formats.ts'
import { child, findAll, prefixed, type Splice, tag, type XmlNode } from './xml.ts'
import { type Block, type Draft, quoted, textOf } from './edit-draft.ts'
import { isWord, slideRuns, wordContent } from './edit-runs.ts'

/** They belong to one paragraph or run alone. */
const NOT_COPIED = /^(sectPr|ins|del|moveFrom|moveTo|\w+Change|hlinkClick|pageBreakBefore)$/
/** Their other end may be in another paragraph. */
const RANGE_ENDS = ['bookmark', 'commentRange', 'perm'].flatMap((name) => [`${name}Start`, `${name}End`])

/** Formatting, for another element. `more` goes at its end. */
export function copyOf(
  draft: Draft,
  block: Block,
  node: XmlNode | undefined,
  except: string[] = [],
  more = '',
): string {
  if (!node) return ''
  const kept = node.children.filter(({ name }) => !NOT_COPIED.test(name) && !except.includes(name))
  return tag(node.prefix + node.name, node.attributes, kept.map((each) => draft.source(block, each)).join('') + more)
}

/** With the formatting of `model`, and of the run that has most of its text. */
export function paragraphLike(draft: Draft, block: Block, model: XmlNode, text: string): string {
  const { prefix } = model
  const lengthOf = (run: XmlNode): number => child(run, 't')?.text.length ?? 0
  const [run] = findAll(model, 'r', 'del', 'hyperlink', 'oMath')
    .filter(({ name }) => name === 'r')
    .toSorted((a, b) => lengthOf(b) - lengthOf(a))
  const ofRun = copyOf(draft, block, child(run, 'rPr'))
  const properties = child(model, 'pPr')
  if (!isWord(block.parents))
    return tag(`${prefix}p`, {}, copyOf(draft, block, properties) + slideRuns(prefix, ofRun, text))

  const { tracker } = draft
  const content = text && tag(`${prefix}r`, {}, ofRun + wordContent(prefix, text))
  if (!tracker) return tag(`${prefix}p`, {}, copyOf(draft, block, properties, ['rPr']) + content)
  const end = tag(`${prefix}rPr`, {}, tracker.mark(prefix, 'ins'))
  const marked = copyOf(draft, block, properties, ['rPr'], end) || tag(`${prefix}pPr`, {}, end)
  return tag(`${prefix}p`, {}, marked + (content && tracker.mark(prefix, 'ins', content)))
}

function isHeading({ file }: Draft, paragraph: XmlNode): boolean {
  const id = prefixed(child(paragraph, 'pPr', 'pStyle'), 'val')
  const style =
    id && findAll(file.relatedXml(file.main, 'styles'), 'style').find((each) => prefixed(each, 'styleId') === id)
  const hasLevel = [paragraph, style || undefined].some((each) => child(each, 'pPr', 'outlineLvl'))
  return hasLevel || /^(heading|title)/i.test(prefixed(child(style || undefined, 'name'), 'val') ?? '')
}

function noteContents(draft: Draft, paragraph: XmlNode): void {
  if (isHeading(draft, paragraph) && draft.blocks('p').some(({ copy }) => copy === 'contents'))
    draft.remarks.add('The table of contents still has the old headings. Tell the user to update it (F9 in Word).')
}

/** Beside a heading, it is the nearest paragraph of the body. */
function modelFor(draft: Draft, { node, parents }: Block, isAfter: boolean): XmlNode {
  if (!isWord(parents) || !isHeading(draft, node)) return node
  const siblings = parents[0]!.children.filter(({ name }) => name === 'p')
  const at = siblings.indexOf(node)
  const [earlier, later] = [siblings.slice(0, at).toReversed(), siblings.slice(at + 1)]
  const body = (isAfter ? [...later, ...earlier] : [...earlier, ...later]).find(
    (each) => textOf(each).trim() && !isHeading(draft, each),
  )
  return body ?? { ...node, children: [] }
}

export function insertParagraphs(draft: Draft, words: string, { after, text = '', like }: Insertion): void {
  const blocks = draft.find('p', words)
  const [pattern] = like === undefined ? [] : draft.find('p', like)
  if (pattern && isWord(pattern.parents) !== isWord(blocks[0].parents)) throw refused(`${quoted(like!)} is in a chart.`)
  const lines = text.split(/\r?\n/).filter((line) => line.trim())
  const splices = blocks.map((block) => {
    const model = pattern?.node ?? modelFor(draft, block, after !== undefined)
    noteContents(draft, model)
    const at = after === undefined ? block.node.start : block.node.end
    return {
      start: at,
      end: at,
      text: lines.map((line) => paragraphLike(draft, pattern ?? block, model, line)).join(''),
    }
  })
  const { text: beside, path } = blocks[0]
  draft.note(beside, (after === undefined ? [...lines, beside] : [beside, ...lines]).join('\n'))
  draft.apply(path, splices)
}

/** Throws if more than its text would go with it. */
export function requireRemovable(node: XmlNode, words: string): void {
  const fields = findAll(node, 'fldChar').map((each) => prefixed(each, 'fldCharType'))
  const isCut = fields.filter((type) => type === 'begin').length !== fields.filter((type) => type === 'end').length
  const more = findAll(
    node,
    'drawing',
    'pict',
    'object',
    'oMath',
    'footnoteReference',
    'endnoteReference',
    'commentReference',
  )
  if (isCut || more.length > 0)
    throw refused(
      `the place of ${quoted(words)} also holds a picture, chart, equation, note, comment or part of a field. Take its text out with "replace".`,
    )
}

/** What must stay where an element is removed. */
export function rangeEndsIn(draft: Draft, block: Block): string {
  return findAll(block.node, ...RANGE_ENDS)
    .map((each) => draft.source(block, each))
    .join('')
}

export function removeParagraph(draft: Draft, words: string): void {
  const blocks = draft.find('p', words)
  const splices = blocks.flatMap((block): Splice[] => {
    const { node, parents } = block
    requireRemovable(node, words)
    if (isWord(parents)) noteContents(draft, node)
    const siblings = parents[0]!.children.filter(({ name }) => /^(p|tbl|sdt)$/.test(name))
    const [previous, next] = [-1, 1].map((step) => siblings[siblings.indexOf(node) + step]?.name ?? 'edge')
    // A cell or a text box needs a paragraph, two tables need one between them, and a section ends in one.
    const isNeeded =
      (previous !== 'p' && next === 'edge') || (previous === 'tbl' && next === 'tbl') || child(node, 'pPr', 'sectPr')
    const sourceOf = (each: XmlNode): string => draft.source(block, each)
    const { tracker } = draft
    if (tracker)
      return [...(isNeeded ? [] : [tracker.deleteEnd(node, sourceOf)]), ...tracker.deleteRuns(node, sourceOf)]
    const rest = rangeEndsIn(draft, block)
    const text = isNeeded ? tag(`${node.prefix}p`, {}, draft.source(block, child(node, 'pPr')) + rest) : rest
    return [{ start: node.start, end: node.end, text }]
  })
  draft.note(blocks[0].text, undefined)
  draft.apply(blocks[0].path, splices)
}
