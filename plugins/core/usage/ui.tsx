import type { ReactNode } from 'react'
import type { Context, UsageStatus } from '#sdk'
import {
  compactNumber,
  defineMessages,
  dollars,
  Menu,
  StatusItem,
  useFeed,
  useRequest,
  useWindow,
  useWorkbench,
} from '#sdk/ui'

export const name = 'usage'
export const inject = ['slots']

const t = defineMessages({
  context: 'context {{percent}}%',
  tokens: '{{tokens}} tokens',
  cached: '{{percent}}% cached',
  atLeast: 'at least {{cost}}',
  noPrices: 'cost unknown',
  detail: '{{used}} tokens in context · {{steps}} steps · {{calls}} tool calls',
  compact: 'Compact now',
  compactHint: 'Summarise the earlier part of the conversation.',
  limits: 'Limits…',
})

export function apply(ctx: Context): void {
  ctx.slots.add('statusBar', { id: 'usage', side: 'right', order: 100, view: Status })
}

function summarise({ spent, contextTokens, contextWindow, inputTokens, cachedTokens, unpriced }: UsageStatus): string {
  const share = (part: number, whole: number): { percent: number } => ({ percent: Math.round((100 * part) / whole) })
  const partlyPriced = spent.cost > 0 ? t('atLeast', { cost: dollars(spent.cost) }) : t('noPrices')
  return [
    contextWindow && t('context', share(contextTokens, contextWindow)),
    t('tokens', { tokens: compactNumber(spent.tokens) }),
    inputTokens && t('cached', share(cachedTokens, inputTokens)),
    inputTokens && (unpriced ? partlyPriced : dollars(spent.cost)),
  ]
    .filter(Boolean)
    .join(' · ')
}

function Status(): ReactNode {
  const { actions } = useWindow()
  const request = useRequest()
  const sessionId = useWorkbench((state) => state.sessionId)
  const { value } = useFeed('usage.status', sessionId ? { sessionId } : undefined)
  const canCompact = useFeed('commands.list', {}).value?.some((command) => command.name === 'compact')
  if (!value || !sessionId) return null

  const compact = {
    label: t('compact'),
    description: t('compactHint'),
    onSelect: () =>
      request('agent.send', { sessionId, id: crypto.randomUUID(), text: '/compact', delivery: 'followup' }),
  }
  const limits = { label: t('limits'), onSelect: () => actions.run('settings.open', { page: 'limits' }) }
  const label = t('detail', {
    used: compactNumber(value.contextTokens),
    steps: value.spent.steps,
    calls: value.spent.toolCalls,
  })
  const groups = [{ label, items: canCompact ? [compact, limits] : [limits] }]
  return <Menu side="top" align="end" trigger={<StatusItem>{summarise(value)}</StatusItem>} groups={groups} />
}
