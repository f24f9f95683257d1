import { Pencil, Plug, Plus, Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { REASONING_EFFORTS, type SessionOptions } from '#sdk'
import {
  Badge,
  Button,
  ConfirmDialog,
  Dialog,
  EmptyState,
  IconButton,
  Menu,
  Notice,
  PickerButton,
  Row,
  Section,
  Stack,
  type Tone,
  useAsyncAction,
  useFeed,
  useWindow,
} from '#sdk/ui'
import { AddProvider, EditProvider, Pending } from './add-provider.tsx'
import type { AuthState, ProviderView } from './contract.ts'
import { t } from './messages.ts'
import { ModelMenu } from './model-menu.tsx'

const TONES: Record<AuthState, Tone | 'neutral'> = {
  environment: 'success',
  keychain: 'success',
  'signed-in': 'success',
  memory: 'warning',
  missing: 'error',
  cloud: 'neutral',
  'not-needed': 'neutral',
}

type Task = { kind: 'add' } | { kind: 'edit' | 'remove'; provider: ProviderView }

export function ModelsPage(): ReactNode {
  const { kernel } = useWindow()
  const { value: providers, error } = useFeed('models.providers', {})
  const defaults = useFeed('sessions.options', {}).value
  const [task, setTask] = useState<Task>()
  const close = (): void => setTask(undefined)

  async function onSaved(model: string): Promise<void> {
    if (defaults && !defaults.model) await kernel.call('settings.set', { path: ['model'], value: model })
    close()
  }

  if (!providers) return <Pending error={error?.message} />
  const ending = { submitLabel: t('save'), onSaved, onCancel: close }
  return (
    <Stack gap={8}>
      <Section
        title={t('providers')}
        description={t('providersHint')}
        action={
          <Button
            icon={Plus}
            variant={providers.length > 0 ? 'secondary' : 'primary'}
            onClick={() => setTask({ kind: 'add' })}
          >
            {t('addProvider')}
          </Button>
        }
      >
        {providers.length === 0 && (
          <EmptyState icon={Plug} title={t('noProviders')} description={t('noProvidersHint')} />
        )}
        {providers.map((provider) => (
          <ProviderRow key={provider.id} provider={provider} onTask={setTask} />
        ))}
      </Section>
      {defaults && providers.length > 0 && <Defaults providers={providers} defaults={defaults} />}

      {task?.kind === 'add' && (
        <Dialog title={t('addProvider')} onClose={close}>
          <AddProvider {...ending} />
        </Dialog>
      )}
      {task?.kind === 'edit' && (
        <Dialog title={t('editNamed', { name: task.provider.name })} onClose={close}>
          <EditProvider provider={task.provider} {...ending} />
        </Dialog>
      )}
      {task?.kind === 'remove' && (
        <ConfirmDialog
          danger
          title={t('removeTitle', { name: task.provider.name })}
          description={t('removeHint')}
          confirmLabel={t('remove')}
          onConfirm={() => kernel.call('models.remove', { id: task.provider.id })}
          onClose={close}
        />
      )}
    </Stack>
  )
}

function ProviderRow({
  provider,
  onTask,
}: {
  provider: ProviderView
  onTask(this: void, task: Task): void
}): ReactNode {
  const { id, name, auth, entry, models, isSaved } = provider
  const facts = [id === name ? undefined : id, entry.baseURL, t('modelCount', { count: models.length })]
  return (
    <Row
      label={
        <>
          {name}
          <Badge tone={TONES[auth]}>{t(`auth.${auth}`)}</Badge>
        </>
      }
      description={facts.filter(Boolean).join(' · ')}
    >
      <IconButton icon={Pencil} label={t('editNamed', { name })} onClick={() => onTask({ kind: 'edit', provider })} />
      <IconButton
        icon={Trash2}
        label={t('removeNamed', { name })}
        disabled={!isSaved && auth === 'environment'}
        onClick={() => onTask({ kind: 'remove', provider })}
      />
    </Row>
  )
}

function Defaults({ providers, defaults }: { providers: ProviderView[]; defaults: SessionOptions }): ReactNode {
  const { kernel } = useWindow()
  const { model, reasoningEffort } = defaults
  const name = useFeed('models.describe', model ? { model } : undefined).value?.name ?? model ?? t('chooseModel')
  const effort = t(`effort.${reasoningEffort ?? 'default'}`)
  const set = useAsyncAction((key: string, value?: string) => kernel.call('settings.set', { path: [key], value }))
  return (
    <Section title={t('newChats')}>
      <Row label={t('defaultModel')} description={t('defaultModelHint')}>
        <ModelMenu
          align="end"
          trigger={
            <PickerButton variant="secondary" size="md" aria-label={t('defaultModelIs', { name })}>
              {name}
            </PickerButton>
          }
          providers={providers}
          value={model}
          onChoose={(chosen) => void set.run('model', chosen)}
        />
      </Row>
      <Row label={t('effort')} description={t('effortHint')}>
        <Menu
          align="end"
          trigger={
            <PickerButton variant="secondary" size="md" aria-label={t('effortIs', { name: effort })}>
              {effort}
            </PickerButton>
          }
          groups={[
            {
              items: [undefined, ...REASONING_EFFORTS].map((each) => ({
                label: t(`effort.${each ?? 'default'}`),
                checked: each === reasoningEffort,
                onSelect: () => void set.run('reasoningEffort', each),
              })),
            },
          ]}
        />
      </Row>
      {set.error && <Notice tone="error">{set.error}</Notice>}
    </Section>
  )
}
