import { useEffect, useEffectEvent, useState } from 'react'
import type { FilePlace } from '../features/files-rpc.ts'
import type { Json } from '../messages.ts'
import type { Disposer } from '../registry.ts'
import type { SelectionLock } from '../selection-edits.ts'
import { useFeed, useWindow } from './hooks.ts'

/** An editor's side of lock, stage and commit. The kernel's side is the `SelectionKind` with the id `kind`. */
export interface SelectionSource<Selection = Json, Replacement = Json> {
  kind: string
  /** What is selected now. It throws, in the user's words, if that cannot be lent. */
  select(): Selection
  /** Shows the lock and enforces it. */
  hold(selection: Selection): Disposer
  /** Resolves once the replacement can be applied without disturbing the user. */
  prepare?(replacement: Replacement): Promise<void>
  /** Whether the document still has the selection as it was lent. */
  isIntact(selection: Selection): boolean
  /** As one undo step. */
  apply(selection: Selection, replacement: Replacement): void
  focus(): void
}

interface Lending {
  sessionId?: string
  lock?: SelectionLock
  /** The lock is committed, but this editor cannot apply it. */
  stale: boolean
  error?: string
  begin(this: void, wish: string): Promise<void>
}

/** How long other windows leave a result to the one where the wish was made. */
const COURTESY_MS = 1500
const begunHere = new Set<string>()

export function useLending<Selection, Replacement>(
  place: FilePlace,
  selectionSource: SelectionSource<Selection, Replacement>,
): Lending {
  const { kernel, workbench } = useWindow()
  const { value: { sessionId, lock } = {}, error } = useFeed('selection.lock', place)
  const [staleId, setStaleId] = useState<string>()
  const ours = lock?.kind === selectionSource.kind
  const heldId = ours && lock.state !== 'released' && lock.id !== staleId ? lock.id : undefined
  const committedId = lock?.state === 'committed' ? heldId : undefined

  const hold = useEffectEvent(() => selectionSource.hold(lock!.selection as Selection))
  useEffect(() => (heldId ? hold() : undefined), [heldId, selectionSource])

  const commit = useEffectEvent(async (signal: AbortSignal) => {
    if (lock?.state !== 'committed') return
    const [selection, replacement] = [lock.selection as Selection, lock.replacement as Replacement]
    try {
      await selectionSource.prepare?.(replacement)
      if (signal.aborted) return
      if (!selectionSource.isIntact(selection)) return setStaleId(lock.id)
      if (await kernel.call('selection.take', { ...place, id: lock.id })) selectionSource.apply(selection, replacement)
    } catch (failure) {
      setStaleId(lock.id)
      workbench.report(failure)
    }
  })
  useEffect(() => {
    if (!committedId) return
    const gone = new AbortController()
    const timer = setTimeout(() => void commit(gone.signal), begunHere.has(committedId) ? 0 : COURTESY_MS)
    return () => {
      clearTimeout(timer)
      gone.abort()
    }
  }, [committedId, selectionSource])

  async function begin(wish: string): Promise<void> {
    const id = crypto.randomUUID()
    begunHere.add(id)
    // A port, unlike a socket, would carry fields that are undefined.
    const selection = JSON.parse(JSON.stringify(selectionSource.select())) as Json
    await kernel.call('selection.begin', { ...place, id, kind: selectionSource.kind, selection, wish })
  }

  return { sessionId, lock, stale: lock?.state === 'committed' && !committedId, error: error?.message, begin }
}
