import { bumpVersion } from '@excalidraw/excalidraw'
import type { ExcalidrawElement } from '@excalidraw/excalidraw/element/types'
import { blank, boxAround, fitLabel, restyle } from './drawing.ts'
import { type Binding, type Element, labelOf, pathOf } from './elements.ts'
import { ARROW_GAP, attach, attachElbows, type Box, contains, shiftToFreeSpace, withPath } from './geometry.ts'
import { BOXES, type Shape, type ShapeSelection } from './shapes.ts'

/** A shape of the replacement: its element's id, and the fields in which it differs from what was lent. */
interface Change {
  id: string
  isNew: boolean
  fields: Partial<Shape>
}

/** Puts a replacement into the scene as it is now. Outside the selection, only arrows' ends and references change. */
export class Merge {
  private readonly before: Map<string, Element>
  private readonly after: Map<string, Element>
  /** The model's ids are its own names. A new element gets an id that nothing else on the canvas can have. */
  private readonly ids = new Map<string, string>()
  private readonly groups = new Map<string, readonly string[]>()

  constructor(
    private readonly scene: readonly Element[],
    private readonly selection: ShapeSelection,
  ) {
    this.before = new Map(scene.map((element) => [element.id, element]))
    this.after = new Map(this.before)
  }

  run(shapes: Shape[]): Element[] {
    for (const { id } of this.selection.shapes) if (!shapes.some((shape) => shape.id === id)) this.remove(id)
    const changes = shapes.map((shape) => this.draw(shape))
    for (const change of changes) if (BOXES.includes(this.get(change.id).type)) this.relabel(change)
    if (this.selection.shapes.length === 0) this.moveToFreeSpace(changes)
    for (const arrow of this.living().filter(({ type }) => type === 'arrow')) {
      const change = changes.find(({ id }) => id === arrow.id) ?? { id: arrow.id, isNew: false, fields: {} }
      this.route(arrow, change)
      this.relabel(change)
    }
    this.mendReferences()
    return this.inOrder()
  }

  private get(id: string): Element {
    return this.after.get(id)!
  }

  private put(element: Element): void {
    this.after.set(element.id, element)
  }

  private living(): Element[] {
    return [...this.after.values()].filter(({ isDeleted }) => !isDeleted)
  }

  private remove(id: string): void {
    for (const element of [this.get(id), labelOf(this.get(id), this.scene)])
      if (element) this.put({ ...element, isDeleted: true })
  }

  private draw(shape: Shape): Change {
    const lent = this.selection.shapes.find(({ id }) => id === shape.id)
    const fields: Partial<Shape> = Object.fromEntries(
      Object.entries(shape).filter(
        ([key, value]) => JSON.stringify(value) !== JSON.stringify(lent?.[key as keyof Shape]),
      ),
    )
    let element = lent ? this.get(lent.id) : blank(shape)
    if (Object.keys(fields).length > 0) element = restyle(element, fields)
    if (fields.group !== undefined) element = { ...element, groupIds: this.groupIdsOf(fields.group) }
    this.ids.set(shape.id, element.id)
    this.put(element)
    return { id: element.id, isNew: !lent, fields }
  }

  private groupIdsOf(name: string | null): readonly string[] {
    if (!name) return []
    const isLent = this.selection.shapes.some(({ group }) => group === name)
    if (!this.groups.has(name)) this.groups.set(name, [isLent ? name : crypto.randomUUID()])
    return this.groups.get(name)!
  }

  private relabel({ id, fields }: Change): void {
    const container = this.get(id)
    if (container === this.before.get(id)) return
    const old = labelOf(container, this.scene)
    if ((fields.label ?? old?.originalText)?.trim()) for (const each of fitLabel(container, old, fields)) this.put(each)
    else if (old) this.put({ ...old, isDeleted: true })
  }

  private moveToFreeSpace(changes: Change[]): void {
    const added = this.living().filter(({ id }) => !this.before.has(id))
    const unplaced = changes.filter(({ fields }) => fields.type === 'arrow' && !fields.points).map(({ id }) => id)
    const placed = added.filter(({ id }) => !unplaced.includes(id))
    if (placed.length === 0) return
    const taken = this.scene.filter(({ isDeleted }) => !isDeleted).map((element) => boxAround([element]))
    const shift = shiftToFreeSpace(boxAround(placed), taken)
    for (const element of added) this.put({ ...element, x: element.x + shift })
  }

