// The layouts that a deck's masters offer, and which of them suits each kind of slide.
import { refused } from './formats.ts'
import { contrastOf, type Palette, paletteOf } from './looks.ts'
import { type Box, EMU_PER_POINT, type Inks, inksOf, type Size, themeColor } from './write-drawing.ts'
import type { Draft } from './write-package.ts'
import { child, findAll, isOn, tag, type XmlNode } from './xml.ts'

export const LAYOUT_KINDS = [
  'title',
  'section',
  'bullets',
  'two columns',
  'key figures',
  'chart',
  'picture',
  'table',
] as const
export type LayoutKind = (typeof LAYOUT_KINDS)[number]

/** A placeholder, with what it inherits from its master. */
export interface Holder {
  /** `obj` takes any content. */
  type: string
  name: string
  /** The element by which a slide refers to it. */
  ph: string
  box: Box
  /** A slide that leaves out the box gets this one. */
  isBoxInherited: boolean
  points: number
  /** Both sides together. */
  padding: Size
  /** By depth. */
  hasBullets: boolean[]
  isCapitals: boolean
  isTurned: boolean
  color?: XmlNode
  text: string
}

export interface Layout {
  path: string
  name: string
  role: 'cover' | 'section' | 'content' | 'other'
  title?: Holder
  /** From left to right, then downwards. */
  bodies: Holder[]
  number?: Holder
  /** With its text, if the template shows one. */
  footer?: Holder
  inks: Inks
}

export interface Deck {
  isBuiltIn: boolean
  size: Size
  /** Of its slides to one that is 7.5 inches high, which sizes of text are given for. */
  scale: number
  /** Those that the sample slides use most come first. */
  layouts: Layout[]
}

const BODY_TYPES = new Set(['obj', 'body', 'subTitle', 'chart', 'tbl', 'pic'])
const isTitle = (type: string): boolean => type === 'title' || type === 'ctrTitle'
const phOf = (shape: XmlNode): XmlNode | undefined => child(shape, 'nvSpPr', 'nvPr', 'ph')
const typeOf = (shape: XmlNode): string => phOf(shape)?.attributes.type ?? 'obj'
const holdersIn = (part: XmlNode | undefined): XmlNode[] => findAll(child(part, 'cSld', 'spTree'), 'sp').filter(phOf)
const pointsOf = (value: string | number): number => Number(value) / EMU_PER_POINT

export function readDeck(draft: Draft, isBuiltIn: boolean): Deck {
  const { cx = 9_144_000, cy = 6_858_000 } = child(draft.xml(draft.main), 'sldSz')?.attributes ?? {}
  const size = { w: pointsOf(cx), h: pointsOf(cy) }
  const samples = draft.linked(draft.main, 'slide')
  const used = samples.flatMap((slide) => draft.linked(slide, 'slideLayout'))
  const usesOf = (...paths: string[]): number => used.filter((path) => paths.includes(path)).length
  const samplesHaveFooter = samples
    .slice(0, 5)
    .some((slide) => holdersIn(draft.xml(slide)).some((shape) => typeOf(shape) === 'ftr'))
  const layouts = draft
    .linked(draft.main, 'slideMaster')
    .map((path) => ({ path, own: draft.linked(path, 'slideLayout') }))
    .toSorted((a, b) => usesOf(...b.own) - usesOf(...a.own))
    .flatMap(({ path, own }) => {
      const master = draft.xml(path)!
      const palette = paletteOf(draft.xml(draft.linked(path, 'theme')[0]))
      const switches = child(master, 'hf')
      const hasFooter = samplesHaveFooter || (switches !== undefined && isOn(switches.attributes.ftr ?? '1'))
      return own
        .toSorted((a, b) => usesOf(b) - usesOf(a) || a.localeCompare(b, 'en', { numeric: true }))
        .map((each) => layoutOf(each, draft.xml(each)!, master, { palette, size, hasFooter }))
    })
  if (layouts.length === 0) throw refused('the template has no slide layouts. Ask for another, or leave it out.')
  return { isBuiltIn, size, scale: Math.min(size.h / 540, size.w / 720), layouts }
}

