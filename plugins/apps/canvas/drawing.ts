// Makes elements of shapes. Excalidraw supplies the defaults, and measures and wraps the words.
import { convertToExcalidrawElements, getCommonBounds, restoreElements, ROUNDNESS } from '@excalidraw/excalidraw'
import type { ExcalidrawElement } from '@excalidraw/excalidraw/element/types'
import type { Element } from './elements.ts'
import { type Box, withPath } from './geometry.ts'
import type { Shape } from './shapes.ts'

function convert(skeleton: object): Element[] {
  const made = convertToExcalidrawElements([skeleton as never], { regenerateIds: false })
  return made.map((element) => ({ ...element, index: null }) as Element)
}

export function boxAround(elements: readonly Element[]): Box {
  const [x, y, right, bottom] = getCommonBounds(elements as readonly ExcalidrawElement[])
  return { x, y, width: right - x, height: bottom - y }
}

export function blank({ type, x = 0, y = 0, label }: Shape): Element {
  const roundness = type === 'rectangle' ? { type: ROUNDNESS.ADAPTIVE_RADIUS } : null
  return convert({ type, x, y, roundness, ...(type === 'text' && { text: label }) })[0]!
}

/** Takes over the fields that are given. The rest of the element, known to the format or not, stays. */
export function restyle(element: Element, changes: Partial<Shape>): Element {
  const { type, x, y, width, height, stroke, fill, dashed, label, fontSize, points } = changes
  const fields = {
    type,
    x,
    y,
    width,
    height,
    strokeColor: stroke,
    backgroundColor: fill,
    strokeStyle: dashed === undefined ? undefined : dashed ? 'dashed' : 'solid',
    ...(element.type === 'frame' && { name: label }),
    ...(element.type === 'text' && { text: label, originalText: label, fontSize, width: undefined, height: undefined }),
    ...(points && element.elbowed && { elbowed: false }),
  }
  const next = { ...element, ...Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) }
  if (points) return withPath(next, points)
  if (next.type !== 'text') return next
  const options = { repairBindings: true, refreshDimensions: true }
  const [measured] = restoreElements(
    [{ ...next, text: next.originalText } as ExcalidrawElement],
    null,
    options,
  ) as Element[]
  return { ...next, text: measured!.text, width: measured!.width, height: measured!.height }
}

/** The container, grown if the words need it, and its label. */
export function fitLabel(container: Element, old: Element | undefined, words: Partial<Shape>): [Element, Element] {
  const { type, x, y, width, height, angle, points, strokeColor } = container
  const { fontFamily, textAlign = 'center', verticalAlign = 'middle' } = old ?? {}
  const style = { fontSize: words.fontSize ?? old?.fontSize, fontFamily, textAlign, verticalAlign }
  const label = { ...style, text: words.label ?? old?.originalText }
  const [grown, made] = convert({ type, x, y, width, height, angle, points, strokeColor, label }) as [Element, Element]
  const { text, originalText, fontSize } = made
  const laidOut = { text, originalText, fontSize, x: made.x, y: made.y, width: made.width, height: made.height }
  const { id: containerId, groupIds, frameId } = container
  const colour = words.stroke && { strokeColor: words.stroke }
  return [
    points ? container : { ...container, width: grown.width, height: grown.height },
    { ...(old ?? made), ...laidOut, ...colour, containerId, groupIds, frameId },
  ]
}
