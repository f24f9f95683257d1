// A topic as slides: the layout that suits its content, the largest text that fits, and more slides for the rest.
import { refused } from './formats.ts'
import { listed } from './parts.ts'
import { type Atom, isLine, type Topic, withFigures } from './slides.ts'
import type { Box } from './write-drawing.ts'
import { isVisual, type Leaf, leavesOf, type Piece, type Row, stacked } from './write-pptx-arrange.ts'
import {
  type Deck,
  isFigureHolder,
  isLarge,
  largestOf,
  type Layout,
  LAYOUT_KINDS,
  layoutFor,
  type LayoutKind,
  takesText,
} from './write-pptx-layouts.ts'
import { LEAST_GAP, heightOfLines } from './write-pptx-text.ts'
import { plain } from './write-spans.ts'

const SIZES = [28, 26, 24, 22, 20, 18, 16]
/** Beside a chart or a picture, text has the lesser part. */
const MOST_BESIDE = 22
const MOST_ATOMS = 60
const COVER = { lines: 4, characters: 240 }

export interface Slide {
  layout: Layout
  isCover: boolean
  pieces: Piece[]
  overflows: boolean
}

interface Choice {
  kind?: LayoutKind
  /** A layout of the template's, asked for by its name. */
  layout?: Layout
}

export function* slidesOf(topic: Topic, deck: Deck, isFirst: boolean): Generator<Slide> {
  const choice = choiceOf(topic, deck, isFirst)
  if (choice.kind === 'title' || choice.kind === 'section') {
    yield coverOf(topic, choice.layout ?? layoutFor(deck, choice.kind), deck)
    return
  }
  const atoms = choice.kind === 'bullets' || choice.kind === 'two columns' ? topic.atoms : withFigures(topic.atoms)
  requireContent(topic, atoms, choice.kind)
  const slideOf = (from: number, count: number, sizes = SIZES): Slide =>
    fitted(atoms.slice(from, from + count), choice, deck, sizes)
  const whole = atoms.length <= MOST_ATOMS ? slideOf(0, atoms.length) : undefined
  if (whole && (!whole.overflows || atoms.length <= 1)) {
    yield whole
    return
  }
  // The slides of one topic share a size.
  const sizes = SIZES.filter((points) => points <= 20)
  for (let from = 0, count = 1; from < atoms.length; from += count, count = 1) {
    const left = atoms.length - from
    while (count < left && !slideOf(from, count + 1, [18]).overflows) count++
    const isEven = atoms.slice(from, from + 2 * count).every(({ kind }) => kind === atoms[from]!.kind)
    if (isEven) count = Math.ceil(left / Math.ceil(left / count))
    const last = atoms[from + count - 1]!
    if (count > 1 && count < left && isLine(last) && last.isHeading) count--
    yield slideOf(from, count, sizes)
  }
}

function choiceOf({ layout: name, isMajor, atoms, title }: Topic, deck: Deck, isFirst: boolean): Choice {
  const lines = atoms.filter(isLine).filter(({ item, kind }) => !item && kind !== 'code')
  const isBrief =
    lines.length === atoms.length &&
    lines.length <= COVER.lines &&
    plain(lines.flatMap(({ spans }) => spans)).length <= COVER.characters
  if (name === undefined) return isMajor && isBrief && title.length > 0 ? { kind: isFirst ? 'title' : 'section' } : {}
  const key = name.toLowerCase().replaceAll(/[\s_-]+/g, ' ')
  const kind = LAYOUT_KINDS.find((each) => each === key)
  if (kind) return { kind }
  const layout = deck.layouts.find((each) => each.name.trim().toLowerCase() === name.toLowerCase())
  if (!layout)
    throw refused(
      `there is no layout "${name}". Use one of these: ${listed([...new Set([...LAYOUT_KINDS, ...deck.layouts.map((each) => each.name)])], 40)}.`,
    )
  return { layout, kind: layout.role === 'cover' || layout.role === 'section' ? 'title' : undefined }
}

