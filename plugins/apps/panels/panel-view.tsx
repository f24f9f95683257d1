import { type ReactNode, useState } from 'react'
import { type StoreApi, useStore } from 'zustand'
import { type Json, textOf } from '#sdk'
import {
  CallOutput,
  type CallView,
  type Frames,
  Notice,
  useCall,
  useFeed,
  useLast,
  useWindow,
  useWorkbench,
} from '#sdk/ui'
import type { ListedPanel } from './index.ts'
import { PanelErrors } from './panel-errors.tsx'
import css from './panels.module.css'

const ERRORS = { count: 5, chars: 500 }

/** By frame. They outlast the view, as the frame does. */
export type ErrorStore = StoreApi<Partial<Record<string, string[]>>>

interface Props {
  frames: Frames
  panel: ListedPanel
  errors: ErrorStore
  /** For a tool view. */
  call?: CallView
}

function dataOf({ args, state, output, result }: CallView): Json {
  return { args, state, output, result: result && { text: textOf(result.content), isError: result.isError } }
}

/** A panel has its state and its page for each folder, and a tool view for each call. */
export function PanelView(props: Props): ReactNode {
  const cwd = useWorkbench((state) => state.cwd) ?? ''
  return <PanelInFolder key={cwd} {...props} cwd={cwd} />
}

function PanelInFolder({
  frames,
  panel: { id, slot, title, html },
  errors,
  call,
  cwd,
}: Props & { cwd: string }): ReactNode {
  const { kernel } = useWindow()
  const front = useWorkbench((state) => state.sessionId)
  const place = { id, cwd, sessionId: call?.sessionId ?? front }
  const frameId = call ? `panel:${id}/${call.callId}` : `${cwd}:panel:${id}`
  const key = `saved:${frameId}`
  const saved = useCall('uiState.get', { key })
  // A home may hold a state that belongs to no folder. Each folder starts from it.
  const common = useCall('uiState.get', { key: `saved:panel:${id}` })
  const { value, error } = useFeed('panels.data', call || !cwd ? undefined : place)
  const draws = useFeed('panels.draws', call && { ...place, callId: call.callId })
  const [state, setState] = useState<Json>()
  // The page stays while the data of another conversation is on its way.
  const data = useLast(value)
  const failures = useStore(errors, (all) => all[frameId]) ?? []

  function onError(whole: string): void {
    const message = whole.slice(0, ERRORS.chars)
    const known = errors.getState()[frameId] ?? []
    if (known.length < ERRORS.count && !known.includes(message)) errors.setState({ [frameId]: [...known, message] })
    kernel.call('panels.fail', { ...place, message }).catch(() => {})
  }

  if (call && draws.value === false) return <CallOutput call={call} />
  if (saved.value === undefined || common.value === undefined || (call && !draws.value)) return null
  return (
    <div className={css.panel} data-slot={slot}>
      {error && slot !== 'statusBar' && <Notice tone="error">{error.message}</Notice>}
      <PanelErrors
        title={title}
        errors={failures}
        small={slot === 'statusBar'}
        onDismiss={() => errors.setState({ [frameId]: [] })}
      />
      <div className={css.page}>
        <frames.Frame
          {...{ title, html, onError }}
          id={frameId}
          data={call ? dataOf(call) : (data ?? undefined)}
          state={state ?? saved.value ?? common.value ?? undefined}
          fill={slot !== 'toolView'}
          flush={slot === 'statusBar'}
          onState={(next) => (setState(next), kernel.call('uiState.set', { key, value: next }))}
          onCall={(name, args) => kernel.call('panels.call', { ...place, name, args })}
        />
      </div>
    </div>
  )
}
