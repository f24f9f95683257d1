// Typing in the composer while a terminal in the same window prints 50 MB.
import { createScene } from '../support/scene.ts'
import { composer } from '../support/window.ts'
import type { Figure } from './figures.ts'
import { inWindow, longestTask, now, typeUntil } from './window.ts'

const BYTES = 50_000_000
const QUIET_KEYS = 20

/** A build's log: coloured, with some Chinese, and no two lines alike. */
function log(): string {
  const lines: string[] = []
  for (let bytes = 0; bytes < BYTES; bytes += Buffer.byteLength(lines.at(-1)!))
    lines.push(
      `\u001b[32m✓\u001b[0m ${lines.length} packages/cart/src/module-${lines.length % 977}.ts 编译完成 in ${lines.length % 89} ms\n`,
    )
  return lines.join('')
}

export async function measureTerminal(): Promise<Figure[]> {
  const scene = await createScene({ files: { 'build.log': log() }, env: { SHELL: '/bin/sh' } })
  try {
    return await inWindow(scene, async (page) => {
      await composer(page).press('Control+`')
      const terminal = page.getByLabel('Terminal input')
      await terminal.waitFor()
      const quiet = await typeUntil(page, (typed) => typed === QUIET_KEYS)

      await terminal.focus()
      await page.keyboard.insertText('cat build.log && echo poured-$((25 * 2))')
      const since = await now(page)
      await page.keyboard.press('Enter')
      let seconds = 0
      const pouring = page
        .waitForFunction(() => document.querySelector('.xterm-rows')?.textContent.includes('poured-50'), undefined, {
          polling: 100,
          timeout: 300_000,
        })
        .finally(async () => (seconds = ((await now(page)) - since) / 1000))
      const [keys] = await Promise.all([typeUntil(page, () => seconds > 0), pouring])

      const during = 'while a terminal prints 50 MB'
      return [
        { measure: 'composer, key to paint, beside an idle terminal', samples: quiet, unit: 'ms' },
        { measure: `composer, key to paint, ${during}`, samples: keys, unit: 'ms', target: 100 },
        { measure: `longest task ${during}`, samples: [await longestTask(page, since)], unit: 'ms' },
        { measure: 'time to print those 50 MB', samples: [seconds], unit: 's' },
      ]
    })
  } finally {
    await scene.close()
  }
}
