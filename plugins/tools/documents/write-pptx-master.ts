// The built-in slide master. It is a template like the user's, and is filled in the same way.
import type { ThemeName } from './arguments.ts'
import { addTheme } from './looks.ts'
import { type Box, emu, extent, fill, RECTANGLE, themeColor, transform } from './write-drawing.ts'
import { type Draft, officeType, xmlns } from './write-package.ts'
import { tag } from './xml.ts'

const SLIDE = { w: 960, h: 540 }
const TITLE = { x: 56, y: 28, w: 848, h: 68 }
const BODY = { x: 56, y: 118, w: 848, h: 372 }
const NUMBER = { x: 844, y: 502, w: 60, h: 22 }
const FIRST_MASTER_ID = 2 ** 31
export const PANEL = { fill: fill(themeColor('tx1', 0.055)), inset: 20 }
export const SLIDE_NUMBER = (shown: string | number): string =>
  `<a:p><a:fld id="{7A1B5C52-3E0D-4F6A-9C41-52D8E6B0F317}" type="slidenum"><a:rPr lang="en-US"/><a:t>${shown}</a:t></a:fld></a:p>`

/** A part such as a slide, with its shapes. Each `id="#"` gets a number. */
export function slidePart(
  root: string,
  shapes: string[],
  { attributes = {}, name = '', background = '', after = '' } = {},
): string {
  let id = 1
  const group = '<p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr><p:grpSpPr/>'
  const tree = tag('p:spTree', {}, group + shapes.join('').replaceAll('<p:cNvPr id="#"', () => `<p:cNvPr id="${++id}"`))
  const paper = background && `<p:bg><p:bgPr>${fill(themeColor(background))}<a:effectLst/></p:bgPr></p:bg>`
  return tag(
    root,
    { ...xmlns('a', 'r', 'p'), ...attributes },
    tag('p:cSld', { name: name || undefined }, paper + tree) + after,
  )
}

/** Without `ph` it is a shape of its own. `text` starts with its `bodyPr`. */
export function shapeXml(name: string, ph: string, look: string, text = ''): string {
  const kind = ph ? '<p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr>' : tag('p:cNvSpPr', { txBox: text ? 1 : undefined })
  const names = `<p:nvSpPr>${tag('p:cNvPr', { id: '#', name })}${kind}${tag('p:nvPr', {}, ph)}</p:nvSpPr>`
  return `<p:sp>${names}${tag('p:spPr', {}, look)}${text && tag('p:txBody', {}, text)}</p:sp>`
}

export function insets(across: number, down = across): Record<string, number> {
  return { lIns: emu(across), tIns: emu(down), rIns: emu(across), bIns: emu(down) }
}

function colorMap(isDark: boolean): string {
  const [paper, ink] = isDark ? ['dk', 'lt'] : ['lt', 'dk']
  const same = [1, 2, 3, 4, 5, 6].map((number) => `accent${number}`).concat('hlink', 'folHlink')
  const map = { bg1: `${paper}1`, tx1: `${ink}1`, bg2: `${paper}2`, tx2: `${ink}2` }
  return tag('p:clrMap', { ...map, ...Object.fromEntries(same.map((name) => [name, name])) })
}

interface HolderLook {
  anchor?: string
  /** The first levels of its text. */
  levels?: string
  isPanel?: boolean
}

function holder(
  name: string,
  ph: { type?: string; idx?: number },
  box: Box,
  { anchor = 't', levels = '', isPanel }: HolderLook = {},
): string {
  const body = tag('a:bodyPr', { ...insets(isPanel ? PANEL.inset : 0), anchor }, '<a:normAutofit/>')
  const prompt =
    ph.type === 'sldNum' ? SLIDE_NUMBER('‹#›') : `<a:p><a:r><a:rPr lang="en-US"/><a:t>${name}</a:t></a:r></a:p>`
  const look = transform(box) + RECTANGLE + (isPanel ? PANEL.fill : '')
  return shapeXml(name, tag('p:ph', ph), look, body + tag('a:lstStyle', {}, levels) + prompt)
}

function plainLevel(points: number, color: string, { level = 1, b = 0, algn = 'l' } = {}): string {
  const run = tag('a:defRPr', { sz: points * 100, b }, fill(color))
  return tag(`a:lvl${level}pPr`, { marL: 0, indent: 0, algn }, `<a:buNone/>${run}`)
}

const NUMBER_LOOK = { anchor: 'ctr', levels: plainLevel(12, themeColor('accent4'), { algn: 'r' }) }

