// The agent opens a small page with a module and data: with a browser that has to start, and with one that runs.
import { runCli } from '../support/cli.ts'
import { createScene, type Scene } from '../support/scene.ts'
import { calling } from '../support/script.ts'
import { send } from '../support/window.ts'
import type { Figure } from './figures.ts'
import { inWindow } from './window.ts'

const ROUNDS = 7
const ROWS = Array.from({ length: 50 }, (_, index) => `Building ${index + 1}`)
const files = {
  'index.html': '<h1>Campus</h1><ul></ul><script type="module" src="main.js"></script>',
  'main.js': `for (const name of await (await fetch('rows.json')).json())
  document.querySelector('ul').append(Object.assign(document.createElement('li'), { textContent: name }))`,
  'rows.json': JSON.stringify(ROWS),
}

/** From the model's call to the request that has its result. */
async function measureWith(name: string, runTurn: (scene: Scene) => Promise<unknown>): Promise<Figure[]> {
  const scene = await createScene({ files })
  const times: number[] = []
  const open = { action: 'open', url: 'index.html' }
  for (let round = 0; round < ROUNDS; round++)
    for (const args of [open, { ...open, url: `index.html?${round}` }, { action: 'close' }])
      scene.model.script(() => (times.push(performance.now()), calling('browser', args)))
  scene.model.script('Opened.')
  try {
    await runTurn(scene)
    const told = JSON.stringify(scene.model.requests.at(-1)!.body).split(ROWS.at(-1)!).length - 1
    if (told !== 2 * ROUNDS) throw new Error(`Only ${told} of ${2 * ROUNDS} results had the whole page.`)
  } finally {
    await scene.close()
  }
  const stepOfEach = (step: number): number[] =>
    Array.from({ length: ROUNDS }, (_, round) => times[3 * round + step + 1]! - times[3 * round + step]!)
  return [
    { measure: `opening a page, with the start of ${name}`, samples: stepOfEach(0), unit: 'ms', target: 1500 },
    { measure: `opening another in ${name}`, samples: stepOfEach(1), unit: 'ms', target: 1500 },
  ]
}

export async function measureBrowser(): Promise<Figure[]> {
  const inApp = (scene: Scene): Promise<void> =>
    inWindow(scene, async (page) => {
      await send(page, 'Open it')
      await page.getByText('Opened.').waitFor({ timeout: 120_000 })
    })
  return [
    ...(await measureWith('the app’s Chromium', inApp)),
    ...(await measureWith('the machine’s Chrome', (scene) => runCli(scene, ['run', 'Open it']))),
  ]
}
