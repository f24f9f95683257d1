import type { ReactNode } from 'react'
import { createStore } from 'zustand'
import type { Context } from '#sdk'
import type { TerminalInfo } from './index.ts'
import { t } from './messages.ts'
import { Panel, type PanelState } from './panel.tsx'

export const name = 'terminal'
export const inject = ['slots', 'actions', 'kernel', 'workbench']

export function apply(ctx: Context): void {
  const { actions, kernel, workbench } = ctx
  const state = createStore<PanelState>(() => ({}))

  function show({ id }: TerminalInfo): void {
    state.setState({ activeId: id, wantsFocus: true })
    workbench.show('bottomPanel', name)
  }

  async function create(): Promise<void> {
    const { cwd } = workbench.state.getState()
    if (cwd) show(await kernel.call('terminal.create', { cwd }))
  }

  /** Goes to the terminal, starting one if need be. From inside it, hides it. */
  async function toggle(): Promise<void> {
    const { cwd } = workbench.state.getState()
    const { screen, activeId } = state.getState()
    if (!cwd) return
    if (screen && screen.terminal.textarea === document.activeElement) return workbench.show('bottomPanel', undefined)
    const terminals = await new Promise<TerminalInfo[]>((resolve, reject) => {
      const stop = kernel.watch('terminal.list', { cwd }, (list) => (stop(), resolve(list)), reject)
    })
    const existing = terminals.find(({ id }) => id === activeId) ?? terminals.at(-1)
    return existing ? show(existing) : create()
  }

  function toChat(): void {
    const selection = state.getState().screen?.terminal.getSelection().trimEnd()
    if (!selection) return workbench.notify(t('selectFirst'))
    const fence = '`'.repeat(Math.max(2, ...Array.from(selection.matchAll(/`+/g), ([run]) => run.length)) + 1)
    actions.run('chat.insert', { text: `${fence}\n${selection}\n${fence}\n` })
  }

  ctx.slots.add('bottomPanel', { id: name, label: () => t('terminal'), view: (): ReactNode => <Panel state={state} /> })
  actions.register({
    id: 'terminal.toggle',
    label: () => t('toggle'),
    shortcut: 'Ctrl+`',
    menu: 'terminal',
    run: toggle,
  })
  actions.register({
    id: 'terminal.create',
    label: () => t('create'),
    shortcut: 'Ctrl+Shift+`',
    menu: 'terminal',
    run: create,
  })
  actions.register({ id: 'terminal.toChat', label: () => t('toChat'), menu: 'terminal', run: toChat })
}