function requireContent({ title }: Topic, atoms: Atom[], kind: LayoutKind | undefined): void {
  if (kind === 'key figures' && !atoms.some((atom) => atom.kind === 'figures'))
    throw refused(
      `the slide "${plain(title)}" has no key figures. Write 2 to 6 items such as "- **87%** Satisfaction".`,
    )
  const needed = kind === 'table' ? 'row' : kind
  if ((needed === 'chart' || needed === 'picture' || needed === 'row') && !atoms.some((atom) => atom.kind === needed))
    throw refused(`the slide "${plain(title)}" has no ${kind} for its layout. Add one, or leave the layout out.`)
}

/** Where a layout has no placeholder for it. */
export function titleBox({ title }: Layout, { size: { w, h } }: Deck, isCover: boolean): Box {
  return title?.box ?? { x: w * 0.06, y: h * (isCover ? 0.28 : 0.05), w: w * 0.88, h: h * (isCover ? 0.24 : 0.13) }
}

function coverOf({ atoms, title }: Topic, layout: Layout, deck: Deck): Slide {
  const lines = atoms.filter(isLine)
  if (lines.length < atoms.length)
    throw refused(`the layout of the slide "${plain(title)}" holds only text. Put the rest on another slide.`)
  const holder = layout.bodies.find(({ type }) => type === 'subTitle') ?? largestOf(layout.bodies.filter(takesText))
  const above = titleBox(layout, deck, true)
  const y = above.y + above.h + 10
  const box = holder?.box ?? { ...above, y, h: Math.max(30, Math.min(130, deck.size.h * 0.95 - y)) }
  const fits = (points: number): boolean => heightOfLines(lines, points, box.w - (holder?.padding.w ?? 0)) <= box.h
  const most = Math.min(24, Math.max(18, (holder?.points ?? 22) / deck.scale)) * deck.scale
  const sizes = [most, ...[...SIZES, 14].map((points) => points * deck.scale).filter((points) => points < most)]
  const points = sizes.find(fits) ?? sizes.at(-1)!
  const pieces: Piece[] = lines.length > 0 ? [{ kind: 'text', lines, box, points, gap: LEAST_GAP }] : []
  return { layout, isCover: true, pieces, overflows: !fits(points) }
}

function fitted(atoms: Atom[], choice: Choice, deck: Deck, sizes: number[]): Slide {
  const { kind, parts } = composed(atoms, choice, deck)
  const layout = choice.layout ?? layoutFor(deck, kind)
  const regions = regionsOf(parts, layout, deck, choice.layout !== undefined)
  const most =
    kind === 'chart' || kind === 'picture'
      ? MOST_BESIDE
      : kind === 'table' || (kind === 'bullets' && parts.length === 1)
        ? Infinity
        : 24
  const at = (points: number): Slide => {
    const sizing = {
      points: Math.min(most, points) * deck.scale,
      scale: deck.scale,
      spare: deck.isBuiltIn ? 1.12 : 1.3,
    }
    const stacks = regions.map(({ content, box }) => stacked(content, box, sizing))
    return {
      layout,
      isCover: false,
      pieces: stacks.flatMap(({ pieces }) => pieces),
      overflows: stacks.some(({ excess }) => excess > 0),
    }
  }
  return at(sizes.find((points) => !at(points).overflows) ?? sizes.at(-1)!)
}

