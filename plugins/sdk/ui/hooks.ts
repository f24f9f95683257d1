import { createContext, use, useEffect, useEffectEvent, useState, useSyncExternalStore } from 'react'
import { useStore } from 'zustand'
import { type BridleError, messageOf } from '../errors.ts'
import type { InputOf, OutputOf, RpcFeeds, RpcMethods } from '../rpc.ts'
import type { ProjectionKey, ProjectionStates } from '../session.ts'
import type { SlotEntry, SlotName, SlotRegistry } from '../window/slots.ts'
import type { Actions, KernelClient, Workbench, WorkbenchState } from '../window/window.ts'

export interface WindowServices {
  kernel: KernelClient
  slots: SlotRegistry
  workbench: Workbench
  actions: Actions
}

export const WindowContext = createContext<WindowServices | undefined>(undefined)

export function useWindow(): WindowServices {
  const services = use(WindowContext)
  if (!services) throw new Error('useWindow was called outside the workbench. Draw the component through a slot.')
  return services
}

/** The answer to a request that changes nothing, asked again when its input changes. */
export function useCall<Name extends keyof RpcMethods>(
  name: Name,
  input: InputOf<RpcMethods[Name]>,
): FeedState<OutputOf<RpcMethods[Name]>> {
  const { kernel } = useWindow()
  const json = JSON.stringify(input)
  const [latest, setLatest] = useState<{ name: Name; json: string; state: FeedState<OutputOf<RpcMethods[Name]>> }>()

  useEffect(() => {
    let wanted = true
    kernel.call(name, JSON.parse(json) as InputOf<RpcMethods[Name]>).then(
      (value) => wanted && setLatest({ name, json, state: { value } }),
      (error: BridleError) => wanted && setLatest({ name, json, state: { error } }),
    )
    return () => void (wanted = false)
  }, [kernel, name, json])

  return latest?.name === name && latest.json === json ? latest.state : {}
}

/** Both are absent while the first value is on its way. */
export interface FeedState<Value> {
  value?: Value
  error?: BridleError
}

/** The latest value of a feed. Inputs are compared by content; without one, nothing is watched. */
export function useFeed<Name extends keyof RpcFeeds>(
  name: Name,
  input: InputOf<RpcFeeds[Name]> | undefined,
): FeedState<OutputOf<RpcFeeds[Name]>> {
  const { kernel } = useWindow()
  const json = input === undefined ? undefined : JSON.stringify(input)
  const [latest, setLatest] = useState<{ name: Name; json: string; state: FeedState<OutputOf<RpcFeeds[Name]>> }>()

  useEffect(() => {
    if (json === undefined) return
    return kernel.watch(
      name,
      JSON.parse(json) as InputOf<RpcFeeds[Name]>,
      (value) => setLatest({ name, json, state: { value } }),
      (error) => setLatest({ name, json, state: { error } }),
    )
  }, [kernel, name, json])

  return latest?.name === name && latest.json === json ? latest.state : {}
}

export function useProjection<Key extends ProjectionKey>(
  sessionId: string | undefined,
  key: Key,
): ProjectionStates[Key] | undefined {
  const { value } = useFeed('sessions.projection', sessionId === undefined ? undefined : { sessionId, key })
  return value as ProjectionStates[Key] | undefined
}

export function useSlot<Name extends SlotName>(name: Name): readonly SlotEntry<Name>[] {
  const { slots } = useWindow()
  return useSyncExternalStore(slots.subscribe, () => slots.entries(name))
}

export function useWorkbench<Value>(select: (state: WorkbenchState) => Value): Value {
  return useStore(useWindow().workbench.state, select)
}

type Request = <Name extends keyof RpcMethods>(name: Name, input: InputOf<RpcMethods[Name]>) => void

/** For a request whose answer nobody waits for. Its failure is reported. */
export function useRequest(): Request {
  const { kernel, workbench } = useWindow()
  return (name, input) => void kernel.call(name, input).catch(workbench.report)
}

export interface AsyncAction<Args extends unknown[]> {
  /** Never rejects. Resolves to whether it worked. */
  run(this: void, ...args: Args): Promise<boolean>
  pending: boolean
  /** The message of the last failure, until the next run or `reset`. */
  error?: string
  reset(this: void): void
}

/** Something that the user starts, that takes time and can fail. */
export function useAsyncAction<Args extends unknown[]>(action: (...args: Args) => unknown): AsyncAction<Args> {
  const [running, setRunning] = useState(0)
  const [error, setError] = useState<string>()

  async function run(...args: Args): Promise<boolean> {
    setRunning((count) => count + 1)
    setError(undefined)
    try {
      await action(...args)
      return true
    } catch (failure) {
      setError(messageOf(failure))
      return false
    } finally {
      setRunning((count) => count - 1)
    }
  }

  return { run, pending: running > 0, error, reset: () => setError(undefined) }
}

/** The value or, while the next one is on its way, the one before. */
export function useLast<Value>(value: Value | undefined): Value | undefined {
  const [last, setLast] = useState(value)
  if (value !== undefined && value !== last) setLast(value)
  return value === undefined ? last : value
}

/** Names a tab after what it shows, once that is known. */
export function useTabTitle(tabId: string, title: string | undefined): void {
  const { workbench } = useWindow()
  useEffect(() => void (title && workbench.update(tabId, { title })), [workbench, tabId, title])
}

/** What `read` gives, read again at each event of Monaco's or the dock's kind. */
export function useEventValue<Value>(on: (listener: () => void) => { dispose(): void }, read: () => Value): Value {
  return useSyncExternalStore((changed) => {
    const listener = on(changed)
    return () => listener.dispose()
  }, read)
}

/** False at first, so that a click or a key that was meant for something else answers no question that has just appeared. */
export function useArmed(afterMs: number): boolean {
  const [armed, setArmed] = useState(false)
  useEffect(() => {
    const timer = setTimeout(() => setArmed(true), afterMs)
    return () => clearTimeout(timer)
  }, [afterMs])
  return armed
}

/** Hears every key that is pressed in the window: with `capture` before any control does, and otherwise after. */
export function useKeyDown(onKeyDown: (event: KeyboardEvent) => void, { capture = false, enabled = true } = {}): void {
  const hear = useEffectEvent(onKeyDown)
  useEffect(() => {
    if (!enabled) return
    const listener = (event: KeyboardEvent): void => hear(event)
    addEventListener('keydown', listener, { capture })
    return () => removeEventListener('keydown', listener, { capture })
  }, [capture, enabled])
}
