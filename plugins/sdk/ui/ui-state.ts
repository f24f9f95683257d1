import { codeOf } from '../errors.ts'
import type { Json } from '../messages.ts'
import type { Disposer } from '../registry.ts'
import { untilAnswered } from '../shared/rpc-client.ts'
import type { KernelClient } from '../window/window.ts'

/** What the window remembers across restarts. All windows share it. */
export interface UiState {
  get<Value>(key: string): Promise<Value | undefined>
  /** Writes at once. While a write is on its way, only the newest value for its key waits. `null` removes one. */
  set(key: string, value: object | string | null): void
  /** Resolves once the kernel has the key's newest value. */
  saved(key: string): Promise<void>
  /**
   * Gives the stored value `first`, and then, with no gap, what another window writes while this one is not writing.
   * Setting what was heard writes nothing.
   */
  follow<Value>(key: string, onChange: (value: Value | undefined, first: boolean) => void): Disposer
}

/** In the browser's own storage: what could not be written, as the page may go before the kernel has it. */
const UNSENT = 'bridle.unsent:'
/** That storage holds about five million. */
const MAX_KEPT_CHARS = 4_000_000

export function createUiState(kernel: KernelClient, onError: (error: unknown) => void): UiState {
  const page = typeof document === 'undefined' ? undefined : document.defaultView
  const window = Math.random().toString(36).slice(2)
  const unsaved = new Map<string, Json>()
  const heard = new Map<string, string>()
  const saving = new Map<string, Promise<void>>()

  function keepHere(key: string): void {
    try {
      localStorage.setItem(UNSENT + key, JSON.stringify(unsaved.get(key) ?? null))
    } catch (error) {
      onError(error)
    }
  }

  /** What is still on its way may be behind a large file, and the kernel does not wait for it when the app quits. */
  function keepUnsaved(): void {
    const sizes = [...unsaved].map(([key, value]) => ({ key, size: JSON.stringify(value).length }))
    let room = MAX_KEPT_CHARS
    for (const { key, size } of sizes.toSorted((a, b) => a.size - b.size)) if ((room -= size) >= 0) keepHere(key)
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
    saving.delete(key)
    if (unsaved.size === 0) page?.removeEventListener('pagehide', keepUnsaved)
    // What a closed window left is older too.
    page?.localStorage.removeItem(UNSENT + key)
  }

  return {
    async get<Value>(key: string) {
      const value = unsaved.has(key) ? unsaved.get(key) : await untilAnswered(() => kernel.call('uiState.get', { key }))
      return (value ?? undefined) as Value | undefined
    },
    set(key, value) {
      const json = JSON.stringify(value)
      if (heard.get(key) === json) return
      heard.delete(key)
      unsaved.set(key, JSON.parse(json) as Json)
      if (kernel.connection.getState().state !== 'connected') keepHere(key)
      page?.addEventListener('pagehide', keepUnsaved)
      if (!saving.has(key)) saving.set(key, save(key))
    },
    saved: async (key) => saving.get(key),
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
