import { type ReactNode, useState } from 'react'
import type { InspectedPlugin, SystemSnapshot } from '#sdk'
import { holdsEveryWord } from '#sdk/shared'
import {
  contributionHeading,
  LoadState,
  Muted,
  PageView,
  PluginStateBadge,
  Row,
  Section,
  TextBox,
  translate,
  useFeed,
} from '#sdk/ui'
import { summaryOf } from './built-in-summaries.ts'
import { t } from './messages.ts'
import css from './plugins.module.css'

const PURPOSES = ['tools', 'safety', 'models', 'workbench', 'apps', 'core', 'other'] as const
/** What a user meets by name. The Inspector has the rest. */
const NAMED_KINDS = ['tool', 'command']

function purposeOf({ name }: InspectedPlugin): (typeof PURPOSES)[number] {
  return PURPOSES.find((purpose) => name.startsWith(`${purpose}/`)) ?? 'other'
}

function linesAbout({ id, name, detail }: InspectedPlugin, { contributions }: SystemSnapshot): string[] {
  const lists = NAMED_KINDS.flatMap((kind) => {
    const names = contributions.filter((each) => each.plugin === id && each.kind === kind).map((each) => each.name)
    return names.length > 0 ? `${contributionHeading(kind)}: ${[...new Set(names)].join(', ')}` : []
  })
  return [summaryOf(name), ...lists, ...(detail ? [translate(detail)] : [])]
}

export function BuiltInsView(): ReactNode {
  const { value, error } = useFeed('inspector.snapshot', {})
  const [query, setQuery] = useState('')
  const listed = value?.plugins
    .filter(({ installed }) => !installed)
    .map((plugin) => ({ plugin, lines: linesAbout(plugin, value) }))
    .filter(({ plugin, lines }) => holdsEveryWord(query, plugin.id, ...lines))
  return (
    <PageView title={t('builtIn')}>
      <Muted>{t('builtInHint')}</Muted>
      <TextBox type="search" label={t('findBuiltIn')} value={query} onChange={setQuery} />
      <LoadState value={value} error={error} />
      {listed?.length === 0 && <Muted>{t('noBuiltIn')}</Muted>}
      {PURPOSES.map((purpose) => {
        const own = listed?.filter(({ plugin }) => purposeOf(plugin) === purpose) ?? []
        return (
          own.length > 0 && (
            <Section key={purpose} title={t(purpose)}>
              {own.map((each) => (
                <BuiltInRow key={each.plugin.id} {...each} />
              ))}
            </Section>
          )
        )
      })}
    </PageView>
  )
}

function BuiltInRow({ plugin: { id, state }, lines }: { plugin: InspectedPlugin; lines: string[] }): ReactNode {
  const description = lines.map((line) => (
    <span key={line} className={css.line}>
      {line}
    </span>
  ))
  return (
    <Row label={id} description={description}>
      {state !== 'active' && <PluginStateBadge state={state} />}
    </Row>
  )
}
