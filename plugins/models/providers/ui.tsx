import { Cpu } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Context, SessionEvent } from '#sdk'
import { Muted, Notice, PickerButton, Stack, useFeed, useWindow } from '#sdk/ui'
import { AddProvider } from './add-provider.tsx'
import { t } from './messages.ts'
import { ModelMenu } from './model-menu.tsx'
import { ModelPicker } from './model-picker.tsx'
import { ModelsPage } from './models-page.tsx'

export const name = 'providers'
export const inject = ['slots']

export function apply(ctx: Context): void {
  ctx.slots.add('settingsPage', {
    id: 'models',
    order: 20,
    icon: Cpu,
    label: () => t('models'),
    keywords: () => t('keywords'),
    view: ModelsPage,
  })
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
  const { kernel, workbench } = useWindow()
  const providers = useFeed('models.providers', {}).value?.filter(({ isSaved }) => isSaved) ?? []
  const choose = (model: string): Promise<void> => kernel.call('settings.set', { path: ['model'], value: model })
  return (
    <Stack gap={4}>
      {providers.length > 0 && (
        <ModelMenu
          trigger={
            <PickerButton variant="secondary" size="md">
              {t('chooseSaved')}
            </PickerButton>
          }
          providers={providers}
          onChoose={(model) => void choose(model).catch(workbench.report)}
        />
      )}
      <AddProvider submitLabel={t('useModel')} onSaved={choose} />
    </Stack>
  )
}
