import { codeOf } from '../errors.ts'
import type { Json } from '../messages.ts'
import type { KernelClient } from './window.ts'

/** What the window remembers across restarts. */
export interface UiState {
  get<Value>(key: string): Promise<Value | undefined>
  /** Writes at once. While a write is on its way, only the newest value for its key waits. `null` removes one. */
  set(key: string, value: object | string | null): void
}

export function createUiState(kernel: KernelClient, onError: (error: unknown) => void): UiState {
  const unsaved = new Map<string, Json>()

  async function save(key: string): Promise<void> {
    const value = unsaved.get(key) ?? null
    try {
      await kernel.call('uiState.set', { key, value })
    } catch (error) {
      if (codeOf(error) === 'DISCONNECTED') return save(key)
      onError(error)
    }
    if (unsaved.get(key) === value) unsaved.delete(key)
    else await save(key)
  }

  return {
    async get<Value>(key: string) {
      const value = unsaved.has(key) ? unsaved.get(key) : await kernel.call('uiState.get', { key })
      return (value ?? undefined) as Value | undefined
    },
    set(key, value) {
      const saving = unsaved.has(key)
      unsaved.set(key, JSON.parse(JSON.stringify(value)) as Json)
      if (!saving) void save(key)
    },
  }
}
