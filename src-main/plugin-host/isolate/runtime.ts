// The first script of every isolate: the bridge, and the globals that the language lacks.
import { Bridge } from '#sdk/shared/bridge'
import { messageOf } from '#sdk/errors'
import { AbortController, AbortSignal } from './abort.ts'
import { natives } from './natives.ts'
import { crypto, TextDecoder, TextEncoder } from './text.ts'

/** What web.js defines. It is large, so it is evaluated when one of them is first read. */
const ON_DEMAND = ['URL', 'URLSearchParams', 'structuredClone', 'atob', 'btoa']

const kernel = new Bridge(natives)
const timers = new Map<number, () => unknown>()
let lastTimer = 0

/** Outside a call there is nobody to hand an error to. */
async function unattended(work: (() => unknown) | undefined): Promise<void> {
  try {
    await work?.()
  } catch (error) {
    natives.stop(`It threw: ${messageOf(error)}`)
  }
}

/** Node's kind of handle, as plugins call `unref` on it. */
class Timeout {
  constructor(private readonly id: number) {}

  ref(): this {
    return this
  }

  unref(): this {
    return this
  }

  valueOf(): number {
    return this.id
  }
}

function timer(repeats: boolean) {
  return (callback: (...args: unknown[]) => unknown, delayMs = 0, ...args: unknown[]): Timeout => {
    const id = ++lastTimer
    const arm = (): void => natives.setTimer(String(id), String(delayMs))
    timers.set(id, () => (repeats ? arm() : timers.delete(id), callback(...args)))
    arm()
    return new Timeout(id)
  }
}

function clear(handle?: Timeout): void {
  const id = Number(handle)
  if (timers.delete(id)) natives.clearTimer(String(id))
}

natives.receive = (text) => void unattended(() => kernel.receive(text))
natives.fire = (id) => void unattended(timers.get(Number(id)))
Reflect.deleteProperty(globalThis, 'natives')

Object.assign(globalThis, {
  kernel,
  setTimeout: timer(false),
  setInterval: timer(true),
  clearTimeout: clear,
  clearInterval: clear,
  queueMicrotask: (callback: () => unknown) => void unattended(() => Promise.resolve().then(callback)),
  performance: { now: Date.now },
  AbortController,
  AbortSignal,
  TextEncoder,
  TextDecoder,
  crypto,
})

for (const name of ON_DEMAND) {
  Object.defineProperty(globalThis, name, {
    configurable: true,
    get() {
      for (const each of ON_DEMAND) Reflect.deleteProperty(globalThis, each)
      // oxlint-disable-next-line no-eval -- The script is Bridle's own.
      globalThis.eval(natives.webScript())
      return Reflect.get(globalThis, name) as unknown
    },
  })
}
