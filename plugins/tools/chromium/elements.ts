// Finds the elements of a page, by the refs of its snapshots or otherwise.
import { BridleError, type ElementQuery, type PointedElement } from '#sdk'
import type { Target } from './devtools.ts'
import { elementMatching, elementWithText } from './in-page.ts'
import { resultOf, sourceOfCall } from './scripting.ts'

/** `frame` is the element that holds it, if it lies in a frame of another site. */
export interface PageNode {
  target: Target
  backendNodeId: number
  frame?: PageNode
}

export interface Found {
  target: Target
  objectId: string
  frame?: PageNode
}

const REF = /^\[?(?:ref=)?(e\d+)\]?$/

/** A ref names one element for as long as its document lasts, and is never given to another. */
export class Refs {
  private readonly nodes = new Map<string, PageNode>()
  private readonly names = new Map<string, string>()
  private count = 0

  of(node: PageNode): string {
    const key = `${node.target.sessionId} ${node.backendNodeId}`
    const ref = this.names.get(key) ?? `e${++this.count}`
    this.names.set(key, ref)
    this.nodes.set(ref, node)
    return ref
  }

  clear(): void {
    this.nodes.clear()
    this.names.clear()
  }

  async find(window: Target, query: ElementQuery): Promise<Found> {
    const ref = 'ref' in query && REF.exec(query.ref)?.[1]
    if (ref) {
      const node = this.nodes.get(ref)
      const resolved = await node?.target.send('DOM.resolveNode', { backendNodeId: node.backendNodeId }).catch(() => {})
      if (!node || !resolved) throw new BridleError('NO_ELEMENT', `The page has no ${ref} now. Take a snapshot.`)
      return { ...node, objectId: resolved.object.objectId! }
    }
    const { objectId } = resultOf(await window.send('Runtime.evaluate', { expression: searchFor(query) }))
    if (!objectId) throw new BridleError('NO_ELEMENT', 'The page has no such element. Take a snapshot, and give a ref.')
    return { target: window, objectId }
  }
}

function searchFor(query: ElementQuery): string {
  if ('ref' in query) return sourceOfCall(elementMatching, query.ref)
  if ('text' in query) return sourceOfCall(elementWithText, query.text)
  return `document.elementFromPoint(${query.x}, ${query.y})`
}

/** Scrolls to it, and gives its first box as the window has it. */
export async function bringIntoView({ target, objectId, frame }: Found): Promise<PointedElement['box']> {
  const { quads } = await target
    .send('DOM.scrollIntoViewIfNeeded', { objectId })
    .then(() => target.send('DOM.getContentQuads', { objectId }))
    .catch(() => ({ quads: [] }))
  const [quad] = quads
  if (!quad) throw new BridleError('NO_ELEMENT', 'That element is hidden, or no longer in the page. Take a snapshot.')
  const [across, down] = [quad.filter((_, at) => at % 2 === 0), quad.filter((_, at) => at % 2 === 1)]
  const box = { x: Math.min(...across), y: Math.min(...down) }
  const size = { width: Math.max(...across) - box.x, height: Math.max(...down) - box.y }
  for (let holder = frame; holder; holder = holder.frame) {
    const { model } = await holder.target.send('DOM.getBoxModel', { backendNodeId: holder.backendNodeId })
    box.x += model.content[0]!
    box.y += model.content[1]!
  }
  return { ...box, ...size }
}
