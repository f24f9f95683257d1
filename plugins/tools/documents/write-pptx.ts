import type { Block } from './blocks.ts'
import { refused } from './formats.ts'
import type { WriteInput, Written } from './jobs.ts'
import { counted, listed } from './parts.ts'
import { topicsOf } from './slides.ts'
import { RECTANGLE, transform } from './write-drawing.ts'
import { Draft, kindOf, officeType } from './write-package.ts'
import { pictureStore } from './write-picture.ts'
import { type Deck, readDeck } from './write-pptx-layouts.ts'
import { notesMasterOf, shapeXml, SLIDE_NUMBER, slidePart, startDeck } from './write-pptx-master.ts'
import { piecesXml, type SlideContext } from './write-pptx-shapes.ts'
import { slidesOf, titleBox } from './write-pptx-slides.ts'
import { heightOf, runsXml } from './write-pptx-text.ts'
import { plain, type Span } from './write-spans.ts'
import { escaped, tag } from './xml.ts'

const MAX_SLIDES = 500
const LEAST_TITLE_POINTS = 18
const FIRST_SLIDE_ID = 256
/** What names the template's sample slides, or is written anew. */
const REPLACED = new Set([
  'sldMasterIdLst',
  'notesMasterIdLst',
  'handoutMasterIdLst',
  'sldIdLst',
  'custShowLst',
  'modifyVerifier',
  'extLst',
])

export function writePptx(blocks: Block[], { templateBytes, theme = 'blue', pictures }: WriteInput): Written {
  const draft = new Draft('pptx', templateBytes)
  if (!templateBytes) startDeck(draft, theme)
  const deck = readDeck(draft, !templateBytes)
  const pictureOf = pictureStore(draft, pictures)
  const topics = topicsOf(blocks)
  const paths: string[] = []
  const found = { crowded: [] as number[], empty: [] as number[], continued: [] as number[] }
  for (const topic of topics) {
    const first = paths.length + 1
    for (const slide of slidesOf(topic, deck, first === 1)) {
      const path = draft.add('ppt/slides/slide#.xml', officeType('presentationml.slide'), '')
      const number = paths.push(path)
      if (number > MAX_SLIDES) throw refused(`it would have over ${MAX_SLIDES} slides. Split it.`)
      draft.link(path, 'slideLayout', slide.layout.path)
      const linkTo = (address: string): string => draft.link(path, 'hyperlink', address, true)
      const context = { draft, path, slide, scale: deck.scale, pictureOf, linkTo }
      const title = titleOf(topic.title, deck, context)
      draft.replace(path, slidePart('p:sld', [title.xml, ...piecesXml(context), ...footersOf(context, number)]))
      if (number === first && topic.notes.length > 0) addNotes(draft, path, topic.notes.join('\n').trim())
      const isTooWide = slide.pieces.some((piece) => piece.kind === 'table' && piece.isTooWide)
      if (slide.overflows || title.overflows || isTooWide) found.crowded.push(number)
      if (slide.pieces.length === 0 && !slide.isCover) found.empty.push(number)
      if (number > first) found.continued.push(number)
    }
  }
  if (paths.length === 0) throw refused('"markdown" has no text.')
  const samples = draft.linked(draft.main, 'slide').length
  listSlides(draft, paths)
  const remarks = [
    `It has ${counted(paths.length, 'slide')}.`,
    found.continued.length > 0 && `What did not fit went on to slide ${listed(found.continued)}.`,
    found.crowded.length > 0 && `Text may run off slide ${listed(found.crowded)}. Shorten or split it.`,
    found.empty.length > 0 &&
      `There is nothing under the title of slide ${listed(found.empty)}. Fill it, or make it a section with #.`,
    samples > 0 &&
      `The template's own slides were left out. Its layouts are: ${listed([...new Set(deck.layouts.map(({ name }) => name))])}.`,
  ]
  return { bytes: draft.toBytes(plain(topics[0]!.title)), remarks: remarks.filter((remark) => remark !== false) }
}

