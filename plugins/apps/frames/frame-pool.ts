import type { Disposer } from '#sdk'
import type { FrameProps, UiState } from '#sdk/ui'
import { FocusGuard } from './focus-guard.ts'
import css from './frames.module.css'
import { LiveFrame } from './live-frame.ts'
import { StartQueue } from './start-queue.ts'
import type { FromGate } from './wire.ts'

/** Frames out of sight that keep running. One that the user has used is the last to go. */
const MAX_PARKED = 8

function isInside(inner: Window, outer: Window | null | undefined): boolean {
  return inner.parent !== null && inner.parent !== inner && (inner.parent === outer || isInside(inner.parent, outer))
}

/** Every foreign frame of the window, and where each is drawn. */
export class FramePool {
  readonly starts = new StartQueue()
  private readonly frames = new Map<string, LiveFrame>()
  private readonly places = new Map<LiveFrame, HTMLElement[]>()
  private readonly lot = Object.assign(document.createElement('div'), { className: css.lot, inert: true })
  private parked: LiveFrame[] = []

  constructor(private readonly memory: UiState) {}

  frameOf(props: FrameProps): LiveFrame {
    const frame = this.frames.get(props.id) ?? new LiveFrame(props, this.memory)
    this.frames.set(props.id, frame)
    return frame
  }

  /** The latest place has it. */
  show(frame: LiveFrame, place: HTMLElement): Disposer {
    this.parked = this.parked.filter((other) => other !== frame)
    this.places.set(frame, [...(this.places.get(frame) ?? []), place])
    frame.moveTo(place)
    return () => {
      const others = this.places.get(frame)!.filter((other) => other !== place)
      this.places.set(frame, others)
      if (others.length > 0) frame.moveTo(others.at(-1)!)
      else this.park(frame, place.clientWidth)
    }
  }

  follow(): Disposer {
    const listening = new AbortController()
    const options = { signal: listening.signal, capture: true }
    const theme = new MutationObserver(() => this.frames.forEach((frame) => frame.restyle()))
    const focus = new FocusGuard(() => this.frames.values(), options)

    const onMessage = ({ source, data }: MessageEvent<FromGate>): void => {
      for (const frame of this.frames.values()) {
        const gate = frame.element?.contentWindow
        if (!source || !gate) continue
        if (isInside(source as Window, gate)) frame.halt('flooded')
        if (source !== gate) continue
        frame.receive(data)
        if (data.kind === 'focused') focus.answer(data.attested)
      }
    }

    addEventListener('message', onMessage, options)
    addEventListener('scroll', ({ target }) => target instanceof Element && this.starts.noteScroll(target), options)
    theme.observe(document.documentElement, { attributeFilter: ['data-theme'] })
    document.body.append(this.lot)
    return () => {
      listening.abort()
      theme.disconnect()
      this.frames.forEach((frame) => frame.stop())
      this.lot.remove()
    }
  }

  private park(frame: LiveFrame, width: number): void {
    if (!frame.element?.isConnected || !('moveBefore' in this.lot)) return frame.stop()
    frame.element.width = String(width)
    frame.moveTo(this.lot)
    if (this.parked.push(frame) <= MAX_PARKED) return
    const [leaving] = this.parked.splice(
      Math.max(
        this.parked.findIndex(({ touched }) => !touched),
        0,
      ),
      1,
    )
    leaving?.stop()
  }
}
