import { ShieldAlert, ShieldCheck, ShieldHalf, ShieldOff } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { create } from 'zustand'
import { type Context, type PermissionMode, type SandboxStatus } from '#sdk'
import { type ComposerProps, Dialog, Notice, StatusItem, useFeed, useWorkbench } from '#sdk/ui'
import { GuardDetails } from './guard-details.tsx'
import { t } from './messages.ts'
import css from './status.module.css'

export const name = 'sandbox'
export const inject = ['slots']

const ICONS = { on: ShieldCheck, guarded: ShieldHalf, off: ShieldOff, unavailable: ShieldAlert }

/** A conversation has no session before its first message, so only its composer knows the mode that was picked. */
const useDraft = create<{ mode?: PermissionMode }>(() => ({}))

export function apply(ctx: Context): void {
  ctx.slots.add('statusBar', { id: 'sandbox', side: 'left', order: 10, view: Status })
  ctx.slots.add('composerAction', { id: 'sandbox', view: DraftWatcher })
}

function DraftWatcher({ sessionId, options: { mode } }: ComposerProps): ReactNode {
  useEffect(() => {
    if (sessionId) return
    useDraft.setState({ mode })
    return () => useDraft.setState({ mode: undefined })
  }, [sessionId, mode])
  return null
}

function Status(): ReactNode {
  const cwd = useWorkbench((state) => state.cwd)
  const sessionId = useWorkbench((state) => state.sessionId)
  const options = useFeed('sessions.options', cwd ? { sessionId, cwd } : undefined).value
  const drafted = useDraft((draft) => (sessionId ? undefined : draft.mode))
  return cwd && options ? <Indicator cwd={cwd} mode={drafted ?? options.mode} /> : null
}

function Indicator({ cwd, mode }: { cwd: string; mode: PermissionMode }): ReactNode {
  const [open, setOpen] = useState(false)
  const status = useFeed('sandbox.statusAt', { cwd }).value
  if (status === undefined) return null
  const state = status ? stateOf(status, mode) : 'unavailable'
  const Icon = ICONS[state]
  const tone = state === 'on' ? undefined : css.exposed
  const topic = state === 'on' && mode === 'read-only' ? 'readOnly' : state
  const about = t(`${topic}.about`, { backend: status?.available ? status.backend : '' })
  return (
    <>
      <StatusItem onClick={() => setOpen(true)}>
        <Icon className={tone} />
        <span className={tone}>{t(state)}</span>
      </StatusItem>
      {open && (
        <Dialog title={t(state)} description={about} onClose={() => setOpen(false)}>
          {state === 'guarded' && <GuardDetails />}
          {status && !status.available && !status.holdsWrites && (
            <Notice tone="warning" title={t(status.fault)}>
              {t(`${status.fault}.remedy`, { detail: status.detail })}
            </Notice>
          )}
        </Dialog>
      )}
    </>
  )
}

function stateOf(status: SandboxStatus, mode: PermissionMode): keyof typeof ICONS {
  if (!status.available && !status.holdsWrites) return 'unavailable'
  if (mode === 'full') return 'off'
  return status.available ? 'on' : 'guarded'
}
