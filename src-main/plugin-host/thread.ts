// The entry of a guest's thread.
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { runInThisContext } from 'node:vm'
import { parentPort, receiveMessageOnPort, workerData } from 'node:worker_threads'
import { Bridge, type BridgeLink } from '#sdk/shared/bridge'
import { createFloodGate, FLOODED } from '#sdk/shared/plugin-host'
import { startIsolate } from './quickjs.ts'
import { ANSWERED, BEAT_MS, BEATS, type ThreadMessage, type ThreadSetup } from './thread-protocol.ts'

const setup = workerData as ThreadSetup
const { counters, answers } = setup
const port = parentPort!
const admits = createFloodGate()
const beat = (): unknown => Atomics.add(counters, BEATS, 1)

/** It never returns, so the guest cannot catch it and go on. */
function stop(reason: string): never {
  port.postMessage({ stop: reason } satisfies ThreadMessage)
  for (;;) Atomics.wait(counters, ANSWERED, Atomics.load(counters, ANSWERED))
}

const link = {
  post(text) {
    if (!admits(text)) stop(FLOODED)
    // A line break would let it speak as another guest.
    if (text.includes('\n')) stop('It wrote something that is no message.')
    port.postMessage(text)
  },
  ask(text) {
    Atomics.store(counters, ANSWERED, 0)
    link.post(text)
    while (Atomics.wait(counters, ANSWERED, 0, BEAT_MS / 2) === 'timed-out') beat()
    return receiveMessageOnPort(answers)!.message as string
  },
} satisfies BridgeLink

function startInNode(): (text: string) => unknown {
  const kernel = new Bridge(link)
  Object.assign(globalThis, { kernel, require: createRequire(join(process.cwd(), 'plugin.js')) })
  for (const { name, source } of setup.scripts) runInThisContext(source, { filename: name })
  return (text) => kernel.receive(text)
}

async function start(): Promise<void> {
  port.on('message', setup.engine === 'node' ? startInNode() : await startIsolate(setup, { ...link, stop }))
}

setInterval(beat, BEAT_MS / 2)
void start()
