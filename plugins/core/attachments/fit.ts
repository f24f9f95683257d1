import { once } from 'node:events'
import { createRequire } from 'node:module'
import { Worker } from 'node:worker_threads'
import { createQueue } from '#sdk/shared'
import type { FitJob, FitOutcome } from './contract.ts'
import script from './fit-thread.ts?thread'

const MAX_SECONDS = 60

/** Images take turns, so that only one is unpacked at a time. */
const inTurn = createQueue()

export function fitImage(bytes: Uint8Array, mediaType: string): Promise<FitOutcome> {
  const library = createRequire(import.meta.url).resolve('wasm-vips')
  return inTurn(() => inThread({ bytes, mediaType, library }))
}

/** The thread ends with the image, and gives its memory back. */
async function inThread(workerData: FitJob): Promise<FitOutcome> {
  const worker = new Worker(script, { eval: true, workerData, execArgv: [], env: {} })
  const signal = AbortSignal.timeout(MAX_SECONDS * 1000)
  try {
    return (await once(worker, 'message', { signal }))[0] as FitOutcome
  } catch (error) {
    if (!signal.aborted) throw error
    return { fault: `takes more than ${MAX_SECONDS} s to decode, which is the limit.` }
  } finally {
    await worker.terminate()
  }
}
