import { Brain, Plug } from 'lucide-react'
import type { ReactNode } from 'react'
import { messageOf, REASONING_EFFORTS } from '#sdk'
import { Button, type ComposerProps, Menu, PickerButton, useFeed, useWindow } from '#sdk/ui'
import { t } from './messages.ts'
import { ModelMenu } from './model-menu.tsx'

export function ModelPicker({ options: { model, reasoningEffort }, choose }: ComposerProps): ReactNode {
  const { actions, kernel, workbench } = useWindow()
  const providers = useFeed('models.providers', {})
  const defaults = useFeed('sessions.options', {}).value
  const info = useFeed('models.describe', model ? { model } : undefined).value
  const manage = (): void => actions.run('settings.open', { page: 'models' })

  function chooseModel(chosen: string): void {
    choose({ model: chosen })
    if (!defaults || defaults.model) return
    kernel
      .call('settings.set', { path: ['model'], value: chosen })
      .catch((error: unknown) => workbench.notify(messageOf(error), 'error'))
  }

  if (!model && (providers.error || providers.value?.length === 0))
    return (
      <Button variant="ghost" size="sm" icon={Plug} onClick={manage}>
        {t('setUp')}
      </Button>
    )

  const name = info?.name ?? model
  const effort = t(`effort.${reasoningEffort ?? 'default'}`)
  return (
    <>
      <ModelMenu
        side="top"
        trigger={<PickerButton aria-label={name && t('modelIs', { name })}>{name ?? t('chooseModel')}</PickerButton>}
        providers={providers.value ?? []}
        value={model}
        onChoose={chooseModel}
        onManage={manage}
      />
      {info?.reasoning && (
        <Menu
          side="top"
          trigger={
            <PickerButton icon={Brain} aria-label={t('effortIs', { name: effort })}>
              {effort}
            </PickerButton>
          }
          groups={[
            {
              label: t('effort'),
              items: REASONING_EFFORTS.map((each) => ({
                label: t(`effort.${each}`),
                checked: each === reasoningEffort,
                onSelect: () => choose({ reasoningEffort: each }),
              })),
            },
          ]}
        />
      )}
    </>
  )
}