function decoration(box: Box, color: string, form = 'rect'): string {
  const look = `${transform(box)}<a:prstGeom prst="${form}"><a:avLst/></a:prstGeom>${fill(color)}<a:ln><a:noFill/></a:ln>`
  return shapeXml('Decoration', '', look)
}

function textStyles(isDark: boolean): string {
  const faces = (set: string): string =>
    `<a:latin typeface="+${set}-lt"/><a:ea typeface="+${set}-ea"/><a:cs typeface="+${set}-cs"/>`
  const title = `<a:lvl1pPr algn="l"><a:buNone/><a:defRPr sz="3200" b="1">${fill(themeColor(isDark ? 'tx1' : 'tx2'))}${faces('mj')}</a:defRPr></a:lvl1pPr>`
  const levels = Array.from({ length: 9 }, (_, depth) => {
    const bullet = `<a:buClr>${themeColor('accent1')}</a:buClr><a:buFont typeface="Arial"/><a:buChar char="${depth % 2 ? '–' : '•'}"/>`
    const run = `<a:defRPr sz="${depth === 0 ? 2400 : 2000}">${fill(themeColor('tx1'))}${faces('mn')}</a:defRPr>`
    const place = { marL: emu(26 * (depth + 1)), indent: emu(-26), algn: 'l' }
    return tag(`a:lvl${depth + 1}pPr`, place, `<a:spcBef><a:spcPts val="1000"/></a:spcBef>${bullet}${run}`)
  })
  return `<p:txStyles><p:titleStyle>${title}</p:titleStyle><p:bodyStyle>${levels.join('')}</p:bodyStyle><p:otherStyle/></p:txStyles>`
}

function layoutsOf(isDark: boolean): { name: string; type?: string; shapes: string[]; background?: string }[] {
  const [deep, light] = isDark ? ['bg2', 'tx1'] : ['tx2', 'bg1']
  const title = holder('Title', { type: 'title' }, TITLE, { anchor: 'ctr' })
  const number = holder('Slide number', { type: 'sldNum', idx: 12 }, NUMBER, NUMBER_LOOK)
  const usual = (
    name: string,
    type: string | undefined,
    ...bodies: string[]
  ): ReturnType<typeof layoutsOf>[number] => ({
    name,
    type,
    shapes: [title, ...bodies, number],
  })
  const withText = (name: string, type: string): string[] => [
    holder(name, { type, idx: 1 }, { ...BODY, w: 548 }),
    holder('Conclusion', { type: 'body', idx: 2 }, { ...BODY, x: 628, w: 276 }, { anchor: 'ctr', isPanel: true }),
  ]
  const figureLevels =
    plainLevel(36, themeColor('accent1'), { b: 1, algn: 'ctr' }) +
    plainLevel(18, themeColor('tx1'), { level: 2, algn: 'ctr' })
  const figures = [0, 1, 2, 3].map((index) =>
    holder(
      'Figure',
      { type: 'body', idx: 20 + index },
      { x: 56 + 217 * index, y: 118, w: 197, h: 170 },
      { anchor: 'ctr', isPanel: true, levels: figureLevels },
    ),
  )
  return [
    {
      name: 'Title Slide',
      type: 'title',
      background: deep,
      shapes: [
        decoration({ x: 600, y: 180, w: 360, h: 360 }, themeColor('accent1', 0.3), 'rtTriangle').replace(
          '<a:xfrm>',
          '<a:xfrm flipH="1">',
        ),
        decoration({ x: 750, y: 330, w: 210, h: 210 }, themeColor('accent1'), 'rtTriangle').replace(
          '<a:xfrm>',
          '<a:xfrm flipH="1">',
        ),
        decoration({ x: 80, y: 292, w: 72, h: 5 }, themeColor('accent2')),
        holder(
          'Title',
          { type: 'ctrTitle' },
          { x: 80, y: 110, w: 760, h: 162 },
          { anchor: 'b', levels: plainLevel(44, themeColor(light), { b: 1 }) },
        ),
        holder(
          'Subtitle',
          { type: 'subTitle', idx: 1 },
          { x: 80, y: 318, w: 600, h: 130 },
          { levels: plainLevel(22, themeColor(isDark ? 'tx2' : 'bg2')) },
        ),
      ],
    },
    {
      name: 'Section Header',
      type: 'secHead',
      background: 'bg2',
      shapes: [
        decoration({ x: 0, y: 0, w: 28, h: 540 }, themeColor('accent1')),
        decoration({ x: 110, y: 292, w: 72, h: 5 }, themeColor('accent2')),
        holder(
          'Title',
          { type: 'title' },
          { x: 110, y: 130, w: 760, h: 142 },
          { anchor: 'b', levels: plainLevel(40, themeColor(isDark ? 'tx1' : 'tx2'), { b: 1 }) },
        ),
        holder(
          'Text',
          { type: 'body', idx: 1 },
          { x: 110, y: 318, w: 760, h: 130 },
          { levels: plainLevel(22, themeColor('tx1')) },
        ),
      ],
    },
    usual('Title and Content', 'obj', holder('Content', { idx: 1 }, BODY)),
    usual(
      'Two Content',
      'twoObj',
      ...[0, 1].map((index) => holder('Content', { idx: 1 + index }, { ...BODY, x: 56 + 436 * index, w: 412 })),
    ),
    usual('Key Figures', undefined, ...figures, holder('Content', { idx: 1 }, { ...BODY, y: 310, h: 180 })),
    usual('Chart with Conclusion', 'chartAndTx', ...withText('Chart', 'chart')),
    usual('Picture with Text', undefined, ...withText('Picture', 'pic')),
    usual('Table', 'tbl', holder('Table', { type: 'tbl', idx: 1 }, BODY)),
    usual('Title Only', 'titleOnly'),
  ]
}