function layoutOf(
  path: string,
  part: XmlNode,
  master: XmlNode,
  { palette, size, hasFooter }: { palette: Palette; size: Size; hasFooter: boolean },
): Layout {
  const holders = holdersIn(part).flatMap((shape) => holderOf(shape, master) ?? [])
  const texts = holders.filter(({ type }) => BODY_TYPES.has(type))
  // Some templates have a text placeholder where the title belongs.
  const title =
    holders.find(({ type }) => isTitle(type)) ??
    texts
      .toSorted((a, b) => a.box.y - b.box.y)
      .find(({ type, box }) => (type === 'body' || type === 'subTitle') && box.y + box.h < size.h / 4)
  const name = child(part, 'cSld')?.attributes.name ?? ''
  const type = part.attributes.type ?? 'cust'
  const others = texts.filter((each) => each !== title)
  const role = roleOf({ name, type, title, bodies: others }, size)
  const bodies = others
    .map((each) => (role === 'content' ? grown(each, others, size) : each))
    .toSorted((a, b) => (Math.abs(a.box.x - b.box.x) > 20 ? a.box.x - b.box.x : a.box.y - b.box.y))

  const map = (child(part, 'clrMapOvr', 'overrideClrMapping') ?? child(master, 'clrMap'))?.attributes ?? {}
  const hexOf = (color: XmlNode | undefined, usual: string): string => {
    const { val = usual, lastClr } = color?.attributes ?? {}
    return (
      lastClr ?? palette[map[val] ?? val] ?? (/^[\da-f]{6}$/i.test(val) ? val : val === 'white' ? 'FFFFFF' : '000000')
    )
  }
  const color =
    (largestOf(bodies) ?? (role === 'content' ? undefined : title))?.color ??
    child(master, 'txStyles', 'bodyStyle', 'lvl1pPr', 'defRPr', 'solidFill')?.children[0]
  const background = child(part, 'cSld', 'bg') ?? child(master, 'cSld', 'bg')
  const ink = hexOf(color, 'tx1')
  const named = hexOf(findAll(background, 'schemeClr', 'srgbClr', 'sysClr')[0], 'bg1')
  // What lies behind the text may be a picture or a shape. The colour of the text tells how dark it is.
  const paper = contrastOf(ink, named) >= 2 ? named : contrastOf(ink, 'FFFFFF') > 3 ? 'FFFFFF' : '202020'
  const text =
    color && color.name !== 'schemeClr' ? tag('a:srgbClr', { val: ink }) : themeColor(color?.attributes.val ?? 'tx1')
  return {
    path,
    name,
    role,
    title,
    bodies,
    number: holders.find(({ type }) => type === 'sldNum'),
    footer: holders.find(({ type, text: words }) => hasFooter && type === 'ftr' && words),
    inks: inksOf(palette, paper, text),
  }
}

export function isLarge({ box }: Holder, size: Size): boolean {
  return box.w * box.h > 0.13 * size.w * size.h
}

/** Names and types are often wrong in a template that many hands have changed, so where the title stands counts too. */
function roleOf(
  { name, type, title, bodies }: Pick<Layout, 'name' | 'title' | 'bodies'> & { type: string },
  size: Size,
): Layout['role'] {
  if (!title || [title, ...bodies].some(({ isTurned }) => isTurned)) return 'other'
  const { y, h } = title.box
  if (
    type === 'title' ||
    /^(cover|封面|title slide|标题幻灯片)/i.test(name) ||
    (title.type === 'ctrTitle' && y > size.h * 0.08)
  )
    return 'cover'
  const isAtTop = y + h / 2 < size.h * 0.3
  const hasRoom = bodies.some((each) => takesText(each) && isLarge(each, size))
  if (type === 'secHead' || (/section|divider|节标题|章节|过渡/i.test(name) && !(isAtTop && hasRoom))) return 'section'
  return isAtTop || (y > size.h * 0.6 && hasRoom) ? 'content' : 'other'
}

/** A placeholder that grows with its text is saved as low as its prompt. It may have the room under it. */
function grown(holder: Holder, bodies: Holder[], { w, h }: Size): Holder {
  const { box } = holder
  const isLast = bodies.every((other) => other.box.y < box.y + box.h)
  if (!takesText(holder) || isFigureHolder(holder) || !isLast || box.y + box.h > h * 0.6 || box.y < h * 0.15)
    return holder
  const width = bodies.length === 1 ? Math.max(box.w, w - 2 * box.x) : box.w
  return { ...holder, box: { ...box, w: width, h: h * 0.86 - box.y }, isBoxInherited: false }
}

