// A session of fifty cards, scrolled from its end to its start and back with the wheel.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Page } from '@playwright/test'
import { cardFrame } from '../support/cards.ts'
import { createScene } from '../support/scene.ts'
import { send } from '../support/window.ts'
import type { Figure } from './figures.ts'
import { inWindow, longestTask, now } from './window.ts'

const CARDS = 50
/** Pixels for each turn of the wheel, and the time between turns. */
const PACES = { quickly: { pixels: 120, gapMs: 16 }, slowly: { pixels: 40, gapMs: 32 } }

const FORM = `<h2>Order</h2><p><label>Count <input type="number" value="1"></label> <button>Check</button></p>
<table><tr><th>Item<th>Price<tr><td>茶<td>12<tr><td>Rice<td>30</table>`
const CHART = `<div style="height: 200px"><canvas id="plot"></canvas></div><script>new Chart(plot, { type: 'bar',
data: { labels: ['a', 'b', 'c'], datasets: [{ label: 'Sales', data: [3, 5, 4] }] }, options: { maintainAspectRatio: false } })</script>`

/** To the end of the list that has this card: the times between the window's frames, and then the wait for the card. */
async function scrollTo(
  page: Page,
  card: number,
  { pixels, gapMs }: (typeof PACES)['slowly'],
): Promise<{ gaps: number[]; waitMs: number }> {
  const upwards = card === 1
  const recording = await page.getByRole('log').evaluateHandle(
    (list, [up, title]) => {
      const record = { gaps: [] as number[], arrived: false }
      let last: number | undefined
      requestAnimationFrame(function note(time) {
        if (last !== undefined) record.gaps.push(time - last)
        last = time
        const left = up ? list.scrollTop : list.scrollHeight - list.clientHeight - list.scrollTop
        record.arrived = left < 4 && list.querySelector(`[aria-label="${title}"]`) !== null
        if (!record.arrived) requestAnimationFrame(note)
      })
      return record
    },
    [upwards, `Card ${card}`] as const,
  )
  const deadline = Date.now() + 120_000
  while (!(await recording.evaluate(({ arrived }) => arrived))) {
    if (Date.now() > deadline) throw new Error(`Scrolling never reached card ${card}.`)
    await Promise.all([page.mouse.wheel(0, upwards ? -pixels : pixels), sleep(gapMs)])
  }
  const arrivedAt = performance.now()
  await cardFrame(page, `Card ${card}`).locator('table, canvas').waitFor()
  return { waitMs: performance.now() - arrivedAt, gaps: await recording.evaluate(({ gaps }) => gaps) }
}

export async function measureCards(): Promise<Figure[]> {
  const scene = await createScene()
  for (let number = 1; number <= CARDS; number++) {
    const args = { title: `Card ${number}`, html: number % 5 === 0 ? CHART : FORM }
    scene.model.script({ text: `Here is number ${number}.`, calls: [{ name: 'card', args }] })
  }
  scene.model.script('All made.')
  try {
    return await inWindow(scene, async (page) => {
      await send(page, 'Make them')
      await page.getByText('All made.').waitFor({ timeout: 300_000 })
      await page.getByRole('log').hover()
      const figures: Figure[] = []
      for (const [name, pace] of Object.entries(PACES)) {
        const since = await now(page)
        const ways = [await scrollTo(page, 1, pace), await scrollTo(page, CARDS, pace)]
        const gaps = ways.flatMap((way) => way.gaps)
        const seconds = ((await now(page)) - since) / 1000
        const slow = gaps.toSorted((a, b) => a - b)[Math.floor(gaps.length * 0.95)]!
        const during = `${CARDS} cards scrolled ${name}`
        figures.push(
          { measure: `a frame, ${during}`, samples: gaps, unit: 'ms', target: 20 },
          { measure: `95th percentile of frames, ${during}`, samples: [slow], unit: 'ms', target: 50 },
          { measure: `longest task, ${during}`, samples: [await longestTask(page, since)], unit: 'ms', target: 100 },
          {
            measure: `from the stop until the last card shows, ${during}`,
            samples: ways.map(({ waitMs }) => waitMs),
            unit: 'ms',
          },
          { measure: `up and down again, ${during}`, samples: [seconds], unit: 's' },
        )
      }
      return figures
    })
  } finally {
    await scene.close()
  }
}