/** It keeps the layout's size of text, unless that is too large for it. */
function titleOf(spans: Span[], deck: Deck, { slide, linkTo }: SlideContext): { xml: string; overflows: boolean } {
  if (spans.length === 0) return { xml: '', overflows: false }
  const { title: holder, inks } = slide.layout
  const box = titleBox(slide.layout, deck, slide.isCover)
  const measured = holder?.isCapitals ? [{ text: plain(spans).toUpperCase() }] : spans
  const { w, h } = holder?.padding ?? { w: 15, h: 7 }
  // One line always fits: many templates give it a box that is lower than the line.
  const fits = (points: number): boolean =>
    heightOf(measured, points, box.w - w, true) <= Math.max(box.h - h / 2, points * 1.4)
  let points = holder?.points ?? (slide.isCover ? 40 : 28) * deck.scale
  while (!fits(points) && points - 2 >= LEAST_TITLE_POINTS * deck.scale) points -= 2
  // A little smaller is better than a word alone on a second line.
  const isOneLine = (size: number): boolean => heightOf(measured, size, box.w - w, true) < size * 1.5
  points =
    [0, 2, 4, 6]
      .map((less) => points - less)
      .find((size) => size >= Math.max(points * 0.82, LEAST_TITLE_POINTS * deck.scale) && isOneLine(size)) ?? points
  const look = holder
    ? { points: points === holder.points ? undefined : points }
    : { points, color: inks.text, isBold: true }
  const frame = tag('a:bodyPr', holder ? {} : { wrap: 'square', anchor: 'ctr' }, '<a:normAutofit/>')
  const text = `${frame}<a:p>${runsXml(spans, { ...look, linkTo })}</a:p>`
  const xml = shapeXml('Title', holder?.ph ?? '<p:ph type="title"/>', holder ? '' : transform(box) + RECTANGLE, text)
  return { xml, overflows: !fits(points) }
}

function footersOf({ slide: { layout, isCover } }: SlideContext, number: number): string[] {
  const { footer, number: holder } = isCover ? ({} as Partial<typeof layout>) : layout
  return [
    footer
      ? shapeXml('Footer', footer.ph, '', `<a:bodyPr/><a:p><a:r><a:t>${escaped(footer.text)}</a:t></a:r></a:p>`)
      : '',
    holder ? shapeXml('Slide number', holder.ph, '', `<a:bodyPr/>${SLIDE_NUMBER(number)}`) : '',
  ]
}

function addNotes(draft: Draft, slide: string, notes: string): void {
  const paragraphs = notes.split('\n').map((line) => `<a:p><a:r><a:t>${escaped(line)}</a:t></a:r></a:p>`)
  const shapes = [
    shapeXml('Slide', '<p:ph type="sldImg"/>', ''),
    shapeXml('Notes', '<p:ph type="body" idx="1"/>', '', `<a:bodyPr/>${paragraphs.join('')}`),
  ]
  const path = draft.add(
    'ppt/notesSlides/notesSlide#.xml',
    officeType('presentationml.notesSlide'),
    slidePart('p:notes', shapes),
  )
  draft.link(path, 'notesMaster', notesMasterOf(draft))
  draft.link(path, 'slide', slide)
  draft.link(slide, 'notesSlide', path)
}

/** These become the deck's only slides. */
function listSlides(draft: Draft, paths: string[]): void {
  const { main } = draft
  draft.unlink(main, (link) => /^(slide|commentAuthors|authors|changesInfo|revisionInfo)$/.test(kindOf(link)))
  // A layout's button that led to a sample slide would keep that slide in the file.
  for (const master of draft.linked(main, 'slideMaster'))
    for (const link of [master, ...draft.linked(master, 'slideLayout')].flatMap((part) => draft.linksOf(part)))
      if (kindOf(link) === 'slide') link.target = paths[0]!
  const slides = paths.map((path, index) =>
    tag('p:sldId', { id: FIRST_SLIDE_ID + index, 'r:id': draft.link(main, 'slide', path) }),
  )
  const notes = draft.linksOf(main).find((link) => kindOf(link) === 'notesMaster')
  draft.rewrite(main, ['p', 'r'], (_, { children }, source) => {
    const kept = (isKept: (name: string) => boolean): string =>
      children.map(({ name, start, end }) => (isKept(name) ? source.slice(start, end) : '')).join('')
    return [
      kept((name) => name === 'sldMasterIdLst'),
      notes ? tag('p:notesMasterIdLst', {}, tag('p:notesMasterId', { 'r:id': notes.id })) : '',
      kept((name) => name === 'handoutMasterIdLst'),
      tag('p:sldIdLst', {}, slides.join('')),
      kept((name) => !REPLACED.has(name)),
    ].join('')
  })
}
