// Every parser and writer runs in a thread of its own, which Stop, a time limit or a memory limit ends.
import { Worker } from 'node:worker_threads'
import { BridleError } from '#sdk'
import { createQueue } from '#sdk/shared'
import { MIB } from './formats.ts'
import type { Jobs, Outcome } from './jobs.ts'

const LIMITS = { seconds: 60, memoryMb: 1024 }
const WATCH_MS = 50

const SCRIPTS: Record<keyof Jobs, () => Promise<{ default: string }>> = {
  readPdf: () => import('./pdf-thread.ts?thread'),
  write: () => import('./writing-thread.ts?thread'),
  edit: () => import('./office-thread.ts?thread'),
  read: () => import('./office-thread.ts?thread'),
}

/** Jobs take turns, so that the memory limit is one for all, and growth is blamed on the right file. */
const inTurn = createQueue()

export async function runJob<Name extends keyof Jobs>(
  name: Name,
  input: Parameters<Jobs[Name]>[0],
  { path, signal, limits = LIMITS }: { path: string; signal?: AbortSignal; limits?: typeof LIMITS },
): Promise<Awaited<ReturnType<Jobs[Name]>>> {
  const { default: script } = await SCRIPTS[name]()
  const job = inTurn(() => inThread(script, { name, input }, limits, signal))
  const outcome = await new Promise<Outcome>((resolve, reject) => {
    // A job that still waits for its turn stops at once too.
    const stop = (): void => reject(signal!.reason)
    signal?.throwIfAborted()
    signal?.addEventListener('abort', stop)
    void job.then(resolve, reject).finally(() => signal?.removeEventListener('abort', stop))
  })
  if ('code' in outcome) throw new BridleError(outcome.code, `${path} ${outcome.message}`)
  return outcome.value as Awaited<ReturnType<Jobs[Name]>>
}

async function inThread(
  script: string,
  workerData: unknown,
  { seconds, memoryMb }: typeof LIMITS,
  signal?: AbortSignal,
): Promise<Outcome> {
  signal?.throwIfAborted()
  const tooMuch = (what: string): Outcome => ({
    code: 'DOCUMENT_TOO_LARGE',
    message: `needs more than ${what}, which is the limit. Ask for a smaller part, or have the file split.`,
  })
  const deadline = performance.now() + seconds * 1000
  // Buffers lie outside the heap, so the whole process is watched. The heap's own limit is only a backstop.
  const ceiling = process.memoryUsage.rss() + memoryMb * MIB
  const resourceLimits = { maxOldGenerationSizeMb: 2 * LIMITS.memoryMb }
  // What the libraries print must not reach the output of `bridle run`.
  const worker = new Worker(script, {
    eval: true,
    workerData,
    resourceLimits,
    execArgv: [],
    env: {},
    stdout: true,
    stderr: true,
  })
  let watchdog: NodeJS.Timeout | undefined
  try {
    return await new Promise<Outcome>((resolve, reject) => {
      watchdog = setInterval(() => {
        if (signal?.aborted) reject(signal.reason)
        else if (performance.now() > deadline) resolve(tooMuch(`${seconds} s`))
        else if (process.memoryUsage.rss() > ceiling) resolve(tooMuch(`${memoryMb} MiB of memory`))
      }, WATCH_MS)
      worker.on('message', resolve).on('error', reject)
      worker.on('exit', () => resolve({ code: 'DOCUMENT_DAMAGED', message: 'is damaged: reading it came to no end.' }))
    })
  } finally {
    clearInterval(watchdog)
    await worker.terminate()
  }
}
