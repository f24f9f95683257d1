// What the agent does to a page, with the events that a person's hands would give.
import { setTimeout as sleep } from 'node:timers/promises'
import { BridleError, type ElementQuery, type Viewport } from '#sdk'
import type { Target } from './devtools.ts'
import { bringIntoView, type Refs } from './elements.ts'
import { afterPainting, fill, obstacleTo } from './in-page.ts'
import { keyFor, parseKeys, pressKey, sendKey, touchesClipboard } from './keys.ts'
import { run, runOn } from './scripting.ts'
import type { PageWindow } from './windows.ts'

/** More than this is put in at once, as a paste would be. */
const MAX_KEYSTROKES = 200
/** A game looks at the keys once a frame. */
const HOLD_MS = { usual: 60, most: 5000 }
const HELD = /^(.+?)\s+(\d+) ?ms$/
/** A chart takes a second to grow, and some scenes never rest. */
const STILLNESS = { everyMs: 250, mostMs: 2000 }

export interface Stage extends Pick<PageWindow, 'camera' | 'pointer'> {
  window: Target
  refs: Refs
  viewport: Viewport
}

/** The middle of the part of it that is in view. */
async function middleOf(
  { window, refs, viewport }: Stage,
  query: ElementQuery,
  mustBeFree = false,
): Promise<{ x: number; y: number }> {
  if ('x' in query) {
    if (query.x < viewport.width && query.y < viewport.height) return query
    throw new BridleError(
      'NO_ELEMENT',
      `That point is outside the window, which is ${viewport.width}×${viewport.height}.`,
    )
  }
  const found = await refs.find(window, query)
  const { x, y, width, height } = await bringIntoView(found)
  // Input finds its way into another site's frame by what was last painted.
  if (found.frame) await run(window, afterPainting)
  const obstacle = mustBeFree && (await runOn(found, obstacleTo))
  if (obstacle) throw new BridleError('NO_ELEMENT', obstacle)
  const middle = (from: number, size: number, most: number): number =>
    (Math.max(from, 0) + Math.min(from + size, most)) / 2
  return { x: middle(x, width, viewport.width), y: middle(y, height, viewport.height) }
}

export async function click(stage: Stage, query: ElementQuery): Promise<void> {
  const point = await middleOf(stage, query, true)
  await stage.pointer.send({ type: 'mouseMoved', ...point })
  for (const [type, buttons] of [
    ['mousePressed', 1],
    ['mouseReleased', 0],
  ] as const)
    await stage.pointer.send({ type, ...point, button: 'left', buttons, clickCount: 1 })
}

export async function type({ window, refs }: Stage, written: string, query?: ElementQuery): Promise<void> {
  const text = written.replace(/\r?\n$/, '')
  if (query && !(await runOn(await refs.find(window, query), fill, text))) return
  if (query && !text) await pressKey(window, parseKeys('Delete'))
  else if (text.length > MAX_KEYSTROKES || /[^ -~]/.test(text)) await window.send('Input.insertText', { text })
  else for (const character of text) await pressKey(window, keyFor(character))
  if (text !== written) await pressKey(window, parseKeys('Enter'))
}

export async function press({ window, refs }: Stage, written: string, query?: ElementQuery): Promise<void> {
  const [, keys = written, holdMs = HOLD_MS.usual] = HELD.exec(written) ?? []
  const key = parseKeys(keys)
  if (touchesClipboard(key)) throw new BridleError('BAD_KEY', 'The clipboard is the user’s. Use type or eval.')
  if (Number(holdMs) > HOLD_MS.most) throw new BridleError('BAD_KEY', `A key can be held for ${HOLD_MS.most} ms.`)
  const found = query && (await refs.find(window, query))
  if (found) await found.target.send('DOM.focus', { objectId: found.objectId })
  await sendKey(window, 'keyDown', key)
  await sleep(Number(holdMs))
  await sendKey(window, 'keyUp', key)
}

export async function scroll(stage: Stage, screens: { x: number; y: number }, query?: ElementQuery): Promise<void> {
  const { width, height } = stage.viewport
  const point = await middleOf(stage, query ?? { x: width / 2, y: height / 2 })
  await stage.pointer.send({ type: 'mouseMoved', ...point })
  const [deltaX, deltaY] = [screens.x * width, screens.y * height]
  if (deltaX || deltaY) await stage.pointer.send({ type: 'mouseWheel', ...point, deltaX, deltaY })
}

export async function screenshot({ window, camera, refs, viewport }: Stage, query?: ElementQuery): Promise<Uint8Array> {
  const box = query && (await bringIntoView(await refs.find(window, query)))
  const { pageX, pageY } = (await window.send('Page.getLayoutMetrics')).cssLayoutViewport
  const [x, y] = [Math.max(box?.x ?? 0, 0), Math.max(box?.y ?? 0, 0)]
  const clip = box && {
    x: pageX + x,
    y: pageY + y,
    width: Math.max(Math.min(box.x + box.width, viewport.width) - x, 1),
    height: Math.max(Math.min(box.y + box.height, viewport.height) - y, 1),
    scale: 1,
  }
  const deadline = performance.now() + STILLNESS.mostMs
  let [last, picture] = ['', await camera.take({ clip })]
  while (picture !== last && performance.now() < deadline) {
    await sleep(STILLNESS.everyMs)
    ;[last, picture] = [picture, await camera.take({ clip })]
  }
  return Buffer.from(picture, 'base64')
}
