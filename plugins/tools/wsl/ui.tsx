import { SquareTerminal } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Context } from '#sdk'
import { addOverlay, LinkStatusItem } from '#sdk/ui'
import { t } from './messages.ts'
import { OpenDialog } from './open-dialog.tsx'

export const name = 'wsl'
export const inject = ['slots', 'actions', 'kernel']

const OFF = ['off.unconfined', 'off.hosts', 'off.settings', 'off.plugins'] as const
const ON = ['on.sandbox', 'on.approvals', 'on.undo', 'on.secrets'] as const

export function apply(ctx: Context): void {
  const show = addOverlay(ctx.slots, name)
  const ask = (): void => show((close) => <OpenDialog onClose={close} />)

  function offer(isPresent: boolean): void {
    if (!isPresent) return
    ctx.actions.register({ id: 'wsl.open', label: () => t('openMore'), menu: 'file', run: ask })
    ctx.slots.add('folderSource', { id: 'wsl', icon: SquareTerminal, label: () => t('openMore'), run: ask })
  }

  ctx.kernel
    .call('wsl.present', {})
    .then(offer)
    .catch((error: unknown) => ctx.logger.warn(error))
  ctx.slots.add('statusBar', { id: 'wsl', side: 'left', order: -110, view: Status })
}

function Status(): ReactNode {
  return <LinkStatusItem scheme="wsl" lead={t('lead')} off={OFF.map((key) => t(key))} on={ON.map((key) => t(key))} />
}
