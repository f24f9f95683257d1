import type { ReactNode } from 'react'
import { CopyButton, presetOption, Row, Section, SegmentedControl, Select, useCall, useFeed, useRequest } from '#sdk/ui'
import { t } from './messages.ts'
import { useSettingsStatus } from './status.ts'
import { TrustSection } from './trust.tsx'

export function GeneralPage(): ReactNode {
  const request = useRequest()
  const appearance = useFeed('settings.appearance', {}).value
  const presets = useFeed('presets.list', {}).value ?? []
  const defaults = useFeed('sessions.options', {}).value
  const host = useCall('host.info', {}).value
  const status = useSettingsStatus()

  function setter(key: string): (value: string) => void {
    return (value) => request('settings.set', { path: [key], value })
  }

  const themes = (['system', 'light', 'dark'] as const).map((value) => ({ value, label: t(value) }))
  const languages = [
    { value: 'system', label: t('system') },
    { value: 'en', label: 'English' },
    { value: 'zh', label: '简体中文' },
  ]
  return (
    <>
      <Section title={t('appearance')}>
        <Row label={t('theme')}>
          <SegmentedControl label={t('theme')} value={appearance?.theme} options={themes} onChange={setter('theme')} />
        </Row>
        <Row label={t('language')}>
          <Select
            label={t('language')}
            value={appearance?.language}
            options={languages}
            onChange={setter('language')}
          />
        </Row>
      </Section>
      <Section title={t('newSessions')}>
        <Row label={t('preset')} description={t('presetHint')}>
          <Select
            label={t('preset')}
            value={defaults?.preset}
            options={presets.map(presetOption)}
            onChange={setter('preset')}
          />
        </Row>
      </Section>
      <TrustSection />
      <Section title={t('files')}>
        <PathRow label={t('settingsFile')} path={status?.file} />
        <PathRow label={t('home')} path={host?.home} />
      </Section>
    </>
  )
}

function PathRow({ label, path = '' }: { label: string; path?: string }): ReactNode {
  return (
    <Row label={label} description={path}>
      <CopyButton text={path} label={t('copyPath')} />
    </Row>
  )
}