  private route(arrow: Element, { fields, isNew }: Change): void {
    const from = this.endOf(arrow.startBinding, fields.from, Boolean(fields.points))
    const to = this.endOf(arrow.endBinding, fields.to, Boolean(fields.points))
    if (from.binding === arrow.startBinding && to.binding === arrow.endBinding) return
    const bound = { ...arrow, startBinding: from.binding, endBinding: to.binding }
    const keepsElbows = arrow.elbowed && !fields.from && !fields.to
    if (!from.box && !to.box) return this.put(bound)
    if (keepsElbows) return this.put({ ...withPath(bound, attachElbows(arrow, from.box, to.box)), fixedSegments: null })
    const path = pathOf(arrow)
    // The bends of an arrow that now leads elsewhere mean nothing.
    const bent = fields.points || (!isNew && !fields.from && !fields.to)
    this.put({ ...withPath(bound, attach(bent ? path : [path[0]!, path.at(-1)!], from.box, to.box)), elbowed: false })
  }

  /** `box` is present if the end has to be put on its shape anew. */
  private endOf(
    old: Binding | null | undefined,
    wish: Shape['to'],
    moved: boolean,
  ): { binding?: Binding | null; box?: Box } {
    const id = wish === undefined ? old?.elementId : wish && (this.ids.get(wish) ?? wish)
    if (!id) return { binding: old && null }
    const target = this.after.get(id)
    // A new arrow still points to where its shape was, if the user has removed that meanwhile.
    if (!target || target.isDeleted) return { binding: null, box: wish ? target : undefined }
    const was = this.before.get(id)
    const stayed = (['type', 'x', 'y', 'width', 'height'] as const).every((key) => was?.[key] === target[key])
    if (!wish && !moved && stayed) return { binding: old }
    return { binding: { ...(!wish && old), elementId: id, focus: 0, gap: ARROW_GAP }, box: target }
  }

  /** Each shape lists its label and its arrows, and lies in a frame that exists. */
  private mendReferences(): void {
    const living = this.living()
    const frames = living.filter(({ type }) => type === 'frame' || type === 'magicframe')
    const bound = new Map<string, { id: string; type: 'arrow' | 'text' }[]>()
    for (const { id, containerId, startBinding, endBinding } of living)
      for (const to of new Set([containerId, startBinding?.elementId, endBinding?.elementId]))
        if (to) bound.set(to, [...(bound.get(to) ?? []), { id, type: containerId ? 'text' : 'arrow' }])
    for (const element of living) {
      const whole = element.containerId ? (this.after.get(element.containerId) ?? element) : element
      const frame =
        whole === this.before.get(whole.id) || frames.includes(whole)
          ? frames.find(({ id }) => id === whole.frameId)
          : frames.find((each) => contains(each, boxAround([whole])))
      const frameId = frame?.id ?? null
      const boundElements = bound.get(element.id) ?? []
      const listed = element.boundElements ?? []
      const same =
        listed.length === boundElements.length && listed.every(({ id }) => boundElements.some((each) => each.id === id))
      if (!same || frameId !== element.frameId) this.put({ ...element, frameId, boundElements })
    }
  }

  /** New elements lie just above the selection, and a label just above its shape. */
  private inOrder(): Element[] {
    const added = [...this.after.values()].filter(({ id }) => !this.before.has(id))
    const kept = this.scene.map((old) => {
      const element = this.get(old.id)
      return element === old ? old : (bumpVersion(element as ExcalidrawElement) as Element)
    })
    const top = kept.findLastIndex(({ id, containerId }) =>
      this.selection.shapes.some((lent) => lent.id === (containerId ?? id)),
    )
    return kept
      .toSpliced(top < 0 ? kept.length : top + 1, 0, ...added.filter(({ containerId }) => !containerId))
      .flatMap((element) => [element, ...added.filter(({ containerId }) => containerId === element.id)])
  }
}
