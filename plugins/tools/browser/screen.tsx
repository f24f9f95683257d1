import { type PointerEvent, type ReactNode, type RefObject, useEffect, useEffectEvent, useRef, useState } from 'react'
import type { PageState, PointedElement, Viewport } from '#sdk'
import { Menu, useWindow } from '#sdk/ui'
import css from './browser.module.css'
import { t } from './messages.ts'
import { messageAbout, type Point } from './pointing.ts'
import type { PageKey } from './rpc.ts'
import { keyboardFor, modifiersOf, usePageInput } from './use-page-input.ts'

const DOUBLE_CLICK = { ms: 400, pixels: 4 }
const LINE_PIXELS = 40

interface Props {
  page: PageKey
  /** Absent while there is nothing to show. */
  state?: PageState
  mode: 'watching' | 'using' | 'pointing'
  onResize(this: void, size: Viewport): void
  onTake(this: void): void
  onPointed(this: void): void
  children: ReactNode
}

/** The room for a page's picture, with what lies over it. */
export function Screen({ state, onResize, children, ...rest }: Props): ReactNode {
  const room = useRef<HTMLDivElement>(null)
  const resized = useEffectEvent(onResize)
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      const [width, height] = [Math.floor(entry!.contentRect.width), Math.floor(entry!.contentRect.height)]
      if (width > 0 && height > 0) resized({ width, height, scale: Math.min(devicePixelRatio, 3) })
    })
    observer.observe(room.current!)
    return () => observer.disconnect()
  }, [])
  return (
    <div ref={room} className={css.room} tabIndex={-1}>
      {state && <Picture {...rest} state={state} onLeave={() => room.current?.focus()} />}
      {children}
    </div>
  )
}

function usePictures(page: PageKey): RefObject<HTMLCanvasElement | null> {
  const { kernel } = useWindow()
  const canvas = useRef<HTMLCanvasElement>(null)
  const json = JSON.stringify(page)
  useEffect(() => {
    const viewer = crypto.randomUUID()
    async function draw(jpeg: string): Promise<void> {
      const image = Object.assign(new Image(), { src: `data:image/jpeg;base64,${jpeg}` })
      await image.decode()
      const { width, height } = image
      if (canvas.current) Object.assign(canvas.current, { width, height }).getContext('2d')?.drawImage(image, 0, 0)
    }
    const next = (): Promise<void> => kernel.call('browser.drawn', { viewer }).catch(() => undefined)
    const input = { page: JSON.parse(json) as PageKey, viewer }
    return kernel.watch('browser.pictures', input, (jpeg) => void draw(jpeg).then(next, next))
  }, [kernel, json])
  return canvas
}

type PictureProps = Omit<Props, 'onResize' | 'children'> & { state: PageState; onLeave(this: void): void }

function Picture({ page, state, mode, onTake, onPointed, onLeave }: PictureProps): ReactNode {
  const { kernel, actions, workbench } = useWindow()
  const canvas = usePictures(page)
  const keys = useRef<HTMLTextAreaElement>(null)
  const lastPress = useRef({ x: 0, y: 0, time: 0, clicks: 0 })
  const hovered = useRef<Point>(undefined)
  const [outline, setOutline] = useState<PointedElement['box']>()
  const [caret, setCaret] = useState<Point>({ x: 0, y: 0 })
  const [cursor, setCursor] = useState<string>()
  const [options, setOptions] = useState<string[]>()
  const { width, height } = state.viewport
  const send = usePageInput(page, (outcome) => {
    if (outcome.options) setOptions(outcome.options)
    if (outcome.cursor) setCursor(outcome.cursor)
    if (outcome.copied) navigator.clipboard.writeText(outcome.copied).catch(workbench.report)
  })
  const placed = ({ x, y }: Point): object => ({ left: `${(100 * x) / width}%`, top: `${(100 * y) / height}%` })

  function pointOf({ clientX, clientY }: { clientX: number; clientY: number }): Point {
    const box = canvas.current!.getBoundingClientRect()
    return { x: ((clientX - box.x) * width) / box.width, y: ((clientY - box.y) * height) / box.height }
  }

  async function outlineAt(point: Point): Promise<void> {
    const isAsking = hovered.current
    hovered.current = point
    if (isAsking) return
    for (let asked: Point | undefined; asked !== hovered.current;) {
      asked = hovered.current
      setOutline((await kernel.call('browser.elementAt', { page, ...asked }).catch(() => null))?.box)
    }
    hovered.current = undefined
  }

  async function pick(point: Point): Promise<void> {
    const element = await kernel.call('browser.elementAt', { page, ...point })
    if (!element) return
    const message = await messageAbout(element, point, state, canvas.current!)
    onPointed()
    actions.run('chat.insert', { ...message, sessionId: 'sessionId' in page ? page.sessionId : undefined })
  }

  function onPointer(kind: 'down' | 'up' | 'move', event: PointerEvent): void {
    const [point, { button, buttons, timeStamp: time }] = [pointOf(event), event]
    if (mode === 'pointing') {
      if (kind === 'move') void outlineAt(point)
      if (kind === 'up') pick(point).catch(workbench.report)
      return
    }
    if (mode === 'watching') return void (kind === 'up' && onTake())
    if (kind === 'down') {
      const last = lastPress.current
      const isAgain =
        time - last.time < DOUBLE_CLICK.ms && Math.hypot(last.x - point.x, last.y - point.y) < DOUBLE_CLICK.pixels
      lastPress.current = { ...point, time, clicks: isAgain ? last.clicks + 1 : 1 }
      event.currentTarget.setPointerCapture(event.pointerId)
      setCaret(point)
      keys.current?.focus()
    }
    const clicks = kind === 'move' ? 0 : lastPress.current.clicks
    send({ kind, ...point, button: Math.max(button, 0), buttons, clicks, modifiers: modifiersOf(event) })
  }

  return (
    <div
      className={css.picture}
      data-mode={mode}
      style={{ width: `min(${width}px, 100cqw, ${(100 * width) / height}cqh)`, aspectRatio: width / height }}
    >
      <canvas
        ref={canvas}
        data-testid="page"
        style={mode === 'using' ? { cursor } : undefined}
        onPointerDown={(event) => onPointer('down', event)}
        onPointerUp={(event) => onPointer('up', event)}
        onPointerMove={(event) => onPointer('move', event)}
        onMouseDown={(event) => event.preventDefault()}
        onContextMenu={(event) => event.preventDefault()}
        onWheel={(event) => {
          const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PIXELS
          const deltas = { deltaX: event.deltaX * unit, deltaY: event.deltaY * unit }
          if (mode !== 'watching') send({ kind: 'wheel', ...pointOf(event), ...deltas, modifiers: modifiersOf(event) })
        }}
      />
      {mode === 'using' && (
        <textarea
          ref={keys}
          className={css.keys}
          style={placed(caret)}
          aria-label={t('page')}
          placeholder=" "
          rows={1}
          {...keyboardFor(send, onLeave)}
        />
      )}
      {mode === 'pointing' && outline && (
        <div
          className={css.outline}
          style={{
            ...placed(outline),
            width: `${(100 * outline.width) / width}%`,
            height: `${(100 * outline.height) / height}%`,
          }}
        />
      )}
      {options && (
        <Menu
          trigger={<button type="button" className={css.keys} style={placed(caret)} aria-label={t('options')} />}
          groups={[{ items: options.map((text) => ({ label: text, onSelect: () => send({ kind: 'choose', text }) })) }]}
          onClosed={() => (setOptions(undefined), keys.current?.focus())}
        />
      )}
    </div>
  )
}
