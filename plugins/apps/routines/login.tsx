import type { ReactNode } from 'react'
import { Row, Section, Switch, useFeed, useRequest } from '#sdk/ui'
import { t } from './messages.ts'

/** Nothing where Bridle cannot start at login. With `titled`, it is a section of its own. */
export function StartAtLogin({ titled }: { titled?: boolean }): ReactNode {
  const request = useRequest()
  const enabled = useFeed('routines.startAtLogin', {}).value?.enabled
  if (enabled === undefined) return null
  const row = (
    <Row label={t('login')} description={t('loginHint')}>
      <Switch
        label={t('login')}
        checked={enabled}
        onChange={(on) => request('routines.setStartAtLogin', { enabled: on })}
      />
    </Row>
  )
  return titled ? <Section title={t('routines')}>{row}</Section> : <div>{row}</div>
}
