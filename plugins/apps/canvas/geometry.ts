import { type Element, pathOf, turn } from './elements.ts'
import type { Point } from './shapes.ts'

export const ARROW_GAP = 6
const FREE_MARGIN = 80

export type Box = Pick<Element, 'x' | 'y' | 'width' | 'height'> & { type?: string; angle?: number }

function centreOf({ x, y, width, height }: Box): Point {
  return [x + width / 2, y + height / 2]
}

/** Where the line from the middle of a shape towards a point leaves the shape. */
function outlineTowards(box: Box, point: Point): Point {
  const centre = centreOf(box)
  const [x, y] = turn(point, centre, -(box.angle ?? 0))
  const [dx, dy] = x === centre[0] && y === centre[1] ? [1, 0] : [x - centre[0], y - centre[1]]
  const [across, down] = [Math.abs(dx) / (box.width / 2), Math.abs(dy) / (box.height / 2)]
  const reach = { ellipse: Math.hypot(across, down), diamond: across + down }[box.type ?? ''] ?? Math.max(across, down)
  const share = 1 / reach + ARROW_GAP / Math.hypot(dx, dy)
  return turn([centre[0] + dx * share, centre[1] + dy * share], centre, box.angle ?? 0)
}

/** The path with its ends on these shapes. Its bends, and an end without a shape, stay. */
export function attach(path: Point[], from?: Box, to?: Box): Point[] {
  const first = from ? centreOf(from) : path[0]!
  const last = to ? centreOf(to) : path.at(-1)!
  const bends = path.slice(1, -1)
  return [
    from ? outlineTowards(from, bends[0] ?? last) : first,
    ...bends,
    to ? outlineTowards(to, bends.at(-1) ?? first) : last,
  ]
}

/** The same for an elbow arrow, which keeps to right angles and to its spot on each shape. */
export function attachElbows(arrow: Element, from?: Box, to?: Box): Point[] {
  const path = pathOf(arrow)
  const spot = (box: Box | undefined, share: Point | undefined): Point | undefined =>
    box && share && [box.x + box.width * share[0], box.y + box.height * share[1]]
  const [x1, y1] = spot(from, arrow.startBinding?.fixedPoint) ?? path[0]!
  const [x2, y2] = spot(to, arrow.endBinding?.fixedPoint) ?? path.at(-1)!
  const isLevel = (a: Point, b: Point): boolean => Math.abs(a[0] - b[0]) > Math.abs(a[1] - b[1])
  const [leavesLevel, arrivesLevel] = [isLevel(path[0]!, path[1]!), isLevel(path.at(-2)!, path.at(-1)!)]
  const [x, y] = leavesLevel === arrivesLevel ? [(x1 + x2) / 2, (y1 + y2) / 2] : [x2, y2]
  const first: Point = leavesLevel ? [x, y1] : [x1, y]
  const second: Point = leavesLevel ? [x, y2] : [x2, y]
  return [[x1, y1], first, ...(leavesLevel === arrivesLevel ? [second] : []), [x2, y2]]
}

export function boundsOf(points: Point[]): Box {
  const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)]
  const [x, y] = [Math.min(...xs), Math.min(...ys)]
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y }
}

export function withPath(element: Element, path: Point[]): Element {
  const [x, y] = path[0]!
  const { width, height } = boundsOf(path)
  const points = path.map(([px, py]): Point => [px - x, py - y])
  return { ...element, x, y, width, height, points, angle: 0 as Element['angle'] }
}

export function contains(outer: Box, { x, y, width, height }: Box): boolean {
  return x >= outer.x && y >= outer.y && x + width <= outer.x + outer.width && y + height <= outer.y + outer.height
}

/** How far a drawing has to move to the right to cover nothing. */
export function shiftToFreeSpace(drawing: Box, taken: Box[]): number {
  let { x } = drawing
  const level = taken.filter(({ y, height }) => y <= drawing.y + drawing.height && y + height >= drawing.y)
  for (const box of level.sort((a, b) => a.x - b.x))
    if (box.x <= x + drawing.width && box.x + box.width >= x) x = box.x + box.width + FREE_MARGIN
  return x - drawing.x
}
