import { Eye, EyeOff } from 'lucide-react'
import type { ReactNode } from 'react'
import { createStore, useStore } from 'zustand'
import type { Context, Disposer } from '#sdk'
import { splitPath, Tooltip } from '#sdk/ui'
import css from './editor.module.css'
import { type Editors, pathOf } from './editors.ts'
import type { Focus } from './index.ts'
import { t } from './messages.ts'

const OFF_KEY = 'editor:context-off'

/** Tells the kernel of the open file and its selection, and shows in the composer that it does. */
export async function shareFocus(ctx: Context, editors: Editors): Promise<void> {
  const { kernel, workbench, slots } = ctx
  const off = Boolean(await editors.memory.get(OFF_KEY))
  const sharing = createStore(() => !off)
  let told: { json?: string; stop?: Disposer } = {}

  function tell(): void {
    const { cwd, tabs } = workbench.state.getState()
    const { front: path, selection } = editors.state.getState()
    const unsaved = tabs.some((tab) => tab.dirty && pathOf(tab) === path)
    const focus: Focus | undefined = cwd && path && sharing.getState() ? { cwd, path, unsaved, selection } : undefined
    const json = JSON.stringify(focus)
    if (json === told.json) return
    told.stop?.()
    told = { json, stop: focus && kernel.watch('editor.focus', focus, () => {}) }
  }

  function Chip(): ReactNode {
    const { front, selection } = useStore(editors.state)
    const on = useStore(sharing)
    if (!front) return null
    const lines = selection && [...new Set([selection.from, selection.to])].join('–')

    function toggle(): void {
      sharing.setState(!on)
      editors.memory.set(OFF_KEY, on ? 'off' : null)
    }

    return (
      <Tooltip text={t(on ? 'shared' : 'notShared')}>
        <button type="button" className={css.chip} aria-pressed={on} onClick={toggle}>
          {on ? <Eye /> : <EyeOff />}
          <span>{[splitPath(front).name, lines].filter(Boolean).join(':')}</span>
        </button>
      </Tooltip>
    )
  }

  for (const store of [workbench.state, editors.state, sharing]) ctx.effect(() => store.subscribe(tell))
  ctx.effect(() => () => told.stop?.())
  slots.add('composerChip', { id: 'editor', view: Chip })
}
