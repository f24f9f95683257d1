// Excalidraw's elements, and how they read as shapes.
import type { ExcalidrawElement } from '@excalidraw/excalidraw/element/types'
import { LINES, type Point, type Shape, type ShapeSelection } from './shapes.ts'

const MAX_AROUND = 100
const MAX_AROUND_LABEL = 200

export interface Binding {
  elementId: string
  focus: number
  gap: number
  /** Of an elbow arrow: where on the shape it ends, as a share of the shape's size. */
  fixedPoint?: Point
}

/** Excalidraw's union of elements as one type, for code that treats them alike. */
export type Element = Omit<ExcalidrawElement, 'type'> & {
  type: string
  containerId?: string | null
  text?: string
  originalText?: string
  fontSize?: number
  fontFamily?: number
  textAlign?: string
  verticalAlign?: string
  name?: string | null
  points?: readonly Point[]
  elbowed?: boolean
  fixedSegments?: unknown
  startBinding?: Binding | null
  endBinding?: Binding | null
}

export function labelOf({ id }: Element, scene: readonly Element[]): Element | undefined {
  return scene.find(({ containerId, isDeleted }) => containerId === id && !isDeleted)
}

export function pathOf({ x, y, width, height, angle, points = [] }: Element): Point[] {
  const [left, top] = [Math.min(...points.map(([dx]) => dx)), Math.min(...points.map(([, dy]) => dy))]
  return points.map(([dx, dy]) => turn([x + dx, y + dy], [x + left + width / 2, y + top + height / 2], angle))
}

export function turn([x, y]: Point, [cx, cy]: Point, angle: number): Point {
  const [sin, cos] = [Math.sin(angle), Math.cos(angle)]
  return [cx + (x - cx) * cos - (y - cy) * sin, cy + (x - cx) * sin + (y - cy) * cos]
}

export function shapeOf(element: Element, scene: readonly Element[]): Shape {
  const { id, type, x, y, width, height, startBinding, endBinding, strokeColor, backgroundColor } = element
  const words = type === 'text' ? element : labelOf(element, scene)
  const { round } = Math
  const place = LINES.includes(type)
    ? {
        from: startBinding?.elementId,
        to: endBinding?.elementId,
        points: startBinding && endBinding ? undefined : pathOf(element).map((point) => point.map(round) as Point),
      }
    : { x: round(x), y: round(y), width: round(width), height: round(height) }
  return {
    id,
    type,
    ...place,
    label: words?.originalText ?? element.name ?? undefined,
    fontSize: words?.fontSize,
    stroke: strokeColor,
    fill: backgroundColor === 'transparent' ? undefined : backgroundColor,
    dashed: element.strokeStyle === 'solid' ? undefined : true,
    group: element.groupIds.at(-1),
  }
}

/** What is selected, with the content of selected frames. What the user has locked stays out. */
export function chosenIn(scene: readonly Element[], selected: Readonly<Record<string, boolean>>): Element[] {
  return scene.filter(
    ({ id, frameId, containerId, isDeleted, locked }) =>
      !isDeleted && !locked && !containerId && (selected[id] || selected[frameId ?? '']),
  )
}

export function selectionOf(chosen: Element[], scene: readonly Element[], centre: Point): ShapeSelection {
  const [x, y] = chosen[0] ? [chosen[0].x, chosen[0].y] : centre
  const distance = (element: Element): number => Math.hypot(element.x - x, element.y - y)
  const around = scene
    .filter((element) => !element.isDeleted && !element.containerId && !chosen.includes(element))
    .sort((a, b) => distance(a) - distance(b))
    .slice(0, MAX_AROUND)
    .map((element): Shape => {
      const { stroke, fontSize, group, points, label, ...shape } = shapeOf(element, scene)
      return { ...shape, label: label?.slice(0, MAX_AROUND_LABEL) }
    })
  return { shapes: chosen.map((element) => shapeOf(element, scene)), around }
}

/** An arrow that is attached to something outside the selection has to follow that, locked or not. */
export function followsOutside({ from, to }: Shape, { shapes }: ShapeSelection): boolean {
  return [from, to].some((end) => end && !shapes.some(({ id }) => id === end))
}

export function isIntact(selection: ShapeSelection, scene: readonly Element[]): boolean {
  return selection.shapes.every((lent) => {
    const element = scene.find(({ id, isDeleted }) => id === lent.id && !isDeleted)
    if (!element) return false
    const now = shapeOf(element, scene)
    const free = ['group', ...(followsOutside(lent, selection) ? ['points', 'from', 'to'] : [])]
    return (Object.keys(now) as (keyof Shape)[]).every(
      (key) => free.includes(key) || JSON.stringify(now[key]) === JSON.stringify(lent[key]),
    )
  })
}
