// dsh's `subprocess`, on top of `node:child_process`.
import childProcess from 'node:child_process'
import { once } from 'node:events'
import type { Readable } from 'node:stream'
import { promisify } from 'node:util'

type Output = 'pipe' | 'inherit' | { maxBytes: number }

interface Spec {
  argv: string[]
  cwd: string
  stdio: { stdin: 'ignore' | 'pipe' | { data: string }; stdout: Output; stderr: Output }
  signal?: AbortSignal
  env?: NodeJS.ProcessEnv
}

/** Keeps the end of a stream. */
function collect(stream: Readable, mode: Output): object | undefined {
  if (mode === 'inherit') stream.on('data', (bytes: Buffer) => console.info(String(bytes)))
  if (typeof mode === 'string') return undefined
  const pieces: Buffer[] = []
  let [dropped, total] = [0, 0]
  stream.on('data', (bytes: Buffer) => {
    pieces.push(bytes)
    total += bytes.length
    while (pieces[0] && total - dropped - pieces[0].length >= mode.maxBytes) dropped += pieces.shift()!.length
  })
  return {
    readFrom(offset: number) {
      const start = Math.max(offset, total - mode.maxBytes)
      return { text: String(Buffer.concat(pieces).subarray(start - dropped)), nextOffset: total, lossy: start > offset }
    },
  }
}

function spawn({ argv: [file = '', ...args], cwd, stdio, signal, env }: Spec): object {
  const child = childProcess.spawn(file, args, { cwd, env: { ...process.env, ...env } })
  const terminate = (): void => void child.kill()
  signal?.addEventListener('abort', terminate)
  if (signal?.aborted) terminate()
  child.stdin.on('error', () => {})
  if (stdio.stdin !== 'pipe') child.stdin.end(stdio.stdin === 'ignore' ? undefined : stdio.stdin.data)
  const done = once(child, 'close').then(([exitCode, ending]: unknown[]) => ({ exitCode, signal: ending }))
  const over = done.catch(() => undefined).then(() => (signal?.removeEventListener('abort', terminate), true))
  return {
    pid: child.pid ?? -1,
    stdin: stdio.stdin === 'pipe' ? child.stdin : undefined,
    stdout: stdio.stdout === 'pipe' ? child.stdout : undefined,
    stderr: stdio.stderr === 'pipe' ? child.stderr : undefined,
    collected: { stdout: collect(child.stdout, stdio.stdout), stderr: collect(child.stderr, stdio.stderr) },
    done,
    terminate,
    waitForExit: () => over,
  }
}

async function resolveExecutable(command: string, env?: NodeJS.ProcessEnv): Promise<string> {
  const found = await promisify(childProcess.execFile)('/bin/sh', ['-c', 'command -v -- "$0"', command], {
    env: { ...process.env, ...env },
  }).catch(() => undefined)
  if (!found) throw Object.assign(new Error(`There is no program ${command} in the sandbox.`), { code: 'ENOENT' })
  return found.stdout.trim()
}

export const subprocess = { spawn, resolveExecutable }
