// Whether memory follows what is open and what the model sees, or the history.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createWriteStream, statSync } from 'node:fs'
import { join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { reachResident } from '#sdk/node/resident'
import { channelOf } from '#sdk/node/sockets'
import { createRpcClient, type RpcClient } from '#sdk/shared/rpc-client'
import { BIN } from '../support/cli.ts'
import { noisePng } from '../support/images.ts'
import { createScene, type Scene, writeFiles } from '../support/scene.ts'
import { calling } from '../support/script.ts'
import type { Figure } from './figures.ts'
import { CONTEXT_WINDOW, runBridle } from './harnesses.ts'
import { recordTurn } from './long-sessions.ts'

const SESSIONS = 100
const IMAGES = 100
/** A step then logs about 10 KB. */
const NOTE_LINES = 300
/** A session is idle after 20 s. */
const IDLE_MS = 22_000

const megabytes = (measure: string, bytes: number, target?: number): Figure => ({
  measure,
  samples: [bytes / 1e6],
  unit: 'MB',
  target,
})

async function inScene<Result>(work: (scene: Scene) => Promise<Result>): Promise<Result> {
  const scene = await createScene({ models: [{ contextWindow: CONTEXT_WINDOW }] })
  return work(scene).finally(() => scene.close())
}

async function serving<Result>(
  { cwd, env, home }: Scene,
  work: (kernel: RpcClient, heap: () => Promise<number>) => Promise<Result>,
): Promise<Result> {
  const args = ['--expose-gc', '--require', join(import.meta.dirname, 'heap.cjs'), BIN, 'serve', '--port', '0']
  const child = spawn(process.execPath, args, { cwd, env, stdio: ['ignore', 'pipe', 'ignore', 'ipc'] })
  try {
    await once(child.stdout!, 'data')
    const kernel = createRpcClient()
    kernel.attach(channelOf((await reachResident(home))!))
    return await work(kernel, async () => {
      child.send('heap')
      return (await once(child, 'message'))[0] as number
    })
  } finally {
    child.kill()
    await once(child, 'close')
  }
}

/** With the feeds of a chat, until each has answered. */
async function openAndClose(kernel: RpcClient, sessionId: string): Promise<void> {
  const [latest] = await kernel.call('sessions.page', { sessionId, limit: 1 })
  const stops: (() => void)[] = []
  const feeds = [
    ['sessions.events', { sessionId, after: latest!.seq }],
    ['sessions.options', { sessionId }],
    ['sessions.projection', { sessionId, key: 'inbox' }],
    ['usage.status', { sessionId }],
  ] as const
  await Promise.all(
    feeds.map(
      ([name, input]) =>
        new Promise((resolve, reject) => stops.push(kernel.watch(name, input as never, resolve, reject))),
    ),
  )
  for (const stop of stops) stop()
}

async function manySessions(scene: Scene): Promise<Figure[]> {
  const ids = [await (await recordTurn(scene, { noteLines: NOTE_LINES }))(300)]
  await serving(scene, async (kernel) => {
    const base64 = Buffer.from((await kernel.call('transcripts.export', { sessionId: ids[0]! })).text).toString(
      'base64',
    )
    while (ids.length < SESSIONS)
      ids.push(await kernel.call('transcripts.import', { name: 'copy', base64, cwd: scene.cwd }))
  })
  return serving(scene, async (kernel, heap) => {
    const atStart = await heap()
    for (const id of ids) await openAndClose(kernel, id)
    const opened = await heap()
    await sleep(IDLE_MS)
    return [
      megabytes('the heap of `serve` at its start', atStart),
      megabytes(`more, just after opening ${SESSIONS} sessions of 300 steps`, opened - atStart),
      megabytes('more, once they are idle', (await heap()) - atStart, 30),
    ]
  })
}

async function peakOf({ cwd, env }: Scene, args: string[], output: string): Promise<number> {
  const preload = ['--require', join(import.meta.dirname, 'peak-memory.cjs')]
  const child = spawn(process.execPath, [...preload, BIN, ...args], { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] })
  const saved = pipeline(child.stdout, createWriteStream(output))
  const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, 'close'), saved])
  if (code !== 0) throw new Error(`bridle ${args.join(' ')} failed:\n${stderr}`)
  return Number(/maxRSS=(\d+)/.exec(stderr)![1]) * 1024
}

async function longLog(scene: Scene): Promise<Figure[]> {
  const id = await (await recordTurn(scene, { noteLines: NOTE_LINES, turnsInView: 10 }))(15_000)
  const file = join(scene.home, '../export.jsonl')
  const exported = await peakOf(scene, ['sessions', 'export', id], file)
  const imported = await peakOf(scene, ['sessions', 'import', file], `${file}.id`)
  const { peakMiB, requests, arrivals } = await runBridle(scene, ['--resume', id], ['Done'])
  if (!requests[0]!.includes('Answer 1500.')) throw new Error('The model never saw the last answer.')
  const log = `a log of ${Math.round(statSync(file).size / 1e6)} MB`
  return [
    megabytes(`resuming ${log}: peak memory`, peakMiB * 2 ** 20, 300),
    { measure: 'the same: time to the request', samples: [arrivals[0]! / 1000], unit: 's' },
    megabytes('exporting it: peak memory', exported, 300),
    megabytes('importing it: peak memory', imported, 300),
  ]
}

async function manyImages(scene: Scene): Promise<Figure[]> {
  const names = Array.from({ length: IMAGES }, (_, index) => `${index}.png`)
  for (const name of names) writeFiles(scene.cwd, { [name]: noisePng(1000, 1000) })
  const replies = [...names.map((name) => calling('read', { file_path: name })), 'Done'].map((reply, step) => {
    return (request: { raw: string }) => {
      if (request.raw.split('data:image/png').length !== step + 1) throw new Error('An image did not reach the model.')
      // The server would otherwise keep all of them, which is 7 GB.
      scene.model.requests[step] = { path: '', headers: {}, body: undefined, raw: '', time: 0 }
      return reply
    }
  })
  const { peakMiB } = await runBridle(scene, [], replies)
  return [megabytes(`reading ${IMAGES} images of 1 MB, one a step: peak memory`, peakMiB * 2 ** 20, 400)]
}

export async function measureMemory(): Promise<Figure[]> {
  const figures: Figure[] = []
  for (const trial of [manySessions, longLog, manyImages]) figures.push(...(await inScene(trial)))
  return figures
}
