import { randomBytes } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import variant from '@jitl/quickjs-wasmfile-release-sync'
import { newQuickJSWASMModuleFromVariant, newVariant, type QuickJSHandle } from 'quickjs-emscripten-core'
import type { Entries, Natives } from './isolate/natives.ts'
import { outOfMemory, type ThreadSetup } from './thread-protocol.ts'

const PAGES_PER_MB = 16
const INITIAL_MB = 16
const STACK_BYTES = 1024 * 1024
const MAX_TIMERS = 10_000

const shipped = (name: string): string => readFileSync(join(__dirname, name), 'utf8')

/** QuickJS's own limit misses some allocations, so the cap is on the memory of its whole module. */
function cappedMemory(memoryMb: number, exhausted: () => never): WebAssembly.Memory {
  const memory = new WebAssembly.Memory({ initial: INITIAL_MB * PAGES_PER_MB, maximum: memoryMb * PAGES_PER_MB })
  const grow = memory.grow.bind(memory)
  memory.grow = (pages) => {
    try {
      return grow(pages)
    } catch {
      return exhausted()
    }
  }
  return memory
}

/** Runs a guest's scripts in QuickJS. Returns the way in for the bridge's messages. */
export async function startIsolate(
  { quickJs, scripts, memoryMb }: ThreadSetup,
  link: Pick<Natives, 'post' | 'ask'> & { stop(this: void, reason: string): never },
): Promise<(text: string) => void> {
  const wasmMemory = cappedMemory(memoryMb, () => link.stop(outOfMemory(memoryMb)))
  const module = await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmModule: quickJs, wasmMemory }))
  const runtime = module.newRuntime({ maxStackSizeBytes: STACK_BYTES })
  const vm = runtime.newContext()
  const timers = new Map<string, NodeJS.Timeout>()

  const natives: Natives = {
    ...link,
    setTimer(id, delay) {
      if (timers.size >= MAX_TIMERS) link.stop(`It set more than ${MAX_TIMERS} timers.`)
      natives.clearTimer(id)
      timers.set(
        id,
        setTimeout(() => timers.delete(id) && enter('fire', id), Number(delay)),
      )
    },
    clearTimer(id) {
      clearTimeout(timers.get(id))
      timers.delete(id)
    },
    decode: (encoding, hex) => JSON.stringify(new TextDecoder(encoding).decode(Buffer.from(hex, 'hex'))),
    random: () => randomBytes(16).toString('hex'),
    webScript: () => shipped('web.js'),
  }

  const holder = vm.newObject()
  for (const [name, native] of Object.entries<(...args: string[]) => unknown>({ ...natives })) {
    const call = (...args: QuickJSHandle[]): QuickJSHandle | undefined => {
      const result = native(...args.map((each) => vm.getString(each)))
      return typeof result === 'string' ? vm.newString(result) : undefined
    }
    vm.newFunction(name, call).consume((handle) => vm.setProp(holder, name, handle))
  }
  vm.setProp(vm.global, 'natives', holder)

  function finish(result: ReturnType<typeof vm.evalCode>): void {
    vm.unwrapResult(result).dispose()
    vm.unwrapResult(runtime.executePendingJobs())
  }

  finish(vm.evalCode(shipped('runtime.js'), 'runtime.js', { type: 'global' }))
  const entries = { receive: vm.getProp(holder, 'receive'), fire: vm.getProp(holder, 'fire') }

  function enter(name: keyof Entries, text: string): void {
    finish(vm.newString(text).consume((argument) => vm.callFunction(entries[name], vm.undefined, argument)))
  }

  for (const { name, source } of scripts) finish(vm.evalCode(source, name, { type: 'global' }))
  return (text) => enter('receive', text)
}
