import type { Protocol } from 'devtools-protocol'
import type { Target } from './devtools.ts'
import { afterPainting } from './in-page.ts'
import { run } from './scripting.ts'

/** A window's mouse. Left to the system, a drag would wait for a real pointer, and hold up all input meanwhile. */
export class Pointer {
  private drag?: { data: Protocol.Input.DragData; hasEntered: boolean }
  private hasMoved = false

  constructor(private readonly window: Target) {
    window.on('Input.dragIntercepted', ({ data }) => (this.drag = { data, hasEntered: false }))
    window.tell('Input.setInterceptDrags', { enabled: true })
  }

  async send(event: Protocol.Input.DispatchMouseEventRequest): Promise<void> {
    const { type, x, y, modifiers } = event
    // A drag is told of a moment after the move that began it.
    if (type === 'mouseReleased' && this.hasMoved) await run(this.window, afterPainting)
    this.hasMoved = type === 'mouseMoved'
    const { window, drag } = this
    if (!drag || type === 'mouseWheel') return window.send('Input.dispatchMouseEvent', event)
    const at = { x, y, modifiers, data: drag.data }
    if (type !== 'mouseMoved') this.drag = undefined
    if (type === 'mousePressed') {
      await window.send('Input.dispatchDragEvent', { ...at, type: 'dragCancel' })
      return window.send('Input.dispatchMouseEvent', event)
    }
    if (!drag.hasEntered) await window.send('Input.dispatchDragEvent', { ...at, type: 'dragEnter' })
    drag.hasEntered = true
    await window.send('Input.dispatchDragEvent', { ...at, type: type === 'mouseMoved' ? 'dragOver' : 'drop' })
  }
}
