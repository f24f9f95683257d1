import type { ReactNode } from 'react'
import type { TokenUsage } from '#sdk'
import { Code, currentLanguage, DiffView, dollars, formatDuration, Muted, Notice, translate, useFeed } from '#sdk/ui'
import { LANES, type RequestChanges, type StepAddress, type StepReport, type TokenPart } from './contract.ts'
import { t } from './messages.ts'
import { Facts, Folded, Loaded, Messages, Part } from './parts.tsx'
import css from './trajectory.module.css'

const PARTS: TokenPart[] = ['system', 'tools', 'user', 'plugin', 'model', 'tool']
const COUNTS = ['inputTokens', 'cacheReadTokens', 'cacheWriteTokens', 'outputTokens'] as const

type Fact = [string, string]

const figure = (value: number): string => value.toLocaleString(currentLanguage())

export function StepView(address: StepAddress): ReactNode {
  return (
    <Loaded state={useFeed('trajectory.step', address)}>
      {({ failure, changes, decisions, estimates, usage, ...report }) => (
        <>
          {failure && <Notice tone="warning">{failure.message}</Notice>}
          <Part title={t('changes')}>{changes ? <Changes {...changes} /> : <Muted>{t('firstRequest')}</Muted>}</Part>
          <Part title={t('plugins')}>
            {decisions.length === 0 && <Muted>{t('noDecisions')}</Muted>}
            {decisions.map(({ plugin, event, tool, summary }, index) => (
              <div key={index}>
                <Code>{plugin}</Code> <Muted>{tool ? `${event} (${tool})` : event}</Muted> {translate(summary)}
              </div>
            ))}
          </Part>
          <div className={css.columns}>
            <Part title={t('estimated')}>
              <Facts facts={estimateFacts(estimates)} />
            </Part>
            <Part title={t('counted')}>
              {usage ? <Facts facts={usageFacts(usage)} /> : <Muted>{t('uncounted')}</Muted>}
            </Part>
          </div>
          <Part title={t('timing')}>
            <Facts facts={timingFacts(report)} />
          </Part>
        </>
      )}
    </Loaded>
  )
}

function estimateFacts(estimates: StepReport['estimates']): Fact[] {
  const total = PARTS.reduce((sum, part) => sum + estimates[part], 0)
  const parts = PARTS.filter((part) => estimates[part] > 0)
  return [
    ...parts.map((part): Fact => [t(`part.${part}`), `≈ ${figure(estimates[part])}`]),
    [t('total'), `≈ ${figure(total)}`],
  ]
}

function usageFacts(usage: TokenUsage): Fact[] {
  const counts = COUNTS.map((count): Fact => [t(count), figure(usage[count] ?? 0)])
  return usage.cost === undefined ? counts : [...counts, [t('cost'), dollars(usage.cost)]]
}

function timingFacts({ startedAt, timing, model }: Pick<StepReport, 'startedAt' | 'timing' | 'model'>): Fact[] {
  return [
    [t('started'), new Date(startedAt).toLocaleString(currentLanguage())],
    [t('lane.model'), `${formatDuration(timing.model)} · ${model}`],
    ...LANES.filter((lane) => lane !== 'model' && timing[lane] > 0).map((lane): Fact => [
      t(`lane.${lane}`),
      formatDuration(timing[lane]),
    ]),
  ]
}

function Changes({ fields, systemPatch, tools, messages }: RequestChanges): ReactNode {
  const facts = [
    ...fields.map(({ name, before, after }): Fact => [name, `${before} → ${after}`]),
    ...(['added', 'removed', 'changed'] as const)
      .filter((how) => tools[how].length > 0)
      .map((how): Fact => [t(`tools.${how}`), tools[how].join(', ')]),
  ]
  const groups = (['removed', 'replaced', 'appended'] as const).filter((how) => messages[how].count > 0)
  if (facts.length === 0 && groups.length === 0 && !systemPatch) return <Muted>{t('noChanges')}</Muted>
  return (
    <>
      {facts.length > 0 && <Facts facts={facts} />}
      {systemPatch && (
        <>
          <Muted>{t('part.system')}</Muted>
          <DiffView patch={systemPatch} />
        </>
      )}
      {groups.map((how) => {
        const { count: total, shown } = messages[how]
        const title = t(`messages.${how}`, { total })
        const note = shown.length < total ? t('latestOnly', { shown: shown.length, total }) : undefined
        const list = <Messages messages={shown} />
        if (how === 'removed')
          return (
            <Folded key={how} name={title} note={note}>
              {list}
            </Folded>
          )
        return (
          <div key={how}>
            <Muted>{note ? `${title} · ${note}` : title}</Muted>
            {list}
          </div>
        )
      })}
    </>
  )
}