function holderOf(shape: XmlNode, master: XmlNode): Holder | undefined {
  const type = typeOf(shape)
  const parentType = isTitle(type) ? 'title' : BODY_TYPES.has(type) ? 'body' : type
  const chain = [shape, holdersIn(master).find((each) => typeOf(each) === parentType)]
  const inherited = (...path: string[]): XmlNode[] => chain.flatMap((each) => child(each, ...path) ?? [])
  const attribute = (nodes: XmlNode[], name: string): string | undefined =>
    nodes.find((each) => name in each.attributes)?.attributes[name]
  const levelsAt = (depth: number): XmlNode[] => [
    ...inherited('txBody', 'lstStyle', `lvl${depth + 1}pPr`),
    ...findAll(child(master, 'txStyles', `${parentType}Style`), `lvl${depth + 1}pPr`),
  ]
  const [place] = inherited('spPr', 'xfrm')
  const { x = 0, y = 0, cx = 0, cy = 0 } = { ...child(place, 'off')?.attributes, ...child(place, 'ext')?.attributes }
  if (!(Number(cx) > 0 && Number(cy) > 0)) return undefined
  const frames = inherited('txBody', 'bodyPr')
  const inset = (side: string, usual: number): number => pointsOf(attribute(frames, `${side}Ins`) ?? usual)
  const runs = levelsAt(0).flatMap((level) => child(level, 'defRPr') ?? [])
  const { type: ownType, idx, sz, orient } = phOf(shape)!.attributes
  return {
    type,
    name: child(shape, 'nvSpPr', 'cNvPr')?.attributes.name ?? '',
    ph: tag('p:ph', { type: ownType, orient, sz, idx }),
    box: { x: pointsOf(x), y: pointsOf(y), w: pointsOf(cx), h: pointsOf(cy) },
    // LibreOffice gives its placeholders no index to tell them apart.
    isBoxInherited: idx !== undefined,
    points: Number(attribute(runs, 'sz') ?? 1800) / 100,
    padding: { w: inset('l', 91_440) + inset('r', 91_440), h: inset('t', 45_720) + inset('b', 45_720) },
    hasBullets: Array.from({ length: 9 }, (_, depth) => {
      const [bullet] = levelsAt(depth).flatMap((level) => findAll(level, 'buNone', 'buChar', 'buBlip', 'buAutoNum'))
      return bullet?.name === 'buChar' || bullet?.name === 'buBlip'
    }),
    isCapitals: attribute(runs, 'cap') === 'all',
    isTurned: (attribute(frames, 'vert') ?? 'horz') !== 'horz',
    color: runs.flatMap((run) => child(run, 'solidFill')?.children ?? [])[0],
    text:
      chain
        .map((each) =>
          findAll(each, 't')
            .map(({ text }) => text)
            .join(''),
        )
        .find(Boolean) ?? '',
  }
}

export function largestOf(holders: Holder[]): Holder | undefined {
  return holders.toSorted((a, b) => b.box.w * b.box.h - a.box.w * a.box.h)[0]
}

export function takesText({ type }: Holder): boolean {
  return type === 'obj' || type === 'body' || type === 'subTitle'
}

export function isFigureHolder({ name, type }: Holder): boolean {
  return type === 'body' && name === 'Figure'
}

/** Layouts are told by their placeholders, since their names differ by language and company. */
export function layoutFor({ layouts, size }: Deck, kind: LayoutKind): Layout {
  const having = (...roles: Layout['role'][]): Layout[] =>
    roles.flatMap((role) => layouts.filter((each) => each.role === role))
  const usual = having('content')
  const centred = having('other').filter(
    ({ title, bodies }) => title && !title.isTurned && !bodies.some((each) => isLarge(each, size)),
  )
  const withBodies = (...tests: ((holder: Holder) => boolean)[]): Layout[] =>
    usual
      .filter(({ bodies }) => {
        const large = bodies.filter((each) => isLarge(each, size))
        const isInRow = large.every(
          ({ box }, index) => index === 0 || box.x >= large[index - 1]!.box.x + large[index - 1]!.box.w - 5,
        )
        return large.length === tests.length && isInRow && tests.every((test, index) => test(large[index]!))
      })
      .toSorted((a, b) => a.bodies.length - b.bodies.length)
  const typed =
    (name: string) =>
    ({ type }: Holder): boolean =>
      type === name
  const isWide = (holder: Holder): boolean => takesText(holder) && holder.box.w > size.w / 2
  const suited = {
    title: [...having('cover'), ...centred],
    section: [...having('section', 'cover'), ...centred],
    bullets: [],
    'two columns': withBodies(takesText, takesText).filter(
      ({ bodies: [a, b, ...more] }) => more.length === 0 && Math.abs(a!.box.w - b!.box.w) < size.w / 10,
    ),
    'key figures': usual.filter(({ bodies }) => bodies.some(isFigureHolder)),
    chart: withBodies(typed('chart'), takesText),
    picture: withBodies(typed('pic'), takesText),
    table: withBodies(typed('tbl')),
  }[kind]
  return (
    suited[0] ??
    withBodies(isWide)[0] ??
    usual.find(({ bodies }) => bodies.length === 0) ??
    usual[0] ??
    having('other').find(({ title }) => !title?.isTurned) ??
    layouts[0]!
  )
}
