import { Gauge } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { type Blocked, type Context, type Measure, MEASURES, type SessionEvent } from '#sdk'
import {
  Button,
  Form,
  measureLabel,
  Notice,
  parseAmount,
  Row,
  Section,
  Stack,
  TextInput,
  useAsyncAction,
  useFeed,
  useWindow,
} from '#sdk/ui'
import { type Reached, type Scope, SCOPES, suggestLimit } from './limits.ts'
import { t } from './messages.ts'

export const name = 'budgets'
export const inject = ['slots']

export function apply(ctx: Context): void {
  ctx.slots.add('turnEnding', { id: 'BUDGET', view: AtLimit })
  ctx.slots.add('chatRow', { id: 'unpriced', type: 'budget/unpriced', view: Unpriced })
  ctx.slots.add('settingsPage', {
    id: 'limits',
    order: 40,
    icon: Gauge,
    label: () => t('limits'),
    keywords: () => t('keywords'),
    view: LimitsPage,
  })
}

function AtLimit({
  sessionId,
  reason,
  resumable,
}: {
  sessionId: string
  reason: Blocked
  resumable: boolean
}): ReactNode {
  const { kernel } = useWindow()
  const reached = reason.detail as Reached
  const { measure, limit, spent } = reached
  const [text, setText] = useState(String(suggestLimit(reached)))
  const raise = useAsyncAction(async () => {
    await kernel.call('budget.raise', { ...reached, limit: parseAmount(text) })
    await kernel.call('agent.resume', { sessionId })
  })
  const form = resumable && (
    <Form onSubmit={raise.run}>
      <Stack direction="row" gap={2}>
        <TextInput
          aria-label={t('newLimit')}
          inputMode="decimal"
          size={8}
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
        <Button type="submit" variant="primary" pending={raise.pending}>
          {t('raise')}
        </Button>
      </Stack>
    </Form>
  )
  return (
    <Notice tone="warning" title={t(`reached.${reached.scope}`)} action={form}>
      {raise.error ??
        t(spent === undefined ? 'amount' : 'spent', { measure: measureLabel(measure), limit, spent: spent ?? 0 })}
    </Notice>
  )
}

function Unpriced({ event }: { event: SessionEvent }): ReactNode {
  return <Notice tone="warning">{t('unpriced', (event as SessionEvent<'budget/unpriced'>).data)}</Notice>
}

function LimitsPage(): ReactNode {
  const { value, error } = useFeed('budget.settings', {})
  if (!value) return error && <Notice tone="error">{error.message}</Notice>
  return SCOPES.map((scope) => (
    <Section key={scope} title={t(`scope.${scope}`)} description={t(`hint.${scope}`)}>
      {MEASURES.map((measure) => (
        <Limit key={measure} scope={scope} measure={measure} limit={value[scope]?.[measure]} />
      ))}
    </Section>
  ))
}

function Limit({ scope, measure, limit }: { scope: Scope; measure: Measure; limit?: number }): ReactNode {
  const { kernel } = useWindow()
  const save = useAsyncAction(async (text: string) => {
    const value = text.trim() ? parseAmount(text) : undefined
    if (value !== limit) await kernel.call('settings.set', { path: ['budget', scope, measure], value })
  })

  return (
    <Row label={measureLabel(measure)} description={save.error && <Notice tone="error">{save.error}</Notice>}>
      <TextInput
        key={limit}
        aria-label={`${t(`scope.${scope}`)}: ${measureLabel(measure)}`}
        inputMode="decimal"
        size={12}
        placeholder={measureLabel('none')}
        defaultValue={limit}
        onBlur={({ target }) => void save.run(target.value)}
        aria-invalid={Boolean(save.error)}
        onKeyDown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
      />
    </Row>
  )
}
