import type { ReactNode } from 'react'
import type { InstalledPlugin, Json, PluginChanges } from '#sdk'
import { describePermission, permissionKeys } from '#sdk/shared'
import {
  Badge,
  Button,
  currentLanguage,
  Muted,
  Output,
  Row,
  SchemaForm,
  Section,
  Switch,
  translate,
  useFeed,
  useWindow,
} from '#sdk/ui'
import { contributionsOf } from './contributions.ts'
import { t } from './messages.ts'
import { NewOption } from './new-option.tsx'
import { SourceDisclosure } from './source-view.tsx'

export interface SectionProps {
  plugin: InstalledPlugin
  change(this: void, changes: PluginChanges): void
  /** To a kept version, after any consent that it needs. */
  switchTo(this: void, version: number, trust?: boolean): void
}

export function Permissions({ plugin, change, switchTo }: SectionProps): ReactNode {
  const { place, grants, revoked, versions, replaces } = plugin
  if (place === 'files') return null
  if (place === 'kernel') {
    return (
      <Section title={t('permissions')}>
        <Row label={t('trusted')} description={t('runsIn_kernel')}>
          {replaces.length === 0 && (
            <Button size="sm" onClick={() => change({ trusted: false })}>
              {t('untrust')}
            </Button>
          )}
        </Row>
        {replaces.length > 0 && <Row label={t('replacesRows', { rows: replaces.join(', ') })} />}
      </Section>
    )
  }
  const keys = [...permissionKeys(grants), ...revoked].sort()
  const trust = (
    <Button size="sm" variant="ghost" onClick={() => switchTo(versions.find(({ current }) => current)!.number, true)}>
      {t('trustEllipsis')}
    </Button>
  )
  const description = keys.length > 0 ? `${t(`runsIn_${place}`)} ${t('permissionsHint')}` : t('noPermissions')
  return (
    <Section title={t('permissions')} description={description} action={trust}>
      {keys.map((key) => (
        <Row key={key} label={describePermission(key, t)}>
          <Switch
            label={describePermission(key, t)}
            checked={!revoked.includes(key)}
            onChange={(on) => change({ revoked: on ? revoked.filter((other) => other !== key) : [...revoked, key] })}
          />
        </Row>
      ))}
    </Section>
  )
}

export function Options({ plugin: { id, config, configSchema, place } }: Pick<SectionProps, 'plugin'>): ReactNode {
  const { kernel } = useWindow()
  // What was set stays in reach even when it keeps the plugin from starting and giving its schema.
  const set = Object.fromEntries(Object.keys(config).map((field) => [field, {}]))
  const declared = configSchema?.properties as object | undefined
  const properties = { ...declared, ...set, ...declared }
  const isOpen = place !== 'files' && Object.keys(declared ?? {}).length === 0
  if (Object.keys(properties).length === 0 && !isOpen) return null

  function save(field: string, value: Json | undefined): Promise<void> {
    const { [field]: _old, ...others } = config
    const changed = value === undefined ? others : { ...others, [field]: value }
    return kernel.call('plugins.change', { id, changes: { config: changed } })
  }

  return (
    <Section title={t('options')}>
      <SchemaForm schema={{ properties }} values={config} onChange={save} />
      {isOpen && <NewOption save={save} />}
    </Section>
  )
}

export function Additions({ plugin: { id, source } }: Pick<SectionProps, 'plugin'>): ReactNode {
  const { slots } = useWindow()
  const { value } = useFeed('inspector.snapshot', {})
  if (!value) return null
  const lists = contributionsOf({ id, name: source }, value, slots)
  return (
    <Section title={t('adds')} description={lists.length === 0 && t('addsNothing')}>
      {lists.map(({ heading, names }) => (
        <Row key={heading} label={heading} description={names} />
      ))}
    </Section>
  )
}

export function Versions({ plugin: { versions, reloadOnSave }, change, switchTo }: SectionProps): ReactNode {
  return (
    <Section title={t('versions')}>
      {reloadOnSave !== undefined && (
        <Row label={t('reloadOnSave')} description={t('reloadWarning')}>
          <Switch label={t('reloadOnSave')} checked={reloadOnSave} onChange={(on) => change({ reloadOnSave: on })} />
        </Row>
      )}
      {versions.toReversed().map(({ number, version, installedAt, current }) => (
        <Row
          key={number}
          label={t('version', { number })}
          description={[version, new Date(installedAt).toLocaleString(currentLanguage())].filter(Boolean).join(' · ')}
        >
          {current ? (
            <Badge>{t('current')}</Badge>
          ) : (
            <Button size="sm" onClick={() => switchTo(number)}>
              {t('useVersion')}
            </Button>
          )}
        </Row>
      ))}
      <SourceDisclosure folder={versions.find(({ current }) => current)!.folder} />
    </Section>
  )
}

export function Log({ plugin: { id } }: Pick<SectionProps, 'plugin'>): ReactNode {
  const { value = [], error } = useFeed('plugins.log', { id })
  const lines = value.map(
    ({ time, level, text }) => `${new Date(time).toTimeString().slice(0, 8)} ${level.padEnd(5)} ${text}`,
  )
  return (
    <Section title={t('log')}>
      {lines.length > 0 ? <Output text={lines.join('\n')} /> : <Muted>{translate(error?.message) ?? t('noLog')}</Muted>}
    </Section>
  )
}
