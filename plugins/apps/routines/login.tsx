import type { ReactNode } from 'react'
import { Row, Section, Switch, useFeed, useReport, useWindow } from '#sdk/ui'
import { t } from './messages.ts'

/** Nothing where Bridle cannot start at login. With `titled`, it is a section of its own. */
export function StartAtLogin({ titled }: { titled?: boolean }): ReactNode {
  const { kernel } = useWindow()
  const report = useReport()
  const enabled = useFeed('routines.startAtLogin', {}).value?.enabled
  if (enabled === undefined) return null
  const row = (
    <Row label={t('login')} description={t('loginHint')}>
      <Switch
        label={t('login')}
        checked={enabled}
        onChange={(on) => void kernel.call('routines.setStartAtLogin', { enabled: on }).catch(report)}
      />
    </Row>
  )
  return titled ? <Section title={t('routines')}>{row}</Section> : <div>{row}</div>
}
