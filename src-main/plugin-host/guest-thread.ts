import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { MessageChannel, type MessagePort, Worker } from 'node:worker_threads'
import { codeOf, messageOf } from '#sdk/errors'
import type { GuestStart } from '#sdk/shared/plugin-host'
import { ANSWERED, BEAT_MS, BEATS, outOfMemory, type ThreadMessage, type ThreadSetup } from './thread-protocol.ts'

export interface GuestThread {
  post(text: string): void
  answer(text: string): void
  stop(): void
}

interface ThreadEvents {
  post(text: string): void
  stopped(reason: string): void
}

/** What Node itself takes, beside a guest's memory. */
const NODE_OVERHEAD_MB = 150

let quickJs: WebAssembly.Module | undefined

/** Runs a guest on a thread of its own, and watches from this one that it neither spins nor swells. */
export function startThread(start: GuestStart, events: ThreadEvents): GuestThread {
  const { engine, memoryMb, spinMs } = start
  if (engine === 'quickjs') quickJs ??= new WebAssembly.Module(readFileSync(join(__dirname, 'quickjs.wasm')))
  const counters = new Int32Array(new SharedArrayBuffer(8))
  const { port1: answers, port2 } = new MessageChannel()
  const worker = new Worker(join(__dirname, 'thread.cjs'), {
    workerData: { ...start, quickJs, counters, answers: port2 as MessagePort } satisfies ThreadSetup,
    transferList: [port2],
    // An isolate's own memory is capped inside the thread, and the thread's needs room for a message in transit.
    resourceLimits: { maxOldGenerationSizeMb: engine === 'node' ? memoryMb : 512, stackSizeMb: 16 },
    stdout: true,
  })
  worker.stdout.pipe(process.stderr)

  // Checks are counted, not time, so that a machine waking from sleep stops nothing.
  let last = { beats: 0, missed: 0 }
  const watchdog = setInterval(() => {
    const beats = Atomics.load(counters, BEATS)
    last = { beats, missed: beats === last.beats ? last.missed + 1 : 0 }
    if (last.missed * BEAT_MS > spinMs) stop(`It computed for more than ${spinMs / 1000} s without a pause.`)
    // Buffers lie outside the heap that the worker's limit caps.
    if (engine === 'node' && process.memoryUsage.rss() > (memoryMb + NODE_OVERHEAD_MB) * 2 ** 20)
      stop(outOfMemory(memoryMb))
  }, BEAT_MS)

  function stop(reason: string): void {
    clearInterval(watchdog)
    answers.close()
    worker.removeAllListeners().on('error', () => {})
    void worker.terminate()
    events.stopped(reason)
  }

  worker.on('message', (message: ThreadMessage) =>
    typeof message === 'string' ? events.post(message) : stop(message.stop),
  )
  worker.on('error', (error) =>
    stop(codeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY' ? outOfMemory(memoryMb) : `It threw: ${messageOf(error)}`),
  )
  worker.on('exit', () => stop('It ended its own process.'))

  return {
    post: (text) => worker.postMessage(text),
    answer(text) {
      answers.postMessage(text)
      Atomics.store(counters, ANSWERED, 1)
      Atomics.notify(counters, ANSWERED)
    },
    stop: () => stop('It was unloaded.'),
  }
}
