import { codeOf } from '../errors.ts'
import type { Json } from '../messages.ts'
import type { Disposer } from '../registry.ts'
import type { KernelClient } from '../window/window.ts'

/** What the window remembers across restarts. All windows share it. */
export interface UiState {
  get<Value>(key: string): Promise<Value | undefined>
  /** Writes at once. While a write is on its way, only the newest value for its key waits. `null` removes one. */
  set(key: string, value: object | string | null): void
  /**
   * Gives the stored value `first`, and then, with no gap, what another window writes while this one is not writing.
   * Setting what was heard writes nothing.
   */
  follow<Value>(key: string, onChange: (value: Value | undefined, first: boolean) => void): Disposer
}

/** In the browser's own storage: what could not be written, as the page may be reloaded before the kernel is back. */
const UNSENT = 'bridle.unsent:'

export function createUiState(kernel: KernelClient, onError: (error: unknown) => void): UiState {
  const window = Math.random().toString(36).slice(2)
  const unsaved = new Map<string, Json>()
  const heard = new Map<string, string>()
  const keptHere = new Set<string>()

  function keepHere(key: string): void {
    try {
      localStorage.setItem(UNSENT + key, JSON.stringify(unsaved.get(key) ?? null))
      keptHere.add(key)
    } catch (error) {
      onError(error)
    }
  }

  async function save(key: string): Promise<void> {
    const value = unsaved.get(key) ?? null
    try {
      await kernel.call('uiState.set', { key, value, window })
    } catch (error) {
      if (codeOf(error) === 'DISCONNECTED') return (keepHere(key), save(key))
      onError(error)
    }
    if (unsaved.get(key) !== value) return save(key)
    unsaved.delete(key)
    if (keptHere.delete(key)) localStorage.removeItem(UNSENT + key)
  }

  return {
    async get<Value>(key: string) {
      const value = unsaved.has(key) ? unsaved.get(key) : await kernel.call('uiState.get', { key })
      return (value ?? undefined) as Value | undefined
    },
    set(key, value) {
      const json = JSON.stringify(value)
      if (heard.get(key) === json) return
      heard.delete(key)
      const saving = unsaved.has(key)
      unsaved.set(key, JSON.parse(json) as Json)
      if (kernel.connection.getState().state !== 'connected') keepHere(key)
      if (!saving) void save(key)
    },
    follow<Value>(key: string, onChange: (value: Value | undefined, first: boolean) => void) {
      let started = false
      function hear(stored: Json): void {
        const first = !started
        const json = JSON.stringify(stored)
        started = true
        if (!first && (unsaved.has(key) || heard.get(key) === json)) return
        if (!unsaved.has(key)) heard.set(key, json)
        onChange(((unsaved.has(key) ? unsaved.get(key) : stored) ?? undefined) as Value | undefined, first)
      }
      const unwatch = kernel.watch('uiState.changes', { key, window }, hear, onError)
      return () => (heard.delete(key), unwatch())
    },
  }
}

/** Writes what an earlier page at this address could not. */
export async function sendUnsentState(kernel: KernelClient): Promise<void> {
  for (const name of Object.keys(localStorage).filter((each) => each.startsWith(UNSENT))) {
    await kernel.call('uiState.set', {
      key: name.slice(UNSENT.length),
      value: JSON.parse(localStorage.getItem(name) ?? 'null'),
    })
    localStorage.removeItem(name)
  }
}
