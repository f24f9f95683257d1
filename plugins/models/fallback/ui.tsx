import type { ReactNode } from 'react'
import type { Context, SessionEvent } from '#sdk'
import { defineMessages, Notice, Row, Section, Select, useFeed, useRequest } from '#sdk/ui'

export const name = 'fallback'
export const inject = ['slots']

const t = defineMessages({
  tookOver: '{{to}} took over from {{from}} for the rest of this turn',
  section: 'When a model is unavailable',
  model: 'Fallback model',
  hint: 'Finishes the turn if the usual model keeps failing or runs out of credit.',
  none: 'None',
})

/** No model's name, since each of those has a slash. */
const NONE = 'none'

export function apply(ctx: Context): void {
  ctx.slots.add('chatRow', { id: 'fallback', type: 'model/fallback', view: TookOver })
  ctx.slots.add('settingsSection', { id: 'fallback', page: 'models', view: FallbackSection })
}

function TookOver({ event }: { event: SessionEvent }): ReactNode {
  const { from, to, failure } = (event as SessionEvent<'model/fallback'>).data
  return <Notice title={t('tookOver', { from, to })}>{failure.cause ?? failure.message}</Notice>
}

function FallbackSection(): ReactNode {
  const request = useRequest()
  const chosen = useFeed('fallback.model', {}).value
  const names = useFeed('models.names', {}).value ?? []
  const options = [...new Set(chosen ? [chosen, ...names] : names)].map((value) => ({ value, label: value }))

  function choose(model: string): void {
    request('settings.set', { path: ['fallbackModel'], value: model === NONE ? undefined : model })
  }

  return (
    <Section title={t('section')}>
      <Row label={t('model')} description={t('hint')}>
        <Select
          label={t('model')}
          value={chosen ?? NONE}
          options={[{ value: NONE, label: t('none') }, ...options]}
          onChange={choose}
        />
      </Row>
    </Section>
  )
}
