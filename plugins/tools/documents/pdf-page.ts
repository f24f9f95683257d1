// What stands where on a page of a PDF. The page is turned so that most of its text is level, and y grows downwards.
import { AnnotationMode, OPS, type PDFPageProxy, Util } from 'pdfjs-dist/legacy/build/pdf.mjs'

/** A stretch of text in one font. `y` is its baseline. */
export interface Piece {
  text: string
  left: number
  right: number
  y: number
  size: number
  /** It does not run from left to right, so only where it starts is known. */
  isTurned?: boolean
  struck?: boolean
}

/** A level line has its `at` on y and its ends on x, and an upright one the other way round. */
export interface Rule {
  at: number
  from: number
  to: number
}

export interface Rules {
  level: Rule[]
  upright: Rule[]
}

export interface Page extends Rules {
  pieces: Piece[]
  /** The share of the page that pictures cover. */
  pictured: number
  hasDrawing: boolean
  comments: string[]
  /** For text that runs down or from right to left, which is left in the order of the file. */
  plain?: string
}

type Matrix = number[]
type Point = [number, number]
type Annotations = Awaited<ReturnType<PDFPageProxy['getAnnotations']>>

/** No rule is thicker, and rules that are closer are one. */
export const THIN = 2.5
const STROKES = new Set([
  OPS.stroke,
  OPS.closeStroke,
  OPS.fillStroke,
  OPS.eoFillStroke,
  OPS.closeFillStroke,
  OPS.closeEOFillStroke,
])
const FILLS = new Set([OPS.fill, OPS.eoFill])
const PICTURES = new Set([OPS.paintImageXObject, OPS.paintInlineImageXObject, OPS.paintImageMaskXObject])
/** The steps of a path, and how many numbers follow each. */
const [MOVE, LINE, CLOSE] = [0, 1, 4]
const STEP_NUMBERS = [2, 2, 6, 4, 0]
const LEAST_PICTURE = 20
const NOT_COMMENTS = /^(Link|Widget|Popup)$/

export async function pageOf(page: PDFPageProxy): Promise<Page> {
  const all = (await page.getTextContent()).items.filter((item) => 'str' in item)
  const items = all.filter(({ str }) => str.trim())
  const quarterOf = ([a = 0, b = 0]: Matrix): number => (Math.round(Math.atan2(b, a) / (Math.PI / 2)) + 4) % 4
  const weights = [0, 1, 2, 3].map((quarter) =>
    items.reduce((sum, item) => sum + (quarterOf(item.transform) === quarter ? item.str.length : 0), 0),
  )
  const angle = (weights.indexOf(Math.max(...weights)) * Math.PI) / 2
  const view = [Math.cos(angle), Math.sin(angle), Math.sin(angle), -Math.cos(angle), 0, 0]
  const pieces = items.map(({ str, transform, width }): Piece => {
    const [a = 0, b = 0, c = 0, d = 0, left = 0, y = 0] = Util.transform(view, transform)
    const isTurned = Math.abs(b) > 0.1 * a
    return {
      text: readable(str),
      left,
      right: isTurned ? left : left + width,
      y,
      size: Math.hypot(c, d) || 1,
      isTurned,
    }
  })
  const annotations = await page.getAnnotations()
  addFields(pieces, annotations, view)
  const isPlain = items.filter(({ dir }) => dir !== 'ltr').length > items.length / 4
  const plain = isPlain ? readable(all.map(({ str, hasEOL }) => str + (hasEOL ? '\n' : '')).join('')) : undefined
  const comments = annotations.flatMap(
    ({ subtype, contentsObj }) => (!NOT_COMMENTS.test(subtype) && contentsObj?.str.trim()) || [],
  )
  const { level, ...drawing } = await drawingOf(page, view)
  return { pieces, plain, comments, level: [...level, ...strikesOf(annotations, view)], ...drawing }
}

/** What was filled into a form. */
function addFields(pieces: Piece[], annotations: Annotations, view: Matrix): void {
  for (const { fieldType, fieldValue, rect, checkBox, radioButton, exportValue, buttonValue, hidden } of annotations) {
    const ticked = fieldValue === (exportValue ?? buttonValue) ? '☒' : '☐'
    const text =
      checkBox || radioButton ? ticked : /^(Tx|Ch)$/.test(fieldType) && [fieldValue ?? []].flat().join(', ').trim()
    if (!text || hidden) continue
    const [[x1, y1], [x2, y2]] = [pointAt(view, rect[0], rect[1]), pointAt(view, rect[2], rect[3])]
    const [left, size] = [Math.min(x1, x2) + 1, Math.min(Math.abs(y2 - y1), 10) || 1]
    const right = Math.min(left + (text.length * size) / 2, Math.max(x1, x2))
    const field = { text, left, right, y: Math.min(y1, y2) + Math.min(Math.abs(y2 - y1) * 0.75, 14), size }
    // A field's value follows the label to its left.
    const label = pieces.findLastIndex((piece) => Math.abs(piece.y - field.y) < size && piece.left < left)
    pieces.splice(label < 0 ? pieces.length : label + 1, 0, field)
  }
}