function composed(atoms: Atom[], { kind, layout }: Choice, deck: Deck): { kind: LayoutKind; parts: (Leaf | Row)[] } {
  const leaves = leavesOf(atoms)
  const row = (columns: Leaf[][], shares = columns.map(() => 1)): Row => ({ kind: 'columns', columns, shares })
  const paneled = (column: Leaf[]): Leaf[] =>
    column.length === 1 && column[0]!.kind === 'text' ? [{ ...column[0]!, panel: 'top' }] : column
  const starts = atoms.flatMap((atom, index) => (isLine(atom) && atom.isHeading ? [index] : []))
  const wantsColumns = kind === 'two columns' || (layout?.bodies.length ?? 0) > 1
  const lines = atoms.filter(isLine)
  // A few lines would leave a plain slide nearly empty. A template has a look of its own.
  const isSparse =
    deck.isBuiltIn &&
    leaves.length === 1 &&
    lines.length > 0 &&
    heightOfLines(lines, SIZES[0]!, deck.size.w * 0.75) < deck.size.h * 0.55
  const plainly: Leaf[] = isSparse ? [{ kind: 'text', lines, panel: 'roomy' }] : leaves
  if (kind === 'bullets') return { kind, parts: plainly }
  if (starts.length === 2 || starts.length === 3) {
    const columns = starts.map((start, index) => paneled(leavesOf(atoms.slice(start, starts[index + 1]))))
    const lead = leavesOf(atoms.slice(0, starts[0]))
    return {
      kind: starts.length === 2 && lead.length === 0 ? 'two columns' : 'bullets',
      parts: [...lead, row(columns)],
    }
  }
  const figures = leaves.filter((leaf) => leaf.kind === 'figures')
  const shown = leaves.filter((leaf) => isVisual(leaf) || leaf.kind === 'table')
  const [first] = shown
  if (leaves.length === 2 && leaves[0] === figures[0] && leaves[1]!.kind === 'text')
    return { kind: 'key figures', parts: [...figures, { kind: 'text', lines, panel: 'middle' }] }

  if (shown.length === 1 && isVisual(first!) && lines.length > 0) {
    const beside = row([shown, [{ kind: 'text', lines, panel: 'middle' }]], [2, 1])
    const own = figures.length > 0 ? 'key figures' : kind === 'two columns' ? kind : (first!.kind as LayoutKind)
    return { kind: own, parts: [...figures, beside] }
  }
  if (shown.length === 2 && (wantsColumns || shown.some(isVisual))) {
    const parts = leaves.flatMap((leaf): (Leaf | Row)[] =>
      leaf === first ? [row(shown.map((each) => [each]))] : shown.includes(leaf) ? [] : [leaf],
    )
    return { kind: parts.length === 1 ? 'two columns' : 'bullets', parts }
  }
  if (wantsColumns && leaves.length === 2) return { kind: 'two columns', parts: [row(leaves.map((leaf) => [leaf]))] }
  const half = lines.findIndex(({ indent }, index) => indent === 0 && index >= lines.length / 2)
  if (wantsColumns && leaves.length === 1 && half > 0)
    return { kind: 'two columns', parts: [row([lines.slice(0, half), lines.slice(half)].map(leavesOf))] }
  return {
    kind: figures.length > 0 ? 'key figures' : first?.kind === 'table' && leaves.length === 1 ? 'table' : 'bullets',
    parts: plainly,
  }
}

/** Columns go into the layout's placeholders where it has one for each. Anything else shares out its main one. */
function regionsOf(
  parts: (Leaf | Row)[],
  layout: Layout,
  deck: Deck,
  isNamed: boolean,
): { content: (Leaf | Row)[]; box: Box }[] {
  const { bodies } = layout
  const [only] = parts
  if (parts.length === 1 && only?.kind === 'columns') {
    // A layout may have a placeholder for each column's heading too.
    const headed = only.columns.flatMap(([leaf, ...rest]): Leaf[][] =>
      leaf?.kind === 'text' ? [leavesOf(leaf.lines.slice(0, 1)), [...leavesOf(leaf.lines.slice(1)), ...rest]] : [],
    )
    // A small one, such as a subtitle's, takes no column unless its layout was asked for.
    const holders = isNamed ? bodies : bodies.filter((each) => isLarge(each, deck.size))
    const contents = [only.columns, ...(isNamed ? [headed] : [])].find(({ length }) => length === holders.length)
    if (contents) return contents.map((content, index) => ({ content, box: holders[index]!.box }))
  }
  const { w, h } = deck.size
  const title = titleBox(layout, deck, false)
  const large = bodies.filter((each) => isFigureHolder(each) || isLarge(each, deck.size)).map(({ box }) => box)
  const y = title.y < h / 2 ? title.y + title.h + 14 * deck.scale : h * 0.1
  const boxes =
    large.length > 0 ? large : [{ x: w * 0.06, y, w: w * 0.88, h: (title.y < h / 2 ? h * 0.88 : title.y) - y }]
  const [left, top] = [Math.min(...boxes.map((box) => box.x)), Math.min(...boxes.map((box) => box.y))]
  const [right, bottom] = [
    Math.max(...boxes.map((box) => box.x + box.w)),
    Math.max(...boxes.map((box) => box.y + box.h)),
  ]
  return [{ content: parts, box: { x: left, y: top, w: right - left, h: bottom - top } }]
}
