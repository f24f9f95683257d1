// Bridle, pi and a bare HTTP client, each given the same task by the same scripted server, on the same Node.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { BIN } from '../support/cli.ts'
import { installedPi, setUpPi } from '../support/pi.ts'
import type { Scene } from '../support/scene.ts'
import { calling } from '../support/script.ts'
import type { ScriptedModel } from '../support/scripted-model.ts'

/** So that neither compacts in a thousand steps. */
export const CONTEXT_WINDOW = 1_000_000
const TASK = 'Read the notes'

export const HARNESSES = ['Bridle', 'pi', 'floor'] as const
export type Harness = (typeof HARNESSES)[number]

export type Protocol = keyof ScriptedModel['urls']

type Command = { args: string[]; env?: Record<string, string> }
type Reply = Parameters<ScriptedModel['script']>[number]

export interface Run {
  /** When each request reached the server, in milliseconds from the start of the process. */
  arrivals: number[]
  requests: string[]
  peakMiB: number
}

function commandOf(harness: Harness, { home, model }: Scene, api: Protocol): Command {
  if (harness === 'Bridle') return { args: [BIN, 'run', TASK] }
  if (harness === 'floor') return { args: [join(import.meta.dirname, 'floor.cjs'), model.url] }
  const provider = {
    baseUrl: model.urls[api],
    api,
    apiKey: 'none',
    models: [{ id: 'model', contextWindow: CONTEXT_WINDOW }],
  }
  return {
    args: [installedPi(), '--provider', 'scripted', '--model', 'model', '-p', TASK],
    env: setUpPi(join(home, '../pi'), { scripted: provider }),
  }
}

async function runScripted(scene: Scene, { args, env }: Command, replies: Reply[]): Promise<Run> {
  const { model, cwd } = scene
  model.requests.length = 0
  model.script(...replies)
  const started = performance.now()
  const child = spawn(process.execPath, ['--require', join(import.meta.dirname, 'peak-memory.cjs'), ...args], {
    cwd,
    env: { ...scene.env, ...env },
    stdio: ['ignore', 'ignore', 'pipe'],
  })
  const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, 'close')])
  if (code !== 0 || model.requests.length !== replies.length)
    throw new Error(`${args[0]} failed:\n${stderr.slice(-2000)}`)
  return {
    requests: model.requests.map(({ raw }) => raw),
    arrivals: model.requests.map(({ time }) => time - started),
    peakMiB: Number(/maxRSS=(\d+)/.exec(stderr)![1]) / 1024,
  }
}

export function runBridle(scene: Scene, flags: string[], replies: Reply[]): Promise<Run> {
  return runScripted(scene, { args: [BIN, 'run', ...flags, TASK] }, replies)
}

/** One run that reads `files` in order, one in each step. The scene's settings must name the same protocol. */
export async function runReading(
  harness: Harness,
  scene: Scene,
  files: string[],
  api: Protocol = 'openai-completions',
): Promise<Run> {
  const reads = files.map((file) => calling('read', { [harness === 'Bridle' ? 'file_path' : 'path']: file }))
  const run = await runScripted(scene, commandOf(harness, scene, api), [...reads, 'Done'])
  if (!run.requests.at(-1)!.includes(`This is ${files.at(-1)}`)) throw new Error(`${harness} did not read the files.`)
  return run
}
