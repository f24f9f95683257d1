import { Cpu } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Context, SessionEvent } from '#sdk'
import { Muted, Notice, useWindow } from '#sdk/ui'
import { AddProvider } from './add-provider.tsx'
import { t } from './messages.ts'
import { ModelPicker } from './model-picker.tsx'
import { ModelsPage } from './models-page.tsx'

export const name = 'providers'
export const inject = ['slots']

export function apply(ctx: Context): void {
  ctx.slots.add('settingsPage', { id: 'models', order: 20, icon: Cpu, label: () => t('models'), view: ModelsPage })
  ctx.slots.add('composerAction', { id: 'model', order: 20, view: ModelPicker })
  ctx.slots.add('firstRun', { id: 'model', role: 'setup', view: FirstModel })
  ctx.slots.add('chatRow', { id: 'queued', type: 'request/queued', view: Queued })
  ctx.slots.add('chatRow', { id: 'small-window', type: 'model/small-window', view: SmallWindow })
}

function SmallWindow({ event }: { event: SessionEvent }): ReactNode {
  const { model, contextWindow, server } = (event as SessionEvent<'model/small-window'>).data
  return (
    <Notice tone="warning" title={t('smallWindow', { model, tokens: contextWindow })}>
      {t(`raise.${server}`)}
    </Notice>
  )
}

function Queued({ latest }: { latest: boolean }): ReactNode {
  return latest && <Muted>{t('queued')}</Muted>
}

function FirstModel(): ReactNode {
  const { kernel } = useWindow()
  return (
    <AddProvider
      submitLabel={t('useModel')}
      onSaved={(model) => kernel.call('settings.set', { path: ['model'], value: model })}
    />
  )
}
