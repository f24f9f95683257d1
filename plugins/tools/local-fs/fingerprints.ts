// Looking at every entry of a large workspace is nearly all system calls, which several cores can share.
import { once } from 'node:events'
import { availableParallelism } from 'node:os'
import { Worker } from 'node:worker_threads'
import { createQueue } from '#sdk/shared'
import type { Job, Share } from './fingerprint-thread.ts'
import script from './fingerprint-thread.ts?thread'

const MAX_THREADS = 4
/** After this the threads end, and give their memory back. */
const IDLE_MS = 60_000

const inTurn = createQueue()
let threads: Worker[] = []
let idleness: NodeJS.Timeout | undefined

export function fingerprintsOf(folders: string[]): Promise<Map<string, string>> {
  return inTurn(async () => {
    clearTimeout(idleness)
    while (threads.length < Math.min(availableParallelism(), MAX_THREADS)) threads.push(startThread())
    const job: Job = { folders, next: new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)) }
    try {
      const shares = await Promise.all(threads.map((thread) => shareOf(thread, job)))
      idleness = setTimeout(endThreads, IDLE_MS).unref()
      return new Map(shares.flat())
    } catch (error) {
      endThreads()
      throw error
    }
  })
}

function startThread(): Worker {
  return new Worker(script, { eval: true, execArgv: [], env: {}, resourceLimits: { maxYoungGenerationSizeMb: 4 } })
}

async function shareOf(thread: Worker, job: Job): Promise<Share> {
  thread.ref()
  thread.postMessage(job)
  const [share] = (await once(thread, 'message')) as [Share]
  thread.unref()
  return share
}

function endThreads(): void {
  for (const thread of threads) void thread.terminate()
  threads = []
}
