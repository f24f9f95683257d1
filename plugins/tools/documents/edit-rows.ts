// Adding and removing the rows of a table.
import type { Insertion } from './edit-arguments.ts'
import { refused } from './formats.ts'
import { child, findAll, isOn, prefixed, rewritten, type Splice, tag, type XmlNode } from './xml.ts'
import { type Block, type Draft, quoted } from './edit-draft.ts'
import { copyOf, paragraphLike, rangeEndsIn, requireRemovable } from './edit-paragraphs.ts'
import { isWord } from './edit-runs.ts'

const tableOf = ({ parents }: Block): XmlNode => parents.find(({ name }) => name === 'tbl')!
const rowsOf = (block: Block): XmlNode[] => findAll(tableOf(block), 'tr').filter((row) => !child(row, 'trPr', 'del'))

/** Whether one of its cells is merged with the one above. */
function continuesMerge(row: XmlNode | undefined): boolean {
  return findAll(row, 'tc').some((cell) => {
    const merge = child(cell, 'tcPr', 'vMerge')
    return merge ? prefixed(merge, 'val') !== 'restart' : isOn(cell.attributes.vMerge)
  })
}

function merged(words: string): Error {
  return refused(`the row of ${quoted(words)} has cells that are merged with another row's.`)
}

/** On a slide, a table's frame is as high as its rows. */
function resized(draft: Draft, block: Block, by: number): Splice[] {
  const box = child(
    block.parents.find(({ name }) => name === 'graphicFrame'),
    'xfrm',
  )
  const size = child(box, 'ext')
  if (!size) return []
  const cy = Math.max(Number(size.attributes.cy) + by, 0)
  const room =
    Number(child(draft.file.xml(draft.file.main), 'sldSz')?.attributes.cy) - Number(child(box, 'off')?.attributes.y)
  if (by > 0 && cy > room)
    draft.remarks.add('The table now runs past the bottom of its slide. Take out a row, or write the deck anew.')
  return [rewritten(size, { cy }, '')]
}

function rowLike(draft: Draft, block: Block, model: XmlNode, texts: string[]): string {
  const { prefix } = model
  const cells = findAll(model, 'tc')
  const shown = cells.filter(({ attributes }) => !isOn(attributes.hMerge))
  const given = texts.length === cells.length ? cells : shown
  if (texts.length !== given.length)
    throw refused(`a row there has ${shown.length} cells, and ${texts.length} were given.`)
  const content = cells.map((cell) => {
    const paragraph = findAll(cell, 'p')[0]!
    const lines = (texts[given.indexOf(cell)] ?? '').split(/\r?\n/)
    const paragraphs = lines.map((line) => paragraphLike(draft, block, paragraph, line)).join('')
    const properties = copyOf(draft, block, child(cell, 'tcPr'), ['vMerge', 'cellIns', 'cellDel'])
    if (isWord(block.parents)) return tag(`${prefix}tc`, {}, properties + paragraphs)
    const { gridSpan, hMerge } = cell.attributes
    const body = (draft.source(block, child(cell, 'txBody', 'bodyPr')) || tag(`${prefix}bodyPr`)) + paragraphs
    return tag(`${prefix}tc`, { gridSpan, hMerge }, tag(`${prefix}txBody`, {}, body) + properties)
  })
  if (!isWord(block.parents)) return tag(`${prefix}tr`, { h: model.attributes.h }, content.join(''))
  const mark = draft.tracker?.mark(prefix, 'ins') ?? ''
  const properties =
    copyOf(draft, block, child(model, 'trPr'), ['tblHeader'], mark) || (mark && tag(`${prefix}trPr`, {}, mark))
  return tag(`${prefix}tr`, {}, properties + content.join(''))
}

export function insertRow(draft: Draft, words: string, { after, cells = [], like }: Insertion): void {
  const blocks = draft.find('tr', words)
  const [pattern] = like === undefined ? [] : draft.find('tr', like)
  const splices = blocks.flatMap((block) => {
    const rows = rowsOf(block)
    const index = rows.indexOf(block.node) + (after === undefined ? 0 : 1)
    if (continuesMerge(rows[index])) throw merged(words)
    // The first row is mostly a header, and the last one often a total.
    const model = pattern?.node ?? rows[Math.min(Math.max(index - 1, 1), rows.length - 1)]!
    const at = after === undefined ? block.node.start : block.node.end
    const text = rowLike(draft, pattern ?? block, model, cells)
    return [{ start: at, end: at, text }, ...resized(draft, block, Number(model.attributes.h))]
  })
  const { text: beside, path } = blocks[0]
  const line = cells.join(' | ')
  draft.note(beside, after === undefined ? `${line}\n${beside}` : `${beside}\n${line}`)
  draft.apply(path, splices)
}

export function removeRow(draft: Draft, words: string): void {
  const blocks = draft.find('tr', words)
  const splices = blocks.flatMap((block): Splice[] => {
    const { node, parents } = block
    const rows = rowsOf(block)
    requireRemovable(node, words)
    if (continuesMerge(node) || continuesMerge(rows[rows.indexOf(node) + 1])) throw merged(words)
    const { tracker } = draft
    const sourceOf = (each: XmlNode): string => draft.source(block, each)
    if (tracker) {
      const inside = findAll(node, 'p').flatMap((each) => [
        tracker.deleteEnd(each, sourceOf),
        ...tracker.deleteRuns(each, sourceOf),
      ])
      return [tracker.deleteRow(node, sourceOf), ...inside]
    }
    // A table cannot be without rows.
    const whole = isWord(parents) ? tableOf(block) : parents.find(({ name }) => name === 'graphicFrame')!
    const isLast = findAll(whole, 'tr').length === 1
    const { start, end } = isLast ? whole : node
    return [
      { start, end, text: rangeEndsIn(draft, block) },
      ...(isLast ? [] : resized(draft, block, -Number(node.attributes.h))),
    ]
  })
  draft.note(blocks[0].text, undefined)
  draft.apply(blocks[0].path, splices)
}