export function startDeck(draft: Draft, theme: ThemeName): void {
  const isDark = theme === 'dark'
  const master = draft.add('ppt/slideMasters/slideMaster#.xml', officeType('presentationml.slideMaster'), '')
  const layouts = layoutsOf(isDark).map(({ name, type, shapes, background }, index) => {
    const attributes = { showMasterSp: background && 0, type, preserve: 1 }
    const xml = slidePart('p:sldLayout', shapes, { attributes, name, background })
    const path = draft.add('ppt/slideLayouts/slideLayout#.xml', officeType('presentationml.slideLayout'), xml)
    draft.link(path, 'slideMaster', master)
    return tag('p:sldLayoutId', { id: FIRST_MASTER_ID + 1 + index, 'r:id': draft.link(master, 'slideLayout', path) })
  })
  const shapes = [
    decoration({ x: 0, y: 44, w: 12, h: 36 }, themeColor('accent1')),
    decoration({ x: 56, y: 100, w: 848, h: 1 }, themeColor('accent4', 0.45)),
    holder('Title', { type: 'title' }, TITLE, { anchor: 'ctr' }),
    holder('Text', { type: 'body', idx: 1 }, BODY),
    holder('Slide number', { type: 'sldNum', idx: 4 }, NUMBER, NUMBER_LOOK),
  ]
  const after = colorMap(isDark) + tag('p:sldLayoutIdLst', {}, layouts.join('')) + textStyles(isDark)
  draft.replace(master, slidePart('p:sldMaster', shapes, { background: 'bg1', after }))
  const masters = tag('p:sldMasterId', { id: FIRST_MASTER_ID, 'r:id': draft.link(draft.main, 'slideMaster', master) })
  draft.link(draft.main, 'theme', addTheme(draft, master, theme))
  const properties = tag('p:presentationPr', xmlns('p'))
  draft.link(
    draft.main,
    'presProps',
    draft.add('ppt/presProps.xml', officeType('presentationml.presProps'), properties),
  )
  const content = `<p:sldMasterIdLst>${masters}</p:sldMasterIdLst>${tag('p:sldSz', extent(SLIDE))}<p:notesSz cx="6858000" cy="9144000"/>`
  draft.replace(draft.main, tag('p:presentation', xmlns('a', 'r', 'p'), content))
}

/** It is added if the deck has none. */
export function notesMasterOf(draft: Draft): string {
  const [existing] = draft.linked(draft.main, 'notesMaster')
  if (existing) return existing
  const shapes = [
    shapeXml('Slide', '<p:ph type="sldImg" idx="2"/>', transform({ x: 54, y: 60, w: 432, h: 243 }) + RECTANGLE),
    holder('Notes', { type: 'body', idx: 1 }, { x: 54, y: 330, w: 432, h: 330 }),
  ]
  const xml = slidePart('p:notesMaster', shapes, { after: colorMap(false) })
  const path = draft.add('ppt/notesMasters/notesMaster#.xml', officeType('presentationml.notesMaster'), xml)
  addTheme(draft, path, 'blue')
  draft.link(draft.main, 'notesMaster', path)
  return path
}
