import { Plug, Search, Unplug } from 'lucide-react'
import type { ReactNode } from 'react'
import { createStore, useStore } from 'zustand'
import type { Context, SessionEvent } from '#sdk'
import {
  type CallView,
  Disclosure,
  Notice,
  Output,
  StatusItem,
  translate,
  useFeed,
  useWindow,
  useWorkbench,
} from '#sdk/ui'
import { AddDialog } from './add-dialog.tsx'
import css from './mcp.module.css'
import { t } from './messages.ts'
import { SettingsPage } from './settings-page.tsx'

export const name = 'mcp'
export const inject = ['slots', 'actions', 'workbench']

export function apply({ slots, actions, workbench }: Context): void {
  const bringing = createStore<{ from?: { file: string; cwd?: string } }>(() => ({}))
  function Bringing(): ReactNode {
    const { from } = useStore(bringing)
    return from && <AddDialog from={from} onClose={() => bringing.setState({ from: undefined })} />
  }
  slots.add('overlay', { id: name, view: Bringing })
  actions.register({
    id: 'mcp.bring',
    run: ({ file }) => bringing.setState({ from: { file, cwd: workbench.state.getState().cwd } }),
  })
  slots.add('settingsPage', { id: name, order: 55, icon: Plug, label: () => t('title'), view: SettingsPage })
  slots.add('statusBar', { id: name, side: 'left', order: 90, view: Trouble })
  slots.add('toolView', { id: 'mcp tools', prefix: 'mcp__', icon: Plug, verb: () => 'MCP', object: describeCall })
  slots.add('toolView', { id: 'mcp_search', icon: Search, verb: () => t('search'), object: firstText })
  slots.add('chatRow', { id: 'mcp-unavailable', type: 'mcp/unavailable', view: Unavailable })
  slots.add('chatRow', { id: 'mcp-app-call', type: 'mcp/app-call', view: AppCall })
}

function firstText({ args }: CallView): string {
  return Object.values(args).find((value) => typeof value === 'string') ?? ''
}

function describeCall(call: CallView): string {
  const [, slug, ...rest] = call.name.split('__')
  const { server = slug, tool = rest.join('__') } = call.result?.meta ?? {}
  return [server, tool, firstText(call)].filter((part) => typeof part === 'string' && part).join(' · ')
}

/** Always drawn, so the servers start with the window and not with its first message. */
function Trouble(): ReactNode {
  const { actions } = useWindow()
  const { value: servers = [] } = useFeed('mcp.servers', { cwd: useWorkbench(({ cwd }) => cwd) })
  const troubled = servers.filter(({ state }) => state === 'failed' || state === 'needs-sign-in')
  if (troubled.length === 0) return null
  return (
    <StatusItem onClick={() => actions.run('settings.open', { page: name })}>
      <Unplug />
      {t('troubled', { names: troubled[0]!.name + (troubled.length > 1 ? ` +${troubled.length - 1}` : '') })}
    </StatusItem>
  )
}

function Unavailable({ event }: { event: SessionEvent }): ReactNode {
  const { actions } = useWindow()
  const { server, reason } = (event as SessionEvent<'mcp/unavailable'>).data
  const button = { label: t('settings'), onClick: () => actions.run('settings.open', { page: name }) }
  return (
    <Notice tone="warning" title={t('unavailable', { server })} button={button}>
      <div className={css.exact}>{translate(reason).split('\n')[0]}</div>
    </Notice>
  )
}

function AppCall({ event }: { event: SessionEvent }): ReactNode {
  const { server, tool, output, isError } = (event as SessionEvent<'mcp/app-call'>).data
  return (
    <Disclosure summary={t(isError ? 'appCallFailed' : 'appCall', { server, tool })}>
      <Output text={output} follow={false} />
    </Disclosure>
  )
}
