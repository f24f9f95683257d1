import { type ReactNode, useState } from 'react'
import type { Bot } from '#sdk'
import {
  BotAvatar,
  Button,
  GrantRuleText,
  modeOption,
  Muted,
  Notice,
  revealHidden,
  ScrollBox,
  Select,
  Stack,
  useAsyncAction,
  useFeed,
  useWindow,
} from '#sdk/ui'
import { Editor } from './editor.tsx'
import { t } from './messages.ts'
import { Preview } from './preview.tsx'
import type { Proposal, RoutineDraft } from './routine.ts'
import css from './routines.module.css'

export function ProposalCard({ proposal: { id, botId, draft } }: { proposal: Proposal }): ReactNode {
  const { kernel } = useWindow()
  const bots = useFeed('bots.list', {}).value ?? []
  const [picked, setPicked] = useState(botId)
  const [editing, setEditing] = useState(false)
  const bot = bots.find((each) => each.id === picked)
  const send = (confirmed?: RoutineDraft): Promise<void> => kernel.call('routines.answer', { id, draft: confirmed })
  const answer = useAsyncAction(send)

  return (
    <section data-awaits-answer className={css.proposal} aria-label={t('proposal')}>
      <h3>{t('proposal')}</h3>
      <ScrollBox className={css.terms}>
        <div>
          <div className={css.words}>{revealHidden(draft.name)}</div>
          <ScrollBox className={css.prompt}>{revealHidden(draft.prompt)}</ScrollBox>
        </div>
        <Preview timing={draft} />
        {bot && (
          <Stack direction="row" gap={2}>
            <BotAvatar avatar={bot.avatar} size="sm" />
            <span className={css.words}>{bot.name}</span>
          </Stack>
        )}
        {bot && <Rights bot={bot} />}
      </ScrollBox>
      {answer.error && <Notice tone="error">{answer.error}</Notice>}
      <Stack direction="row" gap={2} wrap>
        {!botId && (
          <Select
            label={t('bot')}
            placeholder={t('pickBot')}
            value={bot?.id}
            options={bots.map((each) => ({ value: each.id, label: each.name }))}
            onChange={setPicked}
          />
        )}
        <Button
          variant="primary"
          disabled={!bot}
          pending={answer.pending}
          onClick={() => bot && void answer.run({ ...draft, botId: bot.id })}
        >
          {t('confirm')}
        </Button>
        <Button disabled={!bot} onClick={() => setEditing(true)}>
          {t('change')}
        </Button>
        <Button variant="ghost" onClick={() => void answer.run()}>
          {t('decline')}
        </Button>
      </Stack>
      {editing && bot && (
        <Editor
          opening={{ ...draft, botId: bot.id }}
          saveLabel={t('confirm')}
          onSave={send}
          onClose={() => setEditing(false)}
        />
      )}
    </section>
  )
}

function Rights({ bot: { cwd, mode, grants } }: { bot: Bot }): ReactNode {
  const option = modeOption(mode)
  return (
    <div>
      <Muted>{t('rights', { folder: cwd })}</Muted>
      <ul className={css.rights}>
        <li>
          {option.label} <Muted>· {option.description}</Muted>
        </li>
        {grants.map((rule, index) => (
          <li key={index}>
            <GrantRuleText rule={rule} />
          </li>
        ))}
      </ul>
    </div>
  )
}
