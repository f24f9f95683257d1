import { Bot as BotIcon, Eraser, MessageSquare, Pencil, Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { type Bot, MEASURES } from '#sdk'
import {
  BotAvatar,
  Button,
  Code,
  ConfirmDialog,
  currentLanguage,
  EmptyState,
  GrantRuleText,
  type MainViewProps,
  measureLabel,
  modeOption,
  Muted,
  Notice,
  PageView,
  presetOption,
  Row,
  Section,
  SlotViews,
  Stack,
  useFeed,
  useTabTitle,
  useWindow,
} from '#sdk/ui'
import css from './bots.module.css'
import { t } from './messages.ts'
import { openForm, useOpenChat } from './navigation.ts'

export function BotPage({ tabId, params }: MainViewProps): ReactNode {
  const { workbench } = useWindow()
  const openChat = useOpenChat()
  const { value, error } = useFeed('bots.list', {})
  const bot = value?.find(({ id }) => id === params.id)
  useTabTitle(tabId, bot?.name)

  if (error) return <Notice tone="error">{error.message}</Notice>
  if (!bot) return value && <EmptyState icon={BotIcon} title={t('gone')} />
  const buttons = (
    <Stack direction="row" gap={2}>
      <Button icon={Pencil} onClick={() => openForm(bot)}>
        {t('edit')}
      </Button>
      <Button icon={MessageSquare} onClick={() => openChat(bot)}>
        {t('chat')}
      </Button>
    </Stack>
  )
  return (
    <PageView title={bot.name} action={buttons}>
      <Stack direction="row" align="start">
        <BotAvatar avatar={bot.avatar} size="lg" />
        <p className={css.role}>{bot.role}</p>
      </Stack>
      <SlotViews slot="botSection" props={{ bot }} />
      <Facts bot={bot} />
      <Removal bot={bot} onGone={() => workbench.close(tabId)} />
    </PageView>
  )
}

function Facts({ bot: { cwd, model, preset, mode, grants, budget } }: { bot: Bot }): ReactNode {
  const { label, description } = modeOption(mode)
  const limits = MEASURES.flatMap((measure) => {
    const limit = budget[measure]
    return limit === undefined ? [] : [`${measureLabel(measure)} ${limit.toLocaleString(currentLanguage())}`]
  })
  return (
    <>
      <Section title={t('rights')} description={t('rightsHint')}>
        <Row label={label} description={description} />
        {grants.map((rule, index) => (
          <Row key={index} label={<GrantRuleText rule={rule} />} />
        ))}
      </Section>
      <Section title={t('profile')}>
        <Row label={t('folder')} description={<Code>{cwd}</Code>} />
        <Row label={t('model')}>
          <Muted>{model ?? t('inherit')}</Muted>
        </Row>
        <Row label={t('preset')}>
          <Muted>{preset ? presetOption({ id: preset, description: '' }).label : t('inherit')}</Muted>
        </Row>
        <Row label={t('budget')}>
          <Muted>{limits.join(' · ') || measureLabel('none')}</Muted>
        </Row>
      </Section>
    </>
  )
}

function Removal({ bot: { id, name, sessionId }, onGone }: { bot: Bot; onGone(this: void): void }): ReactNode {
  const { kernel } = useWindow()
  const [asking, setAsking] = useState<'clear' | 'delete'>()
  const confirm = (): Promise<void> =>
    asking === 'clear' ? kernel.call('sessions.delete', { sessionId }) : kernel.call('bots.delete', { id }).then(onGone)
  return (
    <Stack direction="row" gap={2} wrap>
      <Button icon={Eraser} onClick={() => setAsking('clear')}>
        {t('clear')}
      </Button>
      <Button icon={Trash2} onClick={() => setAsking('delete')}>
        {t('delete')}
      </Button>
      {asking && (
        <ConfirmDialog
          danger
          title={t(asking)}
          description={t(`${asking}Warning`, { name })}
          confirmLabel={t(asking)}
          onConfirm={confirm}
          onClose={() => setAsking(undefined)}
        />
      )}
    </Stack>
  )
}
