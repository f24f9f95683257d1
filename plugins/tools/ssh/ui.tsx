import { Server } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Context } from '#sdk'
import { addOverlay, LinkStatusItem, Notice } from '#sdk/ui'
import { t } from './messages.ts'
import { OpenDialog } from './open-dialog.tsx'

export const name = 'ssh'
export const inject = ['slots', 'actions']

const OFF = ['off.sandbox', 'off.policy', 'off.settings', 'off.plugins'] as const
const ON = ['on.approvals', 'on.policy', 'on.originals', 'on.undo', 'on.secrets'] as const

export function apply(ctx: Context): void {
  const show = addOverlay(ctx.slots, name)
  const ask = (): void => show((close) => <OpenDialog onClose={close} />)

  ctx.actions.register({ id: 'ssh.open', label: () => t('openMore'), menu: 'file', run: ask })
  ctx.slots.add('folderSource', { id: 'ssh', icon: Server, label: () => t('openMore'), run: ask })
  ctx.slots.add('chatRow', { id: 'ssh', type: 'ssh/outcome-unknown', view: OutcomeUnknown })
  ctx.slots.add('statusBar', { id: 'ssh', side: 'left', order: -110, view: Status })
}

function Status(): ReactNode {
  return <LinkStatusItem scheme="ssh" lead={t('lead')} off={OFF.map((key) => t(key))} on={ON.map((key) => t(key))} />
}

function OutcomeUnknown(): ReactNode {
  return (
    <Notice tone="warning" title={t('unknown')}>
      {t('unknown.hint')}
    </Notice>
  )
}
