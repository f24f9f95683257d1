// Bridle, pi and a bare HTTP client, each given the same task by the same scripted server, on the same Node.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { BIN } from '../support/cli.ts'
import { ROOT, type Scene, writeFiles } from '../support/scene.ts'
import { calling } from '../support/script.ts'
import type { StreamedReply } from '../support/scripted-model.ts'

const PI = { name: '@earendil-works/pi-coding-agent', version: '1.10.0' }
/** So that neither compacts in a thousand steps. */
export const CONTEXT_WINDOW = 1_000_000
const TASK = 'Read the notes'

export const HARNESSES = ['Bridle', 'pi', 'floor'] as const
export type Harness = (typeof HARNESSES)[number]

type Command = { args: string[]; env?: Record<string, string> }
type Reply = StreamedReply | string

export interface Run {
  /** When each request reached the server, in milliseconds from the start of the process. */
  arrivals: number[]
  requests: string[]
  peakMiB: number
}

/** pi is no dependency of ours. It is fetched when it is first needed, and its install scripts do not run. */
function installedPi(): string {
  const folder = join(ROOT, 'node_modules/.cache/bench', `pi-${PI.version}`)
  const entry = join(folder, 'node_modules', PI.name, 'dist/bundle/cli.js')
  if (existsSync(entry)) return entry
  mkdirSync(folder, { recursive: true })
  const args = ['install', '--prefix', '.', '--ignore-scripts', '--silent', `${PI.name}@${PI.version}`]
  execFileSync('npm', args, { cwd: folder, stdio: ['ignore', 2, 2], shell: process.platform === 'win32' })
  return entry
}

function commandOf(harness: Harness, { home, model }: Scene): Command {
  if (harness === 'Bridle') return { args: [BIN, 'run', TASK] }
  if (harness === 'floor') return { args: [join(import.meta.dirname, 'floor.cjs'), model.url] }
  const piHome = join(home, '../pi')
  const provider = {
    baseUrl: model.url,
    api: 'openai-completions',
    apiKey: 'none',
    models: [{ id: 'model', contextWindow: CONTEXT_WINDOW }],
  }
  writeFiles(piHome, { '.pi/agent/models.json': JSON.stringify({ providers: { scripted: provider } }) })
  return {
    args: [installedPi(), '--provider', 'scripted', '--model', 'model', '-p', TASK],
    env: { HOME: piHome, USERPROFILE: piHome, PI_OFFLINE: '1', PI_TELEMETRY: '0', PI_SKIP_VERSION_CHECK: '1' },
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

/** One run that reads `files` in order, one in each step. */
export async function runReading(harness: Harness, scene: Scene, files: string[]): Promise<Run> {
  const reads = files.map((file) => calling('read', { [harness === 'Bridle' ? 'file_path' : 'path']: file }))
  const run = await runScripted(scene, commandOf(harness, scene), [...reads, 'Done'])
  if (!run.requests.at(-1)!.includes(`This is ${files.at(-1)}`)) throw new Error(`${harness} did not read the files.`)
  return run
}