/** The lines with which a reviewer struck text out. Each marked box is four corners. */
function strikesOf(annotations: Annotations, view: Matrix): Rule[] {
  return annotations.flatMap(({ subtype, quadPoints: corners }) =>
    Array.from({ length: subtype === 'StrikeOut' && corners ? corners.length / 8 : 0 }, (_, box) => {
      const [[x1, y1], [x2, y2]] = [0, 6].map((at) =>
        pointAt(view, corners[8 * box + at], corners[8 * box + at + 1]),
      ) as [Point, Point]
      return { at: (y1 + y2) / 2, from: Math.min(x1, x2), to: Math.max(x1, x2) }
    }),
  )
}

/** Some fonts map common characters to the radicals that look like them, which no search would find. */
function readable(text: string): string {
  return text.replaceAll(/[\u2F00-\u2FDF]/g, (radical) => radical.normalize('NFKC'))
}

function pointAt([a = 0, b = 0, c = 0, d = 0, e = 0, f = 0]: Matrix, x: number, y: number): Point {
  return [a * x + c * y + e, b * x + d * y + f]
}

async function drawingOf(page: PDFPageProxy, view: Matrix): Promise<Omit<Page, 'pieces' | 'plain' | 'comments'>> {
  const { fnArray, argsArray } = await page.getOperatorList({ annotationMode: AnnotationMode.DISABLE })
  const rules: Rules = { level: [], upright: [] }
  const saved: Matrix[] = []
  let [matrix, covered] = [view, 0]
  for (const [index, operator] of fnArray.entries()) {
    const args = argsArray[index]
    if (operator === OPS.save || operator === OPS.paintFormXObjectBegin) saved.push(matrix)
    if (operator === OPS.transform) matrix = Util.transform(matrix, args)
    else if (operator === OPS.paintFormXObjectBegin && args[0]) matrix = Util.transform(matrix, args[0])
    else if (operator === OPS.constructPath && (STROKES.has(args[0]) || FILLS.has(args[0])))
      for (const outline of outlinesOf(args[1][0] ?? [], matrix)) addRules(rules, outline, STROKES.has(args[0]))
    // Pictures are not decoded, which would take long. What is left of one is the space that was made for it.
    if (
      PICTURES.has(operator) ||
      (operator === OPS.transform && [OPS.restore, OPS.endMarkedContent].includes(fnArray[index + 1]!))
    ) {
      const [width, height] = [Math.hypot(matrix[0]!, matrix[1]!), Math.hypot(matrix[2]!, matrix[3]!)]
      if (Math.max(width, height) > LEAST_PICTURE) covered += width * height
    }
    if (operator === OPS.restore || operator === OPS.paintFormXObjectEnd) matrix = saved.pop() ?? view
  }
  const [left = 0, bottom = 0, right = 1, top = 1] = page.view
  return {
    level: joined(rules.level),
    upright: joined(rules.upright),
    pictured: covered / ((right - left) * (top - bottom)),
    hasDrawing: fnArray.includes(OPS.constructPath),
  }
}

/** Runs of straight lines. A curve ends one. */
function outlinesOf(steps: ArrayLike<number>, matrix: Matrix): Point[][] {
  const outlines: Point[][] = []
  let start: Point = [0, 0]
  for (let at = 0; at < steps.length;) {
    const step = steps[at]!
    at += 1 + (STEP_NUMBERS[step] ?? 0)
    const point = step === CLOSE ? start : pointAt(matrix, steps[at - 2]!, steps[at - 1]!)
    if (step === MOVE) start = point
    if (step === LINE || step === CLOSE) outlines.at(-1)?.push(point)
    else outlines.push([point])
  }
  return outlines
}

/** A filled shape is a rule only if it is thin. */
function addRules({ level, upright }: Rules, outline: Point[], isStroked: boolean): void {
  const shapes = isStroked
    ? outline.slice(1).map((point, index) => [outline[index]!, point])
    : outline.length <= 8
      ? [outline]
      : []
  for (const shape of shapes) {
    const [xs, ys] = [shape.map(([x]) => x), shape.map(([, y]) => y)]
    const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)]
    if (bottom - top <= THIN && right - left > THIN) level.push({ at: (top + bottom) / 2, from: left, to: right })
    else if (right - left <= THIN && bottom - top > THIN)
      upright.push({ at: (left + right) / 2, from: top, to: bottom })
  }
}

/** A line is often drawn a cell at a time. */
function joined(rules: Rule[]): Rule[] {
  const lines: Rule[][] = []
  for (const rule of rules.toSorted((a, b) => a.at - b.at)) {
    const line = lines.at(-1)
    if (line && rule.at - line[0]!.at <= THIN) line.push(rule)
    else lines.push([rule])
  }
  return lines.flatMap((line) => {
    const whole: Rule[] = []
    for (const rule of line.toSorted((a, b) => a.from - b.from)) {
      const last = whole.at(-1)
      if (last && rule.from <= last.to + THIN) last.to = Math.max(last.to, rule.to)
      else whole.push({ ...rule, at: line[0]!.at })
    }
    return whole
  })
}
