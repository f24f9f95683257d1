import { Puzzle } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Context } from '#sdk'
import { defineMessages, Muted, Notice, SchemaForm, schemaTitleOf, Section, useFeed, useWindow } from '#sdk/ui'

export const name = 'plugin-config'
export const inject = ['slots']

const t = defineMessages({
  options: 'Plugin options',
  hint: 'Saved under “plugins” in settings.yaml. A change applies as soon as no turn is running.',
})

export function apply(ctx: Context): void {
  ctx.slots.add('settingsPage', {
    id: 'plugin-options',
    order: 90,
    icon: Puzzle,
    label: () => t('options'),
    view: Page,
  })
}

function Page(): ReactNode {
  const { kernel } = useWindow()
  const { value: plugins = [], error } = useFeed('plugins.options', {})
  if (error) return <Notice tone="error">{error.message}</Notice>
  return (
    <>
      <Muted>{t('hint')}</Muted>
      {plugins.map(({ id, schema, defaults, overrides }) => (
        <Section key={id} title={schemaTitleOf(schema, id)}>
          <SchemaForm
            schema={schema}
            values={overrides}
            defaults={defaults}
            keyPrefix={`${id}.`}
            onChange={(field, value) => kernel.call('settings.set', { path: ['plugins', id, field], value })}
          />
        </Section>
      ))}
    </>
  )
}
