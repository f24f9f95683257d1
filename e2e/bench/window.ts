// Stopwatches inside the real window.
import { setTimeout as sleep } from 'node:timers/promises'
import type { ElectronApplication, Page } from '@playwright/test'
import { startDesktop } from '../support/app.ts'
import type { Scene } from '../support/scene.ts'
import { composer } from '../support/window.ts'

const KEY_GAP_MS = 100

export async function inWindow<Result>(
  scene: Scene,
  measure: (page: Page, electron: ElectronApplication) => Promise<Result>,
): Promise<Result> {
  const { page, electron, quit } = await startDesktop(scene, scene.cwd)
  try {
    return await measure(page, electron!)
  } finally {
    await quit()
  }
}

/** The page's own clock. */
export function now(page: Page): Promise<number> {
  return page.evaluate(() => performance.now())
}

/** From a key's arrival in Electron to the end of the first frame in which `selector` matches. */
export async function keyToPaint(page: Page, key: string, selector: string): Promise<number> {
  const stopwatch = await page.evaluateHandle(
    ([wanted, awaited]) => ({
      elapsed: new Promise<number>((resolve, reject) => {
        setTimeout(() => reject(new Error(`Nothing matched ${awaited} after the key ${wanted}.`)), 30_000)
        addEventListener('keydown', onKey, true)
        let pressedAt = 0
        function onKey(event: KeyboardEvent): void {
          if (event.key.toLowerCase() !== wanted) return
          removeEventListener('keydown', onKey, true)
          pressedAt = event.timeStamp
          requestAnimationFrame(look)
        }
        function look(): void {
          // A task that is queued during a frame runs once the frame is painted.
          if (document.querySelector(awaited)) setTimeout(() => resolve(performance.now() - pressedAt))
          else requestAnimationFrame(look)
        }
      }),
    }),
    [key.split('+').at(-1)!.toLowerCase(), selector] as const,
  )
  // The pressed key and its text arrive as one event, so no frame falls between them.
  await page.keyboard.press(key)
  return stopwatch.evaluate(({ elapsed }) => elapsed)
}

/** Types into the composer at a person's pace, and times each key. */
export async function typeUntil(page: Page, isOver: (typed: number) => boolean): Promise<number[]> {
  await composer(page).fill('')
  const samples: number[] = []
  while (!isOver(samples.length)) {
    samples.push(await keyToPaint(page, samples.length % 6 === 5 ? ' ' : 'a', 'textarea:focus'))
    await sleep(KEY_GAP_MS)
  }
  if ((await composer(page).inputValue()).length !== samples.length) throw new Error('The composer lost a key.')
  return samples
}

/** The longest main-thread task that ended after `since`. Chromium reports none under 50 ms, so those count as 0. */
export function longestTask(page: Page, since: number): Promise<number> {
  return page.evaluate(async (start) => {
    const tasks: PerformanceEntry[] = []
    const observer = new PerformanceObserver((list) => tasks.push(...list.getEntries()))
    observer.observe({ type: 'longtask', buffered: true })
    // A long task of our own comes last. If it is not reported, then others may be missing too.
    await new Promise((resolve) => setTimeout(resolve))
    const end = performance.now()
    while (performance.now() < end + 60);
    await new Promise((resolve) => setTimeout(resolve, 200))
    observer.disconnect()
    const earlier = tasks.filter(({ startTime, duration }) => startTime + duration < end)
    if (earlier.length === tasks.length)
      throw new Error('Chromium has stopped reporting long tasks: there were too many.')
    const during = earlier.filter(({ startTime, duration }) => startTime + duration > start)
    return Math.max(0, ...during.map(({ duration }) => duration))
  }, since)
}
