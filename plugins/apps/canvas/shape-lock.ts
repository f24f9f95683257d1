import { type Element, followsOutside } from './elements.ts'
import type { ShapeSelection } from './shapes.ts'

/** What changes through the rest of the canvas, or with every edit. */
const FREE = ['version', 'versionNonce', 'updated', 'index', 'boundElements', 'frameId', 'groupIds']
const FREE_IN_ARROWS = [...FREE, 'x', 'y', 'width', 'height', 'points', 'startBinding', 'endBinding', 'fixedSegments']

/** The lent elements and their labels as they were. It uses Excalidraw's own lock, and takes back what gets past that. */
export class ShapeLock {
  private readonly frozen = new Map<string, { element: Element; free: string[] }>()

  constructor(selection: ShapeSelection, scene: readonly Element[]) {
    for (const element of scene) {
      const lent = selection.shapes.find(({ id }) => id === (element.containerId ?? element.id))
      if (!lent || element.isDeleted) continue
      const free = followsOutside(lent, selection) ? FREE_IN_ARROWS : FREE
      this.frozen.set(element.id, { element: structuredClone(element), free })
    }
  }

  has(id: string): boolean {
    return this.frozen.has(id)
  }

  /** The same object if it is as it should be. */
  enforced(element: Element): Element {
    const frozen = this.frozen.get(element.id)
    if (!frozen) return element
    const fixed = Object.entries({ ...frozen.element, locked: true }).filter(([key]) => !frozen.free.includes(key))
    const holds = fixed.every(([key, value]) => JSON.stringify(value) === JSON.stringify(element[key as keyof Element]))
    return holds ? element : { ...element, ...structuredClone(Object.fromEntries(fixed)) }
  }

  /** As it is without the lock. */
  lifted(element: Element): Element {
    const frozen = this.frozen.get(element.id)
    return frozen ? { ...this.enforced(element), locked: frozen.element.locked } : element
  }
}
