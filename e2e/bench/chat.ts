// A very long session in the window: opening it, scrolling through it, and streaming into it.
import type { Page } from '@playwright/test'
import { createScene, type Scene } from '../support/scene.ts'
import { composer, send } from '../support/window.ts'
import { type Figure, inTurn } from './figures.ts'
import { recordTurn } from './long-sessions.ts'
import { inWindow, longestTask, now } from './window.ts'

const ROUNDS = 5
const [SHORT, LONG] = [100, 10_000]
const TOKENS_A_SECOND = 500
const SETTLE_MS = 1500
const SECTION = `## A heading\n\n${'Some words, with **bold** and `code`, 还有一些中文。 '.repeat(8)}\n\n- one item\n- another item\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n\`\`\`ts\n${'const sum = (a: number, b: number) => a + b\n'.repeat(6)}\`\`\`\n\n`
const ANSWER = SECTION.repeat(40)
/** Six formulas in each of 40 sections, and no two sections alike. */
const FORMULAS = Array.from(
  { length: 40 },
  (_, n) => String.raw`## Step ${n}

Let $x_{${n}} \in \mathbb{R}^n$ and \( \alpha = \frac{${n}}{2\pi} \), 则 $\|x\|_2 \le \sqrt{${n}}$ 成立。

$$
\begin{aligned}
f_{${n}}(x) &= \int_0^\infty e^{-t^2} \cos(${n} x t) \, dt \\
&= \sum_{k=0}^{\infty} \frac{(-1)^k}{(2k)!} \left( \frac{x}{${n}} \right)^{2k}
\end{aligned}
$$

- so that \[ A = \begin{pmatrix} ${n} & b \\ c & d \end{pmatrix} \]
- and $P(A \mid B_{${n}}) > 0$

`,
).join('')

/** From a click on the session to the end of the frame that shows its last answer, and a composer. */
function open(page: Page, steps: number): Promise<number> {
  return page.getByRole('button', { name: `${steps} steps`, exact: true }).evaluate(
    (button: HTMLElement, last) =>
      new Promise<number>((resolve) => {
        const clickedAt = performance.now()
        button.click()
        const look = (): unknown =>
          document.querySelector('[role=log]')?.textContent.includes(last) && document.querySelector('textarea')
            ? setTimeout(() => resolve(performance.now() - clickedAt))
            : requestAnimationFrame(look)
        look()
      }),
    `Answer ${steps / 10}.`,
  )
}

/** In a kernel and a window that have just started, and have seen no session. */
function openCold(scene: Scene, steps: number): Promise<number> {
  return inWindow(scene, async (page) => {
    await composer(page).waitFor()
    await page.waitForTimeout(SETTLE_MS)
    const elapsed = await open(page, steps)
    await page.getByRole('button', { name: 'New session' }).first().click()
    await page.getByRole('log').waitFor({ state: 'hidden' })
    await page.waitForTimeout(SETTLE_MS / 2)
    return elapsed
  })
}

/** Drags the scrollbar to the top, again and again, until the first question is there. */
function scrollToStart(page: Page): Promise<number> {
  return page.getByRole('log').evaluate(async (log) => {
    const began = performance.now()
    log.dispatchEvent(new WheelEvent('wheel', { deltaY: -1 }))
    while (!log.textContent.includes('Question 1.')) {
      if (performance.now() - began > 300_000) throw new Error('The start of the session cannot be reached.')
      log.scrollTop = 0
      await new Promise(requestAnimationFrame)
    }
    return (performance.now() - began) / 1000
  })
}

async function stream(page: Page, { model }: Scene, answer: string): Promise<{ rate: number; longest: number }> {
  const ending = `That is all of answer ${model.requests.length}.`
  const began = Promise.withResolvers<number>()
  model.script(
    () => (began.resolve(performance.now()), { text: answer + ending, chunkDelayMs: 1000 / TOKENS_A_SECOND }),
  )
  await send(page, 'Tell me everything')
  const beganAt = await began.promise
  const since = await now(page)
  await page.waitForFunction((end) => document.querySelector('[role=log]')!.textContent.includes(end), ending, {
    polling: 250,
    timeout: 120_000,
  })
  const seconds = (performance.now() - beganAt) / 1000
  await page.getByRole('button', { name: 'Stop' }).waitFor({ state: 'hidden' })
  return { rate: answer.split(/\s+/).length / seconds, longest: await longestTask(page, since) }
}

/** In a window that has drawn no answer yet, so that loading KaTeX and its fonts counts. Typing takes a moment. */
function streamFormulas(scene: Scene): Promise<number> {
  return inWindow(scene, async (page) => {
    await page.getByRole('button', { name: 'New session' }).first().click()
    await composer(page).fill('Tell me')
    await page.waitForTimeout(SETTLE_MS)
    const { longest } = await stream(page, scene, FORMULAS)
    await page.locator('.katex').nth(239).waitFor({ state: 'attached' })
    return longest
  })
}

export async function measureChat(): Promise<Figure[]> {
  const scene = await createScene({ models: [{ contextWindow: 100_000_000 }] })
  try {
    const makeSession = await recordTurn(scene)
    for (const steps of [SHORT, LONG]) await makeSession(steps)
    await openCold(scene, SHORT)
    const opened = await inTurn(ROUNDS, ['short', 'long'], (size) => openCold(scene, size === 'long' ? LONG : SHORT))
    const { streams, scrolling } = await inWindow(scene, async (page) => {
      await open(page, LONG)
      const { answer } = await inTurn(3, ['answer'], () => stream(page, scene, ANSWER))
      return { streams: answer, scrolling: await scrollToStart(page) }
    })
    const { formulas } = await inTurn(3, ['formulas'], () => streamFormulas(scene))
    return [
      {
        measure: 'opening 10,000 steps',
        samples: opened.long,
        unit: 'ms',
        beside: [{ name: '100 steps', samples: opened.short, atMost: 1.5 }],
      },
      { measure: 'scrolling back to the first of them', samples: [scrolling], unit: 's', target: 1 },
      { measure: 'streaming into that chat', samples: streams.map(({ rate }) => rate), unit: 'tokens/s' },
      {
        measure: 'longest task of all the streams',
        samples: [Math.max(...streams.map(({ longest }) => longest))],
        unit: 'ms',
        target: 50,
      },
      { measure: 'longest task while 240 formulas stream', samples: [Math.max(...formulas)], unit: 'ms', target: 50 },
    ]
  } finally {
    await scene.close()
  }
}
