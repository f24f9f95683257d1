// From the start of Electron's process to a painted composer with the focus. Nothing is attached to it meanwhile.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { WebSocket } from 'ws'
import { createScene, ROOT, type Scene } from '../support/scene.ts'
import { type Figure, inTurn } from './figures.ts'

const ROUNDS = 7
const UNDISTURBED_MS = 3000
const APPS = { Bridle: ROOT, empty: join(import.meta.dirname, 'empty-app') }
const WHEN_READY = `new Promise((resolve) => new PerformanceObserver((marks) => {
  const [mark] = marks.getEntriesByName('composer-ready')
  if (mark) resolve(performance.timeOrigin + mark.startTime)
}).observe({ type: 'mark', buffered: true }))`

export async function launchAndAsk(
  app: string,
  { cwd, env }: Scene,
  expression: string,
): Promise<{ startedAt: number; answer: unknown }> {
  const asRoot = process.getuid?.() === 0 ? ['--no-sandbox'] : []
  const startedAt = Date.now()
  const child = spawn(
    createRequire(import.meta.url)('electron') as string,
    [app, `--folder=${cwd}`, '--remote-debugging-port=0', ...asRoot],
    { env },
  )
  let printed = ''
  child.stderr.on('data', (text) => (printed += text))
  try {
    await sleep(UNDISTURBED_MS)
    const address = /ws:\/\/([\d.:]+)/.exec(printed)?.[1]
    if (!address) throw new Error(`Electron did not start:\n${printed}`)
    const [page] = (await (await fetch(`http://${address}/json`)).json()) as [{ webSocketDebuggerUrl: string }]
    const socket = new WebSocket(page.webSocketDebuggerUrl).on('error', () => {})
    await once(socket, 'open')
    socket.send(
      JSON.stringify({
        id: 1,
        method: 'Runtime.evaluate',
        params: { expression, awaitPromise: true, returnByValue: true },
      }),
    )
    const [reply] = await once(socket, 'message', { signal: AbortSignal.timeout(30_000) })
    return { startedAt, answer: JSON.parse(String(reply)).result.result.value }
  } finally {
    child.kill()
    await once(child, 'close')
  }
}

export async function measureLaunch(): Promise<Figure[]> {
  const scene = await createScene({ files: { 'note.txt': 'A small file.\n' } })
  async function launch(name: keyof typeof APPS): Promise<number> {
    const { startedAt, answer } = await launchAndAsk(APPS[name], scene, WHEN_READY)
    return (answer as number) - startedAt
  }
  try {
    // Chromium keeps compiled code from its second launch on.
    await inTurn(2, ['Bridle', 'empty'], launch)
    const { Bridle, empty } = await inTurn(ROUNDS, ['Bridle', 'empty'], launch)
    const beside = [{ name: 'an empty window', samples: empty, atMost: 1.5 }]
    return [{ measure: 'launch to a usable composer', samples: Bridle, unit: 'ms', beside }]
  } finally {
    await scene.close()
  }
}
