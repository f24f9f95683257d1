import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { ROOT, type Scene } from './scene.ts'

export const BIN = join(ROOT, 'src-main/launch/bridle.cjs')

/** With a `command`, that one is run in place of the checkout's. */
type Place = Pick<Scene, 'cwd' | 'env'> & { command?: string[] }

export interface Finished {
  code: number | null
  stdout: string
  stderr: string
}

export interface RunningCli {
  child: ChildProcessWithoutNullStreams
  /** What it has written so far. */
  output: Omit<Finished, 'code'>
  finished: Promise<Finished>
  /** Waits for stdout to match. */
  printed(pattern: RegExp): Promise<string>
}

/** The built `bridle` command, in the scene's workspace. */
export function startCli(
  { cwd, env, command = [process.execPath, BIN] }: Place,
  args: string[],
  input: string | Uint8Array = '',
): RunningCli {
  const child = spawn(command[0]!, [...command.slice(1), ...args], { cwd, env })
  const output = { stdout: '', stderr: '' }
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text: string) => (output[stream] += text))
  }
  child.stdin.on('error', () => {}).end(input)
  const finished = once(child, 'close').then(([code]): Finished => ({ code, ...output }))

  async function printed(pattern: RegExp): Promise<string> {
    for (;;) {
      const [match] = pattern.exec(output.stdout) ?? []
      if (match) return match
      const ended = await Promise.race([once(child.stdout, 'data').then(() => undefined), finished])
      if (ended && !pattern.test(ended.stdout))
        throw new Error(`bridle ended before it printed ${pattern}:\n${ended.stderr}`)
    }
  }
  return { child, output, finished, printed }
}

export function runCli(scene: Place, args: string[], input?: string | Uint8Array): Promise<Finished> {
  return startCli(scene, args, input).finished
}
