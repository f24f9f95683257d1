import { type ReactNode, useState } from 'react'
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

interface Props {
  frames: Frames
  panel: ListedPanel
  /** For a tool view. */
  call?: CallView
}

function dataOf({ args, state, output, result }: CallView): Json {
  return { args, state, output, result: result && { text: textOf(result.content), isError: result.isError } }
}

export function PanelView({ frames, panel: { id, slot, title, html }, call }: Props): ReactNode {
  const { kernel } = useWindow()
  const cwd = useWorkbench((state) => state.cwd) ?? ''
  const front = useWorkbench((state) => state.sessionId)
  const place = { id, cwd, sessionId: call?.sessionId ?? front }
  const frameId = `panel:${id}${call ? `/${call.callId}` : ''}`
  const key = `saved:${frameId}`
  const saved = useCall('uiState.get', { key })
  const { value, error } = useFeed('panels.data', call || !cwd ? undefined : place)
  const draws = useFeed('panels.draws', call && { ...place, callId: call.callId })
  const [state, setState] = useState<Json>()
  // The page stays while the data of another conversation is on its way.
  const data = useLast(value)

  if (call && draws.value === false) return <CallOutput call={call} />
  if (saved.value === undefined || (call && !draws.value)) return null
  return (
    <>
      {error && slot !== 'statusBar' && <Notice tone="error">{error.message}</Notice>}
      <frames.Frame
        {...{ title, html }}
        id={frameId}
        data={call ? dataOf(call) : (data ?? undefined)}
        state={state ?? saved.value ?? undefined}
        fill={slot !== 'toolView'}
        flush={slot === 'statusBar'}
        onState={(next) => (setState(next), kernel.call('uiState.set', { key, value: next }))}
        onCall={(name, args) => kernel.call('panels.call', { ...place, name, args })}
        onError={(message) => kernel.call('panels.fail', { id, message }).catch(() => {})}
      />
    </>
  )
}
