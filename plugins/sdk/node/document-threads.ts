// Work on a document runs in a thread of its own, which Stop, a time limit or a memory limit ends.
import { Worker } from 'node:worker_threads'
import { BridleError } from '../errors.ts'
import { createQueue, unlessAborted } from '../shared/promises.ts'

const MIB = 1024 * 1024
const LIMITS = { seconds: 60, memoryMb: 1024 }
const WATCH_MS = 50

/** What the thread posts. A `message` starts with its verb, and the file's name is put before it. */
export type Outcome = { value: unknown } | { code: string; message: string }

export interface ThreadOptions {
  path: string
  signal?: AbortSignal
  limits?: typeof LIMITS
}

/** Jobs take turns, so that the memory limit is one for all, and growth is blamed on the right file. */
const inTurn = createQueue()

/** `script` is what an import with `?thread` gives. It finds `job` as its `workerData`. */
export async function runInThread<Value>(
  script: string,
  job: { name: string; input: unknown },
  { path, signal, limits = LIMITS }: ThreadOptions,
): Promise<Value> {
  signal?.throwIfAborted()
  // A job that still waits for its turn stops at once too.
  const outcome = await unlessAborted(
    inTurn(() => inThread(script, job, limits, signal)),
    signal,
  )
  if ('code' in outcome) throw new BridleError(outcome.code, `${path} ${outcome.message}`)
  return outcome.value as Value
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
  const resourceLimits = { maxOldGenerationSizeMb: 2 * LIMITS.memoryMb, maxYoungGenerationSizeMb: 12 }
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
